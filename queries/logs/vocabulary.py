"""The words by which a log's columns, speakers and titles are recognised."""

from functools import cache

import msgspec

from opora.data import read_toml


class FeedbackWords(msgspec.Struct, frozen=True):
    liked: list[str]
    disliked: list[str]
    neutral: list[str]
    keys: list[str]
    against_columns: list[str]
    star_columns: list[str]


class MessageWords(msgspec.Struct, frozen=True):
    contents: list[str]
    models: list[str]
    metadata: list[str]
    request_signs: list[str]
    holders: dict[str, list[str]]


class Vocabulary(msgspec.Struct, frozen=True):
    placeholders: list[str]
    totals: list[str]
    footers: list[str]
    askers: list[str]
    assistants: list[str]
    machinery: list[str]
    title_words: frozenset[str]
    wrappers: frozenset[str]
    names: dict[str, list[str]]
    vague_names: dict[str, list[str]]
    feedback: FeedbackWords
    verdicts: dict[str, list[str]]
    messages: MessageWords
    spans: dict[str, list[str]]
    dates: dict[str, list[str]]

    @property
    def repliers(self) -> list[str]:
        return self.assistants + self.machinery


@cache
def vocabulary() -> Vocabulary:
    return msgspec.convert(read_toml("logs/vocabulary"), Vocabulary)
