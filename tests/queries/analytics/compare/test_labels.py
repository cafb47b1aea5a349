"""Labels attached to finished runs, and what they make of a diff."""

import csv
import io
import json

import duckdb
import pytest

from tests.queries.changes import replay
from tests.support import Opora, write_files, write_log

CODE = "def pay():\n    return 1\n\n\ndef refund():\n    return 2\n"
QUESTIONS = ["explain pay()", "explain refund()", "explain absent_name"]


@pytest.fixture(scope="module")
def replayed(tmp_path_factory):
    """Run `few` knew only `pay`; run `more` answers about `refund` too."""
    folder = tmp_path_factory.mktemp("labels")
    opora = Opora(folder / "opora.duckdb")
    for run, code in ("few", CODE[:25]), ("more", CODE):
        opora("index", write_files(folder / "app", {"app.py": code}))
        replay(opora, run, [*QUESTIONS, QUESTIONS[1]])
    return opora


@pytest.fixture
def runs(opora, replayed):
    replayed.copy_to(opora.db)
    return opora


def label(opora, run, question, *flags, exit_code=0, **labels):
    """One row of the question, however often it was asked."""
    key = opora.value("SELECT min(row_key) FROM results WHERE query = ?", question)
    file = write_log(opora.db.parent / "labels.jsonl", [{"row_key": key} | labels])
    return opora("label", run, file, *flags, exit_code=exit_code)


def diff(opora, *runs):
    return json.loads(opora("diff", *runs, "--format", "json").out)


def changes(found):
    return [(row["change"], row["reason"], row["questions"]) for row in found["changes"]]


def test_without_labels_more_answers_are_a_change(replayed):
    found = diff(replayed, "few", "more")
    (answers,) = found["accuracy"]
    assert (answers["gained"], answers["unjudged"], answers["change"]) == (0, 2, 0.5)
    assert changes(found) == [("changed", "a new answer that no label judges", 2)]
    done = replayed("diff", "few", "more", "--fail-on-regression")
    assert done.out.startswith("Changed: 2 questions changed")


@pytest.mark.parametrize(
    ("labels", "word", "grade"),
    [
        ({"expected_verdict": "insufficient"}, "worse", "wrong"),
        ({"expected_paths": "other.py"}, "worse", "wrong"),
        ({"expected_paths": "app.py:40-50"}, "worse", "wrong"),
        ({"expected_verdict": "sufficient", "wrong_paths": "app.py:5-6"}, "worse", "wrong"),
        ({"expected_verdict": "sufficient", "wrong_paths": "other.py"}, "changed", None),
        ({"expected_paths": "app.py:6-9"}, "better", "right"),
        ({"expected_verdict": "sufficient"}, "better", "right"),
    ],
)
def test_a_label_decides_what_a_new_answer_is(runs, labels, word, grade):
    label(runs, "more", "explain refund()", **labels)
    done = runs("diff", "few", "more", "--fail-on-regression", exit_code=int(word == "worse"))

    assert done.out.lower().startswith(word)
    pair = "run_a = 'few' AND run_b = 'more' AND query = 'explain refund()'"
    assert runs.column(f"SELECT DISTINCT grade_b FROM diff_rows WHERE {pair}") == [grade]
    assert runs.column(f"SELECT DISTINCT change FROM diff_changes WHERE {pair}") == [word]


def test_withdrawing_a_wrong_answer_is_no_loss(runs):
    runs("diff", "more", "few", "--fail-on-regression", exit_code=1)
    label(runs, "more", "explain refund()", expected_verdict="should be refused")

    assert runs("diff", "more", "few", "--fail-on-regression").out.startswith("Better")
    assert runs.rows("SELECT label, labelled, correct FROM accuracy") == [("verdict", 2, 0)]


def test_an_answer_that_was_marked_wrong_counts_as_wrong_in_the_metrics(runs):
    label(runs, "more", "explain refund()", expected_verdict="sufficient", wrong_paths="app.py:5-6")
    assert ("wrong_paths", 2, 0) in runs.rows("SELECT label, labelled, correct FROM accuracy")
    now = "SELECT DISTINCT answered, answered_wrongly FROM gate_thresholds WHERE is_current"
    assert runs.rows(now) == [(2, 2)]


