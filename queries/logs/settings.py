"""The `[log]` section of the settings: what a log cannot say about itself, and the limits."""

import math
from contextlib import suppress
from typing import Literal, get_args
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import PositiveInt, field_validator

from opora.layers.core.settings import SettingsModel

LogField = Literal[
    "query",
    "id",
    "timestamp",
    "repo",
    "conversation_id",
    "user",
    "role",
    "current_file",
    "expected_sub_intent",
    "expected_role",
    "expected_paths",
    "expected_verdict",
    "logged_answer",
    "feedback",
]
LogFormat = Literal["jsonl", "json", "csv", "parquet", "xlsx", "lines"]
DateOrder = Literal["day-first", "month-first"]

FIELDS: tuple[LogField, ...] = get_args(LogField)
# These columns had no meaning in the first release, whose users' queries read them from `extra`.
ALSO_EXTRA: tuple[LogField, ...] = ("expected_verdict", "logged_answer", "feedback")


class LogSettings(SettingsModel):
    # The log's own name for a field. An empty name leaves the field unread.
    columns: dict[LogField, str] = {}  # noqa: RUF012 (pydantic copies it)
    format: LogFormat | None = None
    encoding: str | None = None
    delimiter: str | None = None
    sheet: str | None = None
    date_order: DateOrder | None = None
    timezone: str = "UTC"  # of times written without an offset
    skip_users: tuple[str, ...] = ()
    feedback_scale: tuple[float, float] | None = None  # the worst rating and the best

    max_question_chars: PositiveInt = 200_000
    max_row_chars: PositiveInt = 32_000_000  # a row may be a whole chat, with pasted images
    max_columns: PositiveInt = 20_000  # a spreadsheet holds 16,384
    max_expansion: PositiveInt = 500  # logs compress about tenfold; deflate's ceiling is 1,032
    max_sheet_cells: PositiveInt = 30_000_000  # a sheet is read into memory whole
    shard_rows: PositiveInt = 250_000

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, name: str | None) -> str | None:
        try:
            "a".encode(name or "utf-8")
        except (LookupError, ValueError):
            raise ValueError(f"unknown encoding {name!r}; try utf-8, utf-16 or cp1251") from None
        return name

    @field_validator("delimiter")
    @classmethod
    def _one_character(cls, delimiter: str | None) -> str | None:
        if delimiter in ("tab", "\\t"):
            return "\t"
        if delimiter is not None and (len(delimiter) != 1 or delimiter in '"\r\n'):
            raise ValueError("a delimiter is one character, such as ';', or the word tab")
        return delimiter

    @field_validator("feedback_scale", mode="before")
    @classmethod
    def _two_ends(cls, scale: object) -> object:
        if scale is None:
            return None
        ends = scale.split("..") if isinstance(scale, str) else scale
        with suppress(TypeError, ValueError):
            worst, best = map(float, ends)  # type: ignore[call-overload]
            if worst != best and math.isfinite(worst - best):
                return worst, best
        raise ValueError("a scale is the worst rating and the best, such as 1..5")

    @field_validator("timezone")
    @classmethod
    def _known_timezone(cls, name: str) -> str:
        try:
            return name if name == "UTC" else ZoneInfo(name).key
        except (ZoneInfoNotFoundError, ValueError, OSError):
            raise ValueError(f"unknown time zone {name!r}; name one like Europe/Moscow") from None
