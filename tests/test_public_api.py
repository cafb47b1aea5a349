"""What releases made public stays as callers know it, and the manual names it."""

import inspect
from pathlib import Path
from pkgutil import resolve_name

import pytest

from opora.queries.audit.claims import Claim

_FLOW = "db config retries retry_delay_s"
# Each name, with the parameters that it was released with. Those before `*` may go by position.
RELEASED = {
    "opora.flows:Assistant": "db config * log max_conversations",
    "opora.flows:Assistant.ask": """self question * conversation previous repo ref current_file
        role user""",
    "opora.flows:Assistant.check_answer": "self answer * repo question",
    "opora.flows:Assistant.read_lines": "self path start_line end_line * repo snapshot_id",
    "opora.flows:Reply": """* query repo snapshot_id sub_intent verdict p_right failure_reasons
        answer answer_source evidence""",
    "opora.flows:Reply.as_dict": "self",
    "opora.flows:Reply.explain": "self",
    "opora.flows:Lines": "* repo snapshot_id path start_line end_line line_count text",
    "opora.flows:reindex": f"sources * name ref coverage repositories rebuild allow_shrink {_FLOW}",
    "opora.flows:reroute": f"""log * repo run route_only as_of replace schedule max_rejected
        max_model_failures {_FLOW}""",
    "opora.flows.prefect_flows:reindex": "",
    "opora.flows.prefect_flows:reroute": "",
    "opora.layers.errors:OporaError": "",
    "opora.layers.errors:InputError": "",
    "opora.layers.errors:TransientError": "",
    "opora.queries.contracts.routing:Router": "",
    "opora.queries.contracts.routing:Question": "* text current_file previous",
    "opora.queries.contracts.routing:RouterResult": """* domain intent sub_intent layers confidence
        keyword_hints path_scope conversation_mode constraints language""",
    "opora.queries.contracts.routing:RetrievalConstraints": "* symbols terms phrases url tests",
    "opora.queries.routing.plans:routed": "sub_intent",
    "opora.queries.routing.router:IntentRouterV2": "settings",
}
PAGE = (Path(__file__).parent.parent / "docs/live.md").read_text("utf-8")


@pytest.mark.parametrize("name", RELEASED)
def test_a_released_name_keeps_its_parameters_and_is_documented(name):
    found, (module, _, own) = resolve_name(name), name.partition(":")
    assert f"`{module}`" in PAGE and f"`{own.rpartition('.')[2]}" in PAGE
    if RELEASED[name]:
        by_position, _, by_keyword = (part.split() for part in RELEASED[name].partition("*"))
        parameters = list(
            getattr(found, "model_fields", None) or inspect.signature(found).parameters
        )
        assert parameters[: len(by_position)] == by_position
        assert set(by_keyword) <= set(parameters)


def test_a_claim_keeps_its_fields():
    released = {"kind", "text", "status", "is_false", "repo", "path", "line", "detail"}
    assert released <= set(dir(Claim))


def test_an_installed_console_script_still_finds_its_function():
    assert callable(resolve_name("opora.flows.cli:program"))
