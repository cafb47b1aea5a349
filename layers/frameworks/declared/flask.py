"""Flask, and Quart and the REST extensions, which register in the same way."""

from opora.layers.frameworks.evaluation.values import Arg
from opora.layers.frameworks.framework import Framework, Owner
from opora.layers.frameworks.rules import HTTP_VERBS, Mount, Route

_RULE, _METHODS = Arg(0, "rule"), Arg(None, "methods")
_APPLICATION = Owner(is_root=True)
_BLUEPRINT = Owner(prefix=Arg(5, "url_prefix"))

FLASK = Framework(
    name="flask",
    kind="http",
    packages=("flask", "quart", "apiflask", "flask_smorest"),
    owners={
        "Flask": _APPLICATION,
        "Quart": _APPLICATION,
        "APIFlask": _APPLICATION,
        "Blueprint": _BLUEPRINT,
        "APIBlueprint": _BLUEPRINT,
    },
    rules=(
        Route("route", _RULE, None, _METHODS, "GET", is_distinctive=True),
        Route(HTTP_VERBS, _RULE),
        Route("websocket", _RULE, default_method="WEBSOCKET"),
        Route("add_url_rule", _RULE, Arg(2, "view_func"), _METHODS, "GET", is_distinctive=True),
        Mount("register_blueprint", Arg(0, "blueprint"), Arg(None, "url_prefix"), replaces=True),
    ),
)
