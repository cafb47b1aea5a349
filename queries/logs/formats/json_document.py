"""A JSON document of any size: an array of rows, or an object that wraps one."""

import re
from collections.abc import Iterable, Iterator

from opora.queries.logs.batch import BATCH_ROWS, Reading, Unused, reject
from opora.queries.logs.decoding import CHUNK_BYTES
from opora.queries.logs.exports.messengers import is_telegram_chat
from opora.queries.logs.exports.registry import export_of
from opora.queries.logs.files import OpenLog
from opora.queries.logs.formats.json_cursor import Cursor, Element
from opora.queries.logs.records import RecordReader
from opora.queries.logs.values import MAX_NESTING, Record, to_json
from opora.queries.logs.vocabulary import vocabulary

_ROWS_AHEAD = re.compile(r'\[\s*[{"\]]')
_TURNS_AHEAD = re.compile(r'\[\s*\{\s*"(from|value)"')


def read_json_document(log: OpenLog, text: Iterable[str]) -> Reading:
    records = RecordReader(log)
    held: list[Element] = []
    held_chars = 0
    for element in _Walk(Cursor(text, log), log).document():
        if isinstance(element, Unused):
            yield element
            continue
        held.append(element)
        held_chars += len(element.text)
        if len(held) >= BATCH_ROWS or held_chars >= CHUNK_BYTES:
            yield from _read(held, records)
            held, held_chars = [], 0
    yield from _read(held, records)
    yield from records.finish()


def _read(elements: list[Element], records: RecordReader) -> Reading:
    values = [{"query": e.value} if isinstance(e.value, str) else e.value for e in elements]
    return records.read([e.line for e in elements], values, lambda index: elements[index].text)


class _Walk:
    """Goes down through a document's wrappers, and yields the rows inside them."""

    def __init__(self, cursor: Cursor, log: OpenLog) -> None:
        self._cursor, self._log = cursor, log
        self._is_cut_short = False

    def document(self) -> Iterator[Element | Unused]:
        while opening := self._cursor.ahead():
            if opening == "[":
                yield from self._array()
            elif opening == "{":
                yield from self._object(depth=0)
            else:
                yield self._cursor.take()
        if self._is_cut_short and not self._cursor.ended_in_damage:
            yield reject(self._cursor.line, "the document is cut short: its last rows are missing")

    def _members(self, closing: str) -> Iterator[str]:
        self._cursor.advance()
        while (opening := self._cursor.ahead()) not in (closing, ""):
            yield opening
        self._cursor.advance(len(opening))
        self._is_cut_short = not opening

    def _array(self) -> Iterator[Element | Unused]:
        for _ in self._members("]"):
            yield self._cursor.take()

    def _object(self, depth: int) -> Iterator[Element | Unused]:
        """The rows that an object wraps or, if it wraps none, the object as a row."""
        line, wraps, is_sound = self._cursor.line, False, True
        record: Record = {}
        for _ in self._members("}"):
            key = self._cursor.take()
            name = str(key.value) if isinstance(key, Element) else ""
            if (rows := self._rows_under(name, record, depth)) is not None:
                wraps = True
                yield from rows
                continue
            member = self._cursor.take() if self._cursor.ahead() else reject(line, "torn last row")
            if isinstance(member, Unused):
                yield reject(line, member.reason, to_json(record) + member.raw)
                wraps, is_sound = True, False
            else:
                record[name] = member.value
        if not wraps or (is_sound and self._log.columns.names_a_question(record)):
            yield from self._as_rows(line, record)

    def _rows_under(
        self, key: str, record: Record, depth: int
    ) -> Iterator[Element | Unused] | None:
        ahead = self._cursor.ahead(200)
        if depth >= MAX_NESTING or self._log.columns.names_a_question(record):
            return None
        if key == "messages" and ahead.startswith("["):
            if is_telegram_chat(record) or {"guild", "channel"} <= record.keys():
                return self._messages_of(dict(record))
            return self._array() if "ok" in record else None  # a page of Slack's API
        if key == "list" and depth and ahead.startswith("["):
            return self._chats(depth)
        if key.lower() not in vocabulary().wrappers:
            return None
        if _ROWS_AHEAD.match(ahead) and not _TURNS_AHEAD.match(ahead):
            return self._array()
        return self._object(depth + 1) if key.endswith("chats") and ahead.startswith("{") else None

    def _chats(self, depth: int) -> Iterator[Element | Unused]:
        for opening in self._members("]"):
            yield from self._object(depth + 1) if opening == "{" else [self._cursor.take()]

    def _messages_of(self, chat: Record) -> Iterator[Element | Unused]:
        """A messenger's chat may be gigabytes long, so each message comes as a chat of its own."""
        for message in self._array():
            if isinstance(message, Element):
                message = message._replace(value=chat | {"messages": [message.value]})
            yield message

    def _as_rows(self, line: int, record: Record) -> Iterator[Element]:
        """A wrapper of an unknown name is told by its one list of rows with questions."""
        columns = self._log.columns
        lists = [
            value
            for key, value in record.items()
            if key != "messages" and isinstance(value, list) and value
            if isinstance(value[0], dict) and "query" in columns.fields_among(value[0])
        ]
        is_wrapper = len(lists) == 1 and "query" not in columns.fields_among(record)
        is_wrapper = is_wrapper and not export_of(record, columns)
        for row in lists[0] if is_wrapper else _transposed(record):
            yield Element(line, row, to_json(row))


def _transposed(record: Record) -> list[Record]:
    """The rows of a table saved a column at a time, as pandas does. Otherwise the record itself."""
    columns = list(record.values())
    if not columns or not all(isinstance(column, dict) and column for column in columns):
        return [record]
    if not all(map(str.isdigit, columns[0])):
        return [record]
    return [{name: cells.get(row) for name, cells in record.items()} for row in columns[0]]
