"""The exports that are recognised by themselves."""

from collections.abc import Set

from opora.queries.logs.columns import Columns
from opora.queries.logs.exports import chat_trees, chats, messengers, spans, traces
from opora.queries.logs.exports.export import Export
from opora.queries.logs.values import Record

# The first that fits a record reads it, so the plain chat comes after those that resemble it.
EXPORTS = (
    messengers.TELEGRAM,
    messengers.TELEGRAM_BOT,
    messengers.DISCORD,
    messengers.MATTERMOST,
    chat_trees.OPEN_WEBUI,
    chat_trees.CHATGPT,
    chat_trees.CHATGPT_FEEDBACK,
    chats.BATCH,
    chats.BATCH_OUTPUT,
    traces.LANGSMITH,
    traces.LANGFUSE_DOWNLOAD,
    traces.LANGFUSE,
    traces.LANGFUSE_SCORE,
    spans.OTLP,
    spans.PHOENIX,
    messengers.SLACK,
    chats.CHAT,
)


def exports_with(keys: Set[str]) -> list[Export]:
    return [export for export in EXPORTS if any(needed <= keys for needed in export.signatures)]


def is_overruled(export: Export, filled: Set[str], columns: Columns) -> bool:
    """Whether a row has a question of its own, and so carries a chat only as its history."""
    if export.input_key:
        filled = {key for key in filled if not f"{key}.".startswith(f"{export.input_key}.")}
    return columns.names_a_question(filled)


def export_of(record: Record, columns: Columns) -> Export | None:
    for export in exports_with(record.keys()):
        filled = {key for key, value in record.items() if value not in (None, "")}
        if export.fits(record) and not is_overruled(export, filled, columns):
            return export
    return None
