"""One routed question among several repositories: place it, examine it, write its answer."""

from collections.abc import Callable
from functools import partial
from typing import Literal, NamedTuple

from opora.queries.answers.markdown import code
from opora.queries.company import crossing, itself
from opora.queries.company.case import Case
from opora.queries.company.changes import find_changes
from opora.queries.company.company import Repositories, Scope
from opora.queries.company.impact import find_impact
from opora.queries.company.member import Member
from opora.queries.company.owners import find_owners
from opora.queries.company.placing import Placement, Placer
from opora.queries.company.removals import with_removals
from opora.queries.company.wording import Wording, blocks, titled
from opora.queries.contracts.evidence import GateCheck, RetrievalRequest, RetrievalResult
from opora.queries.contracts.outcome import Finding
from opora.queries.contracts.routing import RouterResult, SubIntent
from opora.queries.investigation import Investigator
from opora.queries.retrieval.retriever import Retriever

# A model's search, which may improve on an answered finding.
Improve = Callable[[Retriever, RetrievalRequest, Finding], Finding]

# Any other sub-intent is answered by the repository alone.
STRATEGIES: dict[SubIntent, Callable[[Case], Finding]] = {
    "FIND_USAGES": crossing.find_usages,
    "TRACE_FLOW": crossing.trace_flow,
    "EXPLAIN": crossing.with_documents,
    "FIND_DOCS": crossing.with_documents,
    "FIND_IMPACT": find_impact,
    "FIND_OWNERS": find_owners,
    "FIND_CHANGES": find_changes,
}
_ABOUT_LINKS = ("FIND_USAGES", "TRACE_FLOW", "FIND_IMPACT")
# Of each repository, where several fit equally.
MAX_ITEMS_IN_A_TIE = 2


class Result(NamedTuple):
    finding: Finding
    # Only for a question that came without a repository, and was found to have one.
    member: Member | None = None
    source: Literal["conversation", "inferred"] | None = None


class Dispatcher:
    def __init__(
        self, investigator: Investigator, route: Callable[[str, RouterResult | None], RouterResult]
    ) -> None:
        self._investigator, self._route = investigator, route

    def investigate(
        self, scope: Scope, request: RetrievalRequest, answered: bool, improve: Improve | None
    ) -> Result:
        repositories = scope.repositories
        if scope.repo is not None:
            member = repositories.members[scope.repo]
            finding = self._examine(repositories, member, request)
            return Result(self._answer(member, request, finding, improve) if answered else finding)

        # A request that needs no answer gathers material for an idea, so one search will do.
        examine = partial(self._examine, repositories)
        placer = Placer(repositories, examine, self._route, compares=answered)
        is_about_links = request.route.sub_intent in _ABOUT_LINKS
        links = crossing.named_links(repositories, request)[1] if is_about_links else ()
        # A topic has many consumers, and each sees the same links.
        serving = sorted({link.target_repo for link in links})
        serving = serving[:1] if len({link.name for link in links}) == 1 else serving
        placement = placer.place(request, scope.earlier, serving)
        member, request, finding, _ = placement.best
        if placement.rivals:
            return Result(_tie(placement), member, placement.source)
        if answered:
            finding = self._answer(member, request, finding, improve)
        if placement.is_a_guess and _says_nothing_of_its_repository(finding):
            return Result(_in_no_repository(request, finding, repositories))
        return Result(_in_repository(placement, finding, repositories), member, placement.source)

    def _examine(
        self, repositories: Repositories, member: Member, request: RetrievalRequest
    ) -> Finding:
        case = Case(repositories, member, request, self._investigator)
        if itself.asks_what_it_is(case):
            return itself.introduce(case)
        case = itself.without_own_name(case)
        strategy = STRATEGIES.get(request.route.sub_intent, Case.examine)
        return with_removals(case, strategy(case))

    def _answer(
        self, member: Member, request: RetrievalRequest, finding: Finding, improve: Improve | None
    ) -> Finding:
        if finding.answer:  # written from records already, so no model need search
            return finding
        finding = self._investigator.answer(request, finding)
        return improve(member.retriever, request, finding) if improve else finding


def _says_nothing_of_its_repository(finding: Finding) -> bool:
    """A refusal that any repository would have given is not put down to the one guessed."""
    gate, found = finding.gate, finding.retrieval
    is_specific = found.evidence or any(target.matches for target in found.targets)
    return gate.verdict == "insufficient" and not (
        is_specific or "target_removed" in gate.failure_reasons
    )


def _in_no_repository(
    request: RetrievalRequest, finding: Finding, repositories: Repositories
) -> Finding:
    if not finding.answer or request.route.sub_intent == "CHATTER":
        return finding
    heading = Wording(request.route.language)("no_repository", count=len(repositories.members))
    return finding.model_copy(update={"answer": blocks(heading, finding.answer)})


def _in_repository(placement: Placement, finding: Finding, repositories: Repositories) -> Finding:
    """The finding with its repository's name, in the answer and on each item."""
    member, say = placement.best.member, Wording(placement.best.request.route.language)
    is_only_nearest = placement.is_a_guess and finding.gate.verdict == "insufficient"
    heading = say(
        "nearest_repository" if is_only_nearest else "repository",
        repo=code(member.repo),
        count=len(repositories.members),
    )
    check = GateCheck(name="repository_found", passed=True, detail=member.repo)
    evidence = tuple(map(member.with_repo, finding.retrieval.evidence))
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
    leading = {a.member: a.finding.retrieval.evidence[:MAX_ITEMS_IN_A_TIE] for a in attempts}
    lines = [
        ": ".join([code(member.repo), *map(titled, items[:1])]) for member, items in leading.items()
    ]
    repos = [member.repo for member in leading]
    check = GateCheck(name="repository_found", passed=False, detail=", ".join(repos))
    gate = {
        "verdict": "partial",
        "failure_reasons": ("repository_ambiguous", *best.gate.failure_reasons),
        "checks": (check, *best.gate.checks),
        "p_right": best.gate.p_right and round(best.gate.p_right / len(attempts), 3),
    }
    evidence = [
        member.with_repo(items[n])
        for n in range(MAX_ITEMS_IN_A_TIE)
        for member, items in leading.items()
        if items[n:]
    ]
    others = placement.unsearched and say("maybe_also", names=say.names(placement.unsearched))
    return Finding(
        retrieval=RetrievalResult(evidence=tuple(evidence), layers=best.retrieval.layers),
        gate=best.gate.model_copy(update=gate),
        answer=blocks(say.listing(say("several_repositories"), lines), others or ""),
    )
