"""OpenAI chat files (a chat a line) and batch inputs (a request a line)."""

from collections.abc import Iterator
from typing import Any

from opora.queries.logs.exports.export import Export, Memory
from opora.queries.logs.exports.messages import (
    Asked,
    Passed,
    Turn,
    message_in,
)
from opora.queries.logs.values import Record, as_record, embedded, first, others


def _chat_turns(chat: Record, memory: Memory) -> Iterator[Turn]:
    turns = embedded(chat["messages"])
    messages = [message_in(turn) for turn in turns]
    questions = [message.text for message in messages if not message.why_no_question()]
    shared = others(chat, "messages", "tools", "functions")
    fields: Record = {}
    if len(questions) > 1 and "conversation_id" not in memory.log.columns.fields_among(shared):
        fields["conversation_id"] = first(chat, "id") or memory.chat_id(questions)
    if not turns:
        yield Passed("chat without messages", chat)
    for turn, message in zip(turns, messages, strict=True):
        if reason := message.why_no_question():
            yield Passed(reason, turn)
            continue
        own = others(as_record(turn), "role", "content", "parts", "text", "from", "value", "name")
        user = as_record(turn).get("name")
        yield Asked(fields | {"query": message.text, "user": user}, shared | own)


def _batch_turns(request: Record, _: Memory) -> Iterator[Turn]:
    body = as_record(request["body"])
    given: Any = first(body, "messages", "input", "prompt")
    turns = given if isinstance(given, list) else [{"role": "user", "content": given}]
    messages = [message_in(turn) for turn in turns]
    last = max((n for n, message in enumerate(messages) if message.is_from_user), default=None)
    if not turns:
        yield Passed("chat without messages", request)
    for number, (turn, message) in enumerate(zip(turns, messages, strict=True)):
        if reason := message.why_no_question():
            yield Passed(reason, turn)
        elif number != last:
            yield Passed("earlier turn of a request", turn)
        else:
            user = first(body, "user", "safety_identifier")
            fields = {"query": message.text, "id": request["custom_id"], "user": user}
            extra = others(request, "custom_id", "body") | {"model": body.get("model")}
            yield Asked(fields, extra)


CHAT = Export(
    ({"messages"},), _chat_turns, lambda chat: isinstance(embedded(chat["messages"]), list)
)
BATCH = Export(({"custom_id", "body"},), _batch_turns)
