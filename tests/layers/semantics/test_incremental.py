"""Relinking only the files whose keys changed gives the rows of a clean index."""

from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from opora.layers.code.c2_symbol_relations import Relation, relate_file
from opora.layers.semantics.changes import changed_keys
from tests.layers.semantics.repository import Repository, read_folder

FIXTURES = Path(__file__).with_name("fixtures")
LANGUAGES = ("python", "java", "csharp", "kotlin")
CASES = [read_folder(case) for each in LANGUAGES for case in sorted(FIXTURES.glob(f"{each}/*/"))]
Linked = dict[str, tuple[list[Relation], set[str]]]


def link(repository: Repository, paths: list[str]) -> Linked:
    project, linked = repository.new_project(), {}
    for path in paths:
        with project.tracking() as used:
            rows = relate_file(project, path)
        linked[path] = rows, used
    return linked


def stale_files(before: dict[str, str], after: dict[str, str], path: str) -> set[str]:
    """The other files to relink. It checks that those left alone would not have changed."""
    old, new = Repository(before), Repository(after)
    keys = changed_keys(path, old.facts.get(path), new.facts.get(path))
    others = [each for each in before if each != path]
    was, now = link(old, others), link(new, others)
    stale = {each for each in others if keys & was[each][1]}
    assert {each for each in others if was[each][0] != now[each][0]} <= stale
    return stale


@settings(max_examples=70)
@given(st.sampled_from(CASES), st.data())
def test_removing_or_adding_lines_or_files(texts, data):
    path = data.draw(st.sampled_from(sorted(texts)))
    lines = texts[path].split("\n")
    start = data.draw(st.integers(0, len(lines)))
    edited = {
        **texts,
        path: "\n".join(lines[:start] + lines[start + data.draw(st.integers(1, 4)) :]),
    }
    if data.draw(st.integers(0, 4)) == 0:
        del edited[path]
    stale_files(texts, edited, path)
    stale_files(edited, texts, path)


@pytest.mark.parametrize("texts", CASES)
def test_rows_and_keys_do_not_depend_on_the_order_of_files(texts):
    repository = Repository(texts)
    alone = {path: link(repository, [path])[path] for path in texts}
    assert link(repository, sorted(texts)) == link(repository, sorted(texts)[::-1]) == alone


SHOP = {
    "orders.py": "class Order:\n    def pay(self): ...\n\ndef load():\n    return Order()\n",
    "pays.py": "from orders import load\nload().pay()\n",
    "builds.py": "from orders import Order\nOrder()\n",
}


@pytest.mark.parametrize(
    ("old", "new", "stale"),
    [
        ("class", "# Orders.\n\nclass", set()),
        ("class", "def added(): ...\nclass", set()),
        ("return Order()", "return None", {"pays.py"}),
        ("def pay", "def settle", {"pays.py"}),
        ("Order", "Purchase", {"pays.py", "builds.py"}),
    ],
)
def test_an_edit_relinks_only_what_used_it(old, new, stale):
    edited = SHOP | {"orders.py": SHOP["orders.py"].replace(old, new)}
    assert stale_files(SHOP, edited, "orders.py") == stale


def test_a_change_to_one_type_leaves_the_other_users_of_its_namespace():
    texts = {
        "A.cs": "namespace Shop; class A { public void Go() {} }",
        "B.cs": "namespace Shop; class B {}",
        "UsesA.cs": "using Shop; class UsesA { void Run(A a) => a.Go(); }",
        "UsesB.cs": "using Shop; class UsesB { object Run() => new B(); }",
    }
    edited = texts | {"A.cs": texts["A.cs"].replace("Go", "Stop")}
    assert stale_files(texts, edited, "A.cs") == {"UsesA.cs"}
