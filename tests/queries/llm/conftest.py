from contextlib import ExitStack

import pytest

from opora.queries.llm.chain import ModelChain
from opora.queries.llm.settings import ModelSettings
from tests.queries.answers.builders import finding
from tests.queries.llm.servers import KEY, Server


@pytest.fixture
def cleanup():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def serve(cleanup, monkeypatch):
    monkeypatch.setenv("MODEL_KEY", KEY)

    def start(*steps, **options):
        server = Server(*steps, **options)
        cleanup.callback(server.stop)
        return server

    return start


@pytest.fixture
def chain_of(cleanup, tmp_path):
    """Each chain is a new run. A test's runs share one cache."""

    def make(*providers, **settings):
        settings = ModelSettings(**{"retry_pause_s": 0, **settings})
        return cleanup.enter_context(ModelChain(providers, settings, tmp_path / "replies"))

    return make


@pytest.fixture
def reply_from(chain_of):
    return lambda *providers, **settings: (
        chain_of(*providers, **settings).answer([finding()])[0].reply
    )
