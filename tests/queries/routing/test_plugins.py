import re
import sys
from pathlib import Path

import pytest

from opora.layers.core.errors import InputError
from opora.queries.routing.loading import load_router
from opora.queries.routing.settings import RouterSettings
from tests.queries.routing.support import ask

MANUAL = (Path(__file__).parents[3] / "docs/routing.md").read_text("utf-8")
TEMPLATE = """
from opora.queries.contracts.routing import RetrievalConstraints
from opora.queries.routing.plans import routed

class Ours:
    version = "ours-1"

    def route(self, question):
        return {}

instance = Ours()
number = 7

def factory(settings):
    return Ours()
"""


@pytest.fixture
def plug_in(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path.copy())

    def load(source, path="our_router:Ours"):
        (tmp_path / "our_router.py").write_text(source, "utf-8")
        settings = RouterSettings.model_validate({"plugin": path}, context={"folder": tmp_path})
        return load_router(settings)

    yield load
    sys.modules.pop("our_router", None)


@pytest.mark.parametrize("attribute", ["Ours", "instance", "factory"])
def test_class_instance_or_function_gives_the_router(plug_in, attribute):
    ours = plug_in(TEMPLATE.format('routed("FIND_DOCS")'), f"our_router:{attribute}")
    route = ask(ours, "anything")
    assert (ours.version, route.domain, route.intent) == ("ours-1", "docs", "DOCS_QA")


def test_bare_sub_intent_gets_its_subject_from_the_question(plug_in):
    route = ask(plug_in(TEMPLATE.format('routed("FIND_TESTS")')), "что с charge_card в cart.py")
    assert (route.constraints.symbols, route.path_scope) == (("charge_card",), ("cart.py",))
    assert (route.language, route.constraints.tests) == ("ru", "prefer")


def test_keyword_hints_become_constraints(plug_in):
    returned = 'routed("EXPLAIN", keyword_hints=["Cart.total", "refund", "купоны"])'
    route = ask(plug_in(TEMPLATE.format(returned)), "what about charge_card")
    assert route.keyword_hints == ("Cart.total", "refund", "купоны")
    assert route.constraints.symbols == ("Cart.total",)
    assert route.constraints.possible_symbols[0] == "refund"
    assert "coupon" in route.constraints.terms[-1].alternatives


def test_own_constraints_are_left_alone(plug_in):
    returned = 'routed("EXPLAIN", constraints=RetrievalConstraints(symbols=["ours"]))'
    route = ask(plug_in(TEMPLATE.format(returned)), "explain charge_card")
    assert (route.constraints.symbols, route.constraints.terms) == (("ours",), ())


@pytest.mark.parametrize(
    ("source", "path", "message"),
    [
        ("", "our_router", "is not an import path"),
        ("", "elsewhere:Ours", "No module named 'elsewhere'\nInstall the module, or put it in"),
        ("", "our_router:Ours", "has no attribute 'Ours'"),
        ("def (", "our_router:Ours", "could not be imported: SyntaxError"),
        ("import sys; sys.exit(3)", "our_router:Ours", "could not be imported: SystemExit"),
        ("def Ours(): 1 / 0", "our_router:Ours", "could not be set up: ZeroDivisionError"),
        (TEMPLATE, "our_router:number", "has no route method"),
        (TEMPLATE.replace('"ours-1"', "None"), "our_router:Ours", "has no version"),
    ],
)
def test_router_that_cannot_be_loaded_is_explained(plug_in, source, path, message):
    with pytest.raises(InputError, match=re.escape(message)) as raised:
        plug_in(source, path)
    assert path in raised.value.where


@pytest.mark.parametrize(
    ("returned", "message"),
    [
        ("None", "returned None for 'hello'"),
        ("{'sub_intent': 'EXPLAIN'}", "domain: Field required"),
        ("routed('GUESS')", "'GUESS' is not a sub-intent"),
        ("routed('EXPLAIN').model_copy(update={'confidence': 7})", "confidence: Input should be"),
        ("question.missing", "failed on 'hello': AttributeError"),
    ],
)
def test_nonsense_from_a_router_is_explained(plug_in, returned, message):
    with pytest.raises(InputError, match=re.escape(message)):
        ask(plug_in(TEMPLATE.format(returned)), "hello")


def test_example_in_the_manual_reroutes_a_log(plug_in, sample, tmp_path):
    source = re.search(r"```python\n(.*?)```", MANUAL, re.DOTALL)[1]
    (tmp_path / "our_router.py").write_text(source, "utf-8")
    (tmp_path / "opora.toml").write_text('[router]\nplugin = "our_router:HelpDeskRouter"')
    (tmp_path / "log.txt").write_text("/doc refunds\nwho calls place_order\n")
    sample("replay", "log.txt", "--run", "ours")
    routes = sample.column("SELECT sub_intent FROM results WHERE run = 'ours' ORDER BY query_id")
    assert routes == ["FIND_DOCS", "FIND_USAGES"]
    version = sample.value("SELECT router_version FROM runs WHERE run = 'ours'")
    assert version.startswith("help-desk-1")
