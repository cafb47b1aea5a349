"""How Telegram, Slack, Discord and Mattermost each write a post."""

import html
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from typing import Any

from opora.queries.logs.exports.export import Export, Memory, Passed, Turn
from opora.queries.logs.exports.posts import Channels, Post
from opora.queries.logs.values import Record, as_record, as_records, as_text, first, others, to_json

TELEGRAM_CHAT_TYPE = re.compile(r"\w+_(chat|group|supergroup|channel|messages|codes)|replies")
TELEGRAM_DIALOGUES = ("personal_chat", "bot_chat", "saved_messages")
SLACK_HUMAN_SUBTYPES = (None, "file_share", "thread_broadcast", "me_message")
# The last two are a bot's reply to a command, by its name and by its number.
DISCORD_SPOKEN_TYPES = ("Default", "Reply", "ChatInputCommand", "20")
# Telegram marks "@Transactional" as a mention too. A bot's name must end in "bot".
_TELEGRAM_BOT_NAME = re.compile(r"(?i)(?<![\w`])@\w*bot\b(?![.(]\w)[,:]? *")
_SLACK_MARKUP = re.compile(r"<([@#!]?)([^<>|]*)(?:\|([^<>]*))?>")
_ADDRESSEES = re.compile(r"^(\s*<[@!][^<>]*>[,:]?)+|(?<=[?.!])(\s*<@[^<>]*>)+\s*$")
_MATTERMOST_ADDRESSEES = re.compile(r"^(\s*@[a-z][a-z0-9._-]*[,:]?(?=\s|$))+")


def _seconds(moment: Any) -> float | None:
    with suppress(TypeError, ValueError, OverflowError):
        return float(moment)
    with suppress(TypeError, ValueError, OverflowError):
        return datetime.fromisoformat(moment).timestamp()
    return None


def is_telegram_chat(chat: Record) -> bool:
    return bool(TELEGRAM_CHAT_TYPE.fullmatch(str(chat.get("type"))))


def _telegram_turns(chat: Record, memory: Memory) -> Iterator[Turn]:
    if not chat["messages"]:
        yield Passed("chat without messages", chat)
    for message in map(as_record, chat["messages"]):
        parts = message.get("text")
        opening = as_record(parts[0]).get("type") if parts and isinstance(parts, list) else None
        text = _telegram_text(parts[1:] if opening == "mention_name" else parts)  # type: ignore[index]
        time = first(message, "date_unixtime", "date")
        used = ("type", "text", "text_entities", "date", "date_unixtime", "from_id")
        post = Post(
            channel=str(chat.get("id")),
            id=str(message.get("id")),
            text=_TELEGRAM_BOT_NAME.sub("", text).lstrip(
                ",: " if opening == "mention_name" else ""
            ),
            user=first(message, "from_id", "from"),
            time=time,
            seconds=_seconds(time),
            extra=others(message, *used) | {"chat": chat.get("name")},
            is_bot=chat["type"] == "bot_chat" and message.get("from_id") == f"user{chat.get('id')}",
            is_service=message.get("type") != "message",
            is_dialogue=chat["type"] in TELEGRAM_DIALOGUES,
            parent=as_text(message.get("reply_to_message_id")),
            may_be_command=opening not in ("code", "pre"),
            reactions=[
                (r.get("emoji"), r.get("count")) for r in as_records(message.get("reactions"))
            ],
        )
        yield from memory.of(Channels).turns(post, message)


def _telegram_text(text: Any) -> str:
    match text:
        case str(plain) | {"text": str(plain)}:
            return plain
        case list(parts):
            return "".join(map(_telegram_text, parts))
    return ""


def _telegram_bot_turns(update: Record, memory: Memory) -> Iterator[Turn]:
    """An update that a bot received, or a message that it logged."""
    message = (
        as_record(first(update, "message", "business_message")) if "update_id" in update else update
    )
    if not message:
        yield Passed("edited message" if "edited_message" in update else "service message", update)
        return
    chat, sender = as_record(message.get("chat")), as_record(message.get("from"))
    entities = as_records(message.get("entities"))
    post = Post(
        channel=str(chat.get("id")),
        id=str(message.get("message_id")),
        text=_TELEGRAM_BOT_NAME.sub("", str(first(message, "text", "caption") or "")),
        user=sender.get("id"),
        time=message.get("date"),
        seconds=_seconds(message.get("date")),
        extra=others(update, *message, "message", "business_message")
        | {"id": message.get("message_id"), "chat": chat.get("title")},
        is_bot=bool(sender.get("is_bot")),
        is_service="forum_topic_created" in message,
        is_dialogue=chat.get("type") == "private",
        parent=as_text(as_record(message.get("reply_to_message")).get("message_id")),
        may_be_command=not any(e.get("type") == "code" and not e.get("offset") for e in entities),
    )
    yield from memory.of(Channels).turns(post, update)


def _slack_turns(message: Record, memory: Memory) -> Iterator[Turn]:
    channel = message.get("channel") or memory.log.file.path.parent.name
    is_bot = bool(message.get("bot_id")) or message.get("subtype") == "bot_message"
    used = ("type", "text", "ts", "blocks", "user_profile")
    post = Post(
        channel=str(channel),
        id=str(message["ts"]),
        text=_slack_text(str(message.get("text") or "")),
        user=message.get("user"),
        time=message["ts"],
        seconds=_seconds(message["ts"]),
        extra=others(message, *used, "user") | {"channel": channel},
        is_bot=is_bot,
        is_service=not is_bot and (message.get("subtype") or None) not in SLACK_HUMAN_SUBTYPES,
        thread=str(first(message, "thread_ts", "ts")),
        reactions=[(r.get("name"), r.get("count")) for r in as_records(message.get("reactions"))],
    )
    return memory.of(Channels).turns(post, message)


