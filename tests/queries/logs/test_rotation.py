"""What a schedule takes for new, as its log grows and rotates."""

import polars as pl
import pytest

from opora.layers.core.errors import InputError
from opora.queries.logs.rotation import sift
from opora.queries.logs.settings import LogSettings
from opora.queries.logs.staging import stage_log


@pytest.fixture
def fire(tmp_path_factory):
    """Replays files whose questions are single letters, and returns the new ones."""
    remembered = pl.DataFrame(schema={"row_key": pl.String})

    def run(*, of_first_release=False, **files):
        nonlocal remembered
        logs, scratch = tmp_path_factory.mktemp("logs"), tmp_path_factory.mktemp("scratch")
        for name, letters in files.items():
            (logs / f"{name}.txt").write_text("".join(f"{letter}\n" for letter in letters))
        staged = stage_log([str(logs)], LogSettings(), scratch)
        remembered.write_parquet(scratch / "known.parquet")
        sifted = sift(staged, scratch / "known.parquet", scratch)
        new = pl.read_parquet(staged.rows).join(
            pl.read_parquet(sifted.replayed), on="row_key", how="anti", maintain_order="left"
        )
        marks = [] if of_first_release else [pl.read_parquet(sifted.marks)]
        remembered = pl.concat([remembered, new.select("row_key"), *marks])
        return "".join(new["query"])

    return run


def test_a_question_asked_again_in_the_next_file_is_new(fire):
    assert fire(log="ab") == "ab"
    assert fire(log="aba") == "a"
    assert fire(log="ac", old="aba") == "ac"
    assert fire(log="ac") == ""


def test_a_log_may_lose_its_head_or_grow_at_the_top(fire):
    assert fire(log="abcdefg") == "abcdefg"
    assert fire(log="cdefgha") == "ha"
    assert fire(log="xcdefgha") == "x"


def test_what_the_first_release_replayed_stays_replayed(fire):
    fire(log="ab", of_first_release=True)
    assert fire(log="abc") == "c"


def test_a_schedule_s_log_may_be_empty_but_not_lost_or_broken(tmp_path):
    def staged(source):
        return stage_log(
            [str(tmp_path / source)], LogSettings(), tmp_path / ".s", may_be_empty=True
        )

    assert staged("*.jsonl").questions == 0
    (tmp_path / "log.jsonl").write_text("")
    assert staged("*.jsonl").rows == []
    with pytest.raises(InputError, match="no file matches"):
        staged("unmounted/*.jsonl")
    with pytest.raises(InputError, match="no such file"):
        staged("chats.jsonl")
    (tmp_path / "chats.jsonl.1").write_text('{"query": "who calls refund?"}\n')
    assert staged("chats.jsonl").questions == 0
    (tmp_path / "log.jsonl").write_text('{"query": null}\n')
    with pytest.raises(InputError, match="no usable question"):
        staged("*.jsonl")
