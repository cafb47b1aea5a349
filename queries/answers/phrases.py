"""The words of an answer, in each language. They are data, under data/answers/."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache

from opora.data import read_toml
from opora.queries.answers.markdown import code
from opora.queries.contracts.routing import Language


class Phrases:
    def __init__(self, language: Language) -> None:
        tables = read_toml(f"answers/{language}")
        self._language = language
        self._sentences: dict[str, str] = tables["sentences"]
        self._nouns: dict[str, list[str]] = tables["nouns"]
        self._labels: dict[str, dict[str, str]] = tables["labels"]
        self._reasons: dict[str, list[str]] = tables["reasons"]

    def __call__(self, sentence: str, /, **blanks: object) -> str:
        return self._sentences[sentence].format_map(blanks)

    def count(self, number: int, noun: str) -> str:
        """A number with its noun in the right form: "1 тест", "3 теста", "11 тестов"."""
        return f"{number} {self._nouns[noun][_plural_form(number, self._language)]}"

    def label(self, group: str, value: str, default: str | None = None) -> str:
        """What to call a column's value. Languages and frameworks bring values of their own."""
        return self._labels[group].get(value, value if default is None else default)

    def reason(self, reason: str, blanks: Mapping[str, object]) -> str:
        """The first of a failure reason's wordings whose blanks are all known, if any."""
        for wording in self._reasons.get(reason, ()):
            with suppress(KeyError):
                return wording.format_map(blanks)
        return ""

    def names(self, names: Sequence[str], conjunction: str = "and") -> str:
        *others, last = map(code, names)
        return f"{', '.join(others)} {self._sentences[conjunction]} {last}" if others else last


@cache
def phrases_for(language: Language) -> Phrases:
    return Phrases(language)


def _plural_form(number: int, language: Language) -> int:
    if language == "en":
        return 0 if number == 1 else 1
    if 11 <= number % 100 <= 14:
        return 2
    return 0 if number % 10 == 1 else 1 if 2 <= number % 10 <= 4 else 2
