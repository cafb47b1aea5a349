import shutil
from pathlib import Path

import pytest

from tests.support import Opora


@pytest.fixture(scope="package")
def shop(tmp_path_factory):
    """The fixture project, indexed."""
    folder = tmp_path_factory.mktemp("documents")
    shutil.copytree(Path(__file__).with_name("fixtures") / "shop", folder / "shop")
    opora = Opora(folder / "opora.duckdb")
    opora("index", folder / "shop")
    return opora
