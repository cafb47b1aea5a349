"""The registers, catalogs and documents that 1C code reads and writes.

Each gives a table, `Товары`, and where its kind is known a model, `Справочник.Товары`.
"""

import re
from collections.abc import Iterator
from functools import cache

from opora.data import read_toml
from opora.layers.code.c6_code_facts.scope import Effect, ScopeView
from opora.layers.syntax import expressions as ex
from opora.layers.syntax.languages.bsl.layout import KINDS, place_of
from opora.layers.syntax.languages.bsl.modules import FORM_OBJECT, INSTANCE, THIS

Table = tuple[str | None, str]  # the folder of its kind, and its name

_MOVEMENTS = ("движения", "registerrecords")
# A string goes on over lines that start with `|`, and comments may stand between them.
_COMMENT_OR_STRING = re.compile(r'//.*|"(?:[^"\n]|""|\n(?:\s*//.*\n)*\s*\|)*+"')
_IN_QUERY = re.compile(
    r"""//.*
    |(?P<lead>\b(?:ИЗ|FROM|СОЕДИНЕНИЕ|JOIN)\b|,)(?:(?:[\s|]|//.*)*+(?P<kind>\w+)\.(?P<name>\w+))?
    |\b(?P<clause>ВЫБРАТЬ|SELECT|ГДЕ|WHERE|СГРУППИРОВАТЬ|GROUP|УПОРЯДОЧИТЬ|ORDER|ИТОГИ|TOTALS)\b""",
    re.IGNORECASE | re.VERBOSE,
)


@cache
def _words(key: str) -> frozenset[str]:
    return frozenset(read_toml("onec")["methods"][key].lower().split())


@cache
def _kinds_in_queries() -> dict[str, str]:
    listed = read_toml("onec")["tables"].items()
    return {name.lower(): kind for kind, names in listed for name in names}


def table_effects(view: ScopeView) -> Iterator[Effect]:
    uses = [*_through_objects(view), *_through_movements(view)]
    if not view.definition.parent:
        uses += _in_queries(view.project.files.read(view.definition.path))
    for (kind, name), access, line in uses:
        spelt = _as_written(view, name) if name.islower() else name
        yield Effect("sql_table", spelt, access, line)
        if kind:
            russian, english = read_toml("onec")["tables"][kind]
            yield Effect(
                "orm_model", f"{english if name.isascii() else russian}.{spelt}", access, line
            )


def _as_written(view: ScopeView, name: str) -> str:
    """The facts of a language that ignores case are in lower case."""
    text = view.project.files.read(view.definition.path)
    found = re.search(rf"\.({re.escape(name)})\b", text, re.IGNORECASE)
    return found[1] if found else name


def _in_queries(text: str) -> Iterator[tuple[Table, str, int]]:
    """From the text itself, for a query is long and each table has its own line."""
    line, counted = 1, 0
    for string in _COMMENT_OR_STRING.finditer(text):
        is_among_sources = False
        for word in _IN_QUERY.finditer(text, *string.span()) if string[0][0] == '"' else ():
            if word["clause"] or word["lead"] not in (None, ","):
                is_among_sources = not word["clause"]
            kind = _kinds_in_queries().get((word["kind"] or "").lower())
            if kind and is_among_sources:
                line += text.count("\n", counted, word.start("name"))
                counted = word.start("name")
                yield (kind, word["name"]), "read", line


def _through_movements(view: ScopeView) -> Iterator[tuple[Table, str, int]]:
    """Whatever posting does with `Движения.Продажи`, it does in order to write them."""
    callees = [call.callee for call in view.scope.calls if type(call.callee) is ex.Attribute]
    only_read = [each.of for each in callees if each.name in _words("movement_reads")]
    for read in view.scope.reads:
        if type(read) is ex.Attribute and ex.last_name(read.of) in _MOVEMENTS:
            yield (None, read.name), "read" if read in only_read else "write", read.line


def _through_objects(view: ScopeView) -> Iterator[tuple[Table, str, int]]:
    for call in view.scope.calls:
        verb = ex.last_name(call.callee) or ""
        holder = call.callee.of if type(call.callee) is ex.Attribute else None
        if manager := _manager(holder):
            tables = [manager]
            access = next((a for a in ("read", "write") if verb in _words(f"manager_{a}s")), None)
        elif verb in _words("object_reads") or verb in _words("object_writes"):
            tables = _tables_of(view, holder or ex.Imported(THIS))
            access = "read" if verb in _words("object_reads") else "write"
        else:  # the standard subsystems write what they are given: `ЗаписатьДанные(Набор)`
            access = "write" if verb in _words("writers") else None
            tables = [e for given in call.arguments[:1] if access for e in _tables_of(view, given)]
        yield from ((table, access, call.line) for table in tables if access)


def _manager(written: ex.Expr) -> Table | None:
    """`Справочники.Товары`."""
    return _named(ex.dotted_name(written) or "")


def _named(dotted: str) -> Table | None:
    kind, _, name = dotted.partition(".")
    is_table = KINDS.get(kind) in read_toml("onec")["tables"] and name.isidentifier()
    return (KINDS[kind], name) if is_table else None


def _tables_of(view: ScopeView, written: ex.Expr, depth: int = 0) -> list[Table]:
    """Of an object, a record set or a record manager."""
    table = None
    if type(written) is ex.Imported:
        place = place_of(view.definition.path)
        is_own = written.module == FORM_OBJECT or (
            written.module == THIS and place and not place.is_form
        )
        own = (
            (place.kind, place.name)
            if place and place.kind in read_toml("onec")["tables"]
            else None
        )
        table = own if is_own else _named(written.module.removeprefix(INSTANCE))
    elif (call := view.call_of(written)) and type(call.callee) is ex.Attribute:
        table = _manager(call.callee.of) if call.callee.name in _words("makers") else None
    elif depth < 3:
        return [e for value in view.assigned(written) for e in _tables_of(view, value, depth + 1)]
    return [table] if table else []