def _slack_text(text: str) -> str:
    def shown(markup: re.Match[str]) -> str:
        sigil, target, label = markup.groups()
        return sigil.replace("!", "@") + str(label or target).removeprefix("@")

    # Slack escapes just three characters; html.unescape alone would also turn "&copy=1" into ©.
    plain = _SLACK_MARKUP.sub(shown, _ADDRESSEES.sub("", text))
    return re.sub("&(amp|lt|gt);", lambda entity: html.unescape(entity[0]), plain)


def _discord_turns(export: Record, memory: Memory) -> Iterator[Turn]:
    """As DiscordChatExporter writes a channel."""
    channel = as_record(export["channel"])
    if not export["messages"]:
        yield Passed("chat without messages", export)
    for message in as_records(export["messages"]):
        author = as_record(message.get("author"))
        is_bot = bool(author.get("isBot"))
        embeds = (str(e.get("description") or "") for e in as_records(message.get("embeds")))
        post = Post(
            channel=str(channel.get("id")),
            id=str(message.get("id")),
            text=_discord_text(message) or ("\n\n".join(embeds) if is_bot else ""),
            user=author.get("id"),
            time=message.get("timestamp"),
            seconds=_seconds(message.get("timestamp")),
            extra={
                "id": message.get("id"),
                "from": author.get("name"),
                "channel": channel.get("name"),
            },
            is_bot=is_bot,
            is_service=str(message.get("type") or "Default") not in DISCORD_SPOKEN_TYPES,
            is_dialogue=bool(re.search("Thread$|^DirectText", str(channel.get("type")))),
            parent=as_text(as_record(message.get("reference")).get("messageId")),
            reactions=[
                (as_record(reaction.get("emoji")).get("name"), reaction.get("count"))
                for reaction in as_records(message.get("reactions"))
            ],
        )
        yield from memory.of(Channels).turns(post, message)


def _discord_text(message: Record) -> str:
    text = _ADDRESSEES.sub("", str(message.get("content") or ""))
    people = as_records(message.get("mentions"))
    names = {
        str(person[key]) for person in people for key in ("nickname", "name") if person.get(key)
    }
    spelt = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    return re.sub(rf"^(\s*@({spelt})(?!\w)[,:]?)+", "", text) if names else text


def _mattermost_turns(record: Record, memory: Memory) -> Iterator[Turn]:
    """A page of the API, one post of it, or a line of a bulk export."""
    if "posts" in record:
        posts = as_records(list(as_record(record["posts"]).values()))
    elif root := as_record(first(record, "post", "direct_post")):
        root = {"id": root.get("create_at"), "channel": to_json(root.get("channel_members"))} | root
        in_thread = {"channel": root["channel"], "root_id": root["id"]}
        replies = as_records(root.pop("replies", None))
        posts = [root, *({"id": r.get("create_at")} | r | in_thread for r in replies)]
    else:
        posts = [record] if "message" in record else []
    if not posts:
        yield Passed("service message", record)
    for message in sorted(posts, key=lambda message: _seconds(message.get("create_at")) or 0):
        props, milliseconds = as_record(message.get("props")), _seconds(message.get("create_at"))
        reactions = message.get("reactions") or as_record(message.get("metadata")).get("reactions")
        kind = str(message.get("type") or "")
        post = Post(
            channel=str(first(message, "channel_id", "channel")),
            id=str(message.get("id")),
            text=_MATTERMOST_ADDRESSEES.sub("", str(message.get("message") or "")),
            user=first(message, "user_id", "user"),
            time=message.get("create_at"),
            seconds=milliseconds and milliseconds / 1000,
            extra={"id": message.get("id"), "channel": first(message, "channel_id", "channel")},
            is_bot=kind == "custom_llmbot"
            or first(props, "from_bot", "from_webhook") in ("true", True),
            is_service=kind.startswith("system_") or bool(message.get("delete_at")),
            thread=str(first(message, "root_id", "id")),
            reactions=[(reaction.get("emoji_name"), 1) for reaction in as_records(reactions)],
        )
        yield from memory.of(Channels).turns(post, message)


TELEGRAM = Export(
    ({"type", "messages"},),
    _telegram_turns,
    lambda chat: is_telegram_chat(chat) and isinstance(chat["messages"], list),
)
TELEGRAM_BOT = Export(
    ({"update_id"}, {"message_id", "chat", "date"}),
    _telegram_bot_turns,
    lambda update: any(isinstance(value, dict) for value in update.values()),
)
SLACK = Export(({"type", "ts"},), _slack_turns, lambda message: message["type"] == "message")
DISCORD = Export(({"guild", "channel", "messages"},), _discord_turns)
MATTERMOST = Export(
    (
        {"order", "posts"},
        {"create_at", "channel_id", "root_id", "message"},
        *({"type", kind} for kind in ("post", "direct_post", "version", "team", "channel", "user")),
    ),
    _mattermost_turns,
    lambda record: "create_at" in record or "posts" in record or str(record["type"]) in record,
)
