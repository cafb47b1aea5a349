"""Thumbs, stars and words as one number, from -1 (disliked) to 1 (liked).

A word or "4/5" says its own scale. A bare number does not: 1 is a thumb up in one log and the
worst of five stars in another, so bare numbers are settled once the whole log has been seen.
"""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import polars as pl

from opora.queries.logs.columns import Columns, plain
from opora.queries.logs.values import Record, as_text, embedded, map_distinct
from opora.queries.logs.vocabulary import vocabulary

_NUMBER = r"[+-]?\d{1,6}(?:[.,]\d+)?(?:e[+-]?\d\d?)?"
_OUT_OF = re.compile(rf"({_NUMBER})\s*(?:/|out of|of|из)\s*(\d{{1,3}})\b")
_STARS = re.compile(rf"({_NUMBER})\s*(?:stars?|зв[её]зд\w*|[★⭐*])")
_EMOJI_VARIANTS = re.compile("[\ufe0f\U0001f3fb-\U0001f3ff]|::skin-tone-\\d")
# The tops of the scales that people rate on. One that tops at 1 or 100 starts at 0.
USUAL_TOPS = (1, 5, 10, 100)


class Rating(NamedTuple):
    feedback: float | None = None
    bare_number: float | None = None


def read_rating(text: str) -> Rating:
    """Neither, for a comment in free words."""
    if isinstance(held := embedded(text), dict):
        return _rating_among(held)
    if isinstance(held, list):
        return _first_rating(reversed(held))
    text = unicodedata.normalize("NFKC", _EMOJI_VARIANTS.sub("", text))
    text = text.strip().lower().replace("−", "-")
    if text in ("+1", ":+1:", ":-1:"):
        return Rating(-1.0 if "-" in text else 1.0)
    if re.fullmatch(_NUMBER, text):
        return Rating(bare_number=_number(text))
    if match := _OUT_OF.match(text):
        return Rating(_out_of(_number(match[1]), int(match[2])))
    if match := _STARS.fullmatch(text):
        return Rating(_out_of(_number(match[1]), 5))
    if re.fullmatch("[★⭐]+☆*", text):
        return Rating(_out_of(len(text.rstrip("☆")), max(len(text), 5)))
    words = vocabulary().feedback
    for value, spellings in (1.0, words.liked), (-1.0, words.disliked), (0.0, words.neutral):
        if plain(text.strip(":")) in map(plain, spellings):
            return Rating(value)
    return Rating()


def _first_rating(values: Iterable[Any]) -> Rating:
    ratings = (read_rating(as_text(value) or "") for value in values)
    return next((rating for rating in ratings if rating != Rating()), Rating())


def _rating_among(record: Record) -> Rating:
    """Of an object, or of a row's several columns of feedback."""
    words, values = vocabulary(), {plain(key): value for key, value in record.items()}
    names = dict.fromkeys(map(plain, ["feedback", *words.names["feedback"], *words.feedback.keys]))
    against = [name for name in values if is_against(name)]
    rating = _first_rating(values[name] for name in names if name in values and name not in against)
    if not against:
        return rating
    # With a flag for each thumb, two that are off mean that nobody voted.
    up, down = (max(_sign(r), 0) for r in (rating, _first_rating(values[n] for n in against)))
    return Rating(up - down) if up or down else Rating()


def _sign(rating: Rating) -> float:
    return min(rating.feedback or rating.bare_number or 0.0, 1.0)


def is_against(name: str) -> bool:
    return plain(name) in map(plain, vocabulary().feedback.against_columns)


def go_together(names: Sequence[str], columns: Columns) -> bool:
    """Whether a row's columns of feedback must be read as one object, by their names."""
    return "feedback" not in columns.mapped and (len(names) > 1 or any(map(is_against, names)))


def rating_of_reactions(reactions: Iterable[tuple[Any, Any]]) -> str | None:
    """The mean of the emoji that pass judgement, each by its count, as `read_rating` reads it."""
    votes = [
        (value, count if isinstance(count, int) and count > 0 else 1)
        for emoji, count in reactions
        if (value := read_rating(f":{emoji}:").feedback) is not None
    ]
    if not votes:
        return None
    mean = sum(value * count for value, count in votes) / sum(count for _, count in votes)
    return f"{(mean + 1) * 50:.2f}/100"


def thumb(annotation: Record) -> str | None:
    """A rating whose sign is all that it says."""
    rating = annotation.get("rating")
    return ("up" if rating > 0 else "down") if rating and isinstance(rating, int) else None


def _number(text: str) -> float:
    return float(text.replace(",", "."))


def _out_of(score: float, top: int) -> float | None:
    bottom = 1 if 1 < top < 100 else 0
    if not 0 <= score <= top or top == 0:
        return None
    return max(-1.0, round(2 * (score - bottom) / (top - bottom) - 1, 6))


def read_ratings(texts: pl.Series) -> pl.DataFrame:
    """The columns of `Rating` for each text."""
    fields = pl.Struct(dict.fromkeys(Rating._fields, pl.Float64))
    return map_distinct(texts, lambda text: read_rating(text)._asdict(), fields).struct.unnest()


class FeedbackScale:
    """What a log's bare numbers mean: as stated, or else the least usual scale that holds them."""

    def __init__(self, stated: tuple[float, float] | None) -> None:
        self._stated = stated
        self._least = self._most = 0.0

    def observe(self, rows: pl.DataFrame) -> None:
        numbers = pl.col("bare_number")
        numbers = numbers.filter(numbers.abs() <= USUAL_TOPS[-1])
        least, most = rows.select(least=numbers.min(), most=numbers.max()).row(0)
        self._least, self._most = min(self._least, least or 0), max(self._most, most or 0)

    def feedback(self, are_stars: bool) -> pl.Expr:
        number = pl.col("bare_number")
        worst, best = self._stated or self._guess(are_stars)
        scaled = (2 * (number - worst) / (best - worst) - 1).round(6)
        # Off the scale is no rating: five-star widgets write 0 for "not rated".
        return pl.coalesce("feedback", pl.when(scaled.is_between(-1, 1)).then(scaled))

    def _guess(self, are_stars: bool) -> tuple[float, float]:
        # Beside stars, -1 is one more way to write "not rated".
        if self._least < 0 and not (self._least == -1 and self._most > 2):
            reach = max(-self._least, self._most, 1)
            return -reach, reach
        most = max(self._most, 5 if are_stars else 0)
        top = next((top for top in USUAL_TOPS if most <= top), USUAL_TOPS[-1])
        return 1 if top in (5, 10) else 0, top
