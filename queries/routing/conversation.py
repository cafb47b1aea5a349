"""Follow-ups: what a question leaves unsaid, and takes from the turn before."""

from dataclasses import replace
from enum import Enum

from opora.queries.contracts.routing import RetrievalConstraints, RouterResult, SubIntent, Term
from opora.queries.routing.decision import EXPLICIT_SCORE, Decision
from opora.queries.routing.parsing import Reading
from opora.queries.routing.plans import TEAM_TALK, routed
from opora.queries.routing.subject import Subject

# After this many words of subject, a pronoun more likely stands for one of them.
OWN_ANTECEDENT_WORDS = 3
_QUALIFIERS = ("http_methods", "entrypoint_kinds", "relation_kinds", "fact_kinds", "fact_access")


class Unsaid(Enum):
    NOTHING = "nothing"
    SUBJECT = "subject"  # "а тесты на него?"
    SUB_INTENT = "sub-intent"  # "а для Cart?"
    IDEA = "idea"  # "а если добавить офлайн?"


def what_is_unsaid(reading: Reading, decision: Decision, subject: Subject) -> Unsaid:
    """Judged from the question alone, which is what lets a route promise to be self-contained."""
    matches, is_vague = reading.matches, decision.sub_intent == "GENERAL_QA"
    lists_the_lacking = matches.values("lacking:") and not _points_back(reading)
    if decision.sub_intent in TEAM_TALK or matches.holds("new_topic") or lists_the_lacking:
        return Unsaid.NOTHING
    if _is_set_beside_a_name(reading) if subject.is_named else _points_back(reading):
        return Unsaid.SUBJECT
    if subject.is_empty:
        # A list of all endpoints or variables needs no subject, and "thanks" has no use for one.
        is_listing = decision.sub_intent == "FIND_ENTRYPOINTS" or matches.holds("fact:reads_env")
        is_whole = is_listing and not matches.holds("ellipsis")
        is_small_talk = is_vague and all(token.kind == "sign" for token in reading.tokens)
        return Unsaid.NOTHING if is_whole or is_small_talk else Unsaid.SUBJECT
    if matches.holds("ellipsis") and decision.score <= EXPLICIT_SCORE:
        return Unsaid.SUB_INTENT
    return Unsaid.IDEA if is_vague and matches.holds("amendment") else Unsaid.NOTHING


def _is_set_beside_a_name(reading: Reading) -> bool:
    """As in "does it call charge_card?", with no earlier name for the pronoun to stand for."""
    return reading.matches.holds("pronoun_with_name") and len(reading.texts("name")) == 1


def _points_back(reading: Reading) -> bool:
    """Whether a pronoun comes before anything in this question that it could stand for."""
    matches = reading.matches
    if not matches.cues("pronoun"):
        return False
    pronouns = set(matches.captured("pronoun")) - set(matches.captured("empty_pronoun"))
    words = 0
    for token in reading.tokens[: min(pronouns, default=0)]:
        words += "WORD" in token.marks and "EVERYDAY" not in token.marks
        if words and (token.kind == "sign" or "CLAUSE" in token.marks):
            return False
    return bool(pronouns) and words < OWN_ANTECEDENT_WORDS


def route_chatter(
    previous: RouterResult | None, reading: Reading, decision: Decision
) -> RouterResult:
    """It keeps the previous subject, so that a follow-up after "thanks" still has one."""
    own: dict[str, object] = {"confidence": decision.confidence, "reasons": decision.reasons}
    if previous:
        own |= {
            "constraints": previous.constraints.model_copy(update={"lacking": None}),
            "path_scope": previous.path_scope,
        }
    mode = "CONTINUE" if previous else "START"
    return routed("CHATTER", language=reading.language, conversation_mode=mode, **own)


def sub_intent_after(
    previous: RouterResult, reading: Reading, own: SubIntent, unsaid: Unsaid
) -> SubIntent | None:
    """The follow-up's sub-intent, or None if this turn has nothing to take from that one."""
    is_vague = own == "GENERAL_QA"
    if unsaid is Unsaid.NOTHING or previous.sub_intent == "ROLL_CALL":
        return None
    if previous.sub_intent == "ANALYZE_IDEA":
        return "ANALYZE_IDEA" if is_vague else None
    if unsaid is Unsaid.IDEA:
        return None
    if unsaid is Unsaid.SUB_INTENT or (is_vague and reading.matches.holds("ellipsis")):
        return own if previous.sub_intent == "CHATTER" else previous.sub_intent
    is_about_code = previous.constraints.symbols or previous.path_scope
    return "EXPLAIN" if is_vague and is_about_code else own


def subject_after(previous: RouterResult, own: Subject, unsaid: Unsaid) -> Subject:
    earlier = previous.constraints
    if unsaid is Unsaid.SUB_INTENT and own.is_named:
        # "Who calls save?", "and in billing/?" narrows the search rather than changing its object.
        narrows = previous.sub_intent == "FIND_USAGES" and not own.symbols
        return replace(own, symbols=earlier.symbols) if narrows else own
    if unsaid is Unsaid.SUB_INTENT and previous.sub_intent not in ("GENERAL_QA", "ANALYZE_IDEA"):
        return own
    return Subject(
        symbols=tuple(dict.fromkeys((*earlier.symbols, *own.symbols))),
        possible_symbols=earlier.possible_symbols or own.possible_symbols,
        paths=previous.path_scope,
        line=own.line or earlier.line,
        frames=earlier.frames,
        url=earlier.url,
        flow_end=own.flow_end,
        terms=tuple({t.word: t for t in (*_lasting_terms(previous, own), *own.terms)}.values()),
        phrases=own.phrases or earlier.phrases,
    )


def _lasting_terms(previous: RouterResult, own: Subject) -> list[Term]:
    earlier = previous.constraints
    if earlier.symbols or previous.path_scope:
        # Beside a name, the earlier words were only a remark on it.
        return [term for term in earlier.terms if term.word in earlier.symbols]
    if own.is_empty:
        return list(earlier.terms)
    # The new words must be covered. The old ones only help to rank, and for one turn.
    distinctive = (term for term in earlier.terms if term.distinctive)
    return [term.model_copy(update={"distinctive": False}) for term in distinctive]


def with_qualifiers(own: RetrievalConstraints, previous: RouterResult) -> RetrievalConstraints:
    """After "who writes to orders?", the question "and users?" is about writes too."""
    unset = [field for field in _QUALIFIERS if not getattr(own, field)]
    return own.model_copy(update={field: getattr(previous.constraints, field) for field in unset})
