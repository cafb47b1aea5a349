"""Which of a log's columns holds which field."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from opora.layers.core.errors import InputError
from opora.layers.core.masking import mask_secrets
from opora.queries.logs.settings import FIELDS, LogField, LogSettings
from opora.queries.logs.vocabulary import vocabulary

NAMES_SHOWN = 12
NAME_CHARS_SHOWN = 40


class NotALogError(InputError):
    """A file holds no questions. Fatal for a file that was named, not for one found in a folder."""


class MissingColumnError(InputError):
    """A column that was named is nowhere in the log."""


class Certainty(IntEnum):
    MAPPED = 0  # by a flag or the settings
    EXACT = 1
    SYNONYM = 2
    VAGUE = 3


class Meaning(NamedTuple):
    certainty: Certainty
    preference: int
    field: LogField


@lru_cache(maxsize=4096)
def plain(name: str) -> str:
    """A name without its case, spaces and punctuation."""
    folded = unicodedata.normalize("NFKC", name).casefold().replace("ё", "е")
    return re.sub(r"[\W_]+", "", folded) or folded.strip()


class Columns:
    """Recognises names for one whole log, and remembers which mapped ones it has met."""

    def __init__(self, settings: LogSettings) -> None:
        self.mapped = {field: name for field, name in settings.columns.items() if name}
        self.rates_in_stars = False
        self._unmet = dict(self.mapped)
        self._seen: dict[str, None] = {}
        self._meanings: dict[str, Meaning] = {}
        for field in FIELDS:
            if settings.columns.get(field) != "":
                self._learn(field, Certainty.VAGUE, vocabulary().vague_names.get(field, []))
                self._learn(field, Certainty.SYNONYM, vocabulary().names[field])
                self._learn(field, Certainty.EXACT, [field])
        for field, name in self.mapped.items():
            self._learn(field, Certainty.MAPPED, [name])

    def _learn(self, field: LogField, certainty: Certainty, names: list[str]) -> None:
        for preference, name in enumerate(names):
            self._meanings[plain(name)] = Meaning(certainty, preference, field)

    def meaning(self, name: str) -> Meaning | None:
        # A heading may carry a note, as in "Date (UTC)".
        return self._meanings.get(plain(name)) or self._meanings.get(plain(name.partition("(")[0]))

    def fields_among(self, names: Iterable[str]) -> set[LogField]:
        return {meaning.field for name in names if (meaning := self.meaning(name))}

    def names_a_question(self, names: Iterable[str]) -> bool:
        """Whether one of the names can only mean the question."""
        meanings = filter(None, map(self.meaning, names))
        return any(m.field == "query" and m.certainty < Certainty.VAGUE for m in meanings)

    def bind(self, names: list[str]) -> dict[LogField, list[str]]:
        """The names that may hold each field, the likeliest first."""
        if len(self._seen) <= NAMES_SHOWN:
            self._seen.update(dict.fromkeys(names))
        bound: dict[LogField, list[str]] = {}
        known = [(meaning, name) for name in names if (meaning := self.meaning(name))]
        for meaning, name in sorted(known):
            if meaning.certainty is Certainty.MAPPED:
                self._unmet.pop(meaning.field, None)
            rivals = bound.setdefault(meaning.field, [])
            if meaning.certainty < Certainty.VAGUE or not rivals or self._is_vague(rivals[0]):
                rivals.append(name)
        if "feedback" in bound:
            stars = map(plain, vocabulary().feedback.star_columns)
            self.rates_in_stars |= plain(bound["feedback"][0]) in stars
        return bound

    def _is_vague(self, name: str) -> bool:
        meaning = self.meaning(name)
        return meaning is not None and meaning.certainty is Certainty.VAGUE

    def refuse_a_tie(self, first: str, second: str, where: str) -> None:
        """Stop if a row has two columns with the same claim to be its question."""
        one, other = self.meaning(first), self.meaning(second)
        if one and other and one.certainty == other.certainty:
            next_step = (
                "Rename one of them."
                if plain(first) == plain(second)
                else f'Choose one, as in --question-field "{first}".'
            )
            raise InputError(f'both "{first}" and "{second}" may be the question', next_step, where)

    def require_mapped(self, where: str) -> None:
        """Stop if a mapped name was nowhere in the log: it is likely misspelt."""
        for field, name in self._unmet.items():
            what = f'no column "{name}" to read {field} from (found: {listed(self._seen)})'
            raise MissingColumnError(what, f"Check the name given in --column {field}=NAME.", where)


def model_column(names: Collection[str]) -> str | None:
    """The column to copy to `extra` as "model", where metrics look for it, if any."""
    known = set(map(plain, vocabulary().messages.models))
    return None if "model" in names else next((n for n in names if plain(n) in known), None)


def no_question_column(names: Iterable[str], where: str, otherwise: str = "") -> NotALogError:
    what = f"no question column (found: {listed(names)})"
    return NotALogError(what, f"Name it with --question-field NAME{otherwise}.", where)


def listed(names: Iterable[str]) -> str:
    # What was taken for a name may be a question, with a key pasted in.
    given = [name.strip() for name in names if name.strip()]
    shown = [mask_secrets(name)[:NAME_CHARS_SHOWN] for name in given[:NAMES_SHOWN]]
    return ", ".join(shown) + (", ..." if len(given) > NAMES_SHOWN else "") or "nothing"
