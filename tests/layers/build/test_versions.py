"""A version changes with what a layer can run, and with nothing else."""

import ast
import shutil

import pytest

from opora.layers.build import registry
from opora.layers.core import versions
from opora.layers.documents.extraction import DOCUMENT_TABLES
from opora.layers.warehouse.tables import LAYERS as PUBLIC


def test_every_public_table_is_made_by_a_layer_after_its_inputs():
    made = {registry.FILES, *(table.name for table in DOCUMENT_TABLES)}
    for layer in registry.LAYERS:
        assert made >= set(layer.inputs), layer.name
        made.add(layer.name)
    assert made >= set(PUBLIC)


def without_docstrings(source):
    tree = ast.parse(source)
    for node in ast.walk(tree):
        is_documented = isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef)
        if is_documented and ast.get_docstring(node) is not None:
            del node.body[0]
    return ast.dump(tree)


def test_bare_code_loses_no_part_of_our_source_that_runs():
    for file in (versions.LAYERS / "core").glob("*.py"):
        source = file.read_text("utf-8")
        code, strings = versions.bare_code(source)
        first, *rest = code.split("\0")
        rebuilt = first + "".join(map("".join, zip(strings, rest, strict=True)))
        # A body that was only a docstring is now empty, which does not parse.
        if not any(len(node.body) == 1 for node in documented(source)):
            assert ast.dump(ast.parse(rebuilt)) == without_docstrings(source), file


def documented(source):
    nodes = ast.walk(ast.parse(source))
    definitions = (node for node in nodes if isinstance(node, ast.ClassDef | ast.FunctionDef))
    return filter(ast.get_docstring, definitions)


@pytest.fixture(scope="module")
def copy(tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    for top in (versions.LAYERS, versions.DATA):
        shutil.copytree(top, folder / top.name, ignore=shutil.ignore_patterns("__pycache__"))
    return folder


@pytest.fixture
def current(copy, monkeypatch):
    """Gives the versions of the copy, by stage and by derived layer."""

    def forget():
        for remembered in vars(versions).values():
            getattr(remembered, "cache_clear", lambda: None)()

    def of_the_copy():
        forget()
        now = registry.current_versions.__wrapped__("", 1)
        stages = {name: getattr(now, name) for name in ("facts", "extracted", "terms", "linked")}
        return stages | now.derived

    monkeypatch.setattr(versions, "LAYERS", copy / "layers")
    monkeypatch.setattr(versions, "DATA", copy / "data")
    yield of_the_copy
    forget()


@pytest.mark.parametrize(
    ("file", "added", "changed"),
    [
        ("layers/warehouse/publisher.py", "LIMIT = 1", set()),
        ("layers/syntax/walker.py", "\n# A remark, with a 'quote.", set()),
        ("layers/code/c4_execution_paths/call_graph.py", "LIMIT = 1", {registry.C4}),
        ("layers/documents/d5_doc_relations.py", "MARK = '# no comment'", {registry.D5}),
        ("data/code_facts.toml", "[more]", {"linked"}),
        ("layers/search/terms.py", "LIMIT = 1", {"terms"}),
    ],
)
def test_a_change_reaches_only_what_can_run_it(copy, current, file, added, changed):
    before = current()
    with (copy / file).open("a") as source:
        source.write(f"{added}\n")
    assert {name for name, version in current().items() if version != before[name]} == changed


def test_a_language_that_is_loaded_by_its_name_counts_for_the_facts(copy, current):
    before = current()
    with (copy / "layers/syntax/languages/go/values.py").open("a") as source:
        source.write("LIMIT = 1\n")
    assert current()["facts"] != before["facts"]
