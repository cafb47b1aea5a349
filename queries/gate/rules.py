"""The gate's rules. Each looks at one thing, and yields what falls short."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from opora.queries.contracts.evidence import (
    Evidence,
    FailureReason,
    Part,
    RetrievalResult,
    Target,
    TargetKind,
    Verdict,
)
from opora.queries.contracts.routing import RouterResult, SubIntent
from opora.queries.gate.estimate import Estimate
from opora.queries.gate.settings import GateSettings


class Case(NamedTuple):
    route: RouterResult
    retrieval: RetrievalResult
    settings: GateSettings
    estimate: Estimate

    def items(self, *parts: Part) -> list[Evidence]:
        return [item for item in self.retrieval.evidence if item.part in parts]

    @property
    def subject(self) -> tuple[str, ...]:
        """What the question is about, as it put it."""
        targets = self.retrieval.targets
        named = [t.asked for t in targets if t.kind != "path"] or [t.asked for t in targets]
        return tuple(named[:1]) or self.retrieval.uncovered_terms


class Shortfall(NamedTuple):
    verdict: Verdict
    reason: FailureReason
    detail: str
    missing: tuple[str, ...] = ()


Rule = Callable[[Case], Iterator[Shortfall]]

_TERMS_OF_A_LONG_QUESTION = 6

_NOT_FOUND: dict[TargetKind, FailureReason] = {
    "symbol": "target_symbol_not_found",
    "path": "path_scope_empty",
    "url": "entrypoint_not_found",
    "fact": "fact_not_found",
    "phrase": "phrase_not_found",
}
_NOT_COVERED: dict[SubIntent, FailureReason] = {
    "FIND_DOCS": "docs_not_found",
    "FIND_ENTRYPOINTS": "entrypoint_not_found",
    "FIND_TESTS": "test_mapping_not_found",
}


def router_confident(case: Case) -> Iterator[Shortfall]:
    confidence, needed = case.route.confidence, case.settings.min_router_confidence
    if confidence < needed:
        yield Shortfall("partial", "router_low_confidence", f"{confidence:.2f} is below {needed}")


def is_a_question(case: Case) -> Iterator[Shortfall]:
    if case.route.sub_intent == "CHATTER":
        yield Shortfall("insufficient", "not_a_question", "nothing is asked")
    else:
        yield Shortfall("partial", "not_a_question", "evidence cannot carry an order out")


def all_was_read(case: Case) -> Iterator[Shortfall]:
    if frameworks := case.retrieval.unread_frameworks:
        yield Shortfall("partial", "router_not_read", f"no rules read {', '.join(frameworks)}")
    if files := case.retrieval.unread_files:
        yield Shortfall("partial", "files_not_analysed", f"a fault cost {', '.join(files[:5])}")


def some_are_lacking(case: Case) -> Iterator[Shortfall]:
    if not case.retrieval.evidence:
        yield Shortfall(
            "insufficient", "none_lacking", f"all have {case.route.constraints.lacking}"
        )


def targets_exist(case: Case) -> Iterator[Shortfall]:
    for target in case.retrieval.targets:
        if target.status in ("absent", "misspelt"):
            verdict: Verdict = "insufficient" if target.essential else "partial"
            detail = f"{target.asked} is not in the repository"
            yield Shortfall(verdict, _NOT_FOUND[target.kind], detail, (target.asked,))
            if target.status == "misspelt":
                yield Shortfall(verdict, "target_misspelt", f"similar: {_listed(target)}")
            elif target.kind == "symbol" and _is_empty(case, "C1"):
                yield Shortfall(verdict, "layer_c1_empty", "C1 has nothing for the question")


def targets_unambiguous(case: Case) -> Iterator[Shortfall]:
    for target in case.retrieval.targets:
        if target.status == "ambiguous" and target.essential:
            yield Shortfall("partial", "target_ambiguous", f"{target.asked}: {_listed(target)}")


def subject_named(case: Case) -> Iterator[Shortfall]:
    retrieval = case.retrieval
    if not (
        retrieval.targets or retrieval.evidence or retrieval.uncovered_terms or retrieval.coverage
    ):
        words = tuple(term.word for term in case.route.constraints.terms if term.distinctive)
        yield Shortfall("insufficient", "target_not_named", "no name to look up", words)
    elif case.route.sub_intent in ("FIND_USAGES", "TRACE_FLOW") and case.items("match"):
        yield Shortfall("partial", "target_not_named", "it is described, and several things fit")


def likely_right(case: Case) -> Iterator[Shortfall]:
    (p_right, factors), settings = case.estimate, case.settings
    if p_right < settings.sufficient_p_right:
        against = ", ".join([name for name, odds in factors.items() if odds < 0][:3])
        lacking = case.retrieval.unknown_terms or case.retrieval.uncovered_terms
        is_covered = (case.retrieval.coverage or 0) >= settings.sufficient_coverage
        reason = _NOT_COVERED.get(case.route.sub_intent, "terms_not_covered")
        # A doubtful passage is no lead to a thing that is nowhere in the repository.
        is_a_lead = p_right >= settings.partial_p_right and not case.retrieval.unknown_terms
        yield Shortfall(
            "partial" if is_a_lead else "insufficient",
            "unlikely_to_answer" if is_covered or not lacking else reason,
            f"p_right is {p_right:.2f}, below {settings.sufficient_p_right}; against it: {against}",
            lacking,
        )


def terms_covered(case: Case) -> Iterator[Shortfall]:
    coverage, signs, settings = case.retrieval.coverage, case.retrieval.attestation, case.settings
    if coverage is not None and coverage < settings.sufficient_coverage:
        # Part of a subject is a lead only if its words are not there by chance.
        is_attested = signs is None or signs.strength >= settings.partial_attestation
        yield Shortfall(
            "partial" if coverage >= settings.partial_coverage and is_attested else "insufficient",
            _NOT_COVERED.get(case.route.sub_intent, "terms_not_covered"),
            f"the best evidence covers {coverage:.2f}; {settings.sufficient_coverage} is needed",
            case.retrieval.uncovered_terms,
        )


def terms_known(case: Case) -> Iterator[Shortfall]:
    """However well the rest is covered: "is the cache kept in Redis" is about Redis."""
    if unknown := case.retrieval.unknown_terms:
        reason = _NOT_COVERED.get(case.route.sub_intent, "terms_not_covered")
        yield Shortfall("partial", reason, f"nowhere to be found: {', '.join(unknown)}", unknown)


def subject_attested(case: Case) -> Iterator[Shortfall]:
    signs, settings = case.retrieval.attestation, case.settings
    if signs and signs.strength < settings.sufficient_attestation:
        figures = ", ".join(f"{sign} {figure:.2f}" for sign, figure in signs)
        yield Shortfall(
            "partial" if signs.strength >= settings.partial_attestation else "insufficient",
            "subject_not_attested",
            f"{figures}: {signs.strength:.2f} in all; {settings.sufficient_attestation} is needed",
        )


def file_read(case: Case) -> Iterator[Shortfall]:
    if case.items("file"):
        return
    if case.items("candidate"):
        yield Shortfall("partial", "target_ambiguous", "the path is not that of one file")
    else:
        why = next((t.note for t in case.retrieval.targets if t.note), "it has no text to cite")
        yield Shortfall("partial", "file_not_indexed", why, case.subject)


def code_found(case: Case) -> Iterator[Shortfall]:
    if not case.retrieval.evidence:
        yield Shortfall(
            "insufficient", "insufficient_code_evidence", "nothing to cite", case.subject
        )


def target_defined(case: Case) -> Iterator[Shortfall]:
    # A long question names a library's class on its way to code that is here.
    if sum(term.distinctive for term in case.route.constraints.terms) >= _TERMS_OF_A_LONG_QUESTION:
        return
    for target in case.retrieval.targets:
        if target.status == "mentioned" and target.essential and target.kind == "symbol":
            detail = f"{target.asked} is mentioned, but not defined here"
            yield Shortfall("partial", "target_not_defined", detail, (target.asked,))


def reliable_test_found(case: Case) -> Iterator[Shortfall]:
    best, needed = best_test_score(case), case.settings.reliable_test_score
    if not case.items("test"):
        yield Shortfall(
            "insufficient", "test_mapping_not_found", "no test reaches it", case.subject
        )
    elif best < needed:
        detail = f"the best test scores {best:.2f}; {needed} is needed"
        yield Shortfall("partial", "test_mapping_weak", detail, case.subject)


def best_test_score(case: Case) -> float:
    return max((item.score for item in case.items("test")), default=0)


def entrypoint_found(case: Case) -> Iterator[Shortfall]:
    if not case.items("entrypoint"):
        asked = case.route.constraints
        wanted = case.subject or (*asked.http_methods, *asked.entrypoint_kinds)
        yield Shortfall("insufficient", "entrypoint_not_found", "none matches", wanted)


def use_resolved(case: Case) -> Iterator[Shortfall]:
    uses = case.items("usage", "fact")
    if case.items("match"):
        return
    if not uses:
        yield Shortfall("insufficient", "layer_c2_empty", "nothing uses it", case.subject)
    elif all(use.kind == "unresolved" for use in uses):
        yield Shortfall("partial", "layer_c2_empty", "no use is resolved to it", case.subject)
        yield Shortfall("partial", "uses_unresolved", "some calls have the same name")


def flow_found(case: Case) -> Iterator[Shortfall]:
    if case.items("hop", "match"):
        return
    # With a start to show, there is part of an answer.
    verdict: Verdict = "partial" if case.retrieval.evidence else "insufficient"
    if end := case.route.constraints.flow_end:
        yield Shortfall(verdict, "flow_not_found", f"no path leads to {end}", (end,))
    else:
        yield Shortfall(verdict, "flow_not_found", "no resolved call leads on", case.subject)
        yield Shortfall(verdict, "layer_c2_empty", "C2 has no call from it")


def section_found(case: Case) -> Iterator[Shortfall]:
    if not case.items("doc"):
        yield Shortfall("insufficient", "docs_not_found", "no section matches", case.subject)


def _listed(target: Target) -> str:
    return ", ".join(target.matches)


def _is_empty(case: Case, layer: str) -> bool:
    return any(read.layer == layer and not read.hits for read in case.retrieval.layers)
