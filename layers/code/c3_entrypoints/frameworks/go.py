"""Go's routers: net/http, gin, chi, gorilla/mux, echo, Fiber and httprouter."""

from collections.abc import Iterator
from dataclasses import dataclass

from opora.layers.code.c3_entrypoints import joining
from opora.layers.code.c3_entrypoints.evaluation import attributes
from opora.layers.code.c3_entrypoints.evaluation.values import (
    Activation,
    Arg,
    Function,
    Made,
    Passed,
    Value,
    as_text,
)
from opora.layers.code.c3_entrypoints.framework import Framework, Owner
from opora.layers.code.c3_entrypoints.graph import ROOT, Finding, Handler, Node
from opora.layers.code.c3_entrypoints.rules import (
    HTTP_VERBS,
    Branch,
    Mount,
    Route,
    http_method,
    lost_mount,
)
from opora.layers.code.c3_entrypoints.site import Site
from opora.layers.semantics.definitions import Definition
from opora.layers.semantics.values import External
from opora.layers.syntax.expressions import Attribute, last_name

MAX_MIDDLEWARE = 16
_EMBEDDED_HANDLERS = ("Handler", "Router", "Mux", "ServeMux", "Engine", "Echo")
_FIRST, _SECOND, _THIRD, _LAST = Arg(0), Arg(1), Arg(2), Arg(-1)


@dataclass(frozen=True)
class Handle:
    """`mux.Handle("GET /orders/{id}", handler)`, where the handler may be another router."""

    verbs: str = "Handle HandleFunc"
    on_owner: bool = True
    path: Arg | None = _FIRST  # None where the chain of calls before it has the path

    def read(self, site: Site) -> Iterator[Finding]:
        if self.on_owner and not site.node(site.receiver):
            return
        target = site.target(_LAST)
        handler = _serving(site, target)
        method, _, path = (site.text(self.path) or "").rpartition(" ")
        method = method.strip() or _chained_method(site)
        owner = site.node(site.receiver) if self.on_owner else ROOT
        # Last, for the search may wander far and use up what a reading is allowed.
        child, stripped = _inner_router(site, target)
        if owner and child:
            # A router sees the whole path, unless a prefix is stripped for it.
            yield site.mount(owner if site.framework is NET_HTTP else ROOT, child, stripped)
        elif owner and (path or site.framework is not NET_HTTP):
            yield site.registration(owner, path.removesuffix("{$}"), handler, http_method(method))


@dataclass(frozen=True)
class MountHandler:
    """chi's `r.Mount("/orders", handler)`. Only its own routers see the path without the prefix."""

    verbs: str = "Mount"
    on_owner: bool = True

    def read(self, site: Site) -> Iterator[Finding]:
        if not site.node(site.receiver):
            return
        target = site.target(_SECOND)
        handler, prefix = _serving(site, target), site.text(_FIRST) or ""
        child, stripped = _inner_router(site, target)
        owner = site.owner()
        if child and child.family == site.framework.name:
            yield site.mount(owner, child, prefix)
        elif child:
            yield site.mount(ROOT, child, stripped)
        elif target is None and prefix.strip("/"):
            yield from lost_mount(site, target, _FIRST)
        else:
            yield site.registration(owner, joining.url([prefix, "*"]), handler)


def _serving(site: Site, target: Value) -> Handler | None:
    handler = site.handler(target)
    is_object = handler and handler.definition.is_class
    return handler._replace(action="ServeHTTP") if handler and is_object else handler


def _chained_method(site: Site) -> str:
    """One of those in gorilla's `.Methods("GET", "HEAD")`, before or after the handler."""
    for call in (*site.calls_after(), *site.calls_before()):
        if last_name(call.written.callee) == "Methods":
            return as_text(site.one_of(Passed(call, 0), "method"))
    return "*"


def _inner_router(site: Site, value: Value) -> tuple[Node | None, str | None]:
    """Of any library, for all are handlers; and the prefix that is stripped on the way to it."""
    stripped = None
    sites = [Site(site.reading, each, site.call) for each in GO_ROUTERS]
    for _ in range(MAX_MIDDLEWARE):
        if router := next(filter(None, (each.node(value) for each in sites)), None):
            return router, stripped
        if type(value) is Made and type(value.maker) is Definition and not value.call:
            value = _delegate(site, value, value.maker)
            continue
        if type(value) is Function:  # a middleware's closure, around what the middleware was given
            call = value.outer.call if value.outer else None
        else:
            call = value.call if type(value) is Made else None
        if not call:
            break
        if type(value) is Made and value.maker == External("net/http.StripPrefix"):
            stripped = site.text(Arg(0), call)
        value = site.argument(Arg(-1), call)
    return None, None


