"""Reads and writes through Spring Data, MyBatis-Plus, TypeORM, Prisma and Entity Framework."""

import re
from collections.abc import Iterator

from opora.layers.code.c6_code_facts.catalog import words
from opora.layers.code.c6_code_facts.scope import Effect, ScopeView, argument
from opora.layers.semantics.annotations import generic_bases
from opora.layers.semantics.definitions import Definition
from opora.layers.semantics.values import Container, External, Instance, Value, Values, simple_type
from opora.layers.syntax.expressions import Attribute, Expr, Name, last_name

_FIRST_WORD = re.compile("[A-Z]?[a-z]*")


def _access(method: str) -> str | None:
    verb = _FIRST_WORD.findall(method)[0].lower()
    return next((each for each in ("read", "write") if verb in words("repositories", each)), None)


def repository_effects(view: ScopeView) -> Iterator[Effect]:
    for call in view.scope.calls:
        callee, name = call.callee, last_name(call.callee) or ""
        if not (access := _access(name)):
            continue
        if type(callee) is Attribute and (model := _prisma_model(callee)):
            yield Effect("orm_model", model, access, call.line)
        elif not name.startswith("create"):  # TypeORM's `create` only builds an object
            for holder in _holders(view, callee):
                yield from _entity_effects(view, _entities(view, holder), access, call.line)


def _holders(view: ScopeView, callee: Expr) -> Values:
    """A service that extends a library's calls its methods by their bare names."""
    if type(callee) is Attribute:
        return view.frame.evaluate(callee.of)
    is_bare = type(callee) is Name and not callee.is_type and view.definition.is_function
    is_inherited = is_bare and view.definition.language.implicit_members
    return view.frame.self_value() if is_inherited and not view.frame.evaluate(callee) else ()


def entity_set_effects(view: ScopeView) -> Iterator[Effect]:
    """Each use of a `DbSet<Order>` reads it, but for the methods that change it."""
    called = (call.callee for call in view.scope.calls if type(call.callee) is Attribute)
    written = [each.of for each in called if each.name in words("repositories", "set_writes")]
    for use in view.scope.reads:
        for each in view.frame.evaluate(use) if type(use) is Attribute else ():
            if type(each) is Container and simple_type(each) == "DbSet":
                access = "write" if use in written else "read"
                yield from _entity_effects(view, each.parts[0], access, use.line)


def _entity_effects(view: ScopeView, entities: Values, access: str, line: int) -> Iterator[Effect]:
    for each in entities[:1]:
        if type(each) is Instance:
            yield Effect("orm_model", simple_type(each), access, line)
            if type(each.of) is Definition and (table := _stated_table(view, each.of)):
                yield Effect("sql_table", table, access, line)


def _stated_table(view: ScopeView, entity: Definition) -> str | None:
    """By `@Table(name = "orders")` or the like."""
    view.project.memo.depend_on(entity.key)
    outer = ScopeView(view.project, entity.outer)
    for call in map(outer.call_of, entity.scope.decorators):
        if call and last_name(call.callee) in words("repositories", "table_names"):
            written = argument(call, 0, "name value collection")
            if name := written and outer.constant(written):
                return name.strip('`"')
    return None


def _prisma_model(method: Attribute) -> str | None:
    """`prisma.order.findMany` is about Order."""
    model = method.of
    if type(model) is Attribute and (last_name(model.of) or "").lower().startswith("prisma"):
        return model.name[:1].upper() + model.name[1:]
    return None


def _entities(view: ScopeView, holder: Value) -> Values:
    """Order, for a library's `Repository<Order, Long>` and for what extends one."""
    for each in (holder, *generic_bases(view.project, holder)) if type(holder) is Instance else ():
        if type(each) is Instance and type(each.of) is External and each.type_arguments:
            name = simple_type(each)
            if name.endswith("Repository") or name in words("repositories", "bases"):
                return each.type_arguments[-1 if name == "ServiceImpl" else 0]
    return ()
