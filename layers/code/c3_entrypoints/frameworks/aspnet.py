"""ASP.NET: controllers with attributes, conventional routes, and minimal APIs.

Its namespaces are often imported implicitly, so its names are known by their spelling.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from opora.layers.code.c3_entrypoints import joining
from opora.layers.code.c3_entrypoints.evaluation.codebase import Codebase
from opora.layers.code.c3_entrypoints.evaluation.evaluator import Reading
from opora.layers.code.c3_entrypoints.evaluation.values import (
    UNKNOWN,
    Activation,
    Arg,
    Invocation,
    Made,
    Member,
    Value,
)
from opora.layers.code.c3_entrypoints.framework import Framework, Owner
from opora.layers.code.c3_entrypoints.frameworks.controllers import (
    MAX_HEIRS,
    RequestMapping,
    annotations,
    is_abstract,
    path_in,
)
from opora.layers.code.c3_entrypoints.graph import ROOT, Finding, Handler, Node, Place, standalone
from opora.layers.code.c3_entrypoints.rules import HTTP_VERBS, Branch, Route
from opora.layers.code.c3_entrypoints.site import Site
from opora.layers.core import faults
from opora.layers.core.reads import ends_in, matches
from opora.layers.semantics.definitions import Definition, LoadedFile
from opora.layers.semantics.hierarchy import descendants, lineage, project_lineage
from opora.layers.semantics.project import Project
from opora.layers.semantics.values import External
from opora.layers.syntax.paths import nearest_first

_ATTRIBUTES = " ".join(f"Http{verb}" for verb in HTTP_VERBS.title().split())
_BASES = r"(?:^|\.)(?:Api)?Controller(?:Base)?$"
_TOKEN = re.compile(r"(?i)\[(controller|action|area)\]|\{(controller|action|area)\b[^}]*\}")
# How a pattern for conventional routes is given: as a string, or by asking for the usual one.
_PATTERN = r'"([^"\s]*\{controller[^"\s]*)"|MapDefaultControllerRoute|UseMvcWithDefaultRoute'
_USUAL_PATTERN = "{controller}/{action}/{id?}"


@dataclass(frozen=True)
class Action(RequestMapping):
    """`[HttpGet("{id}")]`. One with no template takes that of a `[Route]` beside it."""

    def is_controller(self, project: Project, cls: Definition) -> bool:
        return not is_abstract(cls)

    def route(
        self, site: Site, controller: Definition, method: Definition, prefix: str | None
    ) -> str | None:
        if site.verb == "Route" and any(
            path_in(site, [each]) is None for each in annotations(method, _ATTRIBUTES)
        ):
            return None  # the verb beside it gives the row
        path = path_in(site, [site.call])
        if path is None:
            path = path_in(site, annotations(method, "Route"))
        if path is None and prefix is None:
            path = _conventional_pattern(site.reading.code, controller)
        elif path and path.startswith(("/", "~/")):
            path, prefix = path.removeprefix("~"), None
        return _with_tokens_filled(
            site, joining.url([prefix or "", path or ""]), controller, method
        )


def _with_tokens_filled(
    site: Site, template: str, controller: Definition, method: Definition
) -> str:
    areas = (
        annotations(each, "Area") for each in project_lineage(site.reading.project, controller)
    )
    action = path_in(site, annotations(method, "ActionName")) or method.name.removesuffix("Async")
    values = {
        "controller": controller.name.removesuffix("Controller"),
        "action": action,
        "area": path_in(site, next(filter(None, areas), [])) or UNKNOWN,
    }
    return _TOKEN.sub(lambda token: values[(token[1] or token[2]).lower()], template)


def _conventional_pattern(code: Codebase, controller: Definition) -> str:
    """The nearest one in the repository, with or without an area as the controller is."""
    has_area = any(annotations(each, "Area") for each in project_lineage(code.project, controller))
    found = [
        (path, pattern or _USUAL_PATTERN)
        for path, text in code.chunks_matching(_PATTERN, ".cs")
        for pattern in re.findall(_PATTERN, text)
        if ("{area" in pattern) == has_area
    ]
    nearest = nearest_first(controller.path, (path for path, _ in found))[:1]
    return next(
        (each for path, each in found if path in nearest), f"{UNKNOWN}/[controller]/[action]"
    )


def _plain_actions(framework: Framework, code: Codebase) -> Iterator[Finding]:
    """Any other public method of a controller serves every HTTP method."""
    paths = code.paths_that(["inherits"], matches("target_name", _BASES) & ends_in("path", ["cs"]))
    for file in filter(None, map(code.project.load, paths)):
        with faults.confined(file.path, faults.ENTRYPOINTS_NOT_READ):
            for cls in _controllers(code.project, file):
                methods = (each for each in cls.file.definitions if each.parent is cls)
                yield from (
                    _plain_action(framework, code, m) for m in methods if _is_plain_action(m)
                )


def _controllers(project: Project, file: LoadedFile) -> list[Definition]:
    bases = (each for each in file.definitions if _is_mvc(project, each))
    family = (each for base in bases for each in (base, *descendants(project, base, MAX_HEIRS)))
    return [each for each in family if not is_abstract(each)]


def _is_mvc(project: Project, cls: Definition) -> bool:
    bases = lineage(project, cls) if cls.is_class else ()
    return any(type(each) is External and re.search(_BASES, each.name) for each in bases)


def _is_plain_action(method: Definition) -> bool:
    words = set(method.scope.signature.split())
    is_named_so = method.name not in (method.outer.name, "constructor", "Dispose")
    return (
        method.is_function
        and is_named_so
        and "public" in words
        and words.isdisjoint(("static", "override"))
        and "property" not in method.scope.traits
        and not annotations(method, f"{_ATTRIBUTES} Route NonAction")
    )


def _plain_action(framework: Framework, code: Codebase, method: Definition) -> Finding:
    cls = method.outer
    site = Site(Reading.first(code), framework, Invocation(Activation(cls), ~method.position))
    template = _ACTION.prefix_of(site, cls)
    route = _with_tokens_filled(site, template or _conventional_pattern(code, cls), cls, method)
    place = Place(method.path, method.scope.line)
    return standalone(joining.trimmed_url([route]), Handler(method), "http", framework.name, place)


def _configured(site: Site, value: Value) -> Node | None:
    """`builder.Build()` is the application, and `group.WithTags(...)` and the like the group."""
    method = value.maker if type(value) is Made else None
    if type(method) is not Member or method.name.startswith("Map"):
        return None
    return ROOT if method.name == "Build" else site.node(method.of)


_ACTION = Action(f"{_ATTRIBUTES} Route", prefixes="Route RoutePrefix", marks="")
_MAPS = " ".join(f"Map{verb}" for verb in HTTP_VERBS.title().split())

ASPNET = Framework(
    name="aspnet",
    kind="http",
    packages=(),
    languages=("csharp",),
    owners={
        **dict.fromkeys(("WebApplication", "IEndpointRouteBuilder"), Owner(is_root=True)),
        "RouteGroupBuilder": Owner(),
    },
    other_owner=_configured,
    receivers="app endpoints",
    rules=(
        _ACTION,
        Route(_MAPS, Arg(0, "pattern"), Arg(1, "handler"), is_distinctive=True),
        Route("MapMethods", Arg(0, "pattern"), Arg(2, "handler"), Arg(1), is_distinctive=True),
        Branch("MapGroup", Arg(0, "prefix")),
    ),
    conventions=_plain_actions,
    join=joining.trimmed_url,
)
