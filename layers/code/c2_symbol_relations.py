"""C2: every site where one symbol refers to another."""

from collections.abc import Callable, Iterator
from functools import partial
from operator import attrgetter
from typing import NamedTuple

from opora.layers.core import faults
from opora.layers.core.table import Table
from opora.layers.semantics import links
from opora.layers.semantics.definitions import Definition
from opora.layers.semantics.frame import Frame
from opora.layers.semantics.languages.pytest_fixtures import fixture_for
from opora.layers.semantics.links import Link
from opora.layers.semantics.project import Project
from opora.layers.semantics.repeats import Repeats
from opora.layers.syntax.expressions import Attribute, Expr, Name, Subscript

# The links of one place in the source, with its line and its conditions.
Place = tuple[list[Link], int, int]


class Relation(NamedTuple):
    kind: str  # calls, imports, inherits, overrides, decorates, references
    source_id: str
    target_id: str | None
    target_name: str
    path: str
    line: int
    resolved_by: str | None
    conditions: int = 0  # for a call: the branches, loops and early returns that it depends on


C2 = Table("c2_symbol_relations", Relation)
# Relation(...) is a Python function, and C2 has more rows than any other layer.
_as_relation: Callable[[tuple[object, ...]], Relation] = partial(tuple.__new__, Relation)


def relate_file(project: Project, path: str) -> list[Relation]:
    file = project.load(path)
    rows: list[tuple[object, ...]] = []
    repeats = Repeats()
    for source in file.definitions if file else ():
        source_id = source.symbol_id
        places: list[Place] = []
        with faults.confined(path, faults.NOT_LINKED):  # it costs its own scope's rows alone
            places = [*_header(project, source), *_body(project.frame(source), repeats)]
        rows += [
            (kind, source_id, target_id, name, path, line, resolved_by, conditions)
            for found, line, conditions in places
            for kind, target_id, name, resolved_by in found
        ]
    return sorted(map(_as_relation, dict.fromkeys(rows)), key=attrgetter("line"))


def _header(project: Project, source: Definition) -> Iterator[Place]:
    scope, outer = source.scope, source.outer
    for base in scope.bases:
        yield links.base_links(project.frame(outer), base), _line(base) or scope.line, 0
    for each in scope.decorators:
        decorator = outer.scope.callee_of(each)
        found = links.decorator_links(project.frame(outer), decorator)
        yield found, _line(decorator) or scope.line, 0
    yield links.override_links(project, source), scope.line, 0
    if source.language.pytest_fixtures:
        for parameter in scope.parameters:
            if parameter.kind != "receiver" and (
                provider := fixture_for(project, source, parameter.name)
            ):
                yield [links.link_to("references", provider, "injection")], scope.line, 0


def _body(frame: Frame, repeats: Repeats) -> Iterator[Place]:
    scope = frame.scope.scope
    for statement in scope.imports:
        yield links.import_links(frame.project, frame.scope, statement), statement.line, 0
    repeats.enter(frame)
    for position, call in enumerate(scope.calls):
        yield repeats.links(links.call_links, position, call.callee), call.line, call.conditions
    # Following a parameter's callers is worth its cost for a call, but not for a mere read.
    frame.arguments = {}
    for protocol, uses in (("item", scope.reads), ("set_item", [s.target for s in scope.stores])):
        for use in uses:
            if isinstance(use, Subscript):
                yield links.protocol_links(frame, protocol, use.of), use.line, 0
            elif found := repeats.links(links.read_links, use, use):
                yield found, use.line, 0
    for implicit in scope.implicit_calls:
        yield links.protocol_links(frame, implicit.protocol, implicit.value), implicit.line, 0


def _line(written: Expr) -> int | None:
    return written.line if isinstance(written, Name | Attribute | Subscript) else None
