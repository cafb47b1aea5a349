"""Records (JSON objects, or the rows of an export) to batches."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain, repeat, zip_longest
from typing import Any, NamedTuple

import polars as pl

from opora.queries.logs.batch import PAIRING, Batch, Reading, batch_of, reject, skip
from opora.queries.logs.columns import model_column, no_question_column
from opora.queries.logs.exports.export import Asked, Memory, Passed, Replied
from opora.queries.logs.exports.messages import answer_in, question_in
from opora.queries.logs.exports.registry import export_of, exports_with
from opora.queries.logs.feedback import go_together
from opora.queries.logs.files import OpenLog
from opora.queries.logs.settings import ALSO_EXTRA, FIELDS, LogField
from opora.queries.logs.values import (
    Record,
    as_record,
    column_as_text,
    json_series,
    text_series,
    to_json,
)

MAX_REMEMBERED_KEYS = 100
_ABSENT: Any = object()
_READERS: dict[LogField, Callable[..., str | None]] = {
    "query": question_in,
    "logged_answer": answer_in,
}


class _Row(NamedTuple):
    line: int
    origin: int  # the index of the record that it came from
    record: Record
    settled: Record  # the fields that its export has found


def _row_of(turn: Asked | Replied, line: int, index: int) -> _Row:
    if isinstance(turn, Replied):
        fields = {
            "reply": "echo" if turn.is_echo else "said",
            "message": turn.message,
            "logged_answer": turn.answer,
            "feedback": turn.feedback,
            "conversation_id": turn.conversation,
            "timestamp": turn.time,
        }
        turn = Asked(fields, {"model": turn.model})
    return _Row(
        line, index, {k: v for k, v in turn.extra.items() if v not in (None, "")}, turn.fields
    )


class RecordReader:
    """Reads one file's records. Each may have keys of its own, so none is taken for a header."""

    def __init__(self, log: OpenLog) -> None:
        self._log, self._columns = log, log.columns
        self._memory = Memory(log)
        self._keys: dict[str, None] = {}
        self._question_keys: list[str] = []
        self._is_export = False

    def read(self, lines: Sequence[int], values: list[Any], raw: Callable[[int], str]) -> Reading:
        """The values are taken apart in place; `raw` must not depend on them."""
        if not values:
            return
        if set(map(type, values)) == {dict}:
            keys = self._keys_of(values)
            if not exports_with(keys.keys()):
                yield self._batch(lines, values, keys, raw)
                return
        yield from self._read_each(lines, values, raw)

    def reads_as_table(self, record: Record) -> bool:
        """Whether, in records like this one, each field is simply the value of one key."""
        if exports_with(record.keys()) or any("." in n for n in self._columns.mapped.values()):
            return False
        bound = self._bind(list(record))
        is_simple = all(len(keys) == 1 and keys[0] in record for keys in bound.values())
        texts = [record.get(bound[field][0]) for field in _READERS if field in bound]
        return (
            is_simple
            and "query" in bound
            and all(text is None or isinstance(text, str) for text in texts)
            and not go_together(bound.get("feedback", []), self._columns)
        )

    def read_table(
        self, lines: Sequence[int], table: pl.DataFrame, raw: Callable[[int], str]
    ) -> Batch:
        """What `read` would make of the same rows. For records that it `reads_as_table`."""
        sources = {field: keys[0] for field, keys in self._bind_and_keep(table.columns).items()}
        fields = {field: column_as_text(table.get_column(key)) for field, key in sources.items()}
        taken = {key for field, key in sources.items() if field not in ALSO_EXTRA}
        rest = {column.name: column for column in table if column.name not in taken}
        if (model := model_column(table.columns)) in rest:
            rest["model"] = rest[model].alias("model")
        if not rest:
            return batch_of(lines, fields, None, raw)
        extra = pl.DataFrame([rest[key] for key in sorted(rest)]).to_struct().struct.json_encode()
        return batch_of(lines, fields, extra, raw)

    def finish(self) -> Reading:
        turns = [turn for turn in chain(*self._memory.held_back) if isinstance(turn, Asked)]
        rows = [_row_of(turn, turn.line or 0, index) for index, turn in enumerate(turns)]
        yield from self._batch_of_rows(rows, lambda index: to_json(turns[index].fields))
        if self._keys and not self._question_keys and not self._is_export:
            raise no_question_column(self._keys, self._log.name)

    def _bind(self, keys: list[str]) -> dict[LogField, list[str]]:
        # Earlier batches count: where rows have a "query", another row's "message" is not one.
        return self._columns.bind(list(dict.fromkeys([*self._question_keys, *keys])))

    def _bind_and_keep(self, keys: list[str]) -> dict[LogField, list[str]]:
        if len(self._keys) < MAX_REMEMBERED_KEYS:
            self._keys.update(dict.fromkeys(keys))
        bound = self._bind(keys)
        self._question_keys = bound.get("query", [])
        return bound

    def _keys_of(self, records: list[Record]) -> dict[str, None]:
        for name in self._columns.mapped.values():
            if "." in name:
                for record in records:
                    _lift(record, name)
        return dict.fromkeys(chain.from_iterable(records))

    def _read_each(
        self, lines: Sequence[int], values: list[Any], raw: Callable[[int], str]
    ) -> Reading:
        rows: list[_Row] = []
        for index, (line, value) in enumerate(zip(lines, values, strict=True)):
            if not isinstance(value, dict):
                yield reject(line, "not a JSON object", raw(index))
                continue
            self._keys_of([value])
            if (export := export_of(value, self._columns)) is None:
                rows.append(_Row(line, index, value, {}))
                continue
            self._is_export, self._memory.line = True, line
            if export.input_key and self._columns.mapped:
                self._columns.bind(list(value))  # the export reads the named key itself
            for turn in export.turns(value, self._memory):
                if isinstance(turn, Passed):
                    yield skip(line, turn.reason, to_json(turn.turn))
                else:
                    rows.append(_row_of(turn, line, index))
        yield from self._batch_of_rows(rows, raw)

    def _batch_of_rows(self, rows: list[_Row], raw: Callable[[int], str]) -> Reading:
        if rows:
            lines, indexes, records, settled = map(list, zip(*rows, strict=True))
            keys = self._keys_of(records)
            yield self._batch(lines, records, keys, lambda n: raw(indexes[n]), settled)

    def _batch(
        self,
        lines: Sequence[int],
        records: list[Record],
        keys: dict[str, None],
        raw: Callable[[int], str],
        settled: Sequence[Record] = (),
    ) -> Batch:
        """`settled` holds, for each record, the fields that its export has already found."""
        bound = self._bind_and_keep(list(keys))
        fields = {
            name: text_series([known.get(name) for known in settled]) for name in PAIRING if settled
        }
        found = set(chain(bound, *settled))
        for field in filter(found.__contains__, FIELDS):
            given = [known.get(field) for known in settled]
            values = self._take(field, bound.get(field, []), records, given, lines)
            if field in _READERS and not set(map(type, values)) <= {str}:
                read = partial(_READERS[field], columns=self._columns)
                values = [v if v is None or isinstance(v, str) else read(v) for v in values]
            fields[field] = text_series(values)
        if model := model_column(keys):
            for record in records:
                if model in record:
                    record["model"] = record[model]
        return batch_of(lines, fields, json_series(records) if any(records) else None, raw)

    def _take(
        self,
        field: LogField,
        keys: list[str],
        records: list[Record],
        given: list[Any],
        lines: Sequence[int],
    ) -> list[Any]:
        """A field of each record, under the likeliest key that the record has."""
        if field == "feedback" and go_together(keys, self._columns):
            ratings = ({key: record[key] for key in keys if key in record} for record in records)
            return [own if known is None else known for own, known in zip_longest(ratings, given)]
        take = dict.get if field in ALSO_EXTRA else dict.pop
        if len(keys) == 1 and not given:
            return list(map(take, records, repeat(keys[0]), repeat(None)))
        values = given or [None] * len(records)
        for index, record in enumerate(records):
            present = [key for key in keys if record.get(key) is not None]
            present = [key for key in present if record[key] != ""] or present[:1]
            if present and (values[index] is None or present[0] == self._columns.mapped.get(field)):
                if field == "query" and len(present) > 1:
                    where = f"{self._log.name}:{lines[index]}"
                    self._columns.refuse_a_tie(present[0], present[1], where)
                values[index] = take(record, present[0])
        return values


def _lift(record: Record, path: str) -> None:
    """Copy the value at a dotted path to the top of the record, under that path."""
    value: Any = record
    for key in path.split("."):
        value = as_record(value).get(key, _ABSENT)
    if value is not _ABSENT:
        record.setdefault(path, value)
