import json

import pytest

from opora.queries.analytics.metrics import description, metrics, query_views
from tests.support import Opora, write_files, write_log

LOG = [
    {"query": "who calls pay?", "expected_sub_intent": "FIND_USAGES", "expected_paths": ["b.py"]},
    {"query": "who calls refund_all?", "expected_sub_intent": "FIND_USAGES"},
    {"query": "who calls refund_all?", "expected_sub_intent": "explain", "expected_role": "Dev"},
    {"query": "open a.py", "expected_paths": ["b.py"]},
]


@pytest.fixture(scope="module")
def metric(tmp_path_factory):
    folder = tmp_path_factory.mktemp("metrics")
    write_files(folder / "pay", {"a.py": "def pay(): ...\n", "b.py": "from a import pay\npay()\n"})
    opora = Opora(folder / "opora.duckdb")
    opora("run", folder / "pay", write_log(folder / "old.jsonl", ["open b.py"]), "--run", "old")
    opora("replay", write_log(folder / "new.jsonl", LOG), "--run", "new")

    def read(name, columns, *flags):
        rows = json.loads(opora("sql", name, "--format", "json", *flags).out)
        return [tuple(row[column] for column in columns.split()) for row in rows]

    return read


def test_a_name_shows_the_latest_run_unless_another_is_named(metric):
    columns = "sub_intent questions run_questions share"
    assert metric("intent_mix", columns) == [("FIND_USAGES", 3, 4, 0.75), ("OPEN_FILE", 1, 4, 0.25)]
    assert metric("intent_mix", columns, "--run", "old") == [("OPEN_FILE", 1, 1, 1)]


def test_verdicts_and_their_reasons(metric):
    assert metric("verdicts_by_sub_intent", "questions sufficient insufficient") == [
        (3, 1, 2),
        (1, 1, 0),
    ]
    assert ("target_symbol_not_found", 2, 4) in metric(
        "failure_reasons", "reason questions run_questions"
    )
    assert metric("missing_targets", "target questions") == [("refund_all", 2)]


def test_layer_rates_count_every_row_that_read_the_layer(metric):
    assert ("C1", 3, 1, 2) in metric("layer_hit_rates", "layer reads with_hits empty")


def test_accuracy_counts_only_labelled_rows(metric):
    assert metric("accuracy", "label labelled correct") == [
        ("sub_intent", 3, 2),
        ("role", 1, 1),
        ("paths", 2, 1),
    ]
    assert metric("intent_confusion", "expected actual questions labelled") == [
        ("EXPLAIN", "FIND_USAGES", 1, 1),
        ("FIND_USAGES", "FIND_USAGES", 2, 2),
    ]


def test_diagnostics_can_be_filtered_in_sql(sample_warehouse):
    refused = "SELECT count(*) FROM diagnostics WHERE summary LIKE '%answer: refused%'"
    insufficient = "SELECT count(*) FROM results WHERE verdict = 'insufficient'"
    assert sample_warehouse.value(refused) == sample_warehouse.value(insufficient) > 0
    failed = (
        "SELECT DISTINCT verdict FROM gate_checks JOIN results USING (run, row_key) "
        "WHERE NOT passed"
    )
    assert set(sample_warehouse.column(failed)) == {"partial", "insufficient"}


@pytest.mark.parametrize("name", query_views())
def test_every_view_runs_and_states_its_grain(sample_warehouse, name):
    sample_warehouse.rows(f"FROM {name}")
    assert description(query_views()[name]).startswith("One row")


def test_the_list_of_metrics_needs_no_warehouse(opora):
    listing = opora("sql").out
    assert all(name in listing for name in metrics())
    assert [row["metric"] for row in json.loads(opora("sql", "--format", "json").out)] == [
        *metrics()
    ]
