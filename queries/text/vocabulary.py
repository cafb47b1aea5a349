"""Reads vocabulary files: [words], [cues SIGNAL], [glossary] and [synonyms] sections.

The format is plain lines rather than TOML because every `ask` reads thousands of them.
"""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from opora.data import DATA
from opora.layers.core.errors import InputError
from opora.layers.core.ids import digest

BUNDLED = DATA / "vocabulary"
KINDS = ("words", "cues", "glossary", "synonyms")
FORMAT_HINT = "The format is described in docs/internals/router.md."

_HEADING = re.compile(r"^\[(.*)\][ \t]*$", re.MULTILINE)


class Line(NamedTuple):
    text: str
    path: Path
    number: int

    def error(self, what: str, next_step: str = FORMAT_HINT) -> InputError:
        return InputError(what, next_step, f"{self.path}:{self.number}")

    def halves(self, example: str) -> tuple[str, str]:
        """The two sides of a "left: right" line."""
        left, _, right = self.text.partition(":")
        if not left or not right:
            raise self.error(f'expected a line like "{example}", found "{self.text}"')
        return left, right


class Block(NamedTuple):
    """One section of one file, not yet parsed."""

    heading: Line
    body: str

    @property
    def kind(self) -> str:
        return self.heading.text.partition(" ")[0]

    @property
    def argument(self) -> str:
        return self.heading.text.partition(" ")[2].strip()

    def lines(self) -> Iterator[Line]:
        path = self.heading.path
        for number, raw in enumerate(self.body.split("\n"), self.heading.number):
            if (text := raw.strip()) and text[0] != "#":
                yield Line(text, path, number)


class Vocabulary:
    """The bundled files and then the user's, so that the user's have the last word."""

    def __init__(self, extra_files: Sequence[Path] = ()) -> None:
        bundled = [*sorted(BUNDLED.glob("routing/*.txt")), *sorted(BUNDLED.glob("glossary/*.txt"))]
        self._blocks = [block for path in (*bundled, *extra_files) for block in _read_blocks(path)]

    def blocks(self, kind: str) -> list[Block]:
        return [block for block in self._blocks if block.kind == kind]

    def lines(self, kind: str) -> Iterator[Line]:
        for block in self.blocks(kind):
            yield from block.lines()

    def digest(self) -> str:
        """Changes with the entries, but not with comments, blank lines or where the files lie."""
        entries = ("\n".join(line.text for line in block.lines()) for block in self._blocks)
        return digest(*(block.heading.text for block in self._blocks), *entries)


def comma_items(text: str) -> tuple[str, ...]:
    return tuple(item for part in text.lower().split(",") if (item := part.strip()))


def _read_blocks(path: Path) -> Iterator[Block]:
    preamble, *rest = _HEADING.split(_read_text(path))
    for stray in Block(Line("", path, 1), preamble).lines():
        raise stray.error("an entry stands before any section, such as [glossary]")
    number = 1 + preamble.count("\n")
    for heading, body in zip(rest[::2], rest[1::2], strict=True):
        block = Block(Line(heading.strip(), path, number), body)
        if block.kind not in KINDS:
            raise block.heading.error(f"unknown section [{heading}] (one of {', '.join(KINDS)})")
        yield block
        number += body.count("\n")


def _read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig").replace("ё", "е").replace("Ё", "Е")
    except OSError as error:
        what = f"cannot read this vocabulary file ({error.strerror})"
        raise InputError(what, "Check `vocabulary` under [router].", path) from error
    except UnicodeDecodeError as error:
        raise InputError("this vocabulary file is not UTF-8", "Save it as UTF-8.", path) from error
