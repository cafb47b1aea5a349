import csv
import io
import json

import pytest

from opora.flows.cli.output import print_table
from tests.support import write_files


def test_the_sample_runs_with_no_arguments_and_shows_every_verdict(opora):
    assert "verdicts_by_sub_intent" in opora("run").out
    assert set(opora.column("SELECT verdict FROM results")) == {
        "sufficient",
        "partial",
        "insufficient",
    }


def test_explain_gives_both_levels_of_diagnostics(sample_warehouse):
    text = sample_warehouse("ask", "who calls place_order?", "--explain").out
    summary = text.split("Summary\n")[1].split("\n\n")[0].splitlines()
    assert [line.split(":")[0].strip() for line in summary] == [
        "intent",
        "target",
        "retrieval",
        "evidence",
        "answer",
    ]
    for section in ("Router", "Layers", "Ranking", "Gate", "Context"):
        assert f"\n{section}\n" in text
    report = json.loads(sample_warehouse("ask", "open nothing.py", "--json", "--explain").out)
    assert report["diagnostics"]["gate"]["failure_reasons"] == ["path_scope_empty"]


def test_an_answer_cannot_steer_the_terminal(opora, shop):
    opora("index", write_files(shop, {"shop/loud.py": "BELL = '\x1b[2J'\n"}))
    answer = opora("ask", "open loud.py").out
    assert "BELL" in answer and "\x1b" not in answer


def test_sql_prints_json_and_csv(sample_warehouse):
    query = "SELECT '=1+1' AS cell, -1 AS n, ['я'] AS list, 0/0 AS nan, DATE '2026-01-02' AS day"
    assert json.loads(sample_warehouse("sql", query, "--format", "json").out) == [
        {"cell": "=1+1", "n": -1, "list": ["я"], "nan": None, "day": "2026-01-02"}
    ]
    rows = list(csv.reader(io.StringIO(sample_warehouse("sql", query, "--format", "csv").out)))
    assert rows[1][:3] == ["'=1+1", "-1", '["я"]']
    assert json.loads(sample_warehouse("sql", "FROM rejects", "--format", "json").out) == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["sql", "verdicts_by_subintent"], "Did you mean verdicts_by_sub_intent"),
        (["sql", "intent_mix", "--run", "nope"], "no run is named 'nope'"),
        (["sql", "SELECT nothing FROM results"], "nothing"),
        (["sql", "DELETE FROM internal.runs"], "read-only"),
        (["ask", " "], "the question is empty"),
        (["ask", "open a.py", "--repo", "nope"], "one of: bookshop"),
        (["status", "--config", "nope.toml"], "nope.toml"),
        (["run", "some/folder"], "needs its LOG"),
    ],
)
def test_wrong_usage_is_explained(sample_warehouse, arguments, message):
    assert message in sample_warehouse(*arguments, exit_code=2).err


def test_a_table_fits_the_terminal_and_names_the_columns_that_do_not(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "50")
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    print_table(["n", "text", "detail"], [(7, "a" * 90, "b" * 90)])
    printed = capsys.readouterr()
    assert printed.out.splitlines()[2] == f"7  {'a' * 46}…"
    assert "No room for detail" in printed.err