def _delegate(site: Site, server: Made, cls: Definition) -> Value:
    """The handler that a struct's `ServeHTTP` passes requests to, or else that it embeds."""
    serve = attributes.attribute(site.reading, server, "ServeHTTP")
    if type(serve) is not Function:
        embedded = (last_name(base) for base in cls.scope.bases)
        name = next((each for each in embedded if each in _EMBEDDED_HANDLERS), None)
        return attributes.attribute(site.reading, server, name) if name else None
    callees = (call.callee for call in serve.definition.scope.calls)
    inner = (each.of for each in callees if type(each) is Attribute and each.name == "ServeHTTP")
    at = Activation(serve.definition, receiver=server)
    return site.reading.evaluate(at, next(inner, None))


NET_HTTP = Framework(
    name="net/http",
    kind="http",
    packages=("net/http",),
    languages=("go",),
    owners=dict.fromkeys(("NewServeMux", "ServeMux"), Owner(is_root=True)),
    rules=(Handle(), Handle(on_owner=False)),
)

GIN = Framework(
    name="gin",
    kind="http",
    packages=("github.com/gin-gonic/gin",),
    languages=("go",),
    owners={
        **dict.fromkeys(("Default", "New", "Engine"), Owner(is_root=True)),
        **dict.fromkeys(("RouterGroup", "IRouter", "IRoutes"), Owner()),
    },
    same_owner="Use RouterGroup",
    rules=(
        Route(f"{HTTP_VERBS.upper()} Any", path=Arg(0), handler=Arg(-1)),
        Route("Handle", path=Arg(1), handler=Arg(-1), methods=Arg(0)),
        Branch("Group", Arg(0)),
    ),
)

CHI = Framework(
    name="chi",
    kind="http",
    packages=("github.com/go-chi/chi", "github.com/pressly/chi"),
    languages=("go",),
    owners={
        **dict.fromkeys(("NewRouter", "NewMux", "Mux"), Owner(is_root=True, may_be_mounted=True)),
        "Router": Owner(),
    },
    same_owner="With",
    rules=(
        Route(HTTP_VERBS.title(), _FIRST, _SECOND),
        Route("Method MethodFunc", path=_SECOND, handler=_THIRD, methods=_FIRST),
        Handle(),
        Branch("Route", _FIRST, callback=_SECOND),
        Branch("Group", callback=_FIRST),
        MountHandler(),
    ),
    join=joining.trimmed_url,
)

GORILLA = Framework(
    name="gorilla/mux",
    kind="http",
    packages=("github.com/gorilla/mux",),
    languages=("go",),
    owners={"NewRouter": Owner(is_root=True), "Router": Owner(), "Route": Owner()},
    same_owner="""Subrouter NewRoute Methods Name Host Headers HeadersRegexp Queries Schemes
        MatcherFunc StrictSlash SkipClean UseEncodedPath""",
    rules=(Handle(), Handle("Handler HandlerFunc", path=None), Branch("Path PathPrefix", _FIRST)),
)

ECHO = Framework(
    name="echo",
    kind="http",
    packages=("github.com/labstack/echo",),
    languages=("go",),
    owners={"New": Owner(is_root=True), "Echo": Owner(is_root=True), "Group": Owner()},
    rules=(
        Route(f"{HTTP_VERBS.upper()} Any", _FIRST, _SECOND),  # middleware follows the handler
        Route("Add Match", path=_SECOND, handler=_THIRD, methods=_FIRST),
        Branch("Group", _FIRST),
        Branch("Host"),
    ),
)

FIBER = Framework(
    name="fiber",
    kind="http",
    packages=("github.com/gofiber/fiber",),
    languages=("go",),
    owners={
        **dict.fromkeys(("New", "App"), Owner(is_root=True, may_be_mounted=True)),
        **dict.fromkeys(("Router", "Group"), Owner()),
    },
    same_owner=f"{HTTP_VERBS.title()} All Use Name",
    rules=(
        Route(f"{HTTP_VERBS.title()} All", _FIRST, _LAST),
        Route("Add", path=_SECOND, handler=_LAST, methods=_FIRST),
        Branch("Group", _FIRST),
        Branch("Route", _FIRST, callback=_SECOND),
        Mount("Mount Use", child=_SECOND, prefix=_FIRST),
    ),
    join=joining.trimmed_url,
)

HTTPROUTER = Framework(
    name="httprouter",
    kind="http",
    packages=("github.com/julienschmidt/httprouter",),
    languages=("go",),
    owners=dict.fromkeys(("New", "Router"), Owner(is_root=True)),
    rules=(
        Route(HTTP_VERBS.upper(), _FIRST, _SECOND),
        Route("Handle Handler HandlerFunc", path=_SECOND, handler=_THIRD, methods=_FIRST),
    ),
)

GO_ROUTERS = (NET_HTTP, GIN, CHI, GORILLA, ECHO, FIBER, HTTPROUTER)
