"""Where the default is unsure, a model writes searches and points at the lines that answer.

The gate still checks those lines and gives the verdict. Whatever goes wrong on the way, the
question keeps its default finding, with the fault recorded.

A question needs its replies one after another, while providers and batch files want many prompts
at once. So questions are worked out in rounds: `ModelSearch` notes each prompt that it has no
reply to, those are sent together, and the questions that waited are worked out again.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import reduce
from itertools import zip_longest
from typing import TYPE_CHECKING, TypeVar

from opora.queries.contracts.answers import ModelReply, ProviderFailure
from opora.queries.contracts.evidence import Evidence, RetrievalRequest
from opora.queries.contracts.outcome import Finding, Outcome
from opora.queries.contracts.routing import RetrievalConstraints
from opora.queries.investigation import Investigator, Lines
from opora.queries.llm import searching
from opora.queries.llm.budget import BYTES_PER_TOKEN, Estimate
from opora.queries.llm.prompts import Prompt
from opora.queries.llm.settings import ModelSettings
from opora.queries.retrieval.retriever import Retriever
from opora.queries.routing.plans import PLANS

if TYPE_CHECKING:
    from opora.queries.llm.chain import ModelChain

# Finished before the next are begun, so that a budget does not run out on half-searched questions.
QUESTIONS_AT_ONCE = 32

T = TypeVar("T")
Work = Callable[["ModelSearch | None"], Outcome]

_NAMED = ("symbol", "path", "url")
_ANSWERED_BY_A_PASSAGE = ("GENERAL_QA", "FIND_DOCS", "EXPLAIN")
_ANSWERED_BY_A_LIST = ("OPEN_FILE", "FIND_USAGES", "FIND_TESTS", "FIND_ENTRYPOINTS", "TRACE_FLOW")


def with_models(work: Sequence[Work], chain: ModelChain) -> list[Outcome] | None:
    """Each outcome, with what the models add to it. None while some wait for a batch's replies."""
    outcomes: list[Outcome] = []
    for start in range(0, len(work), QUESTIONS_AT_ONCE):
        outcomes += _searched(work[start : start + QUESTIONS_AT_ONCE], chain)
    findings = chain.answer([outcome.finding for outcome in outcomes if outcome.finding])
    if len(findings) < len(work):
        return None
    pairs = zip(outcomes, findings, strict=True)
    return [outcome.model_copy(update={"finding": finding}) for outcome, finding in pairs]


def estimate(work: Iterable[Work], chain: ModelChain) -> Estimate:
    """What `with_models` would cost. A question still to be searched counts at its dearest."""
    settings, total = chain.settings, Estimate()
    for work_out in work:
        search = ModelSearch(settings, chain.recall)
        finding = work_out(search if settings.search else None).finding
        if search.unanswered:
            requests = settings.search_rounds + settings.write_answers
            tokens = requests * settings.search_context_chars // BYTES_PER_TOKEN
            total += chain.estimate_prompts(search.unanswered)
            total += Estimate(requests, 0, tokens, requests * settings.max_tokens)
        elif finding:
            total += chain.estimate([finding])
    return total


def _searched(work: Sequence[Work], chain: ModelChain) -> list[Outcome]:
    """In order, but without the outcomes that wait for a batch."""
    if not chain.settings.search:
        return [work_out(None) for work_out in work]
    replies: dict[Prompt, ModelReply] = {}
    outcomes: dict[int, Outcome] = {}
    ready = list(range(len(work)))
    while ready:
        waiting: dict[int, list[Prompt]] = {}
        for number in ready:
            search = ModelSearch(chain.settings, replies.get)
            outcome = work[number](search)
            if search.unanswered:
                waiting[number] = search.unanswered
            else:
                outcomes[number] = outcome
        replies |= chain.ask(prompt for prompts in waiting.values() for prompt in prompts)
        ready = [n for n, prompts in waiting.items() if all(p in replies for p in prompts)]
    return [outcomes[number] for number in sorted(outcomes)]


def is_unsure(request: RetrievalRequest, finding: Finding, settings: ModelSettings) -> bool:
    """Whether reading more could change the answer. It cannot change what the index knows."""
    sub_intent, gate = request.route.sub_intent, finding.gate
    if sub_intent not in _ANSWERED_BY_A_PASSAGE + _ANSWERED_BY_A_LIST:
        return False
    named = [t for t in finding.retrieval.targets if t.essential and t.kind in _NAMED]
    if any(target.status not in ("found", "mentioned") for target in named):
        return False
    # A few chosen lines must not pass for all the uses or tests of a name.
    if named and sub_intent in _ANSWERED_BY_A_LIST:
        return False
    is_doubtful = gate.p_right is not None and gate.p_right < settings.search_below
    return gate.verdict != "sufficient" or is_doubtful


class _NoReplyError(Exception):
    """A prompt has no usable reply, or none yet."""


