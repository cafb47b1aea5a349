"""Lists of messages: chat files, tuning sets, batches, and the request logs of gateways.

A chat is logged once, and each user turn in it is a question. A request repeats its conversation so
far, and only its last user turn is new.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple

from opora.layers.core.ids import digest
from opora.queries.logs.columns import Columns, plain
from opora.queries.logs.exports.export import Asked, Export, Memory, Passed, Replied, Turn
from opora.queries.logs.exports.messages import (
    Message,
    answer_in,
    answer_of,
    last_question,
    message_in,
    model_in,
    rating_in,
)
from opora.queries.logs.settings import LogField
from opora.queries.logs.values import Record, as_record, embedded, first, others, to_json
from opora.queries.logs.vocabulary import vocabulary

EARLIER_TURN = "earlier turn of a request"
_LISTS = ("messages", "conversations", "conversation", "chat_messages", "request")
_ENVELOPES = ("request", "request_body", "requestBody", "body")
_SPEAKER_KEYS = ("role", "from", "sender", "speaker", "name")


class Chats:
    """The chats that a file has held so far."""

    def __init__(self, _: Memory) -> None:
        self._names: Counter[str] = Counter()
        # By the key of a chat's last question: its conversation, and a digest of any reply.
        self.endings: dict[str, tuple[Any, str | None]] = {}

    def new_id(self, *content: str) -> str:
        """An id for a chat that has none. It comes from the content, to survive a move."""
        name = digest(*content)
        self._names[name] += 1
        return name if self._names[name] == 1 else f"{name}-{self._names[name]}"


def replies_by_question(messages: Sequence[Message], columns: Columns) -> dict[int, Replied]:
    """For the index of each question, what came of it before the user spoke again."""
    starts = [index for index, message in enumerate(messages) if message.is_from_user]
    found = {}
    for start, end in pairwise([*starts, len(messages)]):
        if messages[start].is_question:
            replies = [message for message in messages[start + 1 : end] if message.is_reply]
            records = [reply.record for reply in reversed(replies)]
            ratings = (rating_in(record, columns) for record in records)
            rating = next((rating for rating in ratings if rating is not None), None)
            found[start] = Replied(None, answer_of(replies), rating, model_in(*records))
    return found


def with_reply(fields: Record, extra: Record, reply: Replied) -> Asked:
    answered = {"logged_answer": reply.answer, "feedback": reply.feedback}
    return Asked(answered | fields, extra | {"model": reply.model or extra.get("model")})


class _Transcript(NamedTuple):
    turns: list[Any]
    rest: Record  # of the record, with what stood beside the turns in a request's body
    is_request: bool


def _find_turns(record: Record) -> _Transcript | None:
    for key in _LISTS:
        turns = embedded(record.get(key))
        if isinstance(turns, list) and (key.endswith("messages") or any(map(_has_speaker, turns))):
            # A tuning set has a `response` too, but need not hold its earlier turns anywhere else.
            is_request = key != "request" and not _request_signs().isdisjoint(map(plain, record))
            return _Transcript(turns, others(record, key, "tools", "functions"), is_request)
    for key in _ENVELOPES:
        if (body := as_record(record.get(key))) and (inside := _find_turns(body)):
            return _Transcript(inside.turns, inside.rest | others(record, key), is_request=True)
    return None


@cache
def _request_signs() -> frozenset[str]:
    return frozenset(map(plain, vocabulary().messages.request_signs))


def _has_speaker(turn: Any) -> bool:
    return bool(message_in(turn).record)


def _value_of(field: LogField, record: Record, columns: Columns) -> Any:
    return first(record, *(key for key in record if field in columns.fields_among([key])))


def _chat_turns(record: Record, memory: Memory) -> Iterator[Turn]:
    transcript = _find_turns(record)
    if not transcript or not (turns := transcript.turns):
        yield Passed("chat without messages", record)
        return
    messages = [message_in(turn) for turn in turns]
    chat = _Chat(transcript, messages, memory) if any(m.is_question for m in messages) else None
    for index, (turn, message) in enumerate(zip(turns, messages, strict=True)):
        if chat is None or not message.is_question:
            yield Passed(message.why_no_question(), turn)
        elif index >= chat.first_new:
            yield chat.asked(index, as_record(turn))
        else:
            yield Passed(EARLIER_TURN, turn)
            yield from chat.late_reply(index)


class _Chat:
    """A record with at least one question, seen against those before it."""

    def __init__(self, transcript: _Transcript, messages: list[Message], memory: Memory) -> None:
        shared = transcript.rest
        self._shared, self._messages, self._columns = shared, messages, memory.columns
        self._replies = replies_by_question(messages, self._columns)
        self._last = last = max(self._replies)
        session = self._said("conversation_id")
        owner = to_json([session, self._said("user")])
        self._keys = _question_keys(messages, owner, has_session=session is not None)
        is_request = transcript.is_request and not messages[-1].is_reply

        chats = memory.of(Chats)
        self._resumes_after = self._last_seen(chats)
        self.first_new = max(self._resumes_after + 1, last if is_request else 0)
        self._conversation: Any = None
        if self._resumes_after >= 0:
            self._conversation, _ = chats.endings.pop(self._keys[self._resumes_after])
        if session is None and self._conversation is None:
            self._conversation = self._new_conversation(chats, is_request)
        answer = self._replies[last].answer if messages[-1].is_reply else None
        chats.endings[self._keys[last]] = self._conversation, answer and digest(answer)

        response = self._said("logged_answer") or shared.get("choices")
        self._replies[last] = self._replies[last]._replace(
            answer=answer_in(response, self._columns) or answer,
            model=self._replies[last].model or model_in(shared, response),
        )

    def _said(self, field: LogField) -> Any:
        return _value_of(field, self._shared, self._columns)

    def _new_conversation(self, chats: Chats, is_request: bool) -> Any:
        """An id for a chat that names no session; None for a lone question that cannot go on."""
        messages = self._messages
        if is_request or ("model" in self._shared and not messages[-1].is_reply):
            origin = [self._said(field) for field in ("id", "timestamp", "user")]
            return chats.new_id(messages[self._last].text, to_json(origin))
        if len(self._replies) > 1:
            questions = (messages[index].text for index in self._replies)
            return first(self._shared, "id", "uuid") or chats.new_id(*questions)
        return None

    def _last_seen(self, chats: Chats) -> int:
        """The index of the question on which an earlier record ended, or -1."""
        # A tool's result goes back to the model under the same question.
        is_mid_turn = self._messages[-1].speaker in ("tool", "function")
        for index, reply in reversed(self._replies.items()):
            ending = chats.endings.get(self._keys[index])
            may_be_seen = index < self._last or is_mid_turn
            if ending and may_be_seen and ending[1] in (None, digest(reply.answer or "")):
                return index
        return -1

    def asked(self, index: int, turn: Record) -> Asked:
        message = self._messages[index]
        fields = {"query": message.text, "user": turn.get("name"), "message": self._keys[index]}
        own = others(turn, *_SPEAKER_KEYS, *vocabulary().messages.contents)
        fields["conversation_id"] = self._conversation
        asked = with_reply(fields, self._shared | own, self._replies[index])
        # What the record says of a reply or its rating, it says of the last.
        for field in ("logged_answer", "feedback") if index < self._last else ():
            if asked.fields[field] is None:
                said = _value_of(field, own, self._columns)
                asked.fields[field] = "" if said is None else said
        return asked

    def late_reply(self, index: int) -> Iterator[Replied]:
        """A log without responses still has each of them in the next request's history."""
        if index == self._resumes_after:
            reply = self._replies[index]
            yield reply._replace(message=self._keys[index], is_echo=index < self._last)


