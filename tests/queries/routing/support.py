"""Reading the routing cases, and routes in the shape that the cases use."""

import tomllib
from pathlib import Path

from opora.queries.contracts.routing import Question

FIXTURES = Path(__file__).parent / "fixtures"


def cases(name):
    return tomllib.loads((FIXTURES / f"{name}.toml").read_text("utf-8"))["case"]


def ask(router, text, **context):
    return router.route(Question(text=text, **context))


def fields(route, wanted):
    """The fields of a route and of its constraints that `wanted` names."""
    flat = route.model_dump(mode="json")
    flat |= flat["constraints"]
    flat["terms"] = [term["word"] for term in flat["terms"] if term["distinctive"]]
    return {name: flat[name] for name in wanted}
