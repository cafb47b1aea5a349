"""pytest's fixtures: which function provides a test's parameter."""

from __future__ import annotations

from collections.abc import Iterator
from posixpath import dirname, join
from typing import TYPE_CHECKING

from opora.layers.languages.expressions import Name
from opora.layers.languages.python.definitions import decorator_names
from opora.layers.linking.definitions import Definition
from opora.layers.linking.hierarchy import member
from opora.layers.linking.memo import remembered
from opora.layers.linking.names import look_up

if TYPE_CHECKING:
    from opora.layers.linking.project import Project

_DECORATORS = frozenset({"fixture", "yield_fixture"})


def fixture_for(project: Project, function: Definition, name: str) -> Definition | None:
    if "test" not in function.scope.traits and not _is_fixture(function):
        return None
    # A fixture may take the one of the same name that it overrides.
    return next(
        (each for each in _offered(project, function.outer, name) if each is not function), None
    )


def _is_fixture(function: Definition) -> bool:
    return not _DECORATORS.isdisjoint(decorator_names(function.scope, function.outer.scope))


@remembered
def _offered(project: Project, holder: Definition, name: str) -> list[Definition]:
    """The nearest first: in the class, the module, and each conftest.py above."""
    found = [*member(project, holder, name)] if holder.is_class else []
    for module in (holder.file.module, *_conftests(project, holder.path)):
        found += look_up(project, module, Name(name, 0))
    return [each for each in found if type(each) is Definition and _is_fixture(each)]


def _conftests(project: Project, path: str) -> Iterator[Definition]:
    while path:
        path = dirname(path)
        if conftest := project.load(join(path, "conftest.py")):
            yield conftest.module
