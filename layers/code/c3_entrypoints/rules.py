"""The shapes that registration takes, whatever the framework."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import ClassVar

from opora.layers.code.c3_entrypoints.evaluation import attributes
from opora.layers.code.c3_entrypoints.evaluation.values import (
    ABSENT,
    UNKNOWN,
    Arg,
    Function,
    Made,
    Member,
    Value,
)
from opora.layers.code.c3_entrypoints.graph import (
    ROOT,
    UNKNOWN_OWNER,
    Finding,
    Handler,
    LostMount,
    Naming,
    Node,
)
from opora.layers.code.c3_entrypoints.mains import python_command
from opora.layers.code.c3_entrypoints.site import Site
from opora.layers.code.c3_entrypoints.views import HTTP_METHODS, Served, served_methods
from opora.layers.semantics.definitions import Definition

HTTP_VERBS = " ".join(HTTP_METHODS).lower()
_METHOD_IN_VERB = re.compile(rf"(?:ADD_|MAP|HTTP)?({'|'.join(HTTP_METHODS)})(?:MAPPING)?")
_OTHER_VERBS = {"del": "DELETE", "Sse": "GET"}


@dataclass(frozen=True)
class Route:
    """Registers a handler, by decorating it or as an argument: `app.get("/x")`.

    A verb that is an HTTP method is the method. A function of the library, such as Starlette's
    `Route`, makes an owner of just this route, which something else then mounts.
    """

    verbs: str
    path: Arg | None  # None where the owner is a single route, and has the path
    handler: Arg | None = None
    methods: Arg | None = None
    default_method: str | None = None
    on_owner: bool = True
    # Whether the verb is so much the framework's own that an unknown receiver may be taken for it.
    is_distinctive: bool = False

    def read(self, site: Site) -> Iterator[Finding]:
        if self.on_owner and not site.node(site.receiver) and not self._may_guess(site):
            return
        target = site.target(self.handler)
        handler = site.handler(target)
        text = site.text(self.path) if self.path else ""
        if target is ABSENT or isinstance(target, str) or text is None:
            return
        methods = self._methods(site, handler)
        owner = site.node(site.receiver) if self.on_owner else site.made_node(site.call)
        if owner or (handler and text.startswith("/")):
            for method, action in methods:
                served_by = handler and handler._replace(action=action)
                yield site.registration(owner or site.unknown_owner(), text, served_by, method)

    def _may_guess(self, site: Site) -> bool:
        return site.may_be_unknown_owner() or (self.is_distinctive and site.receiver is None)

    def _methods(self, site: Site, handler: Handler | None) -> list[Served]:
        stated = method_of(site.verb) or site.text(self.methods)
        is_class = handler and handler.definition.is_class
        if stated:
            method = http_method(stated)
            return [(method, method.lower() if method and is_class else None)]
        found = served_methods(site, handler.definition) if handler and is_class else []
        return found or [(self.default_method, None)]


def method_of(verb: str) -> str | None:
    """The HTTP method that a verb is named after.

    >>> [method_of(verb) for verb in ("get", "add_put", "MapPost", "HeadMapping", "all")]
    ['GET', 'PUT', 'POST', 'HEAD', None]
    """
    found = _METHOD_IN_VERB.fullmatch(verb.upper())
    return found[1] if found else _OTHER_VERBS.get(verb)


def http_method(text: str) -> str | None:
    return None if UNKNOWN in text or text == "*" else text.upper()


@dataclass(frozen=True)
class Mount:
    """Puts an owner, or each of a list, under another: `app.include_router(router, prefix=...)`.

    As a function of the library it makes the parent itself: `Starlette(routes=[...])`.
    """

    verbs: str
    child: Arg
    prefix: Arg | None = None
    replaces: bool = False  # the prefix stands in place of the child's own
    aliases: Arg | None = None
    on_owner: bool = True

    def read(self, site: Site) -> Iterator[Finding]:
        given = site.one_of(site.argument(self.child), "child")
        if not site.node(given):
            yield from lost_mount(site, given, self.prefix)
            return
        text = site.spelling(site.text(self.prefix), self.aliases)
        if self.on_owner:
            parent = site.owner()
        else:
            parent = site.node(site.result()) or site.made_node(site.call)
        if child := site.node(_original(site, given)):
            yield site.mount(parent, child, text, self.replaces)


def _original(site: Site, owner: Value) -> Value:
    """`app` for `app.basePath("/v1").get(...)`."""
    each = owner
    while type(each) is Made and type(verb := each.maker) is Member:
        each = verb.of
        rules = site.framework.rules_by_verb.get(verb.name, ())
        if any(type(rule) is Branch and rule.is_copy for rule in rules):
            owner = each
    return owner


def lost_mount(site: Site, given: Value, prefix: Arg | None) -> Iterator[Finding]:
    parent = site.node(site.receiver) if given is None and not site.scope.file.is_test else None
    if parent and (site.text(prefix) or "").strip("/"):
        yield LostMount(parent, site.framework.name)


@dataclass(frozen=True)
class Branch:
    """Makes a new owner under its receiver: `router.Group("/v1")`, `commands.add_parser("x")`."""

    verbs: str
    prefix: Arg | None = None
    aliases: Arg | None = None
    # Whether it is a way in even with no handler, served by the function that declares it.
    is_entrypoint: bool = False
    callback: Arg | None = None  # a function that is passed the new owner
    # Whether it is a copy of its receiver with a prefix, so that to mount it is to mount that.
    is_copy: bool = False
    on_owner: bool = True
    makes_owner: ClassVar[bool] = True  # how a Site knows that the call's result owns routes

    def read(self, site: Site) -> Iterator[Finding]:
        if not site.node(site.receiver) and not (self.is_entrypoint and site.receiver is None):
            return
        text = site.spelling(site.text(self.prefix), self.aliases)
        parent, child = site.node(site.receiver), site.branch_node(site.call, self.prefix)
        yield site.mount(parent or site.unknown_owner(), child, text)
        if inner := site.callback_node(site.argument(self.callback)):
            yield site.mount(child, inner, None)
        if self.is_entrypoint:
            site.begin_handler()
            yield site.registration(child, "", Handler(site.scope))._replace(is_fallback=True)


@dataclass(frozen=True)
class Command:
    """Makes a command of a function, named after it unless told: `@app.command(name="x")`.

    What is passed may also be another owner, or a `module:name` that is imported on demand.
    """

    verbs: str
    name: Arg | None = None
    function: Arg | None = None
    aliases: Arg | None = None
    default_name: Callable[[Definition], str] = lambda function: function.name
    on_owner: bool = True
    # Whether the function becomes an object that can itself be mounted or given commands.
    makes_node: bool = False
    kind: str | None = None
    is_program_if_alone: bool = False

    def read(self, site: Site) -> Iterator[Finding]:
        is_guessed = self.on_owner and self.makes_node and site.may_be_unknown_owner()
        if self.on_owner and not is_guessed and not site.node(site.receiver):
            return
        target = self._target(site)
        handler = None if type(target) is Made and site.node(target) else site.handler(target)
        given = site.text(self.name) if site.call.position >= 0 else None
        name = given or (handler and self.default_name(handler.definition))
        name = site.spelling(name, self.aliases)
        owner = (site.node(site.receiver) or UNKNOWN_OWNER) if self.on_owner else ROOT
        if handler is None:
            if child := site.node(target):
                yield site.mount(owner, child, name, replaces=True)
        elif self.makes_node:
            node = function_node(handler.definition)
            yield Naming(node, name or "")
            yield site.registration(node, "", handler)
            if self.on_owner:
                yield site.mount(owner, node, name, replaces=True)
        else:
            found = site.registration(owner, name or "", handler, kind=self.kind)
            yield found._replace(is_program_if_alone=self.is_program_if_alone)

    def _target(self, site: Site) -> Value:
        target = site.target(self.function)
        if isinstance(target, str) and ":" in target:
            return attributes.named(site.reading, site.call.caller, target)
        return target


def function_node(function: Definition) -> Node:
    """The command that a decorator makes of a function."""
    return Node(
        function,
        prefix=None,
        is_root=True,
        in_test=function.file.is_test,
        may_be_subcommand=True,
        program=python_command(function.file) or "",
    )


@dataclass(frozen=True)
class Default:
    """Gives an owner a handler of its own: `@app.callback()`, `parser.set_defaults(func=run)`."""

    verbs: str
    function: Arg | None = None  # with none, any keyword that is passed a function
    on_owner: bool = True

    def read(self, site: Site) -> Iterator[Finding]:
        if not site.node(site.receiver):
            return
        site.begin_handler()
        for value in self._candidates(site):
            if (handler := site.handler(value)) and (owner := site.node(site.receiver)):
                yield site.registration(owner, "", handler)
                return

    def _candidates(self, site: Site) -> Iterable[Value]:
        if self.function:
            return [site.target(self.function)]
        given = (site.argument(Arg(None, keyword)) for keyword in site.call.written.keywords)
        return (each for each in given if isinstance(each, Function | Definition))


def dashed(function: Definition) -> str:
    return function.name.lower().replace("_", "-")
