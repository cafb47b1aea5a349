"""Building the search index and reading it back."""

import random

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from opora.layers.code.c0_source_chunks import C0, chunk_file
from opora.layers.core.errors import OporaError
from opora.layers.core.files import FILES, File
from opora.layers.core.source_file import SourceFile
from opora.layers.search.building import Earlier, write_search_index
from opora.layers.search.index import SearchIndex
from opora.layers.search.segments import write_segment
from opora.layers.search.store import FILE_NAME, SEGMENT_FILE_NAME
from opora.layers.search.terms import count_terms
from opora.layers.warehouse.reader import open_warehouse
from opora.layers.warehouse.tables import LAYERS


def tables_of(texts, reasons=None):
    tables = {name: table.frame() for name, table in LAYERS.items()}
    sources = [SourceFile("repo", path, text) for path, text in texts.items()]
    reason = (reasons or {}).get
    tables[FILES.name] = FILES.frame(
        File(s.path, None, False, "partial" if reason(s.path) else "indexed", reason(s.path), 0)
        for s in sources
    )
    tables[C0.name] = C0.frame(chunk for source in sources for chunk in chunk_file(source, None))
    return tables


def built(tables, folder, starts=("",), earlier=None):
    """With a segment from each of `starts`."""
    segments = [
        folder / f"segment-{number}{'-later' * bool(earlier)}" for number in range(len(starts))
    ]
    for segment, first, end in zip(segments, starts, [*starts[1:], "\U0010ffff"], strict=True):
        is_own = pl.col("path").is_between(pl.lit(first), pl.lit(end), closed="left")
        own = {name: rows.filter(is_own) for name, rows in tables.items()}
        segment.mkdir(parents=True)
        write_segment(own, count_terms(own), segment)
    (folder / "index").mkdir()
    write_search_index(tables, segments, folder / "index", earlier)
    return SearchIndex(folder / "index")


@pytest.fixture(scope="module")
def sample_tables(sample_warehouse):
    with open_warehouse(sample_warehouse.db) as db:
        return {name: t.conform(pl.DataFrame(db.table(name))) for name, t in LAYERS.items()}


@settings(max_examples=12)
@given(st.lists(st.text('a я😀,"\\\n\t\x0c\u2028', max_size=30), max_size=3))
def test_any_text_reads_back_line_for_line(tmp_path_factory, texts):
    files = {f"{number}.txt": text for number, text in enumerate(texts)}
    index = built(tables_of(files), tmp_path_factory.mktemp("index"))
    for number, (path, text) in enumerate(files.items()):
        lines = SourceFile("repo", path, text).lines
        assert index.file(number).line_count == len(lines)
        assert [index.text(number, n, n) for n in range(1, len(lines) + 1)] == lines


def test_sorted_strings_are_found_by_name_and_by_prefix(tmp_path):
    names = sorted(f"{folder}/{number}" for folder in ("a", "b", "я") for number in range(23))
    paths = built(tables_of(dict.fromkeys(names, "")), tmp_path).paths
    assert [paths.find(name) for name in names] == list(range(len(names)))
    assert [paths.find(name) for name in ("", "a", "b/99", "яя")] == [None] * 4
    assert [paths.find(name) for name in ("/1", "a/1\na/10", "a/1\ud800")] == [None] * 3
    assert paths.listed(paths.starting_with("b/")) == names[23:46]


def test_generated_text_can_be_opened_but_is_not_searched(tmp_path):
    texts = {"broken.py": "def refund(", "ru.po": "msgid invoice"}
    index = built(
        tables_of(texts, {"broken.py": "syntax error", "ru.po": "translations"}), tmp_path
    )
    assert index.vocabulary.find("refund") is not None
    assert index.vocabulary.find("msgid") is None
    assert index.text(1, 1, 1) == "msgid invoice"


def test_the_order_of_rows_does_not_show(sample_tables, tmp_path):
    built(sample_tables, tmp_path / "forward")
    built({name: rows.reverse() for name, rows in sample_tables.items()}, tmp_path / "back")
    for file in (f"index/{FILE_NAME}", f"segment-0/{SEGMENT_FILE_NAME}"):
        assert (tmp_path / "forward" / file).read_bytes() == (tmp_path / "back" / file).read_bytes()


def test_where_the_segments_start_does_not_show(sample_tables, tmp_path):
    def contents(index):
        terms = range(len(index.vocabulary))
        readers = (
            index.passage_postings.weighted,
            index.passage_postings.positions,
            index.file_postings.weighted,
        )
        return (
            [(index.vocabulary[term], index.file_postings.count(term)) for term in terms],
            [column.tolist() for term in terms for read in readers for column in read(term)],
            [index.text(file, 1, 1000) for file in range(len(index.paths))],
        )

    starts = ("", "bookshop/api", "bookshop/aq", "bookshop/payments.py", "docs", "zz")
    divided = built(sample_tables, tmp_path / "divided", starts)
    assert contents(divided) == contents(built(sample_tables, tmp_path / "whole"))


def with_only(tables, paths):
    """The rows of some files, without those that refer to others."""
    tables = {name: rows.filter(pl.col("path").is_in(paths)) for name, rows in tables.items()}
    ids = tables["c1_symbol_catalog"]["symbol_id"].to_list()
    known = dict.fromkeys(["symbol_id", "target_id", "test_id"], ids)
    known |= dict.fromkeys(["target", "target_path"], paths)
    for name, rows in tables.items():
        columns = known.keys() & rows.columns
        is_whole = (pl.col(each).is_in(known[each]).fill_null(True) for each in columns)
        tables[name] = rows.filter(True, *is_whole)
    return tables


@pytest.mark.parametrize("seed", range(3))
def test_an_index_spliced_from_another_has_the_same_bytes(sample_tables, tmp_path, seed):
    chance, paths = random.Random(seed), sample_tables["files"]["path"].to_list()
    old, new = (with_only(sample_tables, chance.sample(paths, len(paths) - 4)) for _ in range(2))
    if not seed:  # one file's symbols change places
        moved = pl.when(path="bookshop/payments.py").then(1000 - pl.col("start_line"))
        symbols = new["c1_symbol_catalog"]
        new["c1_symbol_catalog"] = symbols.with_columns(start_line=moved.otherwise("start_line"))

    def changed_paths(table):
        rows = pl.concat([old[table].unique(), new[table].unique()])
        return set(rows.filter(rows.is_unique())["path"])

    built(old, tmp_path / "old")
    built(new, tmp_path / "spliced", earlier=Earlier(tmp_path / "old/index", changed_paths))
    (tmp_path / "clean").mkdir()
    write_search_index(new, [tmp_path / "spliced/segment-0-later"], tmp_path / "clean")
    spliced, clean = (tmp_path / folder / FILE_NAME for folder in ("spliced/index", "clean"))
    assert spliced.read_bytes() == clean.read_bytes()


def test_a_files_terms_depend_on_it_alone(sample_tables):
    is_one = pl.col("path") == "bookshop/payments.py"
    alone = count_terms({name: rows.filter(is_one) for name, rows in sample_tables.items()})
    assert len(alone) > 1
    assert alone.equals(count_terms(sample_tables).filter(is_one))


@pytest.mark.parametrize("kept_bytes", [0, 100, -3])
def test_a_damaged_index_says_how_to_mend_it(tmp_path, kept_bytes):
    built(tables_of({"a.txt": "hello"}), tmp_path)
    file = tmp_path / "index" / FILE_NAME
    file.write_bytes(file.read_bytes()[:kept_bytes])
    with pytest.raises(OporaError, match="rebuilt from the warehouse"):
        SearchIndex(file.parent)
