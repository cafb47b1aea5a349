"""The routers of Node.js: Express, Koa, Hono and Fastify."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass

from opora.layers.code.c3_entrypoints import joining
from opora.layers.code.c3_entrypoints.evaluation import attributes, collections
from opora.layers.code.c3_entrypoints.evaluation.values import (
    ABSENT,
    UNKNOWN,
    Arg,
    Function,
    Items,
    Made,
    Member,
    Plain,
    Value,
    as_text,
)
from opora.layers.code.c3_entrypoints.framework import Framework, Owner
from opora.layers.code.c3_entrypoints.graph import Finding, Naming, Node
from opora.layers.code.c3_entrypoints.handlers import unwrapped
from opora.layers.code.c3_entrypoints.rules import (
    HTTP_VERBS,
    Branch,
    Mount,
    Route,
    http_method,
    method_of,
)
from opora.layers.code.c3_entrypoints.site import Site
from opora.layers.semantics.values import External, Module
from opora.layers.syntax.expressions import last_name

JAVASCRIPT = ("javascript", "typescript", "tsx")
_VERBS = f"{HTTP_VERBS} all"


@dataclass(frozen=True)
class Verb:
    """`router.get(path, ...middleware, handler)`, or `router.route(path).get(handler)`."""

    verbs: str = _VERBS
    has_single_routes: bool = False  # whether `route(path)` gives the verbs after it their path
    repeats_path: bool = False  # whether `.get(path, show).post(add)` gives both the one path
    on_owner: bool = True

    def read(self, site: Site) -> Iterator[Finding]:
        earlier = _path_before(site) if self.repeats_path else None
        has_path = not (earlier or (self.has_single_routes and _is_single_route(site.receiver)))
        # With one argument, `app.get("port")` reads a setting.
        if len(site.call.written.arguments) < (2 if has_path else 1) or not _is_owner(site):
            return
        last = site.target(Arg(-1))
        if type(last) is Items:
            last = site.target(Arg(-1, key="handler")) if last.is_mapping else _last(site, last)
        handler = site.handler(last)
        text = _path(site) if has_path else earlier or ""
        if text is not None and not isinstance(last, str | Plain):
            owner = site.owner()
            yield site.registration(owner, text, handler, method_of(site.verb))


@dataclass(frozen=True)
class Use:
    """`app.use(path, ...middleware, router)`, where the path may be left out."""

    verbs: str = "use"
    on_owner: bool = True

    def read(self, site: Site) -> Iterator[Finding]:
        count = len(site.call.written.arguments)
        if not count or not _is_owner(site):
            return
        place = site.reading.pick((site.call, "router"), range(count))
        given = site.one_of(site.argument(Arg(place)), "router")
        if site.node(given):
            first = site.one_of(site.argument(Arg(0)), (Arg(0), None))
            is_path = place > 0 and (first is None or isinstance(first, str))
            text = site.text(Arg(0)) if is_path else None
            if child := site.node(given):
                yield site.mount(site.owner(), child, text)


@dataclass(frozen=True)
class Prefix:
    """Koa's `router.prefix("/orders")`."""

    verbs: str = "prefix"
    on_owner: bool = True

    def read(self, site: Site) -> Iterator[Finding]:
        if (router := site.node(site.receiver)) and (text := site.text(Arg(0))):
            yield Naming(router, text)


@dataclass(frozen=True)
class OpenApiRoute:
    """Hono's `app.openapi(createRoute({ method, path }), handler)`."""

    verbs: str = "openapi"
    on_owner: bool = True

    def read(self, site: Site) -> Iterator[Finding]:
        handler, described = site.handler(site.target(Arg(1))), site.argument(Arg(0))
        call = described.call if type(described) is Made else site.call
        if call and (path := site.text(Arg(0, key="path"), call)):
            method = http_method(site.text(Arg(0, key="method"), call) or UNKNOWN)
            owner = site.owner()
            yield site.registration(owner, path, handler, method)


@dataclass(frozen=True)
class Register:
    """Fastify's `app.register(plugin, { prefix })`. The plugin is a function that gets the app."""

    verbs: str = "register"
    on_owner: bool = True

    def read(self, site: Site) -> Iterator[Finding]:
        if not _is_owner(site):
            return
        given = site.argument(Arg(0))
        parent = site.owner()
        if type(given) is External and given.name.startswith(_AUTOLOADERS):
            yield from _autoloaded(site, parent)
        else:
            yield from _plugin(site, parent, given, site.text(Arg(1, key="prefix")))


_AUTOLOADERS = ("@fastify/autoload", "fastify-autoload")
_FOLDER_PARAMETER = re.compile(r"(?<![^/])_")


def _plugin(site: Site, parent: Node, given: Value, prefix: str | None) -> Iterator[Finding]:
    if type(given) is Module:
        given = attributes.exported(site.reading, given, "default")
    # A plugin that fastify-plugin wraps shares its parent's routes, and so takes no prefix.
    is_shared = type(given) is Made and site.library_name(given.maker) == "fastify-plugin"
    plugin = given if type(given) is Function else unwrapped(site.reading, given)
    if child := site.callback_node(plugin):
        yield site.mount(parent, child, None if is_shared else prefix)


