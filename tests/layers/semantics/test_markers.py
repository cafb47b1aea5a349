"""Each folder fixtures/<language>/<case> is a repository, with expectations in its comments.

A marker speaks of the next line that is not a marker:

    # calls: Ledger.reverse, unresolved      the targets of all the line's `calls` rows
    # calls: Ledger.reverse by annotation    with its `resolved_by`
    # imports: outside flask.Blueprint       unresolved, with this `target_name`
    # references: nothing                    the line has no such row
    # defines: method Ledger.reverse         C1 kinds and names; a test case's kind is `test`

A name is the end of a qualified name. `//` serves as well as `#`.
"""

import re
from collections.abc import Iterator
from pathlib import Path

import pytest

from tests.layers.semantics.repository import Repository, read_folder

FIXTURES = Path(__file__).with_name("fixtures")
MARKER = re.compile(
    r"\s*(?:#|//) (calls|imports|inherits|overrides|decorates|references|defines): (.+)"
)


def markers(repository: Repository) -> Iterator[tuple[str, int, str, list[str]]]:
    for path, source in repository.sources.items():
        pending = []
        for number, line in enumerate(source.lines, 1):
            if marker := MARKER.fullmatch(line):
                pending.append((marker[1], [] if marker[2] == "nothing" else marker[2].split(", ")))
            else:
                yield from ((path, number, kind, expected) for kind, expected in pending)
                pending = []


def endings(name: str) -> list[str]:
    parts = name.split(".")
    return [".".join(parts[start:]) for start in range(len(parts))]


def findings(repository: Repository) -> dict[tuple[str, int, str], list[list[str]]]:
    """For each line and kind, its rows; for each row, every way to write it in a marker."""
    found: dict[tuple[str, int, str], list[list[str]]] = {}
    symbols = {symbol.symbol_id: symbol for symbol in repository.symbols()}
    for symbol in symbols.values():
        if symbol.kind != "module":
            kind = "test" if symbol.is_test else symbol.kind
            ways = [f"{kind} {name}" for name in endings(symbol.qualified_name)]
            found.setdefault((symbol.path, symbol.line, "defines"), []).append(ways)
    for row in repository.relations():
        ways = [f"outside {row.target_name}", "unresolved"]
        if row.target_id:
            target = symbols[row.target_id]
            names = endings(target.qualified_name)
            ways = [f"{name} by {row.resolved_by}" for name in names] + names
            ways += [f"{name} at {target.line}" for name in names]
        found.setdefault((row.path, row.line, row.kind), []).append(ways)
    return found


@pytest.mark.parametrize(
    "case", sorted(FIXTURES.glob("*/*/")), ids=lambda case: f"{case.parent.name}/{case.name}"
)
def test_markers_hold(case: Path) -> None:
    repository = Repository(read_folder(case))
    found = findings(repository)
    expectations = list(markers(repository))
    failures = []
    for path, line, kind, expected in expectations:
        rows = found.get((path, line, kind), [])
        all_found = all(any(each in ways for ways in rows) for each in expected)
        if not all_found or any(set(ways).isdisjoint(expected) for ways in rows):
            failures.append(f"{path}:{line} {kind}: {[ways[0] for ways in rows]}, not {expected}")
    assert expectations
    assert not failures, "\n".join(failures)
