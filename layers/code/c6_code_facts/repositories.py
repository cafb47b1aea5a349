"""Reads and writes through the repositories of Spring Data and TypeORM, and Prisma's client."""

import re
from collections.abc import Iterator

from opora.layers.code.c6_code_facts.catalog import words
from opora.layers.code.c6_code_facts.scope import Effect, ScopeView
from opora.layers.semantics.definitions import Definition
from opora.layers.semantics.hierarchy import lineage
from opora.layers.semantics.values import External, Instance
from opora.layers.syntax.expressions import Attribute, Collection, Subscript, last_name

_FIRST_WORD = re.compile("[a-z]*")


def repository_effects(view: ScopeView) -> Iterator[Effect]:
    for call in view.scope.calls:
        if type(callee := call.callee) is not Attribute:
            continue
        verb = _FIRST_WORD.findall(callee.name)[0]
        access = next((a for a in ("read", "write") if verb in words("repositories", a)), None)
        # TypeORM's `create` only builds an object, whereas Prisma's inserts a row.
        model = access and (_prisma_model(callee) or (verb != "create" and _entity(view, callee)))
        if model:
            yield Effect("orm_model", model, access, call.line)


def _prisma_model(method: Attribute) -> str | None:
    """`prisma.order.findMany` is about Order."""
    model = method.of
    if type(model) is Attribute and (last_name(model.of) or "").lower().startswith("prisma"):
        return model.name[:1].upper() + model.name[1:]
    return None


def _entity(view: ScopeView, method: Attribute) -> str | None:
    """The first type argument of the library's `Repository<Order, Long>`."""
    for each in view.frame.evaluate(method.of):
        if type(each) is not Instance:
            continue
        if type(each.of) is External and each.of.name.endswith("Repository"):
            held = [value for values in each.type_arguments[:1] for value in values]
            return next((value.of.name for value in held if type(value) is Instance), None)
        ancestors = lineage(view.project, each.of) if type(each.of) is Definition else ()
        for base in (b for cls in ancestors if type(cls) is Definition for b in cls.scope.bases):
            if type(base) is Subscript and last_name(base) in words("repositories", "bases"):
                index = base.index
                return last_name(index.items[0] if type(index) is Collection else index)
    return None
