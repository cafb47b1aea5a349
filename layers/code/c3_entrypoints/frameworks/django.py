"""Django's URL patterns and management commands.

Each `path(...)` is an owner of its own. One with a view has that route; one with `include(...)`
mounts the patterns that it names. `ROOT_URLCONF` mounts its module's patterns on the root.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from opora.layers.code.c3_entrypoints import joining
from opora.layers.code.c3_entrypoints.evaluation import attributes, collections
from opora.layers.code.c3_entrypoints.evaluation.choices import Choices, each_reading
from opora.layers.code.c3_entrypoints.evaluation.codebase import Codebase
from opora.layers.code.c3_entrypoints.evaluation.evaluator import Reading
from opora.layers.code.c3_entrypoints.evaluation.values import (
    ABSENT,
    UNKNOWN,
    Activation,
    Arg,
    Invocation,
    Items,
    Made,
    Member,
    Value,
    is_null,
)
from opora.layers.code.c3_entrypoints.framework import Framework
from opora.layers.code.c3_entrypoints.frameworks.rest_framework import (
    REST_FRAMEWORK,
    view_set_actions,
)
from opora.layers.code.c3_entrypoints.graph import (
    ROOT,
    Finding,
    Handler,
    Mount,
    Node,
    Place,
    standalone,
)
from opora.layers.code.c3_entrypoints.handlers import unwrapped
from opora.layers.code.c3_entrypoints.rules import http_method
from opora.layers.code.c3_entrypoints.site import Site
from opora.layers.code.c3_entrypoints.views import Served, served_methods
from opora.layers.semantics.definitions import Definition
from opora.layers.semantics.values import External, Module
from opora.layers.syntax.expressions import Name, Result, last_name

_PATTERNS = "path re_path url"
_WRAPPERS = ("i18n_patterns", "format_suffix_patterns")
_COMMAND_FILE = re.compile(r"(?:^|/)management/commands/([^_/][^/]*)\.py$")
# Decorators that let one method through, and those that are given a list of them.
_ONLY = {"require_GET": "GET", "require_POST": "POST", "require_safe": "GET"}
_LISTED = ("require_http_methods", "api_view")
# Includes, modules, lists and wrappers between an `include` and a pattern.
MAX_UNWRAPPINGS = 8


@dataclass(frozen=True)
class Pattern:
    verbs: str = _PATTERNS
    on_owner: bool = False

    def read(self, site: Site) -> Iterator[Finding]:
        view = site.target(Arg(1, "view"))
        includes = _is_include(site, view)
        handler = None if includes else site.handler(view)
        text = site.text(Arg(0, "route regex"))
        if text is None or view is ABSENT:
            return
        if includes and (child := _pattern_in(site, view)) is not None:
            if node := site.node(child):
                yield site.mount(_node_of(site, site.call), node, text)
            elif _is_outside(child):
                yield site.registration(_node_of(site, site.call), text + UNKNOWN, None)
        elif not includes:
            for method, action in _methods(site, view, handler):
                served_by = handler and handler._replace(action=action)
                yield site.registration(_node_of(site, site.call), text, served_by, method)


def _node_of(site: Site, pattern: Invocation) -> Node:
    node = site.made_node(pattern)
    # A test names its own URL configuration, in ways that are not worth following.
    return node._replace(is_root=node.in_test)


def _is_include(site: Site, view: Value) -> bool:
    if type(view) is Made:
        return site.library_name(view.maker) == "include"
    return type(view) is Items or _is_outside(view)


def _is_outside(value: Value) -> bool:
    """Whether it is a library's list of patterns, such as `admin.site.urls`."""
    name = value.name if isinstance(value, External | Member) else ""
    return name.rpartition(".")[2].endswith("urls")


