"""The values of a function's parameters: by annotation, by injection, or from its callers."""

from __future__ import annotations

from collections import defaultdict
from typing import TYPE_CHECKING

from opora.layers.semantics import calling, generics, lambdas
from opora.layers.semantics.annotations import bounds_of, instances
from opora.layers.semantics.definitions import Definition, LoadedFile
from opora.layers.semantics.hierarchy import class_of, descendants, member, overridden
from opora.layers.semantics.languages.pytest_fixtures import fixture_for
from opora.layers.semantics.memo import inferred, remembered
from opora.layers.semantics.values import (
    Container,
    Site,
    String,
    Value,
    Values,
    known_by,
    list_of,
    union,
)
from opora.layers.syntax.expressions import Constant, last_name
from opora.layers.syntax.facts import Parameter

if TYPE_CHECKING:
    from opora.layers.semantics.frame import Frame
    from opora.layers.semantics.project import Project

# A name called in more files than this is too common to follow, and only its own file is read.
MAX_CALLING_FILES = 16
MAX_CANDIDATE_CALLS = 24
MAX_CALLS = 4
MAX_SUBCLASSES = 8
_ANY_STRING = String("{}", complete=False)


def parameter(frame: Frame, position: int) -> Values:
    project, function = frame.project, frame.scope
    declared = function.scope.parameters[position]
    if declared.kind == "receiver" and "extension" not in function.scope.traits:
        return frame.self_value()
    values = _annotated(project, function, declared)
    if declared.kind == "rest":
        return values if function.language.library_types else list_of(values)
    if declared.kind == "options":
        return (Container("dict", ((), values)),)
    if values := values or _injected(project, function, declared.name):
        return values
    if function.language.library_types:  # a compiler has given it a type, or else nothing has
        is_given = frame.arguments and declared.name in frame.arguments
        return () if is_given else lambdas.parameter(project, function, position)
    if frame.arguments is None:
        return _from_callers(project, function, position)
    if declared.name in frame.arguments:
        return frame.arguments[declared.name]
    if declared.name not in frame.wanted:
        frame.wanted += (declared.name,)
    return _default(project, function, position)


def declared(project: Project, callee: Value) -> Values:
    """A tuple of what a function, or a type of function, says that its parameters are."""
    if type(callee) is Container and callee.kind == "callable":
        return (Container("tuple", tuple(values for _, values in callee.members)),)
    function, receiver = calling.unbind(callee)
    if type(function) is not Definition or not function.is_function:
        return ()
    project.memo.depend_on(function.key)
    solve = generics.solver(project, function, receiver, lambda _name: ())
    types = (each.annotation for each in calling.explicit_parameters(function, is_bound=True))
    parts = tuple(instances(project, function.outer, each, solve) for each in types)
    return (Container("tuple", parts),)


def _annotated(project: Project, function: Definition, declared: Parameter) -> Values:
    if declared.annotation:
        if function.language.library_types:
            bounds = bounds_of(project, function)
            return instances(project, function.outer, declared.annotation, bounds)
        return instances(project, function.outer, declared.annotation)
    if function.scope.kind == "method" and function.name not in function.language.constructors:
        for base in overridden(project, function):
            for other in base.scope.parameters:
                if other.name == declared.name and other.annotation:
                    return instances(project, base.outer, other.annotation)
    return ()


def _injected(project: Project, function: Definition, name: str) -> Values:
    provider = fixture_for(project, function, name) if function.language.pytest_fixtures else None
    return _provided(project, provider) if provider else ()


@inferred(cost=1)
def _provided(project: Project, provider: Definition) -> Values:
    frame, scope = project.frame(provider, arguments={}), provider.scope
    values = instances(project, provider.outer, scope.annotation)
    if scope.yields:
        values = union(each.parts[0] for each in values if type(each) is Container)
    return known_by("fixture", values or union(map(frame.evaluate, scope.yields or scope.returns)))


def _default(project: Project, function: Definition, position: int) -> Values:
    default = function.scope.parameters[position].default
    return (
        ()
        if default is None or type(default) is Constant
        else _evaluated_default(project, function, position)
    )


@inferred(cost=1)
def _evaluated_default(project: Project, function: Definition, position: int) -> Values:
    project.memo.depend_on(function.key)
    return project.frame(function.outer).evaluate(function.scope.parameters[position].default)


@inferred(cost=2)
def _from_callers(project: Project, function: Definition, position: int) -> Values:
    name = function.scope.parameters[position].name
    passed = [
        project.frame(site.scope).evaluate(calling.argument(function, site.call, name, is_bound))
        for site, is_bound in _calls_to(project, function)
    ]
    default = _default(project, function, position)
    # Callers and defaults show a parameter's type. They do not make it a constant.
    values = union([known_by("callers", union(passed)), default])
    return tuple(dict.fromkeys(_ANY_STRING if type(each) is String else each for each in values))


@inferred(cost=2)
def _calls_to(project: Project, function: Definition) -> tuple[tuple[Site, bool], ...]:
    """Some calls that may reach the function, and whether each supplies the receiver itself."""
    project.memo.depend_on(function.key)
    names = [function.name]
    reached = {function, *overridden(project, function)}
    if function.name in function.language.constructors and (cls := class_of(project, function)):
        heirs = [cls, *descendants(project, cls, MAX_SUBCLASSES)]
        built = [each for each in heirs if function in member(project, each, function.name)]
        reached = {function, *built}
        names = [each.name for each in built]
        heirs_calls = [
            site
            for heir in heirs[1:]
            for site in _candidates(project, heir.file, function.name, only_here=True)
            if site.scope.parent is heir
        ]
    else:
        heirs_calls = []
    candidates = [site for name in names for site in _candidates(project, function.file, name)]
    found = []
    for site in (candidates + heirs_calls)[:MAX_CANDIDATE_CALLS]:
        for callee in project.frame(site.scope).callees(site.position):
            target, receiver = calling.unbind(callee)
            if type(target) is Definition and target in reached:
                found.append((site, receiver is not None or target.is_class))
                break
        if len(found) == MAX_CALLS:
            break
    return tuple(found)


def _candidates(
    project: Project, home: LoadedFile, name: str, only_here: bool = False
) -> list[Site]:
    paths = project.paths_with("called", name, home.large_folder)
    is_local = only_here or home.is_test or len(paths) > MAX_CALLING_FILES
    others = [] if is_local else [project.load(path) for path in paths if path != home.path]
    return [
        site for file in (home, *others) if file for site in _calls(project, file).get(name, ())
    ]


@remembered
def _calls(_project: Project, file: LoadedFile) -> dict[str | None, list[Site]]:
    """The calls with arguments, by the called name. `paths_with` tracks them."""
    sites = defaultdict(list)
    for scope in file.definitions:
        for position, call in enumerate(scope.scope.calls):
            if call.arguments or call.keywords:
                sites[last_name(call.callee)].append(Site(scope, position))
    return sites
