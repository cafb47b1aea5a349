"""Finds every cue in a question in one pass.

Each step of each cue is one bit of a long integer, and a word moves all cues on at once (the
Shift-And automaton, with optional and repeated steps). So a question costs a few integer operations
a word, however many cues there are.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache

from opora.queries.routing.cues import Cue, Step
from opora.queries.routing.lexicon import Marks


class CueMatcher:
    def __init__(self, cues: Sequence[Cue]) -> None:
        self.cue_ending_at: dict[int, Cue] = {}
        bits_of: dict[Step, int] = defaultdict(int)
        self._first = self._last = size = 0
        for cue in cues:
            self._first |= 1 << size
            for step in cue.steps:
                bits_of[step] |= 1 << size
                size += 1
            self._last |= 1 << (size - 1)
            self.cue_ending_at[size - 1] = cue
        self._negated = sum(bits for step, bits in bits_of.items() if step.negated)
        self._optional = sum(bits for step, bits in bits_of.items() if step.optional)
        self._repeats = sum(bits for step, bits in bits_of.items() if step.repeats)
        self._naming: dict[str, int] = defaultdict(int)
        for step, bits in bits_of.items():
            for mark in step.marks:
                self._naming[mark] |= bits
        self._steps_taking = lru_cache(maxsize=20_000)(self._find_steps_taking)

    @property
    def marks(self) -> list[str]:
        """Every class and word that some cue names."""
        return list(self._naming)

    def match(self, words: Sequence[Marks]) -> "Matches":
        first, last, optional, repeats = self._first, self._last, self._optional, self._repeats
        before_runs = (optional >> 1) & ~optional
        run_ends = optional & ~(optional >> 1)
        matches = Matches()
        reached = 0
        for position, steps in enumerate(map(self._steps_taking, words)):
            taken = ((reached << 1) | first | (reached & repeats)) & steps
            # The subtraction borrows up to the lowest live bit of each run of optional steps,
            # which leaves exactly the steps above it, those that may be skipped, unchanged.
            guarded = taken | run_ends
            reached = taken | (optional ^ (optional & ((guarded - before_runs) ^ guarded)))
            matches.history.append((taken, reached))
            finished = taken & last
            while finished:
                bit = finished.bit_length() - 1
                finished ^= 1 << bit
                cue = self.cue_ending_at[bit]
                matches.by_signal.setdefault(cue.signal, []).append((cue, bit, position))
        return matches

    def _find_steps_taking(self, marks: Marks) -> int:
        named = 0
        for mark in marks:
            named |= self._naming.get(mark, 0)
        return named ^ self._negated


class Matches:
    """The cues found in one question. Which words they took is worked out only when asked."""

    def __init__(self) -> None:
        # Each match is a cue, the bit of its last step and the position of its last word.
        self.by_signal: dict[str, list[tuple[Cue, int, int]]] = {}
        self.history: list[tuple[int, int]] = []

    def __contains__(self, signal: str) -> bool:
        return signal in self.by_signal

    def cues(self, signal: str) -> list[Cue]:
        """The distinct cues found for a signal, heaviest first."""
        distinct = {bit: cue for cue, bit, _ in self.by_signal.get(signal, ())}
        return sorted(distinct.values(), key=lambda cue: -cue.weight)

    def holds(self, signal: str) -> bool:
        return signal in self.by_signal and sum(cue.weight for cue in self.cues(signal)) > 0

    def values(self, family: str) -> tuple[str, ...]:
        """What follows "family:" in the signals that hold."""
        signals = (signal for signal in self.by_signal if signal.startswith(family))
        return tuple(signal[len(family) :] for signal in signals if self.holds(signal))

    def captured(self, signal: str) -> list[int]:
        """Positions of the words taken by <steps>, those of heavier cues first."""
        if signal not in self.by_signal:
            return []
        matches = sorted(self.by_signal[signal], key=lambda match: -match[0].weight)
        found = (at for match in matches for step, at in self._trace(*match) if step.captured)
        return list(dict.fromkeys(found))

    def phrasing(self, signal: str) -> set[int]:
        """Positions of the words that only say how the question is put."""
        matches = (match for match in self.by_signal.get(signal, ()) if match[0].weight > 0)
        return {at for match in matches for step, at in self._trace(*match) if step.phrasing}

    def _trace(self, cue: Cue, bit: int, position: int) -> Iterator[tuple[Step, int]]:
        """Walks a match backwards, giving each step with the position of the word it took."""
        history = self.history
        for step in reversed(cue.steps):
            # An optional step took a word only if the match does not hold without that.
            while not (step.optional and history[position][1] >> (bit - 1) & 1):
                yield step, position
                position -= 1
                if not step.repeats:
                    break
            bit -= 1
