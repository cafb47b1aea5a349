"""An index with the look-ups over it. Their caches last from one question to the next."""

from functools import lru_cache

import numpy as np

from opora.layers.search.index import SearchIndex
from opora.layers.search.store import Mask
from opora.queries.retrieval.concepts import Lexicon
from opora.queries.retrieval.graph import Graph
from opora.queries.retrieval.mentions import MentionFinder
from opora.queries.retrieval.names import NameFinder
from opora.queries.retrieval.paths import PathFinder
from opora.queries.retrieval.ranking import Ranker
from opora.queries.retrieval.routes import RouteFinder


class Repository:
    def __init__(self, index: SearchIndex) -> None:
        self.index = index
        self.graph = Graph(index)
        self.paths = PathFinder(index)
        self.names = NameFinder(index, self.graph)
        self.routes = RouteFinder(index)
        self.lexicon = Lexicon(index)
        self.ranker = Ranker(index, self.lexicon)
        self.mentions = MentionFinder(index, self.lexicon)
        self.files_with_role = lru_cache(None)(self._files_with_role)

    def _files_with_role(self, *roles: str) -> Mask:
        files = self.index.files
        return np.array([role in roles for role in files.labels("role")], bool)[
            files.column("role")
        ]
