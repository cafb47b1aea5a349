"""The depot fixture, indexed as a user would index it, and ways to put questions to it."""

from pathlib import Path

import pytest

from opora.layers.search.index import SearchIndex
from opora.layers.search.store import FILE_NAME
from opora.queries.retrieval.retriever import Retriever
from opora.queries.retrieval.settings import RetrievalSettings
from opora.queries.routing.loading import load_router
from opora.queries.routing.settings import RouterSettings
from tests.support import Opora


@pytest.fixture(scope="session")
def depot():
    return Path(__file__).parent / "fixtures" / "depot"


@pytest.fixture(scope="session")
def index(depot, tmp_path_factory):
    opora = Opora(tmp_path_factory.mktemp("depot") / "opora.duckdb")
    opora("index", depot)
    (file,) = opora.work.rglob(FILE_NAME)
    return SearchIndex(file.parent)


@pytest.fixture(scope="session")
def retriever(index):
    return Retriever(index, RetrievalSettings())


@pytest.fixture(scope="session")
def router():
    return load_router(RouterSettings())
