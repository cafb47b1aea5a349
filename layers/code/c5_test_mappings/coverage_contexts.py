"""Exact C5 evidence, from a coverage.py data file that was recorded with test contexts."""

import logging
import sqlite3
from collections import defaultdict
from collections.abc import Generator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from opora.layers.code.c5_test_mappings.layer import C5
from opora.layers.code.c5_test_mappings.reliability import RELIABLE
from opora.layers.core.errors import InputError
from opora.layers.core.table import Tables
from opora.layers.syntax.facts import CLASS_KINDS, FUNCTION_KINDS

log = logging.getLogger(__name__)

# Code that every test runs would otherwise give a row for each of them.
TESTS_PER_SYMBOL = 200
# pytest-cov tells a test's fixtures from the test itself.
_PREPARATION = ("|setup", "|teardown")
PREPARATION_SCORE = 0.6
_HOW_TO_RECORD = (
    "Record it with `pytest --cov --cov-context=test`, or set `dynamic_context = test_function`."
)
_RECORDED_IN_PART = (
    "%s: its lines seem to be recorded only for the first test that ran them, as coverage.py's "
    "default core does from Python 3.14. Tests that it leaves out keep their scores. "
    "Record it with COVERAGE_CORE=ctrace to measure them all."
)
# The share of runs that generators and callbacks may fairly start in the middle of a function.
MAX_LATE_STARTS = 0.1

_LinesRun = dict[str, dict[str, set[int]]]  # by function, then by test


class Measured(NamedTuple):
    rows: pl.DataFrame
    is_whole: bool  # so a test without a row did not run the symbol


def check_coverage_file(coverage_file: Path) -> None:
    """Raises InputError unless it is a coverage.py data file with contexts."""
    with closing(_executed_lines(coverage_file)) as executed:
        if next(executed, None) is None:
            raise InputError("it holds no test contexts", _HOW_TO_RECORD, coverage_file)


def measured_tests(coverage_file: Path, tables: Tables) -> Measured:
    """A C5 row for each test and each function or class whose code ran during it."""
    check_coverage_file(coverage_file)
    catalog = _Catalog(tables)
    scores: dict[tuple[str, str], float] = {}
    lines_run: _LinesRun = defaultdict(lambda: defaultdict(set))
    for file, context, lines in _executed_lines(coverage_file):
        score = PREPARATION_SCORE if context.endswith(_PREPARATION) else 1.0
        if test_id := catalog.test_of(context):
            for line, symbol_ids in catalog.symbols_at(file, lines):
                lines_run[symbol_ids[0]][test_id].add(line)
                for symbol_id in symbol_ids:
                    scores[symbol_id, test_id] = max(score, scores.get((symbol_id, test_id), 0))
    rows = ((*pair, score, "measured", *catalog.places[pair[1]]) for pair, score in scores.items())
    is_whole = not _has_first_runs_only(lines_run, len(catalog.tests_met))
    if not is_whole:
        log.warning(_RECORDED_IN_PART, coverage_file)
    return Measured(C5.frame(sorted(rows)), is_whole)


def _has_first_runs_only(lines_run: _LinesRun, test_count: int) -> bool:
    """The file does not name its core, so its rows must give it away.

    One process then records no line twice. Several do, but still show tests that ran the middle of
    a function and not its start.
    """
    runs = late_starts = repeats = 0
    for by_test in lines_run.values():
        every_line = set().union(*by_test.values())
        start = min(every_line)
        runs += len(by_test)
        late_starts += sum(start not in lines for lines in by_test.values())
        repeats += sum(map(len, by_test.values())) - len(every_line)
    return (test_count > 1 and not repeats) or late_starts > MAX_LATE_STARTS * runs


def merge_measured(inferred: pl.DataFrame, measurement: Measured, tables: Tables) -> pl.DataFrame:
    """Measured rows replace inferred ones, and weaken those that they contradict.

    A contradicted row is kept: the code may have run in a process that was not measured.
    """
    pair, measured = ["symbol_id", "test_id"], measurement.rows
    guesses = inferred.select(*pair, guess="score")
    best = (
        measured.join(guesses, on=pair, how="left")
        .sort(
            "score", "guess", "path", "line", descending=[True, True, False, False], nulls_last=True
        )
        .filter(pl.int_range(pl.len()).over("symbol_id") < TESTS_PER_SYMBOL)
    )
    functions = tables["c1_symbol_catalog"].filter(pl.col("kind").is_in(FUNCTION_KINDS))
    measured_files = functions.join(measured, on="symbol_id", how="semi").select("path")
    watched = functions.join(measured_files, on="path", how="semi")["symbol_id"].implode()
    did_not_run = pl.col("symbol_id").is_in(watched) & pl.col("test_id").is_in(
        measured["test_id"].implode()
    )
    weakened = (pl.col("score") * (RELIABLE - 0.01)).round(3)
    others = inferred.join(measured, on=pair, how="anti").with_columns(
        score=pl.when(did_not_run & measurement.is_whole).then(weakened).otherwise("score")
    )
    return pl.concat([C5.conform(best), others]).sort(pair)


