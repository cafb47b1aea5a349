"""aiohttp's server."""

from opora.layers.code.c3_entrypoints.evaluation.values import Arg
from opora.layers.code.c3_entrypoints.framework import Framework, Owner
from opora.layers.code.c3_entrypoints.rules import HTTP_VERBS, Branch, Mount, Route

_PATH, _HANDLER, _METHOD = Arg(0, "path"), Arg(1, "handler"), Arg(0, "method")
_VERBS = f"{HTTP_VERBS} view"

AIOHTTP = Framework(
    name="aiohttp",
    kind="http",
    packages=("aiohttp",),
    owners={
        **dict.fromkeys(("Application", "UrlDispatcher"), Owner(is_root=True)),
        **dict.fromkeys(f"RouteTableDef route {_VERBS}".split(), Owner()),
    },
    same_owner="router",
    rules=(
        Route(" ".join(f"add_{verb}" for verb in _VERBS.split()), _PATH, _HANDLER),
        Route("add_route", Arg(1, "path"), Arg(2, "handler"), _METHOD),
        Route("add_route", None, _HANDLER, _METHOD),  # on a resource, which has the path
        Route(_VERBS, _PATH),
        Route("route", Arg(1, "path"), methods=_METHOD),
        Route(_VERBS, _PATH, _HANDLER, on_owner=False),
        Route("route", Arg(1, "path"), Arg(2, "handler"), _METHOD, on_owner=False),
        Branch("add_resource", _PATH),
        Mount("add_routes", Arg(0, "routes")),
        Mount("add_subapp", Arg(1, "subapp"), Arg(0, "prefix")),
    ),
)
