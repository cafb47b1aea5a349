import csv
import gzip
import io
import json
import tomllib
import zipfile
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from opora.layers.core.errors import InputError
from opora.queries.logs import decoding, readers

FIXTURES = Path(__file__).parent / "fixtures"
few_examples = settings(max_examples=25)


def cases(name):
    found = tomllib.loads((FIXTURES / name).read_text(encoding="utf-8"))["case"]
    return pytest.mark.parametrize("case", found, ids=lambda case: case["name"])


@pytest.fixture
def tiny_chunks(monkeypatch):
    """Puts the edge of a chunk inside every row, quoted cell and letter."""
    monkeypatch.setattr(decoding, "CHUNK_BYTES", 7)
    monkeypatch.setattr(readers, "HEAD_CHARS", 30)


@cases("damage.toml")
def test_every_row_is_accounted_for(read, case):
    log = read(case["file"], case["text"])
    assert dict(zip(map(str, log["line"]), log["query"], strict=True)) == case["questions"]
    for kind in "reject", "skip":
        expected = case.get(f"{kind}s", {})
        found = [(str(n), why[: len(expected.get(str(n), why))]) for n, why in log.reasons(kind)]
        assert found == list(expected.items())


@cases("refusals.toml")
def test_a_refusal_names_its_cause(read, case):
    with pytest.raises(InputError) as refusal:
        read(case["file"], case["text"], **case.get("settings", {}))
    assert [phrase for phrase in case["says"] if phrase not in str(refusal.value)] == []


QUESTIONS = st.lists(
    st.text('aя😀 ,;"\\\n\t{}[]', max_size=12).map(lambda text: f"why{text}?"),
    min_size=1,
    max_size=5,
)


@few_examples
@given(QUESTIONS, st.sampled_from([",", ";", "\t", "json", "jsonl"]))
def test_any_text_comes_back_whole(read, tiny_chunks, questions, form):
    rows = [{"id": number, "query": question} for number, question in enumerate(questions)]
    text = io.StringIO()
    if form == "json":
        json.dump(rows, text, indent=1, ensure_ascii=False)
    elif form == "jsonl":
        text.writelines(json.dumps(row, ensure_ascii=False) + "\r\n" for row in rows)
    else:
        csv.writer(text, delimiter=form).writerows([rows[0], *(row.values() for row in rows)])
    log = read(f"log.{form if form.isalpha() else 'csv'}", text.getvalue())
    assert (log["query"], len(log.unused)) == (questions, 0)


@few_examples
@given(
    st.sampled_from([b"id,query\n1,a\n", b'{"query":"a"}\n', b'[{"query":"a"},', b""]),
    st.lists(
        st.sampled_from([*b'{ } [ ] " , : \\ 1 \xff \xd0 \x00'.split(), b"\n", b'"messages"'])
    ),
)
def test_garbage_is_rejected_or_refused(read, start, garbage):
    try:
        assert read("log", start + b"".join(garbage))["query"]
    except InputError as refusal:
        assert refusal.next_step


def test_a_damaged_byte_costs_one_row(read):
    log = read("log.txt", "где заказ\nкто ".encode() + b"\xff" + " вызывает\nwhat\n".encode())
    assert log["query"] == ["где заказ", "what"]
    assert log.unused["raw"].to_list() == ["кто \ufffd вызывает"]


def test_a_western_code_page_is_not_taken_for_russian(read):
    content = "what is pay\nwhere is the café menu, déjà vu\n".encode("cp1252")
    assert read("log.txt", content)["query"][1] == "where is the café menu, déjà vu"
    assert "--encoding" in read("log.txt", content, encoding="utf-8").reasons("reject")[0][1]


def test_a_gzip_cut_short_keeps_its_sound_rows(read):
    packed = gzip.compress("".join(f'{{"query": "q{n}"}}\n' for n in range(500)).encode())
    log = read("log.jsonl.gz", packed[: len(packed) // 2])
    assert log["query"][:100] == [f"q{n}" for n in range(100)]
    assert "cut short" in log.reasons("reject")[0][1]


def test_rows_past_the_limits_are_rejected(read, tiny_chunks):
    deep = '{"query": "deep", "x": ' + "[" * 101 + "]" * 101 + "}"
    lines = ['{"query": "a"}', '{"query": "b"}', json.dumps({"query": "x" * 3000}), deep]
    lines += [json.dumps({"query": "y" * 60}), '{"query": "c"}']
    log = read("log.jsonl", "\n".join(lines), max_row_chars=2500, max_question_chars=50)
    assert (log["query"], log["line"]) == (["a", "b", "c"], [1, 2, 6])
    assert log.reasons("reject") == [
        (3, "row is over 2,500 characters (max_row_chars)"),
        (4, "nested more than 100 levels deep"),
        (5, "question is over 50 characters (max_question_chars)"),
    ]
    assert len(log.unused["raw"][0]) == 2000


def test_nesting_past_the_stack_is_rejected(read):
    log = read("log.json", '[{"query": "a"}, ' + "[" * 20_000 + "]" * 20_000 + "]")
    assert log.reasons("reject") == [(1, "nested more than 100 levels deep")]


def test_bombs_are_refused(read):
    content, archive = b"\n" * 2**24, io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as packing:
        packing.writestr("log.txt", content)
    for bomb in gzip.compress(content), gzip.compress(content[: 2**20]) * 50, archive.getvalue():
        with pytest.raises(InputError, match="max_expansion"):
            read("log", bomb)


def test_a_sheet_with_one_far_cell_is_refused(stage, tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1000000"] = "query", "stray"
    book.save(tmp_path / "log.xlsx")
    with pytest.raises(InputError, match="max_sheet_cells"):
        stage(tmp_path / "log.xlsx")