def test_a_repeat_takes_the_label_unless_it_is_given_its_own(runs, tmp_path):
    repeated = "FROM results WHERE run = 'more' AND query = 'explain refund()' ORDER BY row_key"
    labels = f"SELECT expected_verdict, expected_role {repeated}"
    label(runs, "more", "explain refund()", expected_verdict="sufficient", expected_role="devops")
    assert runs.rows(labels) == [("sufficient", "devops"), ("sufficient", None)]

    verdicts = zip(
        runs.column(f"SELECT row_key {repeated}"), ("insufficient", "sufficient"), strict=True
    )
    rows = [{"row_key": key, "expected_verdict": verdict} for key, verdict in verdicts]
    runs("label", "more", write_log(tmp_path / "both.jsonl", rows))
    assert runs.rows(labels) == [("insufficient", "devops"), ("sufficient", None)]


def rewrite(opora, run, change, question):
    with duckdb.connect(opora.db) as db:
        of_run = "outcome_id IN (SELECT outcome_id FROM internal.log_rows WHERE run = ?)"
        db.execute(
            f"UPDATE internal.outcomes SET {change} WHERE {of_run} AND query = ?", [run, question]
        )


def test_a_partial_answer_that_is_now_refused_is_shown(runs):
    rewrite(runs, "few", "verdict = 'partial'", "explain refund()")
    rewrite(runs, "more", "verdict = 'insufficient'", "explain refund()")
    assert ("changed", "a partial answer is now refused", 2) in changes(diff(runs, "few", "more"))


def test_chatter_is_no_part_of_the_answered_share(runs):
    rewrite(runs, "few", "sub_intent = 'CHATTER'", "explain pay()")
    (answers,) = diff(runs, "few", "few")["accuracy"]
    assert (answers["compared"], answers["after"]) == (3, 0)


@pytest.mark.parametrize("values", [("up", "down"), (True, False)])
def test_thumbs_are_not_verdicts(runs, values):
    replay(runs, "rated", [{"query": "explain pay()", "feedback": value} for value in values])
    assert "no verdict" in runs("diff", "rated", "--logged", "verdict=feedback", exit_code=2).err


def test_suggestions_can_be_filled_in_and_given_back(runs, tmp_path):
    with duckdb.connect(runs.db) as db:
        db.execute("UPDATE internal.outcomes SET p_right = if(query LIKE '%absent%', 0.5, 0.99)")
    rows = list(csv.DictReader(io.StringIO(runs("label", "more", "--format", "csv").out)))
    assert [row["query"] for row in rows] == QUESTIONS[::-1]

    rows[0]["expected_verdict"] = "insufficient"
    rows[1]["expected_paths"] = "app.py:5-6"
    with (tmp_path / "filled.csv").open("w", encoding="utf-16", newline="") as file:
        writer = csv.DictWriter(file, rows[0], delimiter=";")
        writer.writeheader()
        writer.writerows([*rows, rows[0] | {"row_key": "unknown"}])
    done = runs("label", "more", tmp_path / "filled.csv")

    assert "2 questions labelled, and 1 repeat" in done.out
    assert done.err == "Left out, as not in this run: 1 row key.\n"
    left = json.loads(runs("label", "more", "--random", "--format", "json").out)
    assert [row["query"] for row in left] == ["explain pay()"]
    runs("label", "more", "--clear")
    assert runs.value("SELECT count(expected_verdict) + count(expected_paths) FROM results") == 0


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ({"expected_verdict": "up"}, "labels.jsonl:1: 'up' is no verdict"),
        ({"expected_sub_intent": "explian"}, "'EXPLIAN' is no sub-intent"),
        ({"note": "later"}, "no row has a label"),
        ({"row_key": "0", "expected_verdict": "sufficient"}, "none of its 1 row keys"),
    ],
)
def test_a_bad_file_changes_no_label(runs, labels, message):
    label(runs, "more", "explain pay()", expected_verdict="insufficient")
    assert message in label(runs, "more", "explain pay()", "--clear", exit_code=2, **labels).err
    assert runs.value("SELECT max(expected_verdict) FROM results") == "insufficient"


def test_a_labelled_path_that_is_no_file_is_warned_of(runs):
    done = label(runs, "more", "explain pay()", expected_paths="ap.py:1-2; app.py:1-2")
    assert "1 labelled path that no indexed file has, such as ap.py." in done.err


def test_a_log_is_no_file_of_labels(replayed):
    log = replayed.db.parent / "log.jsonl"
    assert "by row_key" in replayed("label", "more", log, exit_code=2).err
