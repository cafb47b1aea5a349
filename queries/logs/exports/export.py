"""What an export's reader is, and what it may remember between records."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from opora.layers.core.ids import digest
from opora.queries.logs.exports.messages import Turn
from opora.queries.logs.files import OpenLog
from opora.queries.logs.values import Record


@dataclass
class Memory:
    """What the earlier records of one file said."""

    log: OpenLog
    chats: dict[str, int] = field(default_factory=dict)
    thread_of_reply: dict[tuple[str, str], str] = field(default_factory=dict)

    def chat_id(self, questions: list[str]) -> str:
        """An id for a chat that has none. It comes from the content, to survive a move."""
        name = digest(*questions)
        self.chats[name] = count = self.chats.get(name, 0) + 1
        return name if count == 1 else f"{name}-{count}"


class Export(NamedTuple):
    # A record belongs to the export if it has every key of one signature, and `fits`.
    signatures: tuple[set[str], ...]
    turns: Callable[[Record, Memory], Iterator[Turn]]
    fits: Callable[[Record], bool] = bool
