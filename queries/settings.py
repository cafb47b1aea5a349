"""Every setting that can change what a question gets."""

from pydantic import Field

from opora.layers.section import Section
from opora.queries.answers.settings import AnswerSettings
from opora.queries.gate.settings import GateSettings
from opora.queries.models.settings import ModelSettings, ProviderSettings
from opora.queries.retrieval.settings import RetrievalSettings
from opora.queries.routing.settings import RouterSettings
from opora.queries.team.settings import TeamSettings


class QuerySettings(Section):
    router: RouterSettings = Field(default_factory=RouterSettings)
    retrieval: RetrievalSettings = Field(default_factory=RetrievalSettings)
    gate: GateSettings = Field(default_factory=GateSettings)
    answers: AnswerSettings = Field(default_factory=AnswerSettings)
    team: TeamSettings = Field(default_factory=TeamSettings)
    providers: tuple[ProviderSettings, ...] = ()
    models: ModelSettings = Field(default_factory=ModelSettings)

    def for_queries(self) -> "QuerySettings":
        """Only these sections: a subclass's others may hold a URL with credentials."""
        sections = {name: getattr(self, name) for name in QuerySettings.model_fields}
        return QuerySettings.model_construct(**sections)
