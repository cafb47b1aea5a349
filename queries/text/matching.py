"""Finds every cue in a question in one pass.

Each step of each cue is one bit of a long integer, and a word moves all cues on at once (the
Shift-And automaton, with optional and repeated steps). So a question costs a few integer operations
a word, however many cues there are.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache

from opora.queries.text.cues import Cue, Step
from opora.queries.text.lexicon import Marks


class CueMatcher:
    def __init__(self, cues: Sequence[Cue]) -> None:
        self._cue_ending_at: dict[int, Cue] = {}
        bits_of: dict[Step, int] = defaultdict(int)
        self._starts = size = 0
        # Heavier cues get higher bits, so reading bits from the top gives them first.
        for cue in sorted(cues, key=lambda cue: -cue.weight)[::-1]:
            self._starts |= 1 << size
            for step in cue.steps:
                bits_of[step] |= 1 << size
                size += 1
            self._cue_ending_at[size - 1] = cue
        self._negated = sum(bits for step, bits in bits_of.items() if step.negated)
        self._optional = sum(bits for step, bits in bits_of.items() if step.optional)
        self._repeats = sum(bits for step, bits in bits_of.items() if step.repeats)
        self._before_runs = (self._optional >> 1) & ~self._optional
        self._run_ends = self._optional & ~(self._optional >> 1)
        self._naming: dict[str, int] = defaultdict(int)
        for step, bits in bits_of.items():
            for mark in step.marks:
                self._naming[mark] |= bits
        self._steps_taking = lru_cache(maxsize=20_000)(self._find_steps_taking)
        self.ends_of = cache(self._find_ends)
        self.cues_ending = lru_cache(maxsize=20_000)(self._find_cues)
        # Questions that differ only in their names have the same marks, and so the same matches.
        self.match = lru_cache(maxsize=1_000)(self._match)

    @property
    def marks(self) -> list[str]:
        """Every class and word that some cue names."""
        return list(self._naming)

    def _match(self, words: tuple[Marks, ...]) -> "Matches":
        starts, optional, repeats = self._starts, self._optional, self._repeats
        before_runs, run_ends = self._before_runs, self._run_ends
        history = []
        reached = ever_reached = 0
        for steps in map(self._steps_taking, words):
            taken = ((reached << 1) | starts | (reached & repeats)) & steps
            # In each run of optional steps, the subtraction borrows up to the lowest live bit. The
            # bits that it leaves alone are the steps that can be reached by skipping.
            guarded = taken | run_ends
            reached = taken | (optional ^ (optional & ((guarded - before_runs) ^ guarded)))
            history.append(reached)
            ever_reached |= reached
        return Matches(self, history, ever_reached)

    def _find_steps_taking(self, marks: Marks) -> int:
        named = 0
        for mark in marks:
            named |= self._naming.get(mark, 0)
        return named ^ self._negated

    def _find_ends(self, *signals: str) -> int:
        """The last steps of these signals' cues. "fact:" stands for every signal of that family."""
        families = tuple(signal for signal in signals if signal.endswith(":"))
        return sum(
            1 << bit
            for bit, cue in self._cue_ending_at.items()
            if cue.signal in signals or cue.signal.startswith(families)
        )

    def _find_cues(self, ends: int) -> dict[Cue, int]:
        """Each cue that ends at one of these bits, heaviest first, with that bit."""
        cues = {}
        while ends:
            bit = ends.bit_length() - 1
            ends ^= 1 << bit
            cues[self._cue_ending_at[bit]] = bit
        return cues


class Matches:
    """The cues found in one question. Which words they took is worked out only when asked."""

    def __init__(self, matcher: CueMatcher, history: list[int], ever_reached: int) -> None:
        self._matcher, self._history, self._ever_reached = matcher, history, ever_reached
        self._cues: dict[tuple[str, ...], tuple[Cue, ...]] = {}
        self._holds: dict[str, bool] = {}
        self._values: dict[str, tuple[str, ...]] = {}
        self._captured: dict[str, tuple[int, ...]] = {}
        self._phrasing: dict[tuple[str, ...], frozenset[int]] = {}

    def cues(self, *signals: str) -> tuple[Cue, ...]:
        """The cues found for these signals, heaviest first."""
        if signals not in self._cues:
            ends = self._ever_reached & self._matcher.ends_of(*signals)
            self._cues[signals] = tuple(self._matcher.cues_ending(ends)) if ends else ()
        return self._cues[signals]

    def holds(self, signal: str) -> bool:
        if signal not in self._holds:
            self._holds[signal] = sum([cue.weight for cue in self.cues(signal)]) > 0
        return self._holds[signal]

    def values(self, family: str) -> tuple[str, ...]:
        """What follows the colon in those of a family's signals that hold."""
        if family not in self._values:
            signals = filter(self.holds, dict.fromkeys([cue.signal for cue in self.cues(family)]))
            self._values[family] = tuple([signal[len(family) :] for signal in signals])
        return self._values[family]

    def captured(self, signal: str) -> tuple[int, ...]:
        """Positions of the words taken by <steps>, those of heavier cues first."""
        if signal not in self._captured:
            ends = self._ever_reached & self._matcher.ends_of(signal)
            taken = [at for step, at in self._taken(ends) if step.captured] if ends else ()
            self._captured[signal] = tuple(dict.fromkeys(taken))
        return self._captured[signal]

    def phrasing(self, *signals: str) -> frozenset[int]:
        """Positions of the words that only say how the question is put."""
        if signals not in self._phrasing:
            taken = self._taken(self._ever_reached & self._matcher.ends_of(*signals))
            self._phrasing[signals] = frozenset([at for step, at in taken if step.phrasing])
        return self._phrasing[signals]

    def _taken(self, ends: int) -> Iterator[tuple[Step, int]]:
        """Walks each match backwards, giving each step with the position of the word it took."""
        history = self._history
        endings = [(at, ended) for at, reached in enumerate(history) if (ended := reached & ends)]
        for cue, last_bit in self._matcher.cues_ending(ends).items():
            last = 1 << last_bit
            for position, ended in endings if cue.weight > 0 else ():
                if not ended & last:
                    continue
                before = last
                for step in reversed(cue.steps):
                    before >>= 1
                    # An optional step took a word only if the match does not hold without that.
                    while not (step.optional and history[position] & before):
                        yield step, position
                        position -= 1
                        if not step.repeats:
                            break
