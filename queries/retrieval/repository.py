"""An index with the look-ups over it. Their caches last from one question to the next."""

from collections.abc import Callable, Hashable
from functools import lru_cache
from typing import Any, TypeVar, cast

from opora.layers.search.index import SearchIndex
from opora.layers.search.store import Mask
from opora.queries.retrieval.lookup.flows import FlowFinder
from opora.queries.retrieval.lookup.graph import Graph
from opora.queries.retrieval.lookup.mentions import MentionFinder
from opora.queries.retrieval.lookup.names import NameFinder
from opora.queries.retrieval.lookup.occurrences import Occurrences
from opora.queries.retrieval.lookup.paths import PathFinder
from opora.queries.retrieval.lookup.routes import RouteFinder
from opora.queries.retrieval.models import Models
from opora.queries.retrieval.rank.attestation import Attester
from opora.queries.retrieval.rank.concepts import Lexicon
from opora.queries.retrieval.rank.query import QueryReader
from opora.queries.retrieval.rank.ranking import Ranker
from opora.queries.retrieval.settings import RetrievalSettings

Result = TypeVar("Result")


class Repository:
    def __init__(self, index: SearchIndex, models: Models, settings: RetrievalSettings) -> None:
        self.index = index
        self.graph = Graph(index)
        self.flows = FlowFinder(index, self.graph)
        self.paths = PathFinder(index)
        self.names = NameFinder(index, self.graph)
        self.routes = RouteFinder(index)
        self.occurrences = Occurrences(index)
        self.lexicon = Lexicon(index, self.occurrences, models.variants)
        self.queries = QueryReader(self.lexicon, models)
        self.ranker = Ranker(index, self.occurrences, models.ranking, settings)
        self.attester = Attester(index)
        self.mentions = MentionFinder(index, self.occurrences)
        self._results: Callable[..., Any] = lru_cache(1 << 15)(self._work_out)

    def remember(self, work: Callable[..., Result], *arguments: Hashable) -> Result:
        """The result of `work(self, *arguments)`, which must depend on nothing else."""
        return cast(Result, self._results(work, *arguments))

    def _work_out(self, work: Callable[..., Result], *arguments: Hashable) -> Result:
        return work(self, *arguments)

    def files_with_role(self, *roles: str) -> Mask:
        return self.index.files.where("role", roles)
