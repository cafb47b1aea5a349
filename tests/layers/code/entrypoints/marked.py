"""Small repositories in TOML, with expectations in their comments.

A table is a repository, and each of its keys a file. A marker, `# => ...` or `// => ...`, gives
one row that the next line of code must have. A line with no marker must have none.
"""

import re
import tomllib
from pathlib import Path

import pytest

from opora.layers.code.c3_entrypoints.layer import C3, find_entrypoints
from opora.layers.code.c6_code_facts.layer import C6, state_facts
from tests.layers.semantics.repository import Repository

MARKER = re.compile(r"\s*(?:#|//) => (.+)")


def cases(folder: Path):
    return [
        pytest.param(texts, id=f"{file.stem}.{name}")
        for file in sorted(folder.glob("*.toml"))
        for name, texts in tomllib.loads(file.read_text("utf-8")).items()
    ]


def expected_rows(texts):
    rows = []
    for path, text in texts.items():
        pending = []
        for number, line in enumerate(text.split("\n"), 1):
            if marker := MARKER.fullmatch(line):
                pending.append(marker[1])
            elif not line.startswith("/**"):
                rows += [f"{path}:{number} {each}" for each in pending]
                pending = []
    return sorted(rows)


def code_tables(texts):
    """The tables of a repository up to C3 and C6, and its symbols' names by id."""
    repository = Repository(texts)
    tables = dict(repository.tables())
    tables[C6.name] = C6.frame(f for path in texts for f in state_facts(repository.project, path))
    tables[C3.name] = find_entrypoints(repository.new_project(), tables)
    return tables, {symbol.symbol_id: symbol.name for symbol in repository.symbols()}
