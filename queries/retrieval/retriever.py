"""Retrieval's one way in."""

from collections.abc import Callable

from opora.layers.search.index import SearchIndex
from opora.queries.contracts.evidence import RetrievalRequest, RetrievalResult
from opora.queries.contracts.routing import SubIntent
from opora.queries.lockstep import start_stage
from opora.queries.retrieval.cite.blind_spots import note_lost_layers, note_unread_entrypoints
from opora.queries.retrieval.intents.change_code import change_code
from opora.queries.retrieval.intents.explain import explain
from opora.queries.retrieval.intents.find_docs import find_docs
from opora.queries.retrieval.intents.find_entrypoints import find_entrypoints
from opora.queries.retrieval.intents.find_lacking import find_lacking
from opora.queries.retrieval.intents.find_tests import find_tests
from opora.queries.retrieval.intents.find_usages import find_usages
from opora.queries.retrieval.intents.general_qa import general_qa
from opora.queries.retrieval.intents.open_file import open_file
from opora.queries.retrieval.intents.trace_flow import trace_flow
from opora.queries.retrieval.models import Models, load_models
from opora.queries.retrieval.repository import Repository
from opora.queries.retrieval.resolve.adapting import in_this_repository
from opora.queries.retrieval.search import Search
from opora.queries.retrieval.settings import RetrievalSettings

STRATEGIES: dict[SubIntent, Callable[[Search], None]] = {
    "OPEN_FILE": open_file,
    "EXPLAIN": explain,
    "FIND_TESTS": find_tests,
    "FIND_ENTRYPOINTS": find_entrypoints,
    "FIND_USAGES": find_usages,
    "TRACE_FLOW": trace_flow,
    "FIND_DOCS": find_docs,
    "GENERAL_QA": general_qa,
    "ANALYZE_IDEA": general_qa,
    "CHANGE_CODE": change_code,
}


class Retriever:
    """Keep one for many questions: it remembers look-ups, though never in a way that shows."""

    def __init__(
        self, index: SearchIndex, settings: RetrievalSettings, models: Models | None = None
    ) -> None:
        self.repository = Repository(index, models or load_models(settings.weights), settings)
        self._settings = settings

    def retrieve(self, request: RetrievalRequest) -> RetrievalResult:
        search = self.search(request)
        start_stage("result")
        return search.result()

    def search(self, request: RetrievalRequest) -> Search:
        """With all that it gathered on the way, which fitting needs."""
        start_stage(request.route.sub_intent)
        search = Search(
            self.repository, self._settings, in_this_repository(request, self.repository)
        )
        if search.asked.lacking:
            find_lacking(search)
        elif strategy := STRATEGIES.get(request.route.sub_intent):
            strategy(search)
        if search.route.sub_intent == "FIND_ENTRYPOINTS" or search.asked.url:
            note_unread_entrypoints(search)
        note_lost_layers(search)
        return search
