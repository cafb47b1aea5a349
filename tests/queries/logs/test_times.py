from datetime import datetime

import polars as pl
import pytest

from opora.queries.logs.times import read_times

SPELLINGS = [
    "2025-03-14T10:15:00",
    "2025-03-14 10:15",
    "2025-03-14T10:15:00Z",
    "2025-03-14T10:15:00.000000000Z",
    "2025-03-14T13:15:00+03:00",
    "2025-03-14 05:15:00 -0500",
    "2025-03-14 10:15:00,000 UTC",
    "2025/03/14 10:15:00",
    "20250314T101500Z",
    "20250314101500",
    "14.03.2025 10:15",
    "14.03.25, 13:15 МСК",
    "14-03-2025 10:15:00",
    "3/14/2025 10:15 AM",
    "14 Mar 2025 10:15",
    "14-Mar-25 10:15",
    "March 14th, 2025 at 10:15 am",
    "Fri, 14 Mar 2025 10:15:00 GMT",
    "Fri Mar 14 10:15:00 UTC 2025",
    "14 марта 2025 г. в 10:15",
    "1741947300",
    "1741947300.000",
    "1741947300000",
    "1741947300000000",
    "1741947300000000000",
    "45730.4270833333",
    "45730,4270833333",
]


def read_all(texts, timezone="UTC"):
    times = read_times(pl.Series(texts), timezone)
    return times.select(pl.coalesce("day_first", "month_first")).to_series().to_list()


def test_one_moment_in_many_spellings():
    expected = dict.fromkeys(SPELLINGS, datetime(2025, 3, 14, 10, 15))
    assert dict(zip(SPELLINGS, read_all(SPELLINGS), strict=True)) == expected
    assert {text: read_all([text])[0] for text in SPELLINGS} == expected


def test_what_is_not_a_date():
    texts = ["soon", "0.35", "12", "10:15", "31.02.2025", "2025-03-14 25:00", "1e400", "1/2/3"]
    assert read_all(texts) == [None] * len(texts)


def test_the_zone_applies_only_to_local_times():
    texts = ["2025-03-14 11:15:00", "2025-03-14T10:15:00Z", "1741947300", "2025-03-30 02:30:00"]
    expected = [datetime(2025, 3, 14, 10, 15)] * 3 + [datetime(2025, 3, 30, 1, 30)]
    assert read_all(texts, "Europe/Berlin") == expected


@pytest.mark.parametrize(
    ("dates", "settings", "month"),
    [
        (["01/02/2025", "13/02/2025"], {}, 2),
        (["01/02/2025", "01/13/2025"], {"shard_rows": 1}, 1),
        (["01/02/2025"], {"date_order": "day-first"}, 2),
        (["01/02/2025"], {"date_order": "month-first"}, 1),
        (["01.02.2025"], {}, 2),
        (["01.02.2025", "01.13.2025"], {}, 1),
    ],
)
def test_the_whole_column_settles_the_order(read, dates, settings, month):
    log = read("log.csv", "query,date\n" + "".join(f"why,{date}\n" for date in dates), **settings)
    assert log["asked_at"][0].month == month


def test_a_day_s_file_is_settled_by_the_others(stage, tmp_path):
    (tmp_path / "12.csv").write_text("query,date\nwhy,01/12/2025\n")
    (tmp_path / "13.csv").write_text("query,date\nwhy,01/13/2025\n")
    assert stage(tmp_path)["asked_at"] == [datetime(2025, 1, 12), datetime(2025, 1, 13)]
