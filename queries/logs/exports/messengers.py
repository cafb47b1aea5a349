"""Telegram Desktop and Slack exports."""

import html
import re
from collections.abc import Iterator
from typing import Any

from opora.queries.logs.exports.export import Export, Memory
from opora.queries.logs.exports.messages import Asked, Passed, Turn
from opora.queries.logs.values import Record, as_record, first, others

TELEGRAM_CHAT_TYPE = re.compile(r"\w+_(chat|group|supergroup|channel|messages|codes)|replies")
TELEGRAM_DIALOGUES = ("personal_chat", "bot_chat", "saved_messages")
SLACK_HUMAN_SUBTYPES = (None, "file_share", "thread_broadcast", "me_message")
_SLACK_MARKUP = re.compile(r"<([@#!]?)([^<>|]*)(?:\|([^<>]*))?>")
_SLACK_ADDRESSEES = re.compile(r"^(\s*<[@!][^<>]*>[,:]?)+")


def is_telegram_chat(chat: Record) -> bool:
    return bool(TELEGRAM_CHAT_TYPE.fullmatch(str(chat.get("type"))))


def _telegram_turns(chat: Record, memory: Memory) -> Iterator[Turn]:
    if not chat["messages"]:
        yield Passed("chat without messages", chat)
    for message in map(as_record, chat["messages"]):
        conversation = _telegram_conversation(chat, message, memory)
        text = _telegram_text(message.get("text"))
        if message.get("type") != "message":
            yield Passed("service message", message)
        elif chat["type"] == "bot_chat" and message.get("from_id") == f"user{chat.get('id')}":
            yield Passed("bot message", message)
        elif not text.strip():
            yield Passed("message without text", message)
        else:
            fields = {
                "query": text,
                "timestamp": first(message, "date_unixtime", "date"),
                "conversation_id": conversation,
                "user": first(message, "from_id", "from"),
            }
            used = ("type", "text", "text_entities", "date", "date_unixtime", "from_id")
            yield Asked(fields, others(message, *used) | {"chat": chat.get("name")})


def _telegram_conversation(chat: Record, message: Record, memory: Memory) -> str:
    """A dialogue is one conversation. In a group, each chain of replies is."""
    chat_id = str(chat.get("id"))
    if chat["type"] in TELEGRAM_DIALOGUES:
        return chat_id
    thread = own = str(message.get("id"))
    if parent := message.get("reply_to_message_id"):
        thread = memory.thread_of_reply.get((chat_id, str(parent)), str(parent))
        memory.thread_of_reply[chat_id, own] = thread
    return f"{chat_id}/{thread}"


def _telegram_text(text: Any) -> str:
    match text:
        case str(plain) | {"text": str(plain)}:
            return plain
        case list(parts):
            return "".join(map(_telegram_text, parts))
    return ""


def _slack_turns(message: Record, memory: Memory) -> Iterator[Turn]:
    text = _slack_text(str(message.get("text") or ""))
    if message.get("bot_id") or message.get("subtype") == "bot_message":
        yield Passed("bot message", message)
    elif (message.get("subtype") or None) not in SLACK_HUMAN_SUBTYPES:
        yield Passed("service message", message)
    elif not text.strip():
        yield Passed("message without text", message)
    else:
        channel = message.get("channel") or memory.log.file.path.parent.name
        fields = {
            "query": text,
            "timestamp": message["ts"],
            "conversation_id": f"{channel}/{first(message, 'thread_ts', 'ts')}",
        }
        used = ("type", "text", "ts", "blocks", "user_profile")
        yield Asked(fields, others(message, *used) | {"channel": channel})


def _slack_text(text: str) -> str:
    def shown(markup: re.Match[str]) -> str:
        sigil, target, label = markup.groups()
        return sigil.replace("!", "@") + str(label or target).removeprefix("@")

    # Slack escapes just three characters; html.unescape alone would also turn "&copy=1" into ©.
    plain = _SLACK_MARKUP.sub(shown, _SLACK_ADDRESSEES.sub("", text))
    return re.sub("&(amp|lt|gt);", lambda entity: html.unescape(entity[0]), plain)


TELEGRAM = Export(
    ({"type", "messages"},),
    _telegram_turns,
    lambda chat: is_telegram_chat(chat) and isinstance(chat["messages"], list),
)
SLACK = Export(({"type", "ts"},), _slack_turns, lambda message: message["type"] == "message")
