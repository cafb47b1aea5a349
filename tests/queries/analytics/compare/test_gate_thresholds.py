import pytest

from tests.queries.changes import replay
from tests.support import Opora

FIELDS = ("query", "current_file", "expected_sub_intent", "expected_paths")
OF_ONE_ROUTE = f"""
    SELECT {", ".join(FIELDS)} FROM results JOIN diagnostics USING (run, row_key)
    WHERE run = 'sample' AND conversation_id IS NULL
        AND NOT (report ->> '$.router.general_search')::BOOLEAN
    ORDER BY position
"""
POINT = """
    SELECT answered, answered_wrongly FROM gate_thresholds
    WHERE run = ? AND setting = 'gate.' || ? AND threshold = ?
"""
OBSERVED = """
    SELECT count(*), count(*) FILTER (row_key IN (
        SELECT row_key FROM label_checks WHERE run = $1 AND label <> 'role' AND NOT is_right
    ))
    FROM results
    WHERE run = $1 AND verdict = 'sufficient'
        AND row_key NOT IN (SELECT row_key FROM analyses WHERE run = $1)
"""


def replay_with(opora, run, **changed):
    # Where two kinds of evidence compete, another threshold may let the other one win.
    rows = [dict(zip(FIELDS, row, strict=True)) for row in opora.rows(OF_ONE_ROUTE)]
    lines = (f"{key} = {each}" for key, each in ({"sufficient_p_right": 0.8} | changed).items())
    replay(opora, run, rows, settings="\n".join(["[gate]", *lines]))


@pytest.fixture(scope="module")
def runs(sample_warehouse, tmp_path_factory):
    """The sample with a run named `usual`. Each test adds one of its own."""
    opora = Opora(tmp_path_factory.mktemp("thresholds") / "opora.duckdb")
    sample_warehouse.copy_to(opora.db)
    replay_with(opora, "usual")
    return opora


@pytest.mark.parametrize(
    ("setting", "value"),
    [
        ("sufficient_p_right", 1),
        ("sufficient_coverage", 1),
        ("sufficient_attestation", 0.7),
        ("reliable_test_score", 1),
        ("min_router_confidence", 0.9),
    ],
)
def test_a_point_on_the_curve_is_what_a_replay_gives(runs, setting, value):
    replay_with(runs, setting, **{setting: value})
    (current,) = runs.column(
        "SELECT threshold FROM gate_thresholds "
        "WHERE run = 'usual' AND is_current AND setting = 'gate.' || ?",
        setting,
    )
    strict, usual = runs.rows(OBSERVED, setting), runs.rows(OBSERVED, "usual")

    assert strict != usual
    assert runs.rows(POINT, "usual", setting, value) == strict
    assert runs.rows(POINT, setting, setting, current) == usual
