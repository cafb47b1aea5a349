"""Whatever a file holds, extraction keeps what it can and says what it could not."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from opora.layers.semantics.changes import changed_keys
from opora.layers.syntax.expressions import Choice, Constant, Name, Operation, Pairs, Template, Text
from opora.layers.syntax.extract import extract
from opora.layers.syntax.languages.python.conditions import usual_outcome
from tests.layers.semantics.repository import Repository

FIXTURES = Path(__file__).parents[1] / "semantics" / "fixtures" / "python"
SAMPLES = [file.read_text("utf-8") for file in sorted(FIXTURES.rglob("*.py"))]
DEPTH = 2_000


def test_a_syntax_error_keeps_the_definitions_around_it():
    facts = extract("def before(): ...\n\nx = = 1\n\ndef after(): ...\n", "python")
    assert facts.problem == "syntax error at line 3"
    assert [scope.name for scope in facts.scopes[1:]] == ["before", "after"]


@pytest.mark.parametrize(
    "deep",
    [
        "x = " + "[" * DEPTH + "]" * DEPTH,
        "x = " + "f(" * DEPTH + ")" * DEPTH,
        "x = a" + ".b()" * DEPTH,
        "x = " + "lambda: " * DEPTH + "1",
        "x = " + "a if b else " * DEPTH + "c",
        "x = " + "{1: " * DEPTH + "1" + "}" * DEPTH,
        "x = " + "[a for a in " * DEPTH + "b" + "]" * DEPTH,
        "x = " * DEPTH + "1",
        "".join(" " * level + "def f():\n" for level in range(200)) + " " * 200 + "pass",
        "".join(" " * level + "if a:\n" for level in range(DEPTH)) + " " * DEPTH + "pass",
    ],
    ids=lambda deep: deep[:16],
)
def test_deep_nesting_is_a_recorded_problem(deep):
    repository = Repository({"deep.py": f"def kept(): ...\nkept()\n{deep}\n"})
    assert repository.facts["deep.py"].problem
    assert "deep.kept" in [row.target_name for row in repository.relations()]
    assert changed_keys("deep.py", None, repository.facts["deep.py"])


@pytest.mark.parametrize(
    "long",
    [
        "x = " + " + ".join(["a"] * DEPTH),
        "x = a\n" + "x = x.next()\n" * DEPTH,
        "class C0: ...\n"
        + "".join(f"class C{n + 1}(C{n}): ...\n" for n in range(150))
        + "C150().m()",
        "".join(f"def f{n}(): return f{n + 1}()\n" for n in range(300)) + "f0().m()",
        "(" * 500 + "a" + ",)" * 500 + " = x",
    ],
    ids=lambda long: long[:16],
)
def test_long_chains_are_no_problem(long):
    repository = Repository({"long.py": f"{long}\ndef kept(): ...\nkept()\n"})
    assert repository.facts["long.py"].problem is None
    assert "long.kept" in [row.target_name for row in repository.relations()]


def test_parsing_stops_at_its_time_limit():
    facts = extract("def f(a):\n    return a\n" * 2_000, "python", time_limit_s=0)
    assert facts.problem == "parsing took over 0 s"
    assert [scope.kind for scope in facts.scopes] == ["module"]


@given(st.sampled_from(SAMPLES), st.data())
def test_damaged_source_is_extracted_and_linked(sample, data):
    start = data.draw(st.integers(0, len(sample)))
    cut = data.draw(st.integers(0, 40))
    inserted = data.draw(st.text("()[]{}:,.=@*'\"\\#\n я\0", max_size=4))
    text = sample[:start] + inserted + sample[start + cut :]
    repository = Repository({"damaged.py": text})
    ids = {symbol.symbol_id for symbol in repository.symbols()}
    assert all({row.source_id, row.target_id} <= {None, *ids} for row in repository.relations())


def test_a_call_keeps_its_arguments():
    (call,) = (
        extract('route("/a" "/b", f"/{id}", timeout=-1, json={"k": v})', "python").scopes[0].calls
    )
    assert call.arguments == [Text("/a/b"), Template([Text("/"), Name("id", 1)])]
    assert call.keywords == {"timeout": Constant("-1"), "json": Pairs([Text("k")], [Name("v", 1)])}


def test_a_chain_of_operators_is_not_taken_for_its_last():
    (call,) = extract('route("/%s" % a + "/b" + c, a and b or c)', "python").scopes[0].calls
    a, b, c = (Name(each, 1) for each in "abc")
    formatted = Operation("%", [Text("/%s"), a])
    assert call.arguments == [Operation("+", [formatted, Text("/b"), c]), Choice([b, c])]


@pytest.mark.parametrize(
    ("condition", "outcome"),
    [
        ("sys.version_info[0] < 3", False),
        ("sys.version_info >= (3, 9)", True),
        ("not six.PY2", True),
        ("sys.platform != 'win32'", True),
        ("os.name == 'nt' and colours", False),
        ("os.name == 'nt' or colours", None),
        ("window", None),
    ],
)
def test_usual_outcome(condition, outcome):
    assert usual_outcome(condition) is outcome