def _executed_lines(coverage_file: Path) -> Generator[tuple[str, str, list[int]], None, None]:
    """Each file and named context, with the lines that ran."""
    if not coverage_file.is_file():
        raise InputError("there is no such coverage file", _HOW_TO_RECORD, coverage_file)
    joins = "JOIN file f ON f.id = file_id JOIN context c ON c.id = context_id WHERE context != ''"
    # With branch coverage on, there are arcs in place of lines. A negative end leaves the code.
    arcs = f"SELECT path, context, group_concat(tono) FROM arc {joins} AND tono > 0 GROUP BY 1, 2"
    try:
        address = f"{coverage_file.resolve().as_uri()}?mode=ro"
        with closing(sqlite3.connect(address, uri=True)) as db:
            for file, context, bits in db.execute(
                f"SELECT path, context, numbits FROM line_bits {joins}"
            ):
                ran = np.unpackbits(np.frombuffer(bits, np.uint8), bitorder="little")
                yield str(file), str(context), np.flatnonzero(ran).tolist()
            for file, context, ends in db.execute(arcs):
                yield str(file), str(context), [int(line) for line in ends.split(",")]
    except (sqlite3.Error, TypeError, ValueError) as error:
        what = f"it is not a coverage.py data file ({error})"
        raise InputError(what, _HOW_TO_RECORD, coverage_file) from error


class _Catalog:
    """Finds C1's symbols by the names that another machine's test run gave them."""

    def __init__(self, tables: Tables) -> None:
        symbols = tables["c1_symbol_catalog"].sort("path", "start_line", "line")
        self._test_paths = set(tables["files"].filter("is_test")["path"])
        self._paths = set(tables["files"]["path"])
        self._functions: dict[str, list[tuple[range, tuple[str, ...]]]] = defaultdict(list)
        classes = set(symbols.filter(pl.col("kind").is_in(CLASS_KINDS))["symbol_id"])
        functions = symbols.filter(pl.col("kind").is_in(FUNCTION_KINDS))
        for own, parent, path, line, end in functions.select(
            "symbol_id", "parent_id", "path", "line", "end_line"
        ).iter_rows():
            # The `def` line runs when the function is defined, not when it is called.
            body = range(min(line + 1, end), end + 1)
            self._functions[path].append((body, (own, parent) if parent in classes else (own,)))
        self._by_line: dict[str, dict[int, tuple[str, ...]]] = {}
        self.tests_met: set[str] = set()
        self.places: dict[str, tuple[str, int]] = {}
        self._tests: dict[str, set[str]] = defaultdict(set)
        tests = symbols.filter("is_test").select("symbol_id", "qualified_name", "path", "line")
        for test_id, name, path, line in tests.iter_rows():
            self.places[test_id] = path, line
            for ending in _endings(name, ".")[:-1]:
                self._tests[ending].add(test_id)

    def test_of(self, context: str) -> str | None:
        """For `tests/test_a.py::Suite::test_b[1]|run` and for `test_a.Suite.test_b`."""
        for label in context.partition("[")[0].split("|"):
            name = label.replace(".py::", ".").replace("::", ".").replace("/", ".")
            found = next(filter(None, map(self._tests.get, _endings(name, "."))), set())
            if len(found) == 1:
                self.tests_met |= found
                return min(found)
        return None

    def symbols_at(self, file: str, lines: list[int]) -> list[tuple[int, tuple[str, ...]]]:
        """Each line that is in a function, with that function and its class."""
        if file not in self._by_line:
            path = self._repository_path(file)
            functions = [] if path in self._test_paths else self._functions.get(path or "", [])
            # Inner functions come later, so they take their lines from the outer ones.
            self._by_line[file] = {line: ids for body, ids in functions for line in body}
        by_line = self._by_line[file]
        return [(line, by_line[line]) for line in lines if line in by_line]

    def _repository_path(self, file: str) -> str | None:
        """The longest ending of it that is ours, perhaps installed from a `src` folder."""
        endings = _endings(file.replace("\\", "/"), "/")
        options = (path for ending in endings for path in (ending, f"src/{ending}"))
        return next((path for path in options if path in self._paths), None)


def _endings(name: str, separator: str) -> list[str]:
    parts = name.split(separator)
    return [separator.join(parts[start:]) for start in range(len(parts))]
