"""pytest's fixtures: which function provides a test's parameter."""

from __future__ import annotations

from collections.abc import Iterator
from posixpath import join
from typing import TYPE_CHECKING

from opora.layers.semantics.definitions import Definition
from opora.layers.semantics.hierarchy import member
from opora.layers.semantics.memo import remembered
from opora.layers.semantics.names import bindings_of, locate, look_up
from opora.layers.syntax.expressions import Collection, Name, Text
from opora.layers.syntax.languages.python.definitions import RENAMED_FIXTURE
from opora.layers.syntax.paths import folders_above

if TYPE_CHECKING:
    from opora.layers.semantics.project import Project

_DECORATORS = frozenset({"fixture", "yield_fixture"})


def fixture_for(project: Project, function: Definition, name: str) -> Definition | None:
    if "test" not in function.scope.traits and not _is_fixture(function):
        return None
    # A fixture may take the one of the same name that it overrides.
    return next(
        (each for each in _offered(project, function.outer, name) if each is not function), None
    )


def _is_fixture(function: Definition) -> bool:
    scope = function.scope
    return bool(scope.decorators) and not _DECORATORS.isdisjoint(
        scope.decorator_names(function.outer.scope)
    )


@remembered
def _offered(project: Project, holder: Definition, name: str) -> list[Definition]:
    """The nearest first: in the class, the module, each conftest.py above, and their plugins."""
    names = name, RENAMED_FIXTURE + name
    found = [each for key in names if holder.is_class for each in member(project, holder, key)]
    for module in _providers(project, holder.file.module):
        found += [each for key in names for each in look_up(project, module, Name(key, 0))]
    return [each for each in found if type(each) is Definition and _is_fixture(each)]


@remembered
def _providers(project: Project, module: Definition) -> list[Definition]:
    modules = [module, *_conftests(project, module.path)]
    return modules + [plugin for each in modules for plugin in _plugins(project, each)]


def _conftests(project: Project, path: str) -> Iterator[Definition]:
    for folder in folders_above(path):
        if conftest := project.load(join(folder, "conftest.py")):
            yield conftest.module


def _plugins(project: Project, module: Definition) -> Iterator[Definition]:
    for binding in bindings_of(project, module, "pytest_plugins"):
        for name in binding.value.items if type(binding.value) is Collection else [binding.value]:
            located = locate(project, module.file, name.value) if type(name) is Text else None
            files = map(project.load, located.namespace.paths if located else ())
            yield from (file.module for file in files if file)