def _question_keys(messages: Sequence[Message], owner: str, has_session: bool) -> dict[int, str]:
    """A key for each question that is the same in every record that repeats it.

    Within a session the text is enough, which also holds when old turns fall out of the history.
    """
    keys, so_far = {}, owner
    for index, message in enumerate(messages):
        if message.is_question:
            keys[index] = so_far = digest(owner if has_session else so_far, *message.text.split())
    return keys


def _batch_turns(request: Record, _: Memory) -> Iterator[Turn]:
    body = as_record(request["body"])
    given: Any = first(body, "messages", "input", "prompt")
    turns = given if isinstance(given, list) else [{"role": "user", "content": given}]
    messages = [message_in(turn) for turn in turns]
    last = last_question(messages)
    if not turns:
        yield Passed("chat without messages", request)
    for number, (turn, message) in enumerate(zip(turns, messages, strict=True)):
        if number != last:
            yield Passed(EARLIER_TURN if message.is_question else message.why_no_question(), turn)
            continue
        user = first(body, "user", "safety_identifier")
        fields = {"query": message.text, "id": request["custom_id"], "user": user}
        extra = others(request, "custom_id", "body") | {"model": body.get("model")}
        yield Asked(fields | {"message": f"batch/{request['custom_id']}"}, extra)


def _batch_output(result: Record, memory: Memory) -> Iterator[Turn]:
    body = as_record(result["response"]).get("body")
    yield Passed("response to a request", result)
    yield Replied(f"batch/{result['custom_id']}", answer_in(body, memory.columns))


CHAT = Export(
    (
        *({key} for key in (*_LISTS, *_ENVELOPES) if key not in ("conversation", "body")),
        {"conversation", "conversation_id"},
        {"conversation", "model"},
        {"body", "response"},
    ),
    _chat_turns,
    lambda record: _find_turns(record) is not None,
)
BATCH = Export(({"custom_id", "body"},), _batch_turns)
BATCH_OUTPUT = Export(({"custom_id", "response", "error"},), _batch_output)
