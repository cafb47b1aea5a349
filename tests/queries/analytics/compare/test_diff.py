import json

import duckdb
import pytest

from opora.layers.core.errors import InputError
from opora.queries.analytics.compare.regression import Tolerance
from tests.queries.changes import replay
from tests.support import Opora, write_files

CODE = "def {}():\n    return 1\n\n\ndef steady():\n    return 2\n"
QUESTIONS = [
    {"id": "1", "query": "explain old_name", "expected_paths": ["app.py"]},
    {"id": "2", "query": "explain new_name", "expected_sub_intent": "EXPLAIN"},
    {"id": "3", "query": "explain steady()", "expected_sub_intent": "EXPLAIN"},
]


@pytest.fixture(scope="module")
def renamed(tmp_path_factory):
    """Between runs a and b, a function was renamed and the rest of its file moved down."""
    folder = tmp_path_factory.mktemp("renamed")
    opora = Opora(folder / "opora.duckdb")
    opora("index", write_files(folder / "app", {"app.py": CODE.format("old_name")}))
    replay(opora, "a", [*QUESTIONS, "explain gone"])
    opora("index", write_files(folder / "app", {"app.py": "import os\n" + CODE.format("new_name")}))
    replay(opora, "b", QUESTIONS)
    return opora


@pytest.fixture
def runs(opora, renamed):
    renamed.copy_to(opora.db)
    return opora


def diff(opora, *arguments):
    return json.loads(opora("diff", *arguments, "--format", "json").out)


def by(key, rows, *columns):
    return {row[key]: tuple(row[column] for column in columns) for row in rows}


def test_a_gain_does_not_hide_a_loss(renamed):
    done = renamed("diff", "a", "b", "--fail-on-regression", exit_code=1)

    assert "sufficient answers: 1 lost, 0 allowed" in done.err
    assert "1 only in a, 0 only in b" in done.out
    assert "router: same; settings: same; agents: same; snapshot: differs" in done.out
    accuracy = by("measure", diff(renamed, "a", "b")["accuracy"], "gained", "lost", "change")
    assert accuracy == {
        "sufficient": (0, 1, 0),
        "no_wrong_answer": (0, 0, 0),
        "verdict": (0, 1, -1),
        "sub_intent": (0, 0, 0),
        "paths": (0, 1, -1),
    }


def test_tolerated_losses_pass_and_so_does_no_change(renamed):
    assert not renamed("diff", "a", "b", "--fail-on-regression", "--tolerance", "1").err
    assert not renamed("diff", "a", "a", "--fail-on-regression").err


@pytest.mark.parametrize(("text", "allowed"), [("3", 3), ("29%", 29), ("0.29", 29), (".5%", 0)])
def test_a_tolerance_is_a_count_or_a_share(text, allowed):
    assert Tolerance.parse(text).allowed(100) == allowed


@pytest.mark.parametrize("text", ["", "-1", "1.5", "101%", "nan", "few"])
def test_anything_else_is_no_tolerance(text):
    with pytest.raises(InputError, match="no tolerance"):
        Tolerance.parse(text)


def test_plain_duckdb_sees_the_same_diff(renamed):
    def rows(columns, view, condition="true"):
        pair = "run_a = 'a' AND run_b = 'b'"
        return db.sql(f"SELECT {columns} FROM {view} WHERE {pair} AND {condition}").fetchall()

    with duckdb.connect(renamed.db, read_only=True) as db:
        assert rows("only_in, query", "diff_unmatched") == [("a", "explain gone")]
        assert rows("kind, name", "diff_causes") == [("snapshot", "app")]
        assert set(rows("before, after, questions", "diff_transitions", "aspect = 'verdict'")) == {
            ("sufficient", "sufficient", 1),
            ("sufficient", "insufficient", 1),
            ("insufficient", "sufficient", 1),
        }
        # Code that only moved is the same evidence.
        assert rows(
            "top_evidence_a, top_evidence_b, top_evidence_changed", "diff_rows", "query_id = '3'"
        ) == [("app.py:5", "app.py:6", False)]
        # One gain and one loss in three: 0 ± 1.96 * sqrt((2/5 + 2/5) / 5).
        (interval,) = rows("change_low, change_high", "diff_accuracy", "measure = 'sufficient'")
        assert interval == pytest.approx((-0.784, 0.784))


def test_a_routed_run_is_compared_on_its_routes_and_the_later_labels(runs):
    relabelled = [row | {"expected_sub_intent": "EXPLAIN"} for row in QUESTIONS]
    cautious = "[router.thresholds]\nfallback_score = 99"
    replay(runs, "routed", relabelled, "--route-only", settings=cautious)
    found = diff(runs, "b", "routed")

    assert by("measure", found["accuracy"], "compared", "lost") == {"sub_intent": (3, 3)}
    assert [row["aspect"] for row in found["summary"]] == ["intent", "sub_intent", "role", "agent"]
    assert by("name", found["causes"], "before", "after")["router.thresholds.fallback_score"] == (
        "2.0",
        "99.0",
    )


def test_a_run_is_compared_with_its_log(runs):
    rows = [
        {"query": "explain old_name", "Old Intent": "explain", "gate/x": {"said": "answered"}},
        {"query": "explain steady()", "Old Intent": "find-tests", "top_path": "app.py:1-2"},
        {"query": "explain new_name", "Old Intent": ""},
    ]
    replay(runs, "c", rows)

    recognised = diff(runs, "c", "--against-log")["summary"]
    assert by("aspect", recognised, "compared", "changed") == {
        "sub_intent": (2, 1),
        "top_evidence": (1, 0),
    }
    in_sql = "SELECT before, after FROM diff_decisions WHERE run_a = '(log)' AND changed"
    assert runs.rows(in_sql) == [("FIND_TESTS", "EXPLAIN")]
    runs("diff", "c", "--logged", "verdict=gate/x.said", "--fail-on-regression", exit_code=1)
    assert "Old Intent" in runs("diff", "c", "--logged", "role=absent", exit_code=2).err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["a"], "nothing to compare"),
        (["a", "z"], "no run is named 'z'"),
        (["a", "--against-log"], "--logged sub_intent=COLUMN"),
        (["a", "b", "--against-log"], "one run, not two"),
        (["a", "--logged", "colour=x"], "ASPECT=COLUMN"),
    ],
)
def test_wrong_usage_is_explained(renamed, arguments, message):
    assert message in renamed("diff", *arguments, exit_code=2).err


def test_runs_of_different_logs_do_not_pass_for_equal(runs):
    replay(runs, "other", ["explain something_else"], "--route-only")
    done = runs("diff", "a", "other", "--fail-on-regression", exit_code=2)
    assert "no question in common" in done.err
