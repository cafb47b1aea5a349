import tomllib

import numpy as np
import pytest

from opora.queries.tuning.regression import minimise
from tests.queries.changes import replay

# This team wants its documents to answer, where the bundled weights would lead with code.
SUBJECTS = {
    "discounts": "docs/payments.ru.md",
    "refunds": "docs/payments.ru.md",
    "the timeout": "docs/configuration.md",
    "cancelling an order": "docs/api.md",
    "the catalog search": "docs/api.md",
}
OPENINGS = ["where do we handle", "what code deals with", "how do we implement", "why have"]
ROWS = [
    {"query": f"{opening} {subject}{ending}", "expected_paths": [f"{path}:1-40"]}
    for subject, path in SUBJECTS.items()
    for opening in OPENINGS
    for ending in ("?", " today?")
]
LEADING = "SELECT count(*) FROM evidence WHERE run = ? AND rank = 1 AND path LIKE 'docs/%'"


def test_tuned_weights_move_a_replay_towards_the_labels(sample, tmp_path):
    replay(sample, "before", ROWS)
    report = sample("tune", "before", "--out", tmp_path / "weights").out
    assert "Ranker and gate: 40 labels" in report
    assert "Router: left as it is; too few labels to tell (0;" in report
    assert "Too few labels to promise at most 5% of confident answers wrong" in report

    advice = report.partition("opora.toml:")[2]
    assert tomllib.loads(advice)["retrieval"] == {"weights": str(tmp_path / "weights")}
    replay(sample, "after", ROWS, settings=advice)
    assert sample.value(LEADING, "after") > sample.value(LEADING, "before")


def test_a_run_without_labels_is_refused(sample, tmp_path):
    replay(sample, "bare", [{"query": "who calls place_order"}])
    assert "opora label bare" in sample("tune", "bare", "--out", tmp_path / "w", exit_code=2).err
    assert not (tmp_path / "w").exists()


@pytest.mark.parametrize(
    ("text", "fault"), [(None, "no such folder"), ("a\tany x", "not a file of")]
)
def test_bad_weights_are_named(sample, tmp_path, text, fault):
    if text:
        (tmp_path / "w").mkdir()
        (tmp_path / "w/gate_search.tsv").write_text(text)
    (tmp_path / "opora.toml").write_text('[gate]\nweights = "w"\n')
    assert fault in sample("ask", "how are refunds made", exit_code=2).err


def test_the_minimiser_agrees_with_ridge_regression_in_closed_form():
    rng = np.random.default_rng(0)
    given, wanted, prior = rng.normal(size=(50, 4)), rng.normal(size=50), rng.normal(size=4)

    def loss(point):
        errors = given @ point - wanted
        return errors @ errors / 2, given.T @ errors

    exact = np.linalg.solve(given.T @ given + 3 * np.eye(4), given.T @ wanted + 3 * prior)
    assert minimise(loss, prior, np.full(4, 3.0)) == pytest.approx(exact, abs=1e-3)
