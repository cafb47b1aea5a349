"""After any sequence of changes, the layers equal those of a clean rebuild."""

import shutil
import tempfile
from collections import Counter
from pathlib import Path
from unittest.mock import patch

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from opora.layers.build.registry import C3
from tests.flows.builds import upgraded
from tests.support import Opora, commit, git, write_files

# Each file has a few versions, written to lean on the others' names.
VERSIONS = {
    "app/__init__.py": ["", "from app.store import *\n", "from app.cache import Store\n"],
    "app/store.py": [
        "class Store:\n    def save(self): ...\n\ndef connect() -> Store: ...\n",
        "\n\nclass Store:\n    def load(self): ...\n\ndef connect():\n    return Store()\n",
        "from app.cache import Store\n\ndef connect():\n    return Store()\n",
        "def connect(:\n",
    ],
    "app/cache.py": [
        "import os\n\nclass Store:\n    def save(self):\n        return os.environ['CACHE']\n",
        "from app import store\n\nclass Store(store.Store):\n    def save(self): ...\n",
    ],
    "app/views.py": [
        "from flask import Blueprint\nfrom app.store import connect\n\n"
        "api = Blueprint('api', __name__)\n\n"
        "@api.post('/save')\ndef save():\n    connect().save()\n",
        "from app import Store\n\ndef save(store: Store):\n    store.save()\n    store.load()\n",
    ],
    "app/main.py": [
        f"from flask import Flask\nfrom app.views import api\n\napp = Flask(__name__)\n"
        f"app.register_blueprint(api, url_prefix='/v{version}')\n"
        for version in (1, 2)
    ],
    "tests/conftest.py": [
        f"import pytest\nfrom app.{module} import Store\n\n@pytest.fixture\n"
        "def store():\n    return Store()\n"
        for module in ("store", "cache")
    ],
    "tests/test_store.py": ["def test_save(store):\n    store.save()\n"],
    "web/package.json": ['{"scripts": {"start": "node index.js"}}\n'],
    "web/index.js": ["import { greet } from './lib';\ngreet();\n"],
    "web/lib.js": ["export function greet() {}\n", "export * from './lib/index';\n"],
    "web/lib/index.js": ["export function greet() {}\n"],
    "docs/guide.md": ["# Guide\n\nCall `app.store.connect()`; see [more](more.md).\n"],
    "docs/more.md": ["# More\n\n`Store.save` lives in `app/cache.py`.\n"],
    ".gitignore": ["", "app/cache.py\n"],
}
SETTINGS = ["", '[index]\nexclude = ["docs/"]\n', '[index.languages]\n".js" = "typescript"\n']
START = {path: texts[0] for path, texts in VERSIONS.items()}

paths = st.sampled_from(sorted(VERSIONS))
changes = st.one_of(
    st.sampled_from([("edit", p, text) for p, texts in VERSIONS.items() for text in texts]),
    st.sampled_from([("edit", p, texts[-1]) for p, texts in VERSIONS.items()]),
    st.tuples(st.just("edit"), paths, st.none()),
    st.tuples(st.just("rename"), paths, paths | st.sampled_from(["app/store/__init__.py", "a.py"])),
    st.tuples(st.just("switch"), st.sampled_from(["main", "other"])),
    st.tuples(st.just("settings"), st.sampled_from(SETTINGS)),
    st.tuples(st.just("upgrade"), st.sampled_from(["facts", "extracted", "linked", C3])),
)


class Project:
    def __init__(self, folder):
        self.folder, self.root, self.upgrades = folder, folder / "repo", Counter()

    def create(self):
        commit(self.root, START)
        git(self.root, "checkout", "-b", "other")
        commit(self.root, {path: texts[-1] for path, texts in VERSIONS.items()})
        git(self.root, "checkout", "main")
        self.settings("")

    def edit(self, path, text):
        write_files(self.root, {path: text})

    def rename(self, old, new):
        if (self.root / old).exists() and old != new:
            write_files(self.root, {new: (self.root / old).read_text(), old: None})

    def switch(self, branch):
        commit(self.root, {})
        git(self.root, "checkout", "--force", branch)

    def settings(self, text):
        write_files(self.folder, {"opora.toml": text})

    def upgrade(self, stage):
        self.upgrades[stage] += 1

    def index(self, warehouse):
        opora = Opora(self.folder / warehouse)
        with upgraded(self.upgrades):
            done = opora("index", self.root, "--config", self.folder / "opora.toml")
        assert len(done.err.splitlines()) == 1, done.err
        return opora


@pytest.fixture(scope="module")
def start(tmp_path_factory):
    """The folder of a project that has been indexed once."""
    project = Project(tmp_path_factory.mktemp("start"))
    project.create()
    project.index("kept.duckdb")
    return project.folder


# An index costs far more than a change, so each round has several.
@settings(max_examples=5)
@given(rounds=st.lists(st.lists(changes, min_size=2, max_size=5), min_size=2, max_size=3))
@example(
    rounds=[
        [("edit", "app/store.py", VERSIONS["app/store.py"][2])],
        [("edit", "app/cache.py", None)],
    ]
)
@example(
    rounds=[[("edit", "web/lib.js", None)], [("rename", "app/store.py", "app/store/__init__.py")]]
)
# A file is touched but not changed while the shards split.
@example(rounds=[[("edit", "app/__init__.py", text)] for text in VERSIONS["app/__init__.py"][:2]])
def test_reindexing_equals_a_clean_rebuild(start, rounds):
    # Shards of a few files, so that they split, empty, and depend on one another.
    small_shards = patch("opora.layers.build.planning.SHARD_BYTES", 3_000)
    with tempfile.TemporaryDirectory() as folder:
        project = Project(shutil.copytree(start, Path(folder, "project")))
        with small_shards:
            for round_ in rounds:
                for action, *arguments in round_:
                    getattr(project, action)(*arguments)
                kept = project.index("kept.duckdb")
        assert kept.layers() == project.index("clean.duckdb").layers()


def test_reindexing_equals_a_clean_rebuild_over_this_projects_own_history(tmp_path):
    """benchmarks/history.py does the same for any repository."""
    root, paths = Path(__file__).parents[2], ["layers/warehouse", "docs/operations.md"]
    if not (root / ".git").exists():
        pytest.skip("this copy has no history")
    commits = git(root, "rev-list", "--reverse", "--first-parent", "HEAD", "--", *paths).split()
    source, kept = tmp_path / "source", Opora(tmp_path / "kept.duckdb")
    git(tmp_path, "clone", "--quiet", "--shared", "--no-checkout", root, source)
    git(source, "sparse-checkout", "set", "--no-cone", *paths)
    with patch("opora.layers.build.planning.SHARD_BYTES", 8_000):
        for each in commits[:6]:
            git(source, "checkout", "--quiet", each)
            kept("index", source)
    clean = Opora(tmp_path / "clean.duckdb")
    clean("index", source)
    assert kept.layers() == clean.layers()
    question = "how is the warehouse published?"
    assert kept("ask", question).out == clean("ask", question).out
