"""Reading the routing cases, and routes in the shape that the cases use."""

import tomllib
from pathlib import Path

from opora.queries.contracts.routing import Question

FIXTURES = Path(__file__).parent / "fixtures"


def cases(name):
    return tomllib.loads((FIXTURES / f"{name}.toml").read_text("utf-8"))["case"]


def labelled_questions(path):
    sub_intent = None
    for line in path.read_text("utf-8").splitlines():
        if line.startswith("["):
            sub_intent = line.strip("[]")
        elif line and not line.startswith("#"):
            yield line.replace("⏎", "\n"), sub_intent


def ask(router, text, **context):
    return router.route(Question(text=text, **context))


def fields(route, wanted):
    """The fields of a route and of its constraints that `wanted` names."""
    flat = route.model_dump(mode="json")
    flat |= flat["constraints"]
    flat["terms"] = [term["word"] for term in flat["terms"] if term["distinctive"]]
    return {name: flat[name] for name in wanted}
