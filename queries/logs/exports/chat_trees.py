"""Open WebUI and ChatGPT: a chat is a tree of messages, of which the user last saw one branch."""

from collections.abc import Iterator

from opora.queries.logs.exports.chats import Chats, replies_by_question, with_reply
from opora.queries.logs.exports.export import Export, Memory, Passed, Replied, Turn
from opora.queries.logs.exports.messages import Message, message_in
from opora.queries.logs.feedback import thumb
from opora.queries.logs.values import Record, as_record, first


def _branch(parents: dict[str, object], last: object) -> list[str]:
    """The keys from the root down to the last message, or all of them if that is not known."""
    upwards: dict[str, None] = {}
    while isinstance(last, str) and last in parents and last not in upwards:
        upwards[last] = None
        last = parents[last]
    return list(reversed(upwards) if upwards else parents)


def _tree_turns(
    entry: Record,
    tree: dict[str, Record],
    shown: dict[str, Message],
    conversation: object,
    memory: Memory,
) -> Iterator[Turn]:
    keys, messages = list(shown), list(shown.values())
    conversation = conversation or memory.of(Chats).new_id(*(m.text for m in messages))
    replies = replies_by_question(messages, memory.columns)
    # Feedback that is kept apart names the message that ended the turn.
    ends = dict(zip(replies, [*list(replies)[1:], len(keys)], strict=False))
    if not tree:
        yield Passed("chat without messages", entry)
    for index, (key, message) in enumerate(shown.items()):
        if index not in replies:
            yield Passed(message.why_no_question(), tree[key])
            continue
        fields = {
            "query": message.text,
            "id": tree[key].get("id", key),
            "timestamp": first(tree[key], "timestamp", "create_time"),
            "conversation_id": conversation,
            "user": entry.get("user_id"),
            "message": f"{conversation}/{keys[ends[index] - 1]}",
        }
        yield with_reply(fields, {"title": entry.get("title")}, replies[index])
    for key, turn in tree.items():
        if key not in shown:
            yield Passed("turn on an abandoned branch", turn)


def _open_webui_turns(entry: Record, memory: Memory) -> Iterator[Turn]:
    chat = _open_webui_chat(entry)
    history = as_record(chat.get("history"))
    turns = as_record(history.get("messages"))
    if not turns and isinstance(chat.get("messages"), list):
        turns = {str(number): turn for number, turn in enumerate(chat["messages"], 1)}
    tree = {key: as_record(turn) for key, turn in turns.items()}
    parents = {key: turn.get("parentId") for key, turn in tree.items()}
    shown = {
        key: message_in(tree[key] | {"feedback": thumb(as_record(tree[key].get("annotation")))})
        for key in _branch(parents, history.get("currentId"))
    }
    titled = entry | {"title": first(entry, "title") or chat.get("title")}
    return _tree_turns(titled, tree, shown, first(entry, "id") or first(chat, "id"), memory)


def _open_webui_chat(entry: Record) -> Record:
    # Old exports lack the wrapper.
    return as_record(entry.get("chat")) or entry


def _is_open_webui(entry: Record) -> bool:
    chat = _open_webui_chat(entry)
    is_wrapped = chat is not entry
    return "messages" in as_record(chat.get("history")) or (is_wrapped and "messages" in chat)


def _chatgpt_turns(entry: Record, memory: Memory) -> Iterator[Turn]:
    nodes = {key: as_record(node) for key, node in as_record(entry["mapping"]).items()}
    tree = {key: as_record(node["message"]) for key, node in nodes.items() if node.get("message")}
    branch = _branch(
        {key: node.get("parent") for key, node in nodes.items()}, entry["current_node"]
    )
    shown = {key: _chatgpt_message(tree[key]) for key in branch if key in tree}
    return _tree_turns(entry, tree, shown, first(entry, "conversation_id", "id"), memory)


def _chatgpt_message(turn: Record) -> Message:
    is_hidden = as_record(turn.get("metadata")).get("is_visually_hidden_from_conversation")
    is_for_a_tool = turn.get("recipient") not in (None, "all")
    return Message("hidden", "", turn) if is_hidden or is_for_a_tool else message_in(turn)


def _chatgpt_feedback(vote: Record, _: Memory) -> Iterator[Turn]:
    yield Passed("feedback", vote)
    message = f"{vote['conversation_id']}/{first(vote, 'message_id', 'id')}"
    yield Replied(message, feedback=vote["rating"])


OPEN_WEBUI = Export(({"chat"}, {"history"}), _open_webui_turns, _is_open_webui)
CHATGPT = Export(({"mapping", "current_node"},), _chatgpt_turns)
CHATGPT_FEEDBACK = Export(
    ({"conversation_id", "rating", "content", "create_time"},),
    _chatgpt_feedback,
    lambda vote: str(vote["rating"]).startswith("thumbs") and str(vote["content"]).startswith("{"),
)
