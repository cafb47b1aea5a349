import shutil
from pathlib import Path

import pytest

from opora.flows import Assistant
from tests.support import Opora

FIXTURES = Path(__file__).with_name("fixtures")


@pytest.fixture(scope="session")
def company(tmp_path_factory):
    """A warehouse of small repositories that call each other. Do not change it."""
    folder = tmp_path_factory.mktemp("company")
    opora = Opora(folder / "opora.duckdb")
    # Copied, since in place they would have this project's own commits.
    opora("index", *sorted(shutil.copytree(FIXTURES, folder / "sources").iterdir()))
    return opora


@pytest.fixture(scope="session")
def ask(company):
    settings = company.db.with_name("opora.toml")
    settings.write_text('[aliases]\nbilling = ["касса", "the till"]\n', "utf-8")
    with Assistant(company.db, settings) as assistant:
        yield assistant.ask
