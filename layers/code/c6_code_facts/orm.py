"""Reads and writes through Django's ORM and SQLAlchemy."""

from collections.abc import Iterator
from functools import cache

from opora.layers.code.c6_code_facts.catalog import words
from opora.layers.code.c6_code_facts.models import Model, model_of
from opora.layers.code.c6_code_facts.scope import Effect, ScopeView
from opora.layers.semantics.definitions import Definition
from opora.layers.semantics.values import Container, External, Instance, Super, Value
from opora.layers.syntax import expressions as ex
from opora.layers.syntax.facts import Call

MAX_STEPS = 12


@cache
def orm_verbs() -> frozenset[str]:
    keys = ("query_writes", "row_writes", "statement_reads", "statement_writes", "session_writes")
    return frozenset().union(*(words("orm", key) for key in keys))


def orm_effects(view: ScopeView) -> Iterator[Effect]:
    uses: list[tuple[Model, str | None, int]] = []
    written_through: list[ex.Expr] = []
    for call in view.scope.calls:
        verb = ex.last_name(call.callee) or ""
        if verb in orm_verbs():
            uses += (
                (m, access, call.line) for m, access in _use(view, call, verb, written_through)
            )
    managers = words("orm", "managers")
    # A manager's own method, `Entry.objects.log_action()`, may do either.
    unclear = [
        call.callee.of
        for call in view.scope.calls
        if type(call.callee) is ex.Attribute
        and getattr(call.callee.of, "name", None) in managers
        and call.callee.name.partition("_")[0] not in words("orm", "query_reads")
    ]
    starts = [read for read in view.scope.reads if getattr(read, "name", None) in managers]
    for read in starts:
        if type(read) is ex.Attribute and not any(read == each for each in written_through):
            access = None if read in unclear else "read"
            uses += ((model, access, read.line) for model in _models(view, read.of))
    for model, access, line in uses:
        if model.name:
            yield Effect("orm_model", model.name, access, line)
        if model.table:
            yield Effect("sql_table", model.table, access, line)


def _use(
    view: ScopeView, call: Call, verb: str, written_through: list[ex.Expr]
) -> Iterator[tuple[Model, str]]:
    receiver = call.callee.of if type(call.callee) is ex.Attribute else None
    changed: list[Model] = []
    if verb in words("orm", "query_writes") or verb in words("orm", "row_writes"):
        start = _start_of(view, receiver)
        changed = _origin(view, receiver, start)
        if changed and _is_one_chain(view, receiver, start):
            written_through.append(start)
    if not changed and verb in words("orm", "session_writes") and _is_session(receiver):
        rows = [r for each in call.arguments[:1] for r in getattr(each, "items", [each])]
        changed = [m for row in rows for m in _origin(view, row, _start_of(view, row))]
    if not changed and verb in words("orm", "statement_writes"):
        changed = _subjects(view, call, receiver)
    yield from ((model, "write") for model in changed)
    if verb in words("orm", "statement_reads") and (verb != "get" or _is_session(receiver)):
        yield from ((model, "read") for model in _subjects(view, call, receiver))


def _is_session(receiver: ex.Expr) -> bool:
    name = (ex.last_name(receiver) or "").lower()
    return name in ("db", "s", "sess", "dbs") or name.endswith("session")


def _subjects(view: ScopeView, call: Call, receiver: ex.Expr) -> list[Model]:
    """Of `select(Order)`, `select(Order.id)` and `orders.insert()`."""
    found = []
    for each in call.arguments:
        column_of = each.of if type(each) is ex.Attribute else None
        found += _models(view, each) or _models(view, column_of)
    return found or [each for each in _models(view, receiver) if not each.name]


def _models(view: ScopeView, written: ex.Expr) -> list[Model]:
    """The models whose class, or the table whose object, an expression is."""
    if not isinstance(written, ex.Name | ex.Attribute):
        return []
    found = [_model(view, value) for value in view.frame.evaluate(written)]
    # A variable that may hold any of several models belongs to generic code.
    return [each for each in found if each] if len(found) == 1 else []


def _model(view: ScopeView, value: Value) -> Model | None:
    if type(value) is Definition and value.is_class:
        return model_of(view.project, value)
    if type(value) is Instance and type(value.of) is External and value.site:
        package, name = value.of.name.partition(".")[0], value.of.name.rpartition(".")[2]
        first = value.site.call.arguments[:1]
        if "sqlalchemy" in package and name == "Table" and first and type(first[0]) is ex.Text:
            return Model(None, first[0].value)
    return None


def _start_of(view: ScopeView, written: ex.Expr) -> ex.Expr:
    """Where a query or a row comes from: `Order.objects` or `select(Order)`, or else nothing."""
    for _ in range(MAX_STEPS):
        if type(written) is ex.Attribute:
            return written if written.name in words("orm", "managers") else None
        if call := view.call_of(written):
            verb = ex.last_name(call.callee)
            if verb in words("orm", "statement_reads") and _subjects(view, call, None):
                return written
            is_run = verb in ("execute", "exec", "scalar", "scalars") and call.arguments
            written = call.arguments[0] if is_run else getattr(call.callee, "of", None)
        elif isinstance(written, ex.Subscript | ex.Derived):
            written = written.of
        else:
            written = next(view.assigned(written), None)
    return None


def _is_one_chain(view: ScopeView, written: ex.Expr, start: ex.Expr) -> bool:
    """`Order.objects.filter(...).update(...)` only writes; `.get(...).save()` reads as well."""
    while written is not start and (call := view.call_of(written)):
        if ex.last_name(call.callee) in words("orm", "single_rows"):
            return False
        written = getattr(call.callee, "of", None)
    return written is start


def _origin(view: ScopeView, written: ex.Expr, start: ex.Expr) -> list[Model]:
    """The model of a query or of a row."""
    if type(start) is ex.Attribute:
        return _models(view, start.of)
    if call := view.call_of(start):
        return _subjects(view, call, None)[:1]
    values = view.frame.evaluate(written)
    if len(values) == 1 and type(values[0]) is Container and values[0].parts:
        values = values[0].parts[0]
    rows = [each.receiver if type(each) is Super else each for each in values]
    classes = {each.of for each in rows if type(each) is Instance and each.basis != "shape"}
    model = _model(view, classes.pop()) if len(classes) == 1 else None
    return [model] if model else []
