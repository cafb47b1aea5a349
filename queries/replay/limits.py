"""When too much of a replay went wrong for it to pass as a success."""

from typing import NamedTuple

# Without a limit, a smaller share is left to the line that sums the run up.
WARN_FROM_SHARE = 0.05


class Losses(NamedTuple):
    """So many of a replay's rows, or of its requests to models, came to nothing."""

    what: str  # "rows were rejected"
    lost: int
    total: int
    reason: str  # the commonest
    view: str  # that lists them
    limit: float | None

    @property
    def share(self) -> float:
        return self.lost / self.total if self.total else 0

    @property
    def is_over_limit(self) -> bool:
        return self.limit is not None and self.share > self.limit

    @property
    def deserves_a_warning(self) -> bool:
        return self.share >= WARN_FROM_SHARE

    def __str__(self) -> str:
        over = (
            f", over the limit of {self.limit * 100:g}%"
            if self.limit is not None and self.is_over_limit
            else ""
        )
        return (
            f"{self.lost:,} of {self.total:,} {self.what} ({self.share:.0%}{over}); "
            f"the commonest reason: {self.reason}"
        )
