"""Go's net/http, and gin."""

from collections.abc import Iterator
from dataclasses import dataclass

from opora.layers.code.c3_entrypoints.evaluation.values import Arg, Function, Made, Value
from opora.layers.code.c3_entrypoints.framework import Framework, Owner
from opora.layers.code.c3_entrypoints.graph import ROOT, Finding
from opora.layers.code.c3_entrypoints.rules import HTTP_VERBS, Branch, Route
from opora.layers.code.c3_entrypoints.site import Site

MAX_MIDDLEWARE = 16


@dataclass(frozen=True)
class Handle:
    """`mux.Handle("GET /orders/{id}", handler)`, where the handler may be another mux."""

    on_owner: bool
    verbs: str = "Handle HandleFunc"

    def read(self, site: Site) -> Iterator[Finding]:
        if self.on_owner and not site.node(site.receiver):
            return
        target = site.target(Arg(1))
        handler = site.handler(target)
        method, _, path = (site.text(Arg(0)) or "").rpartition(" ")
        owner = site.node(site.receiver) if self.on_owner else ROOT
        # Last, for the search may wander far and use up what a reading is allowed.
        inner, stripped = _inner_mux(site, target)
        if owner and (child := site.node(inner)):
            # A mux sees the whole path, unless a prefix is stripped for it.
            yield site.mount(owner, child, stripped)
        elif owner and path:
            if handler and handler.definition.is_class:
                handler = handler._replace(action="ServeHTTP")
            yield site.registration(
                owner, path.removesuffix("{$}"), handler, method.strip() or None
            )


def _inner_mux(site: Site, value: Value) -> tuple[Value, str | None]:
    stripped = None
    for _ in range(MAX_MIDDLEWARE):
        if site.node(value):
            return value, stripped
        if type(value) is Function:  # a middleware's closure, around what the middleware was given
            call = value.outer.call if value.outer else None
        else:
            call = value.call if type(value) is Made else None
        if not call:
            break
        if type(value) is Made and site.library_name(value.maker) == "StripPrefix":
            stripped = site.text(Arg(0), call)
        value = site.argument(Arg(-1), call)
    return None, None


NET_HTTP = Framework(
    name="net/http",
    kind="http",
    packages=("net/http",),
    languages=("go",),
    owners=dict.fromkeys(("NewServeMux", "ServeMux"), Owner(is_root=True)),
    rules=(Handle(on_owner=True), Handle(on_owner=False)),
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
