"""Weighs the cues that were found, and chooses the sub-intent."""

from collections.abc import Sequence
from math import exp
from typing import NamedTuple

from opora.queries.contracts.routing import SubIntent
from opora.queries.routing.cues import Cue
from opora.queries.routing.plans import PLANS
from opora.queries.routing.settings import Thresholds

# A lead of this many points over the runner-up gives a confidence of about 0.8.
CLEAR_LEAD = 2.0
# Falling back says less than any cue that wins.
FALLBACK_CONFIDENCE = 0.6
# Many cues describe one phrase, so more of them are no more evidence.
MAX_FURTHER_CUES = 3
MAX_REASONS = 3


class Decision(NamedTuple):
    sub_intent: SubIntent
    score: float
    confidence: float
    reasons: tuple[str, ...]


def decide(cues: Sequence[Cue], thresholds: Thresholds) -> Decision:
    """`cues` are those found for any sub-intent, heaviest first."""
    found = {name: [cue for cue in cues if cue.signal == name] for name in PLANS}
    scores = {name: _score(own, thresholds.further_cue_share) for name, own in found.items()}
    scores["GENERAL_QA"] = max(scores["GENERAL_QA"], thresholds.fallback_score)
    winner, runner_up, *_ = sorted(scores, key=scores.__getitem__, reverse=True)
    confidence = 1 - 0.5 * exp((scores[runner_up] - scores[winner]) / CLEAR_LEAD)
    reasons = [f"{cue.weight:+g} {cue.pattern}" for cue in found[winner][:MAX_REASONS]]
    if not reasons:
        confidence, reasons = min(confidence, FALLBACK_CONFIDENCE), ["no cue is strong enough"]
    if scores[runner_up] > 0:
        reasons.append(f"{scores[winner]:.1f} against {scores[runner_up]:.1f} for {runner_up}")
    return Decision(winner, scores[winner], round(confidence, 2), tuple(reasons))


def _score(cues: Sequence[Cue], further_cue_share: float) -> float:
    """The strongest cue for, a share of the next few, and the strongest cue against."""
    weights = [cue.weight for cue in cues] or [0]
    further = sum(weight for weight in weights[1 : 1 + MAX_FURTHER_CUES] if weight > 0)
    return max(weights[0], 0) + further_cue_share * further + min(weights[-1], 0)
