"""Finds the repository of a question that comes without one."""

from collections.abc import Callable, Sequence
from math import log
from typing import Literal, NamedTuple

import numpy as np

from opora.queries.company.company import Earlier, Repositories
from opora.queries.company.itself import asks_to_describe
from opora.queries.company.member import Member
from opora.queries.company.names import ABOUT_A_PLACE, Naming, has_subject, stands_alone
from opora.queries.contracts.evidence import RetrievalRequest
from opora.queries.contracts.outcome import Finding
from opora.queries.contracts.routing import RouterResult

# A score is a logarithm of odds, and at most 0: a repository's fit, less the gate's doubt.
ESTIMATE_WEIGHT = 0.8
P_RIGHT_RANGE = (0.05, 0.98)
VERDICT_PENALTIES = {"sufficient": 0.0, "partial": 0.4, "insufficient": 1.5}
# Added for a repository whose name is a word of the question, and for one with the open file.
NAMED_IN_PASSING = 2.0
HOLDS_THE_OPEN_FILE = 2.5
# Two repositories this close fit equally.
TIE = 0.55
# "What is the default port?" has too few words for any lead to say which repository is meant.
TIE_OF_A_SHORT_QUESTION = 1.8
SHORT_QUESTION_TERMS = 2
# No finding is worth searching for in a repository that fits so much worse than the best.
REACH = 2.0
# Searches are most of a question's cost. More are made only where they protect a confident answer
# from a rival, or where a tie is likely and the answer is a list.
MAX_SEARCHED = 2
MAX_SEARCHED_FOR_RIVALS = 3
MAX_SEARCHED_FOR_A_LIST = 5
_WITHIN_A_FOLDER = ("GENERAL_QA", "EXPLAIN", "FIND_ENTRYPOINTS", "OPEN_FILE")


class Attempt(NamedTuple):
    """What one repository gave for the question."""

    member: Member
    request: RetrievalRequest
    finding: Finding
    score: float


class Placement(NamedTuple):
    best: Attempt
    source: Literal["conversation", "inferred"] = "inferred"
    rivals: tuple[Attempt, ...] = ()  # that fit as well as the best
    unsearched: tuple[str, ...] = ()  # repositories that might, too
    is_a_guess: bool = False  # chosen by the question's words alone


