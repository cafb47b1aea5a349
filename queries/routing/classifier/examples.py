"""Reads labelled questions: each stands on a line under its `[label]`, and ⏎ is a line break."""

from collections.abc import Iterator
from pathlib import Path

from opora.data import DATA


def example_files(name: str) -> list[Path]:
    return sorted((DATA / "examples" / name).glob("*.txt"))


def labelled_questions(*paths: Path) -> Iterator[tuple[str, str]]:
    for path in paths:
        label = ""
        for line in path.read_text("utf-8").splitlines():
            if line.startswith("["):
                label = line.strip("[]")
            elif line and not line.startswith("#"):
                yield line.replace("⏎", "\n"), label
