"""What a comparison comes to, in words."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal, NamedTuple

from opora.queries.analytics.connection import Record
from opora.queries.analytics.counts import counted

Word = Literal["worse", "mixed", "better", "changed", "same"]

REASONS_NAMED = 2


class Verdict(NamedTuple):
    word: Word
    sentence: str


def verdict_of(changes: Sequence[Record], compared: int) -> Verdict:
    """From the counts of `diff_changes` by change and reason, the commonest reason first."""
    counts: Counter[str] = Counter()
    for row in changes:
        counts[row["change"]] += row["questions"]
    if not counts:
        return Verdict("same", f"Same: nothing changed in {counted(compared, 'question')}.")

    def clause(change: str, verb: str) -> str:
        rows = [row for row in changes if row["change"] == change]
        named = [f"{row['reason']}: {row['questions']:,}" for row in rows[:REASONS_NAMED]]
        reasons = rows[0]["reason"] if len(rows) == 1 else "; ".join(named)
        more = "; and others" if len(rows) > REASONS_NAMED else ""
        return f"{counted(counts[change], 'question')} {verb} ({reasons}{more})"

    judged = [clause(change, f"got {change}") for change in ("worse", "better") if counts[change]]
    if not judged:
        told = clause("changed", "changed")
        return Verdict("changed", f"Changed: {told}. No label says that this is better or worse.")
    word: Word = "mixed" if len(judged) == 2 else "worse" if counts["worse"] else "better"
    rest = f" Besides, {clause('changed', 'changed')}." if counts["changed"] else ""
    return Verdict(word, f"{word.capitalize()}: {', and '.join(judged)}.{rest}")
