"""The words by which a log's columns, speakers and titles are recognised."""

import tomllib
from functools import cache
from importlib.resources import files

import msgspec


class Vocabulary(msgspec.Struct, frozen=True):
    placeholders: list[str]
    totals: list[str]
    footers: list[str]
    askers: list[str]
    repliers: list[str]
    title_words: frozenset[str]
    wrappers: frozenset[str]
    names: dict[str, list[str]]
    vague_names: dict[str, list[str]]
    dates: dict[str, list[str]]


@cache
def vocabulary() -> Vocabulary:
    text = (files("opora.data") / "logs" / "vocabulary.toml").read_text(encoding="utf-8")
    return msgspec.convert(tomllib.loads(text), Vocabulary)
