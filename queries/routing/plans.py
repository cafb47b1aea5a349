"""What each sub-intent implies: its domain, its intent and the layers that answer it."""

from typing import Any, NamedTuple

from opora.queries.contracts.routing import Domain, Intent, Layer, RouterResult, SubIntent


class Plan(NamedTuple):
    domain: Domain
    intent: Intent
    layers: tuple[Layer, ...]


# Of two sub-intents with the same score, the earlier one wins.
PLANS: dict[SubIntent, Plan] = {
    "GENERAL_QA": Plan("general", "CODE_QA", ("C0", "C1", "D0")),
    "ROLL_CALL": Plan("general", "TEAM", ()),
    "FIND_TESTS": Plan("code", "CODE_QA", ("C1", "C5")),
    "FIND_DOCS": Plan("docs", "DOCS_QA", ("D0", "D1", "D2", "D3", "D4", "D5", "D6")),
    "TRACE_FLOW": Plan("code", "CODE_QA", ("C1", "C2", "C3", "C4")),
    "FIND_USAGES": Plan("code", "CODE_QA", ("C1", "C2")),
    "FIND_ENTRYPOINTS": Plan("code", "CODE_QA", ("C3",)),
    "OPEN_FILE": Plan("code", "CODE_QA", ("C0",)),
    "EXPLAIN": Plan("code", "CODE_QA", ("C1", "C0", "C2", "C3", "C6", "D6", "D0")),
    "ANALYZE_IDEA": Plan("general", "IDEA_ANALYSIS", ("C0", "C1", "D0")),
    "FIND_OWNERS": Plan("general", "CODE_QA", ("C0", "C1")),
    "FIND_CHANGES": Plan("general", "CODE_QA", ("C0", "C1")),
    "FIND_IMPACT": Plan("code", "CODE_QA", ("C1", "C2", "C3", "C5")),
    "CHANGE_CODE": Plan("code", "CODE_QA", ("C1", "C0", "C2", "C3", "C5", "C6", "D6", "D0")),
    "CHATTER": Plan("general", "TEAM", ()),
}
# Talk with the team, as against questions about the repository.
TEAM_TALK: tuple[SubIntent, ...] = ("ANALYZE_IDEA", "ROLL_CALL", "CHATTER")
# Too rare among the router's examples to be learnt, so only a cue chooses one.
BY_CUES_ALONE = (*TEAM_TALK, "FIND_OWNERS", "FIND_CHANGES", "FIND_IMPACT", "CHANGE_CODE")


def routed(sub_intent: SubIntent, **fields: Any) -> RouterResult:
    """A route with its sub-intent's usual domain, intent and layers; `fields` add or override."""
    if sub_intent not in PLANS:
        raise ValueError(f"{sub_intent!r} is not a sub-intent (one of {', '.join(PLANS)})")
    usual = {"sub_intent": sub_intent, "confidence": 1.0, **PLANS[sub_intent]._asdict()}
    return RouterResult(**(usual | fields))