class ModelSearch:
    """One pass over one question, with the replies that have come so far."""

    def __init__(
        self, settings: ModelSettings, replies: Callable[[Prompt], ModelReply | None]
    ) -> None:
        self.unanswered: list[Prompt] = []
        self._settings, self._replies = settings, replies
        self._used: list[ModelReply] = []

    def improve(
        self,
        investigator: Investigator,
        retriever: Retriever,
        request: RetrievalRequest,
        finding: Finding,
    ) -> Finding:
        """What the search makes of an answered finding: the same, if it is sure or that fails."""
        if not is_unsure(request, finding, self._settings):
            return finding
        self._used = []
        try:
            candidates, chosen = self._search(retriever, request, finding)
        except _NoReplyError:
            pass
        else:
            retrieval = finding.retrieval.model_copy(update={"evidence": tuple(candidates)})
            offered = finding.model_copy(update={"retrieval": retrieval}) if chosen else finding
            finding = investigator.judge_lines(request, offered, chosen)
        return finding.model_copy(update={"searches": tuple(self._used)})

    def _search(
        self, retriever: Retriever, request: RetrievalRequest, finding: Finding
    ) -> tuple[list[Evidence], list[Lines]]:
        own = finding.retrieval.evidence
        prompt = searching.terms_prompt(request.question, own)
        searches = self._read(prompt, searching.read_searches)
        shown: list[Evidence] = []
        for rounds_left in reversed(range(self._settings.search_rounds if searches else 0)):
            rankings = [*(_passages(retriever, request, terms) for terms in searches), own]
            candidates = _candidates(rankings, shown, self._settings.search_context_chars)
            if not candidates:
                break
            prompt = searching.lines_prompt(request.question, candidates, rounds_left > 0)
            choice = self._read(prompt, searching.read_choice)
            if not choice.terms:
                return candidates, [Lines(*span) for span in choice.spans]
            searches, own, shown = [choice.terms], (), shown + candidates
        return [], []

    def _read(self, prompt: Prompt, read: Callable[[str], T | None]) -> T:
        reply = self._replies(prompt)
        if reply is None:
            self.unanswered.append(prompt)
            raise _NoReplyError
        meaning = None if reply.error else read(reply.text or "")
        self._used.append(reply if reply.error or meaning is not None else _unreadable(reply))
        if meaning is None:
            raise _NoReplyError
        return meaning


def _unreadable(reply: ModelReply) -> ModelReply:
    detail = "the reply is not in the form that was asked for"
    failure = ProviderFailure(
        provider=reply.provider or "", model=reply.model or "", fault="malformed", detail=detail
    )
    return reply.model_copy(update={"failures": (*reply.failures, failure), "error": detail})


def _passages(
    retriever: Retriever, request: RetrievalRequest, terms: searching.Terms
) -> Sequence[Evidence]:
    """By these terms alone: the question's own words have had their search."""
    plain = {
        "sub_intent": "GENERAL_QA",
        "layers": PLANS["GENERAL_QA"].layers,
        "keyword_hints": (),
        "constraints": RetrievalConstraints(tests=request.route.constraints.tests),
    }
    route = request.route.model_copy(update=plain)
    general = request.model_copy(update={"route": route, "search_terms": terms})
    return retriever.retrieve(general).evidence


def _candidates(
    rankings: Sequence[Sequence[Evidence]], shown: Sequence[Evidence], budget_chars: int
) -> list[Evidence]:
    """The best of each ranking in turn, while there is room. Neighbours in a file are joined."""
    chosen: list[Evidence] = []
    for item in (item for rank in zip_longest(*rankings) for item in rank if item and item.text):
        if any(_holds(other, item) for other in (*shown, *chosen)):
            continue
        if (size := len(searching.excerpt(item))) > budget_chars:
            continue
        budget_chars -= size
        neighbours = [other for other in chosen if _touch(other, item)]
        at = chosen.index(neighbours[0]) if neighbours else len(chosen)
        chosen = [other for other in chosen if other not in neighbours]
        chosen.insert(at, reduce(_joined, neighbours, item))
    return chosen


def _holds(outer: Evidence, inner: Evidence) -> bool:
    is_within = outer.start_line <= inner.start_line and inner.end_line <= outer.end_line
    return (outer.repo, outer.path) == (inner.repo, inner.path) and is_within


def _touch(one: Evidence, other: Evidence) -> bool:
    gap = max(one.start_line, other.start_line) - min(one.end_line, other.end_line)
    return (one.repo, one.path) == (other.repo, other.path) and gap <= 1


def _joined(one: Evidence, other: Evidence) -> Evidence:
    lines = {
        number: line
        for item in (one, other)
        for number, line in enumerate(item.text.split("\n"), item.start_line)
    }
    first, last = min(lines), max(lines)
    text = "\n".join(lines.get(number, "") for number in range(first, last + 1))
    # Neither's name or definition is that of the whole.
    unnamed = replace(one, part="match", symbol_id=None, title="", signature="", detail="")
    return replace(unnamed, start_line=first, end_line=last, text=text)
