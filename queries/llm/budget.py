"""Tokens: guessing them before a request, and keeping a run within its budget."""

import math
import threading
from dataclasses import astuple, dataclass
from pathlib import Path

# Bytes, not characters: a Russian letter takes two, and costs about twice the tokens.
BYTES_PER_TOKEN = 3


def estimate_tokens(*texts: str) -> int:
    return math.ceil(sum(len(text.encode()) for text in texts) / BYTES_PER_TOKEN)


@dataclass(frozen=True)
class Estimate:
    """What a dry run found. Estimates of several batches add up."""

    requests: int = 0  # distinct prompts that would be sent
    cached: int = 0  # distinct prompts that the cache already answers
    prompt_tokens: int = 0
    max_completion_tokens: int = 0

    @property
    def max_tokens(self) -> int:
        return self.prompt_tokens + self.max_completion_tokens

    def __add__(self, other: "Estimate") -> "Estimate":
        return Estimate(*map(sum, zip(astuple(self), astuple(other), strict=True)))

    def __str__(self) -> str:
        return (
            f"Model requests: {self.requests:,} to send, {self.cached:,} cached. "
            f"Estimated tokens: {self.prompt_tokens:,} in prompts and at most "
            f"{self.max_completion_tokens:,} in replies, {self.max_tokens:,} in all."
        )


class TokenBudget:
    """Holds back the most that a request can cost, then settles for what it did cost."""

    def __init__(self, limit: int | None) -> None:
        self._limit = math.inf if limit is None else limit
        self._settled = threading.Condition()
        self._held = self._spent = 0
        self._ledger: Path | None = None

    def keep_ledger(self, file: Path) -> int:
        """Count what the file records as spent, and add to it from now on. Returns that count."""
        recorded = file.read_bytes().split() if file.exists() else []
        earlier = sum(int(tokens) for tokens in recorded if tokens.isdigit())
        with self._settled:
            self._spent += earlier
            self._ledger = file
        return earlier

    def hold(self, tokens: int) -> bool:
        """Reserve the tokens, or return False if they do not fit.

        Before refusing, this waits for the requests under way, which mostly cost less than is held
        for them. So the questions that fit are the same whatever the concurrency.
        """
        with self._settled:
            self._settled.wait_for(lambda: not self._held or self._fits(tokens))
            if not self._fits(tokens):
                return False
            self._held += tokens
            return True

    def spend(self, tokens: int) -> None:
        with self._settled:
            self._spent += tokens
            if self._ledger:
                # The line break comes first, so that an entry torn by a kill joins no later one.
                with self._ledger.open("a") as ledger:
                    ledger.write(f"\n{tokens}")

    def is_overdrawn(self) -> bool:
        """Whether what was spent has eaten into what is held."""
        with self._settled:
            return not self._fits(0)

    def release(self, tokens: int) -> None:
        with self._settled:
            self._held -= tokens
            self._settled.notify_all()

    def _fits(self, tokens: int) -> bool:
        return self._spent + self._held + tokens <= self._limit
