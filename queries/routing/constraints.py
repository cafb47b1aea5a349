"""Turns a subject and the cues around it into what retrieval must keep to."""

from typing import Literal

from opora.queries.contracts.routing import RetrievalConstraints, SubIntent
from opora.queries.routing.parsing import Reading
from opora.queries.routing.subject import Subject


def constrain(reading: Reading, sub_intent: SubIntent, subject: Subject) -> RetrievalConstraints:
    matches = reading.matches
    about_uses = sub_intent == "FIND_USAGES"
    about_ways_in = sub_intent in ("FIND_ENTRYPOINTS", "TRACE_FLOW")
    fact_kinds = matches.values("fact:") if about_uses else ()
    return RetrievalConstraints(
        symbols=subject.symbols,
        possible_symbols=subject.possible_symbols,
        terms=subject.terms,
        phrases=subject.phrases,
        line=subject.line,
        frames=subject.frames,
        url=subject.url,
        http_methods=_http_methods(reading) if about_ways_in or subject.url else (),
        entrypoint_kinds=matches.values("entrypoint:") if about_ways_in else (),
        relation_kinds=matches.values("relation:") if about_uses else (),
        fact_kinds=fact_kinds,
        fact_access=_access(reading) if fact_kinds else None,
        flow_end=subject.flow_end,
        tests=_tests(reading, sub_intent),
    )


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
