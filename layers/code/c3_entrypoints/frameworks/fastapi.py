"""FastAPI, and Starlette beneath it."""

from opora.layers.code.c3_entrypoints.evaluation.values import Arg
from opora.layers.code.c3_entrypoints.framework import Framework, Owner
from opora.layers.code.c3_entrypoints.rules import HTTP_VERBS, Mount, Route

_PATH, _ENDPOINT, _METHODS = Arg(0, "path"), Arg(1, "endpoint route"), Arg(2, "methods")
_SOCKETS = "websocket websocket_route add_api_websocket_route add_websocket_route"
_SOCKET_ROUTES = "WebSocketRoute APIWebSocketRoute"
# Each of these objects holds one route, or some mounted ones.
_ROUTES = f"Route APIRoute {_SOCKET_ROUTES} Mount Host"

FASTAPI = Framework(
    name="fastapi",
    kind="http",
    packages=("fastapi", "starlette"),
    owners={
        "FastAPI": Owner(is_root=True),
        "Starlette": Owner(is_root=True),
        "APIRouter": Owner(prefix=Arg(None, "prefix")),
        "Router": Owner(),
        **dict.fromkeys(_ROUTES.split(), Owner()),
    },
    same_owner="router routes",
    rules=(
        Route(HTTP_VERBS, _PATH),
        Route("route api_route", _PATH, methods=Arg(1, "methods"), default_method="GET"),
        Route("add_api_route add_route", _PATH, _ENDPOINT, _METHODS, "GET", is_distinctive=True),
        Route(_SOCKETS, _PATH, _ENDPOINT, default_method="WEBSOCKET"),
        Route("Route APIRoute", _PATH, _ENDPOINT, _METHODS, "GET", on_owner=False),
        Route(_SOCKET_ROUTES, _PATH, _ENDPOINT, default_method="WEBSOCKET", on_owner=False),
        Mount("include_router", Arg(0, "router"), Arg(None, "prefix")),
        Mount("mount", Arg(1, "app"), _PATH),
        Mount("Mount", Arg(1, "app routes"), _PATH, on_owner=False),
        Mount("Host", Arg(1, "app"), on_owner=False),
        Mount("Starlette FastAPI APIRouter", Arg(None, "routes"), on_owner=False),
        Mount("Router", Arg(0, "routes"), on_owner=False),
    ),
)
