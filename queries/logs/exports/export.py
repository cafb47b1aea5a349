"""What an export's reader is, what it yields, and what it may remember between records."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple, TypeVar, cast

from opora.queries.logs.files import OpenLog
from opora.queries.logs.values import Record

T = TypeVar("T")


class Asked(NamedTuple):
    """A question under the fields' own names, and whatever else the export says about it.

    Where its reply is another record, the field `message` is the name that the reply knows it by.
    """

    fields: Record
    extra: Record
    line: int | None = None  # if it is not that of the record being read


class Replied(NamedTuple):
    """What a record adds to a question in another: the answer, its rating, or the model."""

    message: str | None  # None for the latest question of the conversation
    answer: str | None = None
    feedback: Any = None
    model: str | None = None
    conversation: str | None = None
    time: Any = None
    is_echo: bool = False  # a repetition, which counts only if nothing else holds the answer


class Passed(NamedTuple):
    """A turn of a chat that is not a question."""

    reason: str
    turn: Any


Turn = Asked | Replied | Passed


class Memory:
    """What the earlier records of one file said."""

    def __init__(self, log: OpenLog) -> None:
        self.log, self.columns = log, log.columns
        self.line = 0
        self.held_back: list[Iterable[Turn]] = []  # read when the file has ended
        self._kept: dict[type, object] = {}

    def of(self, kind: Callable[["Memory"], T]) -> T:
        """The file's one object of a class."""
        key = cast(type, kind)
        if key not in self._kept:
            self._kept[key] = kind(self)
        return cast(T, self._kept[key])


class Export(NamedTuple):
    # A record belongs to the export if it has every key of one signature, and `fits`.
    signatures: tuple[set[str], ...]
    turns: Callable[[Record, Memory], Iterator[Turn]]
    fits: Callable[[Record], bool] = bool
    # Naming this key as the question's does not turn a trace's inner steps into questions.
    input_key: str | None = None
