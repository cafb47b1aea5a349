"""Every setting that can change what a question gets."""

from pydantic import Field

from opora.layers.core.settings import SettingsModel, defaults
from opora.queries.answers.settings import AnswerSettings
from opora.queries.audit.settings import AuditSettings
from opora.queries.gate.settings import GateSettings
from opora.queries.llm.settings import ModelSettings, ProviderSettings
from opora.queries.retrieval.settings import RetrievalSettings
from opora.queries.routing.settings import RouterSettings
from opora.queries.team.settings import TeamSettings


class QuerySettings(SettingsModel):
    router: RouterSettings = defaults(RouterSettings)
    retrieval: RetrievalSettings = defaults(RetrievalSettings)
    gate: GateSettings = defaults(GateSettings)
    answers: AnswerSettings = defaults(AnswerSettings)
    team: TeamSettings = defaults(TeamSettings)
    # Other names by which people call a repository or a service.
    aliases: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    audit: AuditSettings = defaults(AuditSettings)
    providers: tuple[ProviderSettings, ...] = ()
    models: ModelSettings = defaults(ModelSettings)

    def for_queries(self) -> "QuerySettings":
        """Only these sections: a subclass's others may hold a URL with credentials."""
        sections = {name: getattr(self, name) for name in QuerySettings.model_fields}
        return QuerySettings.model_construct(**sections)
