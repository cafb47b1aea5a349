"""Fixtures for every test: an isolated environment, the command line, and the indexed sample."""

import gc
import os
from functools import cache

import pytest
from hypothesis import HealthCheck, settings

from opora.flows.cli.main import GC_THRESHOLD
from opora.queries import pipeline
from opora.queries.routing.settings import RouterSettings
from tests.support import SAMPLE, Opora

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_configure():
    # A developer's own Prefect server or warehouse must never be touched by a test.
    for name in list(os.environ):
        if name.startswith("PREFECT_") or name in ("OPORA_DB", "OPORA_DEBUG"):
            del os.environ[name]
    os.environ["PREFECT_API_URL"] = ""
    gc.set_threshold(GC_THRESHOLD)  # as in the program


@pytest.fixture(scope="module", autouse=True)
def _frozen_heap():
    """Opora calls the collector, which would walk every library that the tests have imported."""
    gc.collect()
    gc.freeze()


@pytest.fixture(scope="session", autouse=True)
def _one_default_router():
    """Reading the cues is a third of a small replay, and hundreds of tests make one."""
    load, default = pipeline.load_router, RouterSettings()
    load_default = cache(lambda: load(default))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            pipeline,
            "load_router",
            lambda asked: load_default() if asked == default else load(asked),
        )
        yield


@pytest.fixture
def opora(tmp_path, monkeypatch):
    """The command line, in an empty folder."""
    monkeypatch.chdir(tmp_path)
    return Opora(tmp_path / "opora.duckdb")


@pytest.fixture(scope="session")
def sample_warehouse(tmp_path_factory):
    """The bundled sample, indexed as `bookshop` and replayed as run `sample`. Do not change it."""
    opora = Opora(tmp_path_factory.mktemp("sample") / "opora.duckdb")
    opora("run", SAMPLE / "bookshop", SAMPLE / "questions.jsonl", "--run", "sample")
    return opora


@pytest.fixture
def sample(opora, sample_warehouse):
    """A copy of the sample's warehouse that a test may change."""
    sample_warehouse.copy_to(opora.db)
    return opora
