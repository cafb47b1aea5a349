"""The one reading of a message, in the many forms that model APIs and tracing tools give it."""

import ast
import json
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from opora.queries.logs.columns import Columns, plain
from opora.queries.logs.settings import LogField
from opora.queries.logs.values import Record, embedded, first, is_too_deep, unescaped
from opora.queries.logs.vocabulary import vocabulary

# Python's parser needs a hundred times a text's size in memory.
MAX_PRINTED_CHARS = 200_000
# A chat template may have written the opening tag itself, so only the closing one is sure.
_THINKING = re.compile(
    r"\A(?:\s*<think>.*?</think>|(?:(?!<think>).)*?</think>$)\s*", re.DOTALL | re.MULTILINE
)
_FOLDED_THINKING = re.compile(
    r'<details type="(?:reasoning|tool_calls)".*?</details>\s*', re.DOTALL
)


class Message(NamedTuple):
    speaker: str
    text: str
    record: Record  # whatever else the message says about itself

    @property
    def is_from_user(self) -> bool:
        return self.speaker in vocabulary().askers

    @property
    def is_question(self) -> bool:
        return self.is_from_user and bool(self.text.strip())

    @property
    def is_reply(self) -> bool:
        return self.speaker in vocabulary().assistants

    def why_no_question(self) -> str:
        return "message without text" if self.is_from_user else f"{self.speaker} turn"


def read_message(value: Any) -> Message | None:
    words = vocabulary()
    match value:
        case {"lc": _, "id": [*_, str(kind)], "kwargs": dict(record)}:
            speaker = re.sub("Message(Chunk)?$", "", kind)
        case {"type": str(speaker), "data": {"content": _} as record}:
            pass
        case {"role": str(speaker)} | {"author": {"role": str(speaker)}} | {"sender": str(speaker)}:
            record = value
        case {"from": str(speaker), "value": _} | {"speaker": str(speaker)}:
            record = value
        case {"type": str(speaker), "content": _} if speaker != "text":
            record = value
        case [str(speaker), content] if speaker in words.askers + words.repliers:
            record = {"content": content}
        case _:
            return None
    contents = [record.get(key) for key in words.messages.contents]
    text = next(filter(None, map(text_of, contents)), "")
    # Anthropic and Gemini send a tool's result in the user's name.
    if not text and any(map(_is_tool_result, contents)):
        speaker = "tool"
    return Message(plain(speaker[:20]), text, record)


def message_in(turn: Any) -> Message:
    return read_message(turn) or Message("unrecognised", "", {})


def text_of(content: Any) -> str:
    """What a reader sees of a content: no images, tool calls or thoughts."""
    match content:
        case str(text):
            return text
        case list(parts):
            return "\n".join(filter(None, map(text_of, parts)))
        case dict(part) if not part.get("thought") and _kind(part).endswith("text"):
            return text_of(first(part, "text", "content", "parts", "value"))
    return ""


def _kind(part: Record) -> str:
    kind = str(first(part, "type", "content_type") or "text").lower()
    return "thought" if kind.startswith(("reasoning", "summary")) or "context" in kind else kind


def _is_tool_result(content: Any) -> bool:
    parts = (
        (part for part in content if isinstance(part, dict)) if isinstance(content, list) else ()
    )
    names = (plain(str(name)) for part in parts for name in (_kind(part), *part))
    return any(name in ("toolresult", "toolcallresponse", "functionresponse") for name in names)


def question_in(value: Any, columns: Columns) -> str | None:
    """The question inside an application's input: a text, messages, or an object with either."""
    return _said_in(value, "query", columns)


def answer_in(value: Any, columns: Columns) -> str | None:
    """The reply inside an application's output, or a model's response."""
    answer = _said_in(value, "logged_answer", columns)
    return answer and without_thinking(answer)


def _said_in(value: Any, field: LogField, columns: Columns) -> str | None:
    match _structure(value):
        case str(text):
            return unescaped(text)
        case list(items):
            if messages := list(filter(None, map(read_message, items))):
                return _said_by(messages, field)
            if len(items) == 1 or (items and field == "logged_answer" and not text_of(items)):
                return _said_in(items[0], field, columns)
            return text_of([item for item in items if isinstance(item, dict)]) or None
        case dict(record):
            return _said_in_record(record, field, columns)
    return None


def _said_in_record(record: Record, field: LogField, columns: Columns) -> str | None:
    message = read_message(record)
    if message and message.text and message.speaker in vocabulary().askers + vocabulary().repliers:
        return _said_by([message], field)
    meanings = [(m, key) for key in record if (m := columns.meaning(key)) and m.field == field]
    holders = vocabulary().messages.holders[field]
    keys = dict.fromkeys([key for _, key in sorted(meanings)] + holders)
    # An application that passes one value passes the question, whatever it calls it.
    for key in keys if len(record) > 1 else record:
        if key != "error" and key in record and (said := _said_in(record[key], field, columns)):
            return said
    return None


def _said_by(messages: Sequence[Message], field: LogField) -> str | None:
    last = last_question(messages)
    if field == "query":
        return None if last is None else messages[last].text
    return answer_of(messages if last is None else messages[last + 1 :])


def _structure(value: Any) -> Any:
    """What a text holds, if it is JSON or an object as Python prints one."""
    value = embedded(value)
    is_printed = isinstance(value, str) and value.startswith(("{'", "[{'"))
    if is_printed and len(value) <= MAX_PRINTED_CHARS and not is_too_deep(value):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return embedded(json.dumps(ast.literal_eval(value)))
    return value


def last_question(messages: Sequence[Message]) -> int | None:
    return max((n for n, message in enumerate(messages) if message.is_question), default=None)


def answer_of(messages: Iterable[Message]) -> str | None:
    """All that the assistant said in a turn, which may be several messages around tool calls."""
    texts = (without_thinking(message.text) for message in messages if message.is_reply)
    return "\n\n".join(filter(None, texts)) or None


def without_thinking(text: str) -> str:
    text = _THINKING.sub("", text) if "</think>" in text else text
    return (_FOLDED_THINKING.sub("", text) if "</details>" in text else text).strip()


def model_in(*values: Any) -> str | None:
    """The model that a message, a response or a step names: itself, or in what it holds."""
    words = vocabulary().messages
    # A message's own text may be JSON about some other kind of model.
    holders = words.metadata + [
        k for k in words.holders["logged_answer"] if k not in words.contents
    ]
    # Breadth first, so that what a record says itself comes before what lies inside it.
    for value in values:
        places = [value]
        for place in map(embedded, places):
            if isinstance(place, list):
                places += reversed(place)  # of several replies, the last counts
            elif isinstance(place, dict):
                for name in map(place.get, words.models):
                    if name and isinstance(name, str):
                        return name
                places += filter(None, map(place.get, holders))
    return None


def rating_in(record: Record, columns: Columns) -> Any:
    """The feedback on a message, as written."""
    for place in record, *map(record.get, vocabulary().messages.metadata):
        for key, value in place.items() if isinstance(place, dict) else ():
            if value not in (None, "") and columns.fields_among([key]) == {"feedback"}:
                return value
    return None
