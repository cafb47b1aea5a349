"""One routed question among several repositories: place it, examine it, write its answer."""

from collections.abc import Callable
from functools import partial
from typing import Literal, NamedTuple

from opora.queries.answers.markdown import code
from opora.queries.company.company import Repositories, Scope
from opora.queries.company.member import Member
from opora.queries.company.placing import Placement, Placer
from opora.queries.company.wording import Wording, blocks, titled
from opora.queries.contracts.evidence import GateCheck, RetrievalRequest, RetrievalResult
from opora.queries.contracts.outcome import Finding
from opora.queries.contracts.routing import RouterResult
from opora.queries.investigation import Investigator

# Of each repository, where several fit equally.
MAX_ITEMS_IN_A_TIE = 2


class Result(NamedTuple):
    finding: Finding
    # Only for a question that came without a repository, and was found to have one.
    member: Member | None = None
    source: Literal["conversation", "inferred"] | None = None


class Inquiry:
    def __init__(
        self, investigator: Investigator, route: Callable[[str, RouterResult | None], RouterResult]
    ) -> None:
        self._investigator, self._route = investigator, route

    def investigate(self, scope: Scope, request: RetrievalRequest, answered: bool) -> Result:
        repositories = scope.repositories
        if scope.repo is not None:
            member = repositories.members[scope.repo]
            finding = self._examine(repositories, member, request)
            return Result(self._answer(request, finding) if answered else finding)

        placer = Placer(repositories, partial(self._examine, repositories), self._route)
        placement = placer.place(request, scope.earlier)
        member, request, finding, _ = placement.best
        if placement.rivals:
            return Result(_tie(placement), member, placement.source)
        if answered:
            finding = self._answer(request, finding)
        return Result(_in_repository(placement, finding, repositories), member, placement.source)

    def _examine(
        self, repositories: Repositories, member: Member, request: RetrievalRequest
    ) -> Finding:
        return self._investigator.examine(member.retriever, request)

    def _answer(self, request: RetrievalRequest, finding: Finding) -> Finding:
        return finding if finding.answer else self._investigator.answer(request, finding)


def _in_repository(placement: Placement, finding: Finding, repositories: Repositories) -> Finding:
    """The finding with its repository's name, in the answer and on each item."""
    member, say = placement.best.member, Wording(placement.best.request.route.language)
    is_refused = finding.gate.verdict == "insufficient"
    heading = say(
        "nearest_repository" if is_refused else "repository",
        repo=code(member.repo),
        count=len(repositories.members),
    )
    check = GateCheck(name="repository_found", passed=True, detail=member.repo)
    evidence = tuple(map(member.own, finding.retrieval.evidence))
    update = {
        "retrieval": finding.retrieval.model_copy(update={"evidence": evidence}),
        "gate": finding.gate.model_copy(update={"checks": (check, *finding.gate.checks)}),
        "answer": finding.answer and blocks(heading, finding.answer),
    }
    return finding.model_copy(update=update)


def _tie(placement: Placement) -> Finding:
    """The leading items of each repository that fits. No model is asked to choose among them."""
    attempts = (placement.best, *placement.rivals)
    say, best = Wording(placement.best.request.route.language), placement.best.finding
    leading = [
        [*map(attempt.member.own, attempt.finding.retrieval.evidence[:MAX_ITEMS_IN_A_TIE])]
        for attempt in attempts
    ]
    lines = [
        f"{code(attempt.member.repo)}: {titled(items[0])}" if items else code(attempt.member.repo)
        for attempt, items in zip(attempts, leading, strict=True)
    ]
    repos = [attempt.member.repo for attempt in attempts]
    check = GateCheck(name="repository_found", passed=False, detail=", ".join(repos))
    gate = {
        "verdict": "partial",
        "failure_reasons": ("repository_ambiguous", *best.gate.failure_reasons),
        "checks": (check, *best.gate.checks),
        "p_right": best.gate.p_right and round(best.gate.p_right / len(attempts), 3),
    }
    evidence = [items[n] for n in range(MAX_ITEMS_IN_A_TIE) for items in leading if items[n:]]
    others = placement.unsearched and say("maybe_also", names=say.names(placement.unsearched))
    return Finding(
        retrieval=RetrievalResult(evidence=tuple(evidence), layers=best.retrieval.layers),
        gate=best.gate.model_copy(update=gate),
        answer=blocks(say.listing(say("several_repositories"), lines), others or ""),
    )
