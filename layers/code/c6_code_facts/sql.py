"""The tables that SQL in strings reads and writes.

Patterns find them, and not a parser: SQL in code has holes, comes in pieces and is of any dialect.
"""

import re
from collections.abc import Iterator

from opora.layers.code.c6_code_facts.scope import Effect, ScopeView
from opora.layers.syntax import expressions as ex
from opora.layers.syntax.facts import Call

_VERBS = "SELECT|INSERT|UPDATE|DELETE|REPLACE|MERGE|WITH|CREATE|ALTER|DROP|TRUNCATE"
_STATEMENT = re.compile(rf"[\s(]*(?:--.*\n\s*)*(?:{_VERBS})\s", re.IGNORECASE)
_STATEMENT_IN_CAPITALS = re.compile(rf"[\s(]*(?:--.*\n\s*)*(?:{_VERBS})\s")
_NOISE = re.compile(
    r"""--.*|/\*[\s\S]*?(?:\*/|$)|'[^']*'|\bDISTINCT\s+FROM\b|\b(?:FOR|DO|ON|KEY|AFTER|BEFORE)\s+UPDATE\b
    |\b(?:EXTRACT|SUBSTRING|TRIM|OVERLAY)\s*\([^()]*?\bFROM\b""",
    re.IGNORECASE | re.VERBOSE,
)
_NAME = r"""[`"\[]?[^\W\d][\w$]*[`"\]]?"""
# A name that runs on into a hole, a dot or a bracket is only a part of one, or is a function.
_WHOLE = rf"{_NAME}(?:\.{_NAME})*(?![\w$`\"\].{{%])"
_WRITTEN = re.compile(
    rf"""\b(?:(?:INSERT|REPLACE|MERGE)(?:\s+OR\s+\w+|\s+IGNORE)?\s+INTO|DELETE\s+FROM
    |CREATE(?:\s+UNIQUE)?\s+INDEX\b[^;(]{{0,200}}?\sON|RENAME\s+TO
    |UPDATE(?:\s+OR\s+\w+)?|TRUNCATE(?:\s+TABLE)?+
    |(?:CREATE(?:\s+(?:TEMP|TEMPORARY|VIRTUAL|OR\s+REPLACE))?|ALTER|DROP)\s+TABLE
    (?:\s+IF(?:\s+NOT)?\s+EXISTS)?+)(?:\s+ONLY)?+\s+({_WHOLE})""",
    re.IGNORECASE | re.VERBOSE,
)
_READ = re.compile(
    rf"\b(?:FROM|JOIN)\s+({_WHOLE}(?!\()(?:(?:\s+(?:AS\s+)?\w+)?\s*,\s*{_WHOLE}(?!\())*)",
    re.IGNORECASE,
)
_DEFINED = re.compile(
    r"(?:\bWITH|\bRECURSIVE|,)\s*(\w+)\s*(?:\([^()]*\))?\s+AS\s*\(", re.IGNORECASE
)
_KEYWORDS = frozenset({"select", "set", "where", "lateral", "dual", "values", "table", "of", "the"})
_STATEMENT_PARAMETERS = ("value", "sql")


def tables_in(statement: str) -> list[tuple[str, str]]:
    """Each table with its access, without its schema.

    >>> tables_in("INSERT INTO shop.orders SELECT * FROM carts c JOIN {name} USING (id)")
    [('orders', 'write'), ('carts', 'read')]
    """
    text = _NOISE.sub(" ", statement)
    found = [(name, "write") for name in _WRITTEN.findall(text)]
    for listed in _READ.findall(_WRITTEN.sub(" ", text)):
        found += [(each.split()[0], "read") for each in listed.split(",")]
    not_tables = _KEYWORDS | {name.lower() for name in _DEFINED.findall(text)}
    named = ((name.rpartition(".")[2].strip('`"[]'), access) for name, access in found)
    return [each for each in dict.fromkeys(named) if each[0].lower() not in not_tables]


def run_effects(view: ScopeView, call: Call) -> Iterator[Effect]:
    """For a call that may run SQL."""
    for written in (
        *call.arguments[:2],
        *filter(None, map(call.keywords.get, _STATEMENT_PARAMETERS)),
    ):
        # An annotation may give its statement in pieces; any other list holds values.
        is_values = isinstance(written, ex.Collection) and not view.definition.is_class
        text = "" if is_values else view.text(written)
        if _STATEMENT.match(text):
            yield from _effects(text, call.line)


def written_effects(view: ScopeView, written: ex.Expr, line: int) -> Iterator[Effect]:
    """For a string anywhere else, which only keywords in capitals tell from a sentence."""
    first = written
    while isinstance(first, ex.Template | ex.Operation):
        parts = first.parts if isinstance(first, ex.Template) else first.operands
        first = parts[0] if parts else None
    if type(first) is ex.Text and _STATEMENT_IN_CAPITALS.match(first.value):
        yield from _effects(view.text(written), line)


def _effects(statement: str, line: int) -> Iterator[Effect]:
    return (Effect("sql_table", name, access, line) for name, access in tables_in(statement))
