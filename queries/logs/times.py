"""Times as logs write them, to UTC: ISO, epoch, spreadsheet serials, day- and month-first."""

from collections.abc import Iterator
from datetime import datetime

import polars as pl

from opora.queries.logs.vocabulary import vocabulary

MOMENT = pl.Datetime("us")
EARLIEST, LATEST = datetime(1970, 1, 1), datetime(2200, 1, 1)
SERIAL_OF_1970 = 25_569  # spreadsheets count days from the end of 1899

# The commonest spellings, which Polars reads without the general pattern below.
_LOCAL_FORMATS = tuple(f"%Y-%m-%d{t}%H:%M:%S{part}" for part in ("", "%.f") for t in "T ")
_UTC_FORMATS = ("%Y-%m-%dT%H:%M:%SZ", "%Y-%m-%dT%H:%M:%S%.fZ", "%Y-%m-%dT%H:%M:%S%.f%:z")
_WRITTEN = (
    r"^(?P<a>\d{1,4}|m\d\d)[-./ ] ?(?P<b>\d{1,2}|m\d\d)[-./ ] ?(?P<c>\d{1,4})\.?"
    r"(?:[t _:]+(?P<hour>\d{1,2})[:.](?P<minute>\d\d)(?:[:.](?P<second>\d\d)(?P<part>\.\d{1,9})?)?"
    r" ?(?P<half>[ap])?(?:\.?m\.?)?)? ?(?P<zone>z|utc|gmt|msk|мск)? ?"
    r"(?:(?P<sign>[-+])(?P<hours>\d\d?):?(?P<minutes>\d\d)?)?$"
)
_TIDYING = (
    (r"^(mon|tue|wed|thu|fri|sat|sun|пн|вт|ср|чт|пт|сб|вс)\w*\.?,? ", ""),
    (r"(:\d\d),(\d+)", "$1.$2"),
    (r"(\d)(?:st|nd|rd|th)\b| ?(?:года|г\b\.?)|\(.*\)$|\[.*\]$", "$1"),
    (r",| at | в |\s", " "),
    (r" +", " "),
    (r"^([a-z]{3} \d\d?) ([\d:]{8})( \S+)? (\d{4})$", "$1 $4 $2$3"),  # as `date` prints it
    (r"^(\d{4})(\d\d)(\d\d)t?(\d\d)(\d\d)(\d\d)(z|[-+]\d+)?$", "$1-$2-$3 $4:$5:$6$7"),
    (r"^((?:19|20)\d\d)(\d\d)(\d\d)$", "$1-$2-$3"),
)


def read_times(texts: pl.Series, timezone: str) -> pl.DataFrame:
    """Each text read day-first and month-first. The two differ only for dates like 01/02/2025."""
    moments = pl.repeat(None, len(texts), dtype=MOMENT, eager=True)
    for read in _quick_readings(texts, timezone):
        moments = pl.select(pl.coalesce(moments, _plausible(read))).to_series()
        if moments.null_count() == texts.null_count():
            return pl.DataFrame({"day_first": moments, "month_first": moments})
    rest = pl.select(text=pl.when(moments.is_null()).then(texts))
    parts = rest.select(_tidied(pl.col("text")).str.extract_groups(_WRITTEN)).unnest("text")
    return parts.select(
        day_first=pl.coalesce(moments, _plausible(_written(timezone, day_first=True))),
        month_first=pl.coalesce(moments, _plausible(_written(timezone, day_first=False))),
    )


def _quick_readings(texts: pl.Series, timezone: str) -> Iterator[pl.Expr]:
    if texts.str.contains(r"^\d{4}-").any():
        text = pl.lit(texts)
        if texts.str.contains(r"(Z|[-+]\d\d:\d\d)$").any():
            yield from (_parsed(text, form).dt.replace_time_zone(None) for form in _UTC_FORMATS)
        yield from (_from_local(_parsed(text, form), timezone) for form in _LOCAL_FORMATS)
    numbers = texts.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
    yield _from_number(pl.lit(numbers), timezone)


