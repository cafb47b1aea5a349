"""Chooses the sub-intent: by the cues that were found and, if they leave doubt, by the wording."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from math import exp
from operator import add
from pathlib import Path
from typing import NamedTuple

from opora.queries.contracts.routing import SubIntent
from opora.queries.routing.features import features
from opora.queries.routing.parsing import Reading
from opora.queries.routing.plans import BY_CUES_ALONE, PLANS
from opora.queries.routing.settings import Thresholds
from opora.queries.text.cues import Cue
from opora.queries.weights import Weights

# A lead of this many points over the runner-up gives a confidence of about 0.8.
CLEAR_LEAD = 2.0
# Falling back, or going by the wording, says less than any cue that wins.
FALLBACK_CONFIDENCE = 0.6
# A score above this asks for something in so many words; a bare name or URL scores less.
EXPLICIT_SCORE = 4.2
# What a usual way of asking weighs.
USUAL_SCORE = 5
# Many cues describe one phrase, so more of them are no more evidence.
MAX_FURTHER_CUES = 3
MAX_REASONS = 3
LEARNT: tuple[SubIntent, ...] = tuple(name for name in PLANS if name not in BY_CUES_ALONE)


class Decision(NamedTuple):
    sub_intent: SubIntent
    # What its cues scored.
    score: float
    confidence: float
    reasons: tuple[str, ...]


class Weighing(NamedTuple):
    """What the cues alone say."""

    decision: Decision
    is_settled: bool
    # In the order of LEARNT.
    scores: tuple[float, ...]


class Decider:
    def __init__(self, thresholds: Thresholds, folder: Path | None = None) -> None:
        self.weights = Weights.load("routing", LEARNT, folder)
        self._thresholds = thresholds
        self._weigh = lru_cache(maxsize=20_000)(self._weigh_cues)

    def weigh(self, reading: Reading) -> Weighing:
        return self._weigh(reading.matches.cues(*PLANS))

    def decide(self, reading: Reading) -> Decision:
        by_cues, is_settled, scores = self.weigh(reading)
        if is_settled or reading.matches.holds("cues_alone"):
            return by_cues
        found = features(reading)
        totals = list(map(add, scores, self.weights.totals(found)))
        best = totals.index(max(totals))
        if LEARNT[best] == by_cues.sub_intent:
            return by_cues
        winner, loser = LEARNT[best], by_cues.sub_intent
        leads = self.weights.strongest(found, winner, loser)[:MAX_REASONS]
        won, lost = totals[best], totals[LEARNT.index(loser)]
        reasons = (
            *(f"{weight:+g} wording: {feature}" for weight, feature in leads),
            _contest(won, lost, loser),
        )
        return Decision(
            winner, scores[best], min(_confidence(won - lost), FALLBACK_CONFIDENCE), reasons
        )

    def _weigh_cues(self, cues: Sequence[Cue]) -> Weighing:
        """`cues` are those found for any sub-intent, heaviest first."""
        found = {name: [cue for cue in cues if cue.signal == name] for name in PLANS}
        scores = {name: self._score(own) for name, own in found.items()}
        scores["GENERAL_QA"] = max(scores["GENERAL_QA"], self._thresholds.fallback_score)
        winner, runner_up, *_ = sorted(scores, key=scores.__getitem__, reverse=True)
        decision = _by_cues(winner, runner_up, scores, found[winner])
        is_settled = (
            scores[winner] - scores[runner_up] >= self._thresholds.settled_lead
            or (scores[winner] >= USUAL_SCORE and scores[runner_up] <= EXPLICIT_SCORE)
            or winner in BY_CUES_ALONE
        )
        return Weighing(decision, is_settled, tuple(scores[name] for name in LEARNT))

    def _score(self, cues: Sequence[Cue]) -> float:
        """The strongest cue for, a share of the next few, and the strongest cue against."""
        if not (weights := [cue.weight for cue in cues]):
            return 0
        further = sum(weight for weight in weights[1 : 1 + MAX_FURTHER_CUES] if weight > 0)
        share = self._thresholds.further_cue_share
        return max(weights[0], 0) + share * further + min(weights[-1], 0)


def _by_cues(
    winner: SubIntent, runner_up: SubIntent, scores: Mapping[SubIntent, float], cues: list[Cue]
) -> Decision:
    confidence = _confidence(scores[winner] - scores[runner_up])
    reasons = [f"{cue.weight:+g} {cue.pattern}" for cue in cues[:MAX_REASONS]]
    if not reasons:
        confidence, reasons = min(confidence, FALLBACK_CONFIDENCE), ["no cue is strong enough"]
    if scores[runner_up] > 0:
        reasons.append(_contest(scores[winner], scores[runner_up], runner_up))
    return Decision(winner, scores[winner], confidence, tuple(reasons))


def _confidence(lead: float) -> float:
    return round(1 - 0.5 * exp(-lead / CLEAR_LEAD), 2)


def _contest(won: float, lost: float, loser: SubIntent) -> str:
    return f"{won:.1f} against {lost:.1f} for {loser}"