def _pattern_in(site: Site, value: Value) -> Value:
    """One pattern of an include, a module, its name, a list, or a (patterns, app name) pair."""
    for depth in range(MAX_UNWRAPPINGS):
        if type(value) is Made and site.library_name(value.maker) == "include":
            value = site.argument(Arg(0, "arg"), value.call)
        elif type(value) is Made and site.library_name(value.maker) in _WRAPPERS and value.call:
            value = _wrapped_patterns(site, value.call)
        elif isinstance(value, str) and UNKNOWN not in value:
            value = attributes.named(site.reading, site.call.caller, value)
        elif type(value) is Module:
            value = attributes.attribute(site.reading, value, "urlpatterns")
        elif type(value) is Items and _is_pair(site, value):
            value = collections.nth(site.reading, value, 0)
        elif type(value) is Items:
            value = site.one_of(value, depth)
        else:
            break
    return value


def _wrapped_patterns(site: Site, call: Invocation) -> Value:
    places = range(max(len(call.written.arguments), 1))
    written = call.written.arguments[site.reading.pick((call, "pattern"), places) :][:1]
    return site.reading.evaluate(call.caller, written[0]) if written else None


def _is_pair(site: Site, items: Items) -> bool:
    if len(items.entries) not in (2, 3) or type(items.entries[1].value) is Result:
        return False
    name = collections.nth(site.reading, items, 1)
    return isinstance(name, str) or is_null(name)


def _methods(site: Site, view: Value, handler: Handler | None) -> list[Served]:
    if handler is None:
        return [(None, None)]
    if handler.definition.is_class:
        found = view_set_actions(site, unwrapped(site.reading, view))
        return found or served_methods(site, handler.definition) or [(None, None)]
    return [(_required_method(site, handler.definition), None)]


def _required_method(site: Site, view: Definition) -> str | None:
    """One of the methods that a function's decorators let through. Without those, any goes."""
    for decorator in view.scope.decorators:
        if type(decorator) is not Result:
            if method := _ONLY.get(last_name(decorator) or ""):
                return method
        elif last_name(view.outer.scope.callee_of(decorator)) in _LISTED:
            call = Invocation(Activation(view.outer), decorator.call)
            listed = site.text(Arg(0, "request_method_list http_method_names"), call)
            return http_method(listed or "GET")
    return None


def _conventions(framework: Framework, code: Codebase) -> Iterator[Finding]:
    if slots := code.settings_named("ROOT_URLCONF"):
        yield from each_reading(partial(_root_mount, framework, code, slots[0].owner))
    for path in sorted(code.project.languages):
        if "/commands/" in path and (found := _COMMAND_FILE.search(path)):
            yield from _management_command(code, path, found[1])


def _root_mount(
    framework: Framework, code: Codebase, settings: Definition, choices: Choices
) -> list[Mount]:
    reading, at = Reading(code, choices), Activation(settings)
    site = Site(reading, framework, Invocation(at, 0))
    name = attributes.setting(reading, "ROOT_URLCONF")
    node = site.node(_pattern_in(site, name))
    return [Mount(ROOT, node, "")] if node else []


def _management_command(code: Codebase, path: str, name: str) -> Iterator[Finding]:
    if file := code.project.load(path):
        cls = Reading.first(code).evaluate(Activation(file.module), Name("Command", 0))
        if type(cls) is Definition:
            place = Place(path, cls.scope.line if cls.file is file else 1)
            yield standalone(f"manage.py {name}", Handler(cls, "handle"), "cli", "django", place)


def _pattern_node(site: Site, value: Value) -> Node | None:
    if type(value) is Made and value.call and site.library_name(value.maker) in _PATTERNS.split():
        return _node_of(site, value.call)
    return Site(site.reading, REST_FRAMEWORK, site.call).node(value)


DJANGO = Framework(
    name="django",
    kind="http",
    packages=("django", "rest_framework"),
    other_owner=_pattern_node,
    helpers=" ".join(("include", *_WRAPPERS)),
    rules=(Pattern(),),
    join=joining.pattern,
    conventions=_conventions,
)
