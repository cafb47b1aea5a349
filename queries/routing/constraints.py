"""Turns a subject and the cues around it into what retrieval must keep to."""

from typing import Literal, get_args

from opora.queries.contracts.routing import Lacking, RetrievalConstraints, SubIntent
from opora.queries.routing.decision import LEARNT
from opora.queries.routing.parsing import Reading
from opora.queries.routing.subject import Subject


def constrain(reading: Reading, sub_intent: SubIntent, subject: Subject) -> RetrievalConstraints:
    matches = reading.matches
    about_uses = sub_intent == "FIND_USAGES"
    lacking = _lacking(reading, sub_intent, subject)
    # "Endpoints with no tests" lists entrypoints, and "functions with no tests" does not.
    may_list_entrypoints = lacking and not any("KIND" in token.marks for token in reading.tokens)
    about_entrypoints = sub_intent in ("FIND_ENTRYPOINTS", "TRACE_FLOW") or may_list_entrypoints
    fact_kinds = matches.values("fact:") if about_uses else ()
    return RetrievalConstraints(
        symbols=subject.symbols,
        possible_symbols=subject.possible_symbols,
        terms=subject.terms,
        phrases=subject.phrases,
        line=subject.line,
        frames=subject.frames,
        url=subject.url,
        http_methods=_http_methods(reading) if about_entrypoints or subject.url else (),
        entrypoint_kinds=matches.values("entrypoint:") if about_entrypoints else (),
        relation_kinds=matches.values("relation:") if about_uses else (),
        fact_kinds=fact_kinds,
        fact_access=_access(reading) if fact_kinds else None,
        flow_end=subject.flow_end,
        tests=_tests(reading, sub_intent),
        is_report=reading.is_report,
        lacking=lacking,
    )


def _lacking(reading: Reading, sub_intent: SubIntent, subject: Subject) -> Lacking | None:
    """ "Is refund untested?" names its subject, and is answered by that one's tests."""
    is_listing = not (subject.symbols or subject.url or reading.is_report)
    said = reading.matches.values("lacking:") if is_listing and sub_intent in LEARNT else ()
    return next((what for what in get_args(Lacking) if what in said), None) if said else None


def _http_methods(reading: Reading) -> tuple[str, ...]:
    in_lower_case = [token.text.upper() for token in reading.captured("http_method")]
    return tuple(dict.fromkeys((*reading.texts("method"), *in_lower_case)))


def _access(reading: Reading) -> Literal["read", "write"] | None:
    reads, writes = reading.matches.holds("reads"), reading.matches.holds("writes")
    return None if reads == writes else "read" if reads else "write"


def _tests(reading: Reading, sub_intent: SubIntent) -> Literal["exclude", "demote", "prefer"]:
    if sub_intent == "FIND_TESTS":
        return "prefer"
    if any("TEST" in token.marks for token in reading.ruled_out):
        return "exclude"
    return "prefer" if reading.matches.holds("about_tests") else "demote"