class Placer:
    def __init__(
        self,
        repositories: Repositories,
        examine: Callable[[Member, RetrievalRequest], Finding],
        route: Callable[[str, RouterResult | None], RouterResult],
        *,
        compares: bool = True,
    ) -> None:
        """Unless it `compares`, it searches only the repository that fits best."""
        self._compares = compares
        self._repositories, self._examine, self._route = repositories, examine, route

    def place(
        self, request: RetrievalRequest, earlier: Sequence[Earlier], linked: Sequence[str] = ()
    ) -> Placement:
        """`linked` are the repositories that serve what the question names, if any do."""
        members, route = self._repositories.members, request.route
        namings = self._repositories.names.find(request.question, route)
        if earlier and (reply := self._as_a_reply(request, namings, earlier)):
            return reply
        if sure := [naming for naming in namings if naming.is_sure]:
            return self._among_named(request, sure)
        if linked:
            return self._compare([(members[repo], request, 0) for repo in linked])
        is_follow_up = route.conversation_mode == "CONTINUE" and not route.self_contained
        if is_follow_up and (member := self._member_of(earlier)):
            followed = self._attempt(member, request, 0)
            # "And where is it used?" stays; "and `refund`?" may be another repository's.
            if followed.finding.gate.verdict != "insufficient":
                return Placement(followed, "conversation")
            found = self._search(request, namings, ())
            is_elsewhere = found.best.finding.gate.verdict == "sufficient"
            return found if is_elsewhere else Placement(followed, "conversation")
        return self._search(request, namings, earlier)

    def _search(
        self, request: RetrievalRequest, namings: Sequence[Naming], earlier: Sequence[Earlier]
    ) -> Placement:
        by_words = self._repositories.fit
        members, fits = by_words.members, by_words.of(request.route)
        for repo in {place.repo for naming in namings for place in naming.places}:
            fits[members.index(self._repositories.members[repo])] += NAMED_IN_PASSING
        holders = by_words.holders(request.current_file) if request.current_file else []
        for member in holders:
            fits[members.index(member)] += HOLDS_THE_OPEN_FILE
        fits -= fits.max()
        near = [at for at in np.argsort(-fits, kind="stable").tolist() if fits[at] >= -REACH]
        placement = self._compare([(members[at], request, float(fits[at])) for at in near])
        if len(near) > 1 and len(holders) != 1 and (usual := self._member_of(earlier)):
            fit = float(fits[members.index(usual)])
            if usual is placement.best.member:
                return Placement(placement.best, "conversation")
            stayed = self._attempt(usual, request, fit) if fit >= -REACH else None
            if stayed and _answers(stayed) and stayed.score >= placement.best.score - REACH:
                return Placement(stayed, "conversation")
        return placement._replace(is_a_guess=not (namings or holders))

    def _among_named(self, request: RetrievalRequest, namings: list[Naming]) -> Placement:
        """Of two names, one may be the subject: "how does checkout call the payment service"."""
        members = self._repositories.members
        asked = {
            place.repo: self._within(request, naming, place.folder)
            for naming in reversed(namings)
            for place in reversed(naming.places)
        }
        first = {place.repo for place in namings[0].places}
        options = [(members[r], own, 0 if r in first else -REACH) for r, own in asked.items()]
        return self._compare(sorted(options, key=lambda each: (-each[2], each[0].repo)))

    def _within(self, request: RetrievalRequest, naming: Naming, folder: str) -> RetrievalRequest:
        route = self._repositories.names.without(naming, request.route)
        if route.sub_intent in ABOUT_A_PLACE or not stands_alone(route):
            return request
        if folder and not route.path_scope and route.sub_intent in _WITHIN_A_FOLDER:
            route = route.model_copy(update={"path_scope": (f"{folder}/",)})
        return request.model_copy(update={"route": route})

    def _as_a_reply(
        self, request: RetrievalRequest, namings: list[Naming], earlier: Sequence[Earlier]
    ) -> Placement | None:
        """A turn that only names a repository, "and in billing?", puts the last question to it."""
        if request.route.sub_intent in ABOUT_A_PLACE or not namings:
            return None
        if not self._only_names_a_place(request.question):
            return None
        while earlier[1:] and self._only_names_a_place(earlier[-1].text):
            earlier = earlier[:-1]
        names, again = self._repositories.names, self._last_request(earlier)
        for naming in names.find(again.question, again.route):
            if naming.is_sure:
                again = again.model_copy(update={"route": names.without(naming, again.route)})
        return self._among_named(again, namings)

    def _only_names_a_place(self, question: str) -> bool:
        names, alone = self._repositories.names, self._route(question, None)
        namings = names.find(question, alone)
        if len(namings) != 1 or alone.sub_intent != "GENERAL_QA" or asks_to_describe(question):
            return False
        return not has_subject(names.without(namings[0], alone))

    def _member_of(self, earlier: Sequence[Earlier]) -> Member | None:
        """The repository of the conversation so far. Its turns are searched only if need be."""
        if not earlier:
            return None
        if given := self._repositories.members.get(earlier[-1].repo or ""):
            return given
        placement = self.place(self._last_request(earlier), earlier[:-1])
        if not placement.rivals and _answers(placement.best):
            return placement.best.member
        question, route = placement.best.request.question, placement.best.request.route
        is_named = any(each.is_sure for each in self._repositories.names.find(question, route))
        if is_named or placement.source == "conversation":
            return placement.best.member
        return None if placement.rivals else self._member_of(earlier[:-1])

    def _last_request(self, earlier: Sequence[Earlier]) -> RetrievalRequest:
        route = self._route(earlier[0].text, None)
        for turn in earlier[1:]:
            route = self._route(turn.text, route)
        return RetrievalRequest(question=earlier[-1].text, route=route)

    def _compare(self, options: Sequence[tuple[Member, RetrievalRequest, float]]) -> Placement:
        """Search the options, best fit first, while the next could still equal the best found."""
        attempts: list[Attempt] = []
        rivals: list[Attempt] = []
        tie = _tie(options[0][1].route)
        for member, request, fit in options:
            limit = _limit(request.route, attempts, rivals) if self._compares else 1
            if attempts and (len(attempts) >= limit or fit < attempts[0].score - tie):
                break
            attempts.append(self._attempt(member, request, fit))
            attempts.sort(key=lambda attempt: -attempt.score)
            rivals = [a for a in attempts[1:] if _answers(a) and a.score >= attempts[0].score - tie]
        if not (rivals and _answers(attempts[0])):
            return Placement(attempts[0])
        as_good = options[len(attempts) - 1][2] - tie / 2
        rest = tuple(member.repo for member, _, fit in options[len(attempts) :] if fit >= as_good)
        return Placement(attempts[0], "inferred", tuple(rivals), rest)

    def _attempt(self, member: Member, request: RetrievalRequest, fit: float) -> Attempt:
        finding = self._examine(member, request)
        gate = finding.gate
        lowest, highest = P_RIGHT_RANGE
        p_right = highest if gate.p_right is None else min(max(gate.p_right, lowest), highest)
        doubt = ESTIMATE_WEIGHT * (_log_odds(highest) - _log_odds(p_right))
        return Attempt(member, request, finding, fit - doubt - VERDICT_PENALTIES[gate.verdict])


def _limit(route: RouterResult, attempts: Sequence[Attempt], rivals: Sequence[Attempt]) -> int:
    """How many repositories to search, given what those searched so far gave."""
    if rivals:
        is_a_list = route.sub_intent == "OPEN_FILE" or _tie(route) > TIE
        return MAX_SEARCHED_FOR_A_LIST if is_a_list else MAX_SEARCHED
    is_confident = attempts and attempts[0].finding.gate.verdict == "sufficient"
    return MAX_SEARCHED_FOR_RIVALS if is_confident else MAX_SEARCHED


def _tie(route: RouterResult) -> float:
    asked = route.constraints
    is_named = asked.symbols or asked.phrases or asked.url or route.path_scope
    is_short = route.sub_intent == "GENERAL_QA" and len(asked.terms) <= SHORT_QUESTION_TERMS
    return TIE_OF_A_SHORT_QUESTION if is_short and not is_named else TIE


def _log_odds(chance: float) -> float:
    return log(chance / (1 - chance))


def _answers(attempt: Attempt) -> bool:
    return attempt.finding.gate.verdict != "insufficient"
