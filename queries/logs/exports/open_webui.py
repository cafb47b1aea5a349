"""Open WebUI: a chat is a tree of messages, of which the user last saw one branch."""

from collections.abc import Iterator

from opora.queries.logs.exports.export import Export, Memory
from opora.queries.logs.exports.messages import (
    Asked,
    Passed,
    Turn,
    message_in,
)
from opora.queries.logs.values import Record, as_record, first


def _turns(entry: Record, memory: Memory) -> Iterator[Turn]:
    chat = _chat(entry)
    tree = _tree(chat)
    branch = _branch(tree, as_record(chat.get("history")).get("currentId")) or tree
    messages = {key: message_in(turn) for key, turn in branch.items()}
    conversation = first(entry, "id") or first(chat, "id")
    conversation = conversation or memory.chat_id([message.text for message in messages.values()])
    if not tree:
        yield Passed("chat without messages", entry)
    for key, turn in branch.items():
        if reason := messages[key].why_no_question():
            yield Passed(reason, turn)
            continue
        fields = {
            "query": messages[key].text,
            "id": turn.get("id", key),
            "timestamp": turn.get("timestamp"),
            "conversation_id": conversation,
            "user": entry.get("user_id"),
        }
        yield Asked(fields, {"title": first(entry, "title") or chat.get("title")})
    for key, turn in tree.items():
        if key not in branch:
            yield Passed("turn on an abandoned branch", turn)


def _chat(entry: Record) -> Record:
    # Old exports lack the wrapper.
    return as_record(entry.get("chat")) or entry


def _tree(chat: Record) -> dict[str, Record]:
    turns = as_record(as_record(chat.get("history")).get("messages"))
    if not turns and isinstance(chat.get("messages"), list):
        turns = {str(number): turn for number, turn in enumerate(chat["messages"], 1)}
    return {key: as_record(turn) for key, turn in turns.items()}


def _branch(tree: dict[str, Record], last: object) -> dict[str, Record]:
    upwards: dict[str, Record] = {}
    while isinstance(last, str) and last in tree and last not in upwards:
        upwards[last] = tree[last]
        last = tree[last].get("parentId")
    return dict(reversed(upwards.items()))


def _fits(entry: Record) -> bool:
    chat = _chat(entry)
    is_wrapped = chat is not entry
    return "messages" in as_record(chat.get("history")) or (is_wrapped and "messages" in chat)


OPEN_WEBUI = Export(({"chat"}, {"history"}), _turns, _fits)