def _autoloaded(site: Site, parent: Node) -> Iterator[Finding]:
    """Each file below `dir` is a plugin, whose prefix is its folder."""
    written = as_text(site.argument(Arg(1, key="dir"))).rpartition(UNKNOWN)[2].strip("/")
    root = posixpath.normpath(posixpath.join(posixpath.dirname(site.scope.path), written))
    options = site.argument(Arg(1, key="options"))
    shared = collections.item(site.reading, options, "prefix", "")
    by_folder = site.argument(Arg(1, key="dirNameRoutePrefix")) != Plain("false")
    paths = [path for path in sorted(site.reading.project.languages) if path.startswith(f"{root}/")]
    file = site.reading.project.load(site.reading.pick(site.call, paths)) if paths else None
    if written and file and not file.is_test:
        module = attributes.module_of(file)
        folder = _FOLDER_PARAMETER.sub(":", posixpath.dirname(file.path.removeprefix(root)))
        own = attributes.exported(site.reading, module, "autoPrefix")
        inner = own if isinstance(own, str) else folder if by_folder else ""
        yield from _plugin(site, parent, module, joining.url([as_text(shared), inner]))


def _is_owner(site: Site) -> bool:
    written = getattr(site.call.written.callee, "of", None)
    is_guessed = site.receiver is None and last_name(written) in site.framework.receivers.split()
    return is_guessed or site.node(site.receiver) is not None


def _last(site: Site, handlers: Items) -> Value:
    found = collections.nth(site.reading, handlers, -1)
    return None if found is ABSENT else found


def _is_single_route(receiver: Value) -> bool:
    while type(receiver) is Made and type(receiver.maker) is Member:
        if receiver.maker.name == "route":
            return True
        receiver = receiver.maker.of
    return False


def _path_before(site: Site) -> str | None:
    """The last path in the chain, for a call that starts with a function and so has none."""
    if type(site.receiver) is not Made or isinstance(site.argument(Arg(0)), str | Items | None):
        return None
    verbs = (e for e in site.calls_before() if last_name(e.written.callee) in _VERBS.split())
    paths = (site.argument(Arg(0), each) for each in verbs)
    return next((each for each in paths if isinstance(each, str)), None)


def _path(site: Site) -> str | None:
    first = site.argument(Arg(0))
    if type(first) is Plain and first.text.startswith("/"):  # a regular expression
        return first.text[1:].rpartition("/")[0].replace("\\/", "/").strip("^$")
    is_named = len(site.call.written.arguments) > 2 and isinstance(site.argument(Arg(1)), str)
    return site.text(Arg(1 if is_named else 0))  # Koa takes a route's name first


EXPRESS = Framework(
    name="express",
    kind="http",
    packages=("express", "express-promise-router"),
    languages=JAVASCRIPT,
    owners={
        **dict.fromkeys(("express", "Express", "Application"), Owner(is_root=True)),
        **dict.fromkeys(("Router", "express-promise-router"), Owner()),
    },
    same_owner=f"{_VERBS} use set disable enable",
    rules=(Verb(has_single_routes=True), Use(), Branch("route", Arg(0))),
    join=joining.trimmed_url,
)

KOA = Framework(
    name="koa",
    kind="http",
    packages=("koa", "koa-router", "@koa/router"),
    languages=JAVASCRIPT,
    owners={
        "koa": Owner(is_root=True),
        **dict.fromkeys(("koa-router", "@koa/router", "Router"), Owner(Arg(0, key="prefix"))),
    },
    same_owner=f"{_VERBS} del use prefix param routes middleware",
    rules=(Verb(f"{_VERBS} del"), Use(), Prefix()),
    join=joining.trimmed_url,
)

HONO = Framework(
    name="hono",
    kind="http",
    packages=("hono", "@hono/zod-openapi", "jsr:@hono/hono", "npm:hono"),
    languages=JAVASCRIPT,
    owners=dict.fromkeys(("Hono", "OpenAPIHono"), Owner(is_root=True, may_be_mounted=True)),
    same_owner=f"{_VERBS} on use route openapi onError notFound doc",
    rules=(
        Verb(repeats_path=True),
        Route("on", path=Arg(1), handler=Arg(-1), methods=Arg(0)),
        OpenApiRoute(),
        Mount("route", child=Arg(1), prefix=Arg(0)),
        Branch("basePath", Arg(0), is_copy=True),
    ),
    join=joining.trimmed_url,
)

FASTIFY = Framework(
    name="fastify",
    kind="http",
    packages=("fastify", "fastify-plugin", "fastify-autoload", "@fastify"),
    languages=JAVASCRIPT,
    owners={
        **dict.fromkeys(("fastify", "Fastify"), Owner(is_root=True)),
        "FastifyInstance": Owner(),
    },
    same_owner=f"{_VERBS} route register withTypeProvider addHook decorate",
    receivers="fastify app server instance",
    has_plugins=True,
    rules=(
        Verb(),
        Route("route", Arg(0, key="url path"), Arg(0, key="handler"), Arg(0, key="method")),
        Register(),
    ),
    join=joining.trimmed_url,
)
