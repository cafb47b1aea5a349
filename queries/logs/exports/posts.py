"""What all messengers share: which post is a question, in which thread, and what answers it."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from opora.queries.logs.exports.export import Asked, Memory, Passed, Replied, Turn
from opora.queries.logs.feedback import rating_of_reactions
from opora.queries.logs.values import Record

# In a channel, a bot that names no message answers the latest only if it is this prompt.
# Otherwise it is more likely a build's notice.
MAX_REPLY_SECONDS = 300
_COMMAND = re.compile(r"\s*/([a-z][a-z0-9_]{0,31})(?:@\w+)?(?:\s+|$)")


class Post(NamedTuple):
    """A message in any messenger, without the names of those it was addressed to."""

    channel: str
    id: str
    text: str
    user: Any
    time: Any  # as written
    seconds: float | None
    extra: Record
    is_bot: bool = False
    is_service: bool = False
    is_dialogue: bool = False  # the whole channel is one conversation
    thread: str | None = None  # where the messenger keeps threads
    parent: str | None = None  # where it keeps only chains of replies
    may_be_command: bool = False
    reactions: Sequence[tuple[Any, Any]] = ()  # each emoji with its count


class Channels:
    """The posts that a file has held so far."""

    def __init__(self, memory: Memory) -> None:
        self._skipped_users = memory.log.settings.skip_users
        self._thread_of: dict[str, str] = {}
        # The last person's post in each channel and each conversation, and its time.
        self._latest: dict[str, tuple[str, float | None]] = {}
        self._answered_by: dict[str, str | None] = {}

    def turns(self, post: Post, record: Record) -> Iterator[Turn]:
        if post.is_service:
            yield Passed("service message", record)
            return
        name, conversation = f"{post.channel}/{post.id}", self._conversation(post)
        if post.is_bot or str(post.user) in self._skipped_users:
            yield Passed("bot message" if post.is_bot else "skipped user", record)
            asked = self._answered_by[name] = self._asked(post, conversation)
            if asked or post.thread not in (None, post.id):
                rating = rating_of_reactions(post.reactions)
                yield Replied(asked, post.text, rating, None, conversation, post.time)
            return
        self._latest[post.channel] = self._latest[conversation] = name, post.seconds
        command = _COMMAND.match(post.text) if post.may_be_command else None
        text = post.text[command.end() :] if command else post.text
        # What follows /start is the payload of a link.
        if command and (command[1] == "start" or not text):
            yield Passed("bot command", record)
        elif not text.strip():
            yield Passed("message without text", record)
        else:
            fields = {"query": text, "timestamp": post.time, "user": post.user, "message": name}
            extra = post.extra | {"command": command and command[1]}
            yield Asked(fields | {"conversation_id": conversation}, extra)

    def _conversation(self, post: Post) -> str:
        if post.is_dialogue:
            return post.channel
        if post.thread:
            return f"{post.channel}/{post.thread}"
        # Every post in a forum topic replies to the service message that opened it, so only a
        # parent known to be an ordinary post makes a chain.
        name = f"{post.channel}/{post.id}"
        self._thread_of[name] = self._thread_of.get(f"{post.channel}/{post.parent}", name)
        return self._thread_of[name]

    def _asked(self, post: Post, conversation: str) -> str | None:
        parent = f"{post.channel}/{post.parent}"
        if post.parent and (post.is_dialogue or parent in self._thread_of):
            return self._answered_by.get(parent, parent)
        if post.is_dialogue or post.thread not in (None, post.id):
            return self._latest.get(conversation, (None,))[0]
        latest, then = self._latest.get(post.channel, (None, None))
        is_prompt = then and post.seconds and 0 <= post.seconds - then <= MAX_REPLY_SECONDS
        return latest if is_prompt else None