def _plausible(moment: pl.Expr) -> pl.Expr:
    return pl.when(moment.is_between(EARLIEST, LATEST)).then(moment)


def _from_local(moment: pl.Expr, timezone: str) -> pl.Expr:
    if timezone == "UTC":
        return moment

    def in_utc(local: pl.Expr) -> pl.Expr:
        zoned = local.dt.replace_time_zone(timezone, ambiguous="earliest", non_existent="null")
        return zoned.dt.convert_time_zone("UTC").dt.replace_time_zone(None)

    # A time in the hour that the clocks skipped comes from a clock not yet put forward.
    return pl.coalesce(in_utc(moment), in_utc(moment + pl.duration(hours=1)))


def _parsed(text: pl.Expr, pattern: str) -> pl.Expr:
    return text.str.to_datetime(pattern, time_unit="us", strict=False, cache=False)


def _from_number(number: pl.Expr, timezone: str) -> pl.Expr:
    """The unit shows in the size: the ranges of recent dates do not overlap."""

    def since_1970(low: float, high: float, microseconds: pl.Expr) -> pl.Expr:
        within = pl.when(number.is_between(low, high)).then(microseconds)
        return within.round().cast(pl.Int64).cast(MOMENT)

    serial = since_1970(30_000, 80_000, ((number - SERIAL_OF_1970) * 86_400).round() * 1e6)
    epochs = [
        since_1970(1e8 * unit, 5e9 * unit, number * (1e6 / unit)) for unit in (1, 1e3, 1e6, 1e9)
    ]
    return pl.coalesce(_from_local(serial, timezone), *epochs)


def _tidied(text: pl.Expr) -> pl.Expr:
    text = text.str.normalize("NFKC").str.to_lowercase()
    for pattern, replacement in _TIDYING:
        text = text.str.replace_all(pattern, replacement)
    for number, stems in enumerate(vocabulary().dates["months"], 1):
        text = text.str.replace(rf"\b(?:{stems})[a-zа-я]*\.?", f"m{number:02}")
    return text.str.strip_chars()


def _written(timezone: str, day_first: bool) -> pl.Expr:
    a, b, c = pl.col("a"), pl.col("b"), pl.col("c")
    year_leads = a.str.len_chars() == 4
    day_leads = (b.str.starts_with("m") | day_first) & ~a.str.starts_with("m")
    year = pl.when(year_leads).then(a).when(c.str.len_chars() == 2).then("20" + c).otherwise(c)
    month = pl.when(year_leads | day_leads).then(b).otherwise(a).str.strip_prefix("m")
    day = pl.when(year_leads).then(c).when(day_leads).then(a).otherwise(b)

    hour, half = pl.col("hour").cast(pl.Int64, strict=False).fill_null(0), pl.col("half")
    hour = pl.when(half.is_null()).then(hour).otherwise(hour % 12 + (half == "p") * 12)
    minute, second = pl.col("minute").fill_null("0"), pl.col("second").fill_null("0")
    text = pl.format(
        "{}-{}-{} {}:{}:{}{}", year, month, day, hour, minute, second, pl.col("part").fill_null("")
    )
    moment, offset = _parsed(text, "%Y-%m-%d %H:%M:%S%.f"), _offset()
    return pl.when(offset.is_null()).then(_from_local(moment, timezone)).otherwise(moment - offset)


def _offset() -> pl.Expr:
    hours, minutes = (pl.col(name).cast(pl.Int64, strict=False) for name in ("hours", "minutes"))
    sign = pl.when(pl.col("sign") == "-").then(-1).otherwise(1)
    stated = sign * (hours * 60 + minutes.fill_null(0))
    # The zones that _WRITTEN knows by name are Moscow's and UTC.
    named = pl.col("zone").is_in(["msk", "мск"]) * 180
    return pl.duration(minutes=pl.coalesce(stated, named), time_unit="us")
