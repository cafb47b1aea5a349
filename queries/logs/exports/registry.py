"""The exports that are recognised by themselves."""

from collections.abc import Set

from opora.queries.logs.exports.export import Export
from opora.queries.logs.exports.messengers import SLACK, TELEGRAM
from opora.queries.logs.exports.open_webui import OPEN_WEBUI
from opora.queries.logs.exports.openai import BATCH, CHAT
from opora.queries.logs.exports.traces import LANGFUSE, LANGSMITH

# The first that fits a record reads it, so the plain chat comes after those that resemble it.
EXPORTS = (TELEGRAM, OPEN_WEBUI, BATCH, LANGSMITH, LANGFUSE, SLACK, CHAT)


def exports_with(keys: Set[str]) -> list[Export]:
    return [export for export in EXPORTS if any(needed <= keys for needed in export.signatures)]
