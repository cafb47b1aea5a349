"""One log, saved in many ways, gives the same rows."""

import csv
import gzip
import io
import json
import sys
import unicodedata
import zipfile
from datetime import datetime

import openpyxl
import polars as pl
import pytest

from opora.layers.core.errors import InputError

LOG = [
    {
        "id": 1,
        "timestamp": datetime(2025, 3, 14, 10, 15),
        "query": "Где определён класс Order?",
        "expected_paths": ["shop/order.py"],
        "rating": 5,
    },
    {
        "id": 2,
        "timestamp": datetime(2025, 4, 2, 9, 5, 30),
        "query": 'who calls "refund", and why;\nbriefly',
        "expected_paths": ["shop/a.py", "shop/b.py"],
        "rating": 4.5,
    },
]
RUSSIAN = ["№", "Дата", "ВОПРОС ", "Ожидаемые файлы", "rating"]


def table(header=LOG[0], dates=None):
    rows = [list(header)]
    for row in LOG:
        when = row["timestamp"].strftime(dates) if dates else row["timestamp"]
        cells = row | {"timestamp": when, "expected_paths": "; ".join(row["expected_paths"])}
        rows.append(list(cells.values()))
    return rows


def as_csv(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def as_jsonl(rows=LOG):
    return "".join(json.dumps(row, default=str, ensure_ascii=False) + "\n" for row in rows)


def as_xlsx(**sheets):
    book, content = openpyxl.Workbook(write_only=True), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(content)
    return content.getvalue()


def as_parquet(rows=LOG):
    content = io.BytesIO()
    pl.DataFrame(rows).write_parquet(content)
    return content.getvalue()


def as_zip(name, text):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr(name, text)
    return content.getvalue()


SAVED = {
    "plain.jsonl": as_jsonl(),
    "macos.jsonl": unicodedata.normalize("NFD", as_jsonl()),
    "float-ids.jsonl": as_jsonl([row | {"id": float(row["id"])} for row in LOG]),
    "packed.jsonl.gz": gzip.compress(as_jsonl().encode()),
    "lines.json": as_jsonl(),
    "array.json": json.dumps(LOG, default=str, indent=2),
    "plain.csv": as_csv(table()),
    "bom.csv": as_csv(table(), quoting=csv.QUOTE_ALL).encode("utf-8-sig"),
    "excel.csv": as_csv(table(RUSSIAN, "%d.%m.%Y %H:%M:%S"), delimiter=";").encode("cp1251"),
    "dos.csv": as_csv(table()).encode("cp866"),
    "american.csv": "sep=|\n" + as_csv(table(dates="%m/%d/%Y %I:%M:%S %p"), delimiter="|"),
    "unicode.txt": as_csv(table(), delimiter="\t").encode("utf-16"),
    "no-bom.tsv": as_csv(table(), delimiter="\t").encode("utf-16-be"),
    "old-mac.CSV": as_csv(table(), lineterminator="\r", quoting=csv.QUOTE_ALL),
    "packed.zip": as_zip("logs/march.csv", as_csv(table())),
    "plain.parquet": as_parquet(),
    "packed.parquet.gz": gzip.compress(as_parquet()),
    "book.xlsx": as_xlsx(notes=[["Read me"]], log=[["March"], [], *table(RUSSIAN)]),
}


@pytest.mark.parametrize("name", SAVED)
def test_gives_the_same_rows(read, name):
    log = read(name, SAVED[name])
    assert log["query"] == [row["query"] for row in LOG]
    assert log["query_id"] == ["1", "2"]
    assert log["asked_at"] == [row["timestamp"] for row in LOG]
    assert log["expected_paths"] == [row["expected_paths"] for row in LOG]
    assert log["extra"] == ['{"rating":5}', '{"rating":4.5}']
    assert log.reasons("reject") == []
    # Stored runs are joined on these keys: no release may change them.
    assert log["row_key"] == ["f3465baf843981d5", "f5aebdd0c3f34e32"]


@pytest.mark.parametrize("name", ["packed.jsonl.gz", "excel.csv", "plain.parquet", "book.xlsx"])
def test_stdin_is_recognised_by_content(stage, monkeypatch, name):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(SAVED[name])))
    log = stage("-")
    assert (log["query_id"], log["source"]) == (["1", "2"], ["stdin", "stdin"])


def test_sheets_keep_their_own_row_numbers(read):
    book = as_xlsx(march=[[], [], [None, "query"], [None, "a"]], april=[["query"], ["b"]], none=[])
    assert read("log.xlsx", book).rows.select("line", "query").rows() == [(4, "a"), (2, "b")]
    assert read("log.xlsx", book, sheet="april")["query"] == ["b"]
    with pytest.raises(InputError, match="found: march, april"):
        read("log.xlsx", book, sheet="may")


def test_a_folder_is_read_in_natural_order(stage, tmp_path):
    content = {
        "part-10.txt": "third",
        "part-2.jsonl": '{"query": "second"}',
        "part-1.csv": "query\nfirst",
        "README.txt": "About these logs.",
        "chart.png": "",
        "stats.csv": "day,count\nmon,3",
        ".hidden.txt": "never",
    }
    for name, text in content.items():
        (tmp_path / name).write_text(text)
    log = stage(tmp_path)
    assert log["query"] == ["first", "second", "third"]
    assert log.unused["kind"].to_list() == ["skip", "skip", "reject"]
    assert stage(tmp_path / "part-1*", tmp_path / "part-1.csv")["query"] == ["first", "third"]


@pytest.mark.parametrize("name", ["absent.jsonl", "*.jsonl", "."])
def test_a_source_without_files_is_refused(stage, tmp_path, name):
    with pytest.raises(InputError, match="Give a log file"):
        stage(tmp_path / name)


def test_russian_that_comes_late_is_still_recognised(read):
    log = read("log.txt", ("what is pay\n" * 30_000 + "где заказ\n").encode("cp1251"))
    assert log["query"][-1] == "где заказ"
