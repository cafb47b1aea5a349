"""Records (JSON objects, or the rows of an export) to batches."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain, repeat
from typing import Any

import polars as pl

from opora.queries.logs.batch import Batch, Reading, batch_of, reject, skip
from opora.queries.logs.columns import no_question_column
from opora.queries.logs.exports.export import Memory
from opora.queries.logs.exports.messages import Passed, Turn, question_in
from opora.queries.logs.exports.registry import exports_with
from opora.queries.logs.files import OpenLog
from opora.queries.logs.settings import ALSO_EXTRA, FIELDS, LogField
from opora.queries.logs.values import Record, as_record, json_series, text_series, to_json

MAX_REMEMBERED_KEYS = 100
_ABSENT: Any = object()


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

    def finish(self) -> None:
        if self._keys and not self._question_keys and not self._is_export:
            raise no_question_column(self._keys, self._log.name)

    def _keys_of(self, records: list[Record]) -> dict[str, None]:
        for name in self._columns.mapped.values():
            if "." in name:
                for record in records:
                    _lift(record, name)
        return dict.fromkeys(chain.from_iterable(records))

    def _read_each(
        self, lines: Sequence[int], values: list[Any], raw: Callable[[int], str]
    ) -> Reading:
        indexes, records = [], []
        settled: list[Record] = []
        for index, value in enumerate(values):
            if not isinstance(value, dict):
                yield reject(lines[index], "not a JSON object", raw(index))
                continue
            turns = self._turns(value)
            if turns is None:
                indexes.append(index)
                records.append(value)
                settled.append({})
            for turn in turns or ():
                if isinstance(turn, Passed):
                    yield skip(lines[index], turn.reason, to_json(turn.turn))
                else:
                    indexes.append(index)
                    records.append({k: v for k, v in turn.extra.items() if v not in (None, "")})
                    settled.append(turn.fields)
        if records:
            own_lines = [lines[index] for index in indexes]
            keys = self._keys_of(records)
            yield self._batch(own_lines, records, keys, lambda n: raw(indexes[n]), settled)

    def _turns(self, record: Record) -> Iterator[Turn] | None:
        """The record's turns, if it belongs to an export."""
        self._keys_of([record])
        for export in exports_with(record.keys()):
            # A row with a question of its own may carry a chat as its history.
            if export.fits(record) and not self._has_own_question(record):
                self._is_export = True
                return export.turns(record, self._memory)
        return None

    def _has_own_question(self, record: Record) -> bool:
        filled = (key for key, value in record.items() if value is not None)
        return self._columns.names_a_question(filled)

    def _batch(
        self,
        lines: Sequence[int],
        records: list[Record],
        keys: dict[str, None],
        raw: Callable[[int], str],
        settled: Sequence[Record] = (),
    ) -> Batch:
        """`settled` holds, for each record, the fields that its export has already found."""
        if len(self._keys) < MAX_REMEMBERED_KEYS:
            self._keys.update(keys)
        # Earlier batches count: where rows have a "query", another row's "message" is not one.
        bound = self._columns.bind(list(dict.fromkeys([*self._question_keys, *keys])))
        self._question_keys = bound.get("query", [])
        fields: dict[LogField, pl.Series] = {}
        found = set(chain(bound, *settled))
        for field in filter(found.__contains__, FIELDS):
            given = [known.get(field) for known in settled]
            values = self._take(field, bound.get(field, []), records, given, lines)
            if field == "query" and not set(map(type, values)) <= {str}:
                values = [
                    v if isinstance(v, str) else question_in(v, self._columns) for v in values
                ]
            fields[field] = text_series(values)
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
        take = dict.get if field in ALSO_EXTRA else dict.pop
        if len(keys) == 1 and not given:
            return list(map(take, records, repeat(keys[0]), repeat(None)))
        values = given or [None] * len(records)
        for index, record in enumerate(records):
            present = [key for key in keys if record.get(key) is not None]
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
