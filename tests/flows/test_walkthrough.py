"""The walk-through in docs/rerouting.md, run as it is written."""

import re
import shlex
from pathlib import Path

from opora.data import DATA

PAGE = (Path(__file__).parents[2] / "docs/rerouting.md").read_text("utf-8")


def test_the_walkthrough_runs(opora, tmp_path):
    (tmp_path / "data").symlink_to(DATA)
    for language, block in re.findall(r"```(\w+)\n(.*?)```", PAGE, re.DOTALL):
        if language == "toml":
            (tmp_path / block.split()[1]).write_text(block, "utf-8")
        elif language == "sql":
            assert opora.rows(block)
        else:
            for line in block.splitlines():
                _, *arguments = shlex.split(line, comments=True)
                assert opora(*arguments, exit_code=int(line.endswith("# exits 1"))).out

    written = {"report.html", "tuning.chat.jsonl", "dataset/test.parquet", "dataset/README.md"}
    assert {name for name in written if not (tmp_path / name).exists()} == set()
