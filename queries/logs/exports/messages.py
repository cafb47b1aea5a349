"""Chat messages in the many forms that model APIs and tracing tools give them."""

import re
from typing import Any, NamedTuple

from opora.queries.logs.columns import Columns
from opora.queries.logs.values import Record, embedded, unescaped
from opora.queries.logs.vocabulary import vocabulary


class Passed(NamedTuple):
    """A turn of a chat that is not a question."""

    reason: str
    turn: Any


class Asked(NamedTuple):
    """A question under the fields' own names, and whatever else the export says about it."""

    fields: Record
    extra: Record


Turn = Asked | Passed


class Message(NamedTuple):
    speaker: str
    text: str

    @property
    def is_from_user(self) -> bool:
        return self.speaker in vocabulary().askers

    def why_no_question(self) -> str | None:
        if not self.is_from_user:
            return f"{self.speaker} turn"
        return None if self.text.strip() else "message without text"


def read_message(value: Any) -> Message | None:
    match value:
        case {"lc": _, "id": [*_, str(kind)], "kwargs": dict(inner)}:
            speaker, content = re.sub("Message(Chunk)?$", "", kind), inner.get("content")
        case {"type": str(speaker), "data": {"content": content}}:
            pass
        case {"role": str(speaker)}:
            content = value.get("content", value.get("parts", value.get("text")))
        case {"type": str(speaker), "content": content} | {"from": str(speaker), "value": content}:
            pass
        case [str(speaker), content] if speaker in vocabulary().askers + vocabulary().repliers:
            pass
        case _:
            return None
    return Message(speaker.lower()[:20], _text_of(content))


def message_in(turn: Any) -> Message:
    return read_message(turn) or Message("unrecognised", "")


def _text_of(content: Any) -> str:
    match content:
        case str(text) | {"text": str(text)}:
            return text
        case list(parts):
            return "\n".join(filter(None, map(_text_of, parts)))
    return ""


def question_in(value: Any, columns: Columns) -> str | None:
    """The question inside an application's input: a text, messages, or an object with either."""
    match embedded(value):
        case str(text):
            return unescaped(text)
        case list(items):
            return _question_in_list(items, columns)
        case dict(record):
            return _question_in_record(record, columns)
    return None


def _question_in_list(items: list[Any], columns: Columns) -> str | None:
    if messages := list(filter(None, map(read_message, items))):
        return next((m.text for m in reversed(messages) if m.is_from_user), None)
    if len(items) == 1:
        return question_in(items[0], columns)
    return _text_of([item for item in items if isinstance(item, dict)]) or None


def _question_in_record(record: Record, columns: Columns) -> str | None:
    if "role" in record and (message := read_message(record)) and message.text:
        return message.text if message.is_from_user else None
    meanings = [(m, key) for key in record if (m := columns.meaning(key)) and m.field == "query"]
    keys = [key for _, key in sorted(meanings)] + ["messages", "kwargs", "args"]
    # An application that passes one value passes the question, whatever it calls it.
    for key in keys if len(record) > 1 else record:
        if question := question_in(record.get(key), columns):
            return question
    return None
