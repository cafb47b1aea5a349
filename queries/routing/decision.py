"""Weighs the cues that were found, and chooses the sub-intent."""

from math import exp
from typing import NamedTuple

from opora.queries.contracts.routing import SubIntent
from opora.queries.routing.matching import Matches
from opora.queries.routing.plans import PLANS
from opora.queries.routing.settings import Thresholds

# A lead of this many points over the runner-up gives a confidence of about 0.8.
CLEAR_LEAD = 2.0
MAX_REASONS = 3


class Decision(NamedTuple):
    sub_intent: SubIntent
    score: float
    confidence: float
    reasons: tuple[str, ...]


def decide(matches: Matches, thresholds: Thresholds) -> Decision:
    scores: dict[SubIntent, float] = {"GENERAL_QA": 0}
    for sub_intent in PLANS:
        if sub_intent in matches.by_signal:
            scores[sub_intent] = _score(matches, sub_intent, thresholds.further_cue_share)
    scores["GENERAL_QA"] = max(scores["GENERAL_QA"], thresholds.fallback_score)
    winner, *others = sorted(scores, key=scores.__getitem__, reverse=True)
    lead = scores[winner] - (max(scores[others[0]], 0) if others else thresholds.fallback_score / 2)
    confidence = round(1 - 0.5 * exp(-lead / CLEAR_LEAD), 2)
    reasons = [f"{cue.weight:+g} {cue.pattern}" for cue in matches.cues(winner)[:MAX_REASONS]]
    if others and scores[others[0]] > 0:
        reasons.append(f"{scores[winner]:.1f} against {scores[others[0]]:.1f} for {others[0]}")
    return Decision(winner, scores[winner], confidence, tuple(reasons or ["no cue"]))


def _score(matches: Matches, sub_intent: SubIntent, further_cue_share: float) -> float:
    """The strongest cue for, a share of the other cues for, and the strongest cue against."""
    weights = [cue.weight for cue in matches.cues(sub_intent)]
    further = sum([weight for weight in weights[1:] if weight > 0])
    return max(weights[0], 0) + further_cue_share * further + min(weights[-1], 0)
