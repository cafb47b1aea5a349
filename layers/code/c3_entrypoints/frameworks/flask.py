"""Flask, and Quart and the REST extensions, which register in the same way."""

from collections.abc import Iterator
from dataclasses import dataclass

from opora.layers.code.c3_entrypoints.evaluation.values import Arg, Made
from opora.layers.code.c3_entrypoints.framework import Framework, Owner
from opora.layers.code.c3_entrypoints.graph import Finding
from opora.layers.code.c3_entrypoints.rules import HTTP_VERBS, Mount, Route
from opora.layers.code.c3_entrypoints.site import Site

_RULE, _METHODS = Arg(0, "rule"), Arg(None, "methods")
_APPLICATION = Owner(is_root=True)
_BLUEPRINT = Owner(prefix=Arg(5, "url_prefix"))


@dataclass(frozen=True)
class Attach:
    """`Api(blueprint)` and `api.init_app(blueprint)`: a mount that the child asks for."""

    verbs: str
    on_owner: bool

    def read(self, site: Site) -> Iterator[Finding]:
        api = site.receiver if self.on_owner else site.result()
        if type(api) is Made and site.library_name(api.maker) == "Api":
            parent, child = site.node(site.argument(Arg(0, "app"))), site.node(api)
            if parent and child:
                yield site.mount(parent, child, None)


@dataclass(frozen=True)
class AddResource:
    """`api.add_resource(Orders, "/orders", "/purchases")`."""

    verbs: str = "add_resource"
    on_owner: bool = True

    def read(self, site: Site) -> Iterator[Finding]:
        places = range(1, max(len(site.call.written.arguments), 2))
        path = Arg(site.reading.pick((site.call, "url"), places))
        return Route(self.verbs, path, Arg(0, "resource"), _METHODS).read(site)


FLASK = Framework(
    name="flask",
    kind="http",
    packages=("flask", "quart", "apiflask", "flask_smorest", "flask_restful", "flask_restx"),
    owners={
        **dict.fromkeys(("Flask", "Quart", "APIFlask"), _APPLICATION),
        **dict.fromkeys(("Blueprint", "APIBlueprint"), _BLUEPRINT),
        "Api": Owner(Arg(None, "prefix"), is_root=True),
        "Namespace": Owner(Arg(0, "path name")),
    },
    rules=(
        Route("route", _RULE, methods=_METHODS, default_method="GET", is_distinctive=True),
        Route(HTTP_VERBS, _RULE),
        Route("websocket", _RULE, default_method="WEBSOCKET"),
        Route("add_url_rule", _RULE, Arg(2, "view_func"), _METHODS, "GET", is_distinctive=True),
        Mount("register_blueprint", Arg(0, "blueprint"), Arg(None, "url_prefix"), replaces=True),
        Mount("add_namespace", Arg(0, "ns"), Arg(1, "path"), replaces=True),
        AddResource(),
        Attach("Api", on_owner=False),
        Attach("init_app", on_owner=True),
    ),
)
