"""A question as the router sees it: its tokens, and the cues found among them."""

import re
import unicodedata
from itertools import pairwise, takewhile
from typing import NamedTuple

from opora.queries.contracts.routing import Language
from opora.queries.routing.settings import Thresholds
from opora.queries.routing.tokenizer import Tokenizer
from opora.queries.routing.tracebacks import Traceback, split_traceback
from opora.queries.text.matching import CueMatcher, Matches
from opora.queries.text.tokens import BLANK, END, Token

# People put their question before or after what they paste, so only a long text's ends are read.
EDGE_CHARS = 1_000
# A longer text, or one half as long in several lines, tells a story rather than asks for a thing.
REPORT_CHARS = 400

_PLAIN_NAME = frozenset({"WORD", "LATIN", "BARE"})
_SOCIAL_WORDS = frozenset({"COURTESY", "SMALL_TALK", "STOP", "FILLER"})
_CYRILLIC = re.compile("[а-яё]", re.IGNORECASE)
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u2060\ufeff\ud800-\udfff\0]")


class Reading(NamedTuple):
    tokens: list[Token]
    matches: Matches
    traceback: Traceback
    language: Language
    # What the question says it does not want: "not the tests".
    ruled_out: list[Token]
    is_report: bool

    def texts(self, kind: str) -> tuple[str, ...]:
        texts = [token.text for token in self.tokens if token.kind == kind]
        return tuple(dict.fromkeys(texts)) if texts else ()

    def captured(self, signal: str) -> list[Token]:
        return [self.tokens[position] for position in self.matches.captured(signal)]


class Reader:
    def __init__(self, tokenizer: Tokenizer, matcher: CueMatcher, thresholds: Thresholds) -> None:
        self._tokenizer, self._matcher = tokenizer, matcher
        self._thresholds = thresholds

    def read(self, text: str) -> Reading:
        if not text.isascii():
            text = _INVISIBLE.sub("", unicodedata.normalize("NFC", text))
        prose, traceback = split_traceback(text)
        written = self._tokenizer.tokenize(_ends_of(prose))
        language = "en" if prose.isascii() else _language(written)
        tokens = [self._start(written, traceback), *_in_context(written, language), END]
        matches = self._matcher.match(tuple([token.marks for token in tokens]))
        # In "endpoints without tests" the tests are not ruled out: their absence is the subject.
        unwanted = () if matches.values("lacking:") else matches.captured("negated")
        ruled_out = [tokens[position] for position in unwanted]
        plain = matches.captured("not_a_cue")
        names = matches.captured("plain_name")
        if unwanted or plain or names:
            for position in plain:
                tokens[position] = tokens[position].without_cues()
            for position in names:
                tokens[position] = tokens[position].with_marks(_PLAIN_NAME)
            for position in unwanted:
                tokens[position] = BLANK
            matches = self._matcher.match(tuple([token.marks for token in tokens]))
        return Reading(tokens, matches, traceback, language, ruled_out, is_report(prose))

    def _start(self, tokens: list[Token], traceback: Traceback) -> Token:
        """The token before the first word carries the marks of the question as a whole."""
        kinds = [token.kind for token in tokens]
        marks = ["START"]
        clause = (*kinds, "sign").index("sign")
        if clause >= self._thresholds.long_clause_words:
            marks.append("LONG")
        # A short question with a long excuse after a comma is not an essay.
        if 2 * clause >= self._thresholds.long_clause_words:
            sentence = takewhile(lambda token: "END" not in token.marks, tokens)
            words = sum(token.kind != "sign" for token in sentence)
            marks += ["ESSAY"] if words >= self._thresholds.essay_words else []
        if traceback.frames:
            marks.append("TRACEBACK")
        elif "name" not in kinds and "path" not in kinds and "url" not in kinds:
            marks += ["NAMELESS", "SOCIAL"] if _is_social(tokens) else ["NAMELESS"]
        return Token("sign", "", frozenset(marks))


def _is_social(tokens: list[Token]) -> bool:
    """Thanks or a greeting, and nothing else: "thanks, that worked!"."""
    if not any("COURTESY" in token.marks for token in tokens):
        return False
    words = [token.marks for token in tokens if token.kind != "sign"]
    asks = any("ASKS" in token.marks for token in tokens)
    return not asks and not any(map(_SOCIAL_WORDS.isdisjoint, words))


def is_report(text: str) -> bool:
    return len(text) > REPORT_CHARS or (len(text) > REPORT_CHARS / 2 and "\n" in text.strip())


def _ends_of(text: str) -> str:
    if len(text := text.strip()) <= 2 * EDGE_CHARS:
        return text
    # The word that each cut goes through is dropped.
    head, tail = text[:EDGE_CHARS].rsplit(maxsplit=1)[:-1], text[-EDGE_CHARS:].split(maxsplit=1)[1:]
    return "\n".join((*head, *tail))


def _language(tokens: list[Token]) -> Language:
    """Russians borrow English words freely, but not the other way round. Names do not count."""
    words = [token for token in tokens if token.kind == "word" and "QUOTE" not in token.marks]
    russian = [token for token in words if not token.text.isascii() and _CYRILLIC.match(token.text)]
    if not russian:
        return "ru" if not words and any(_CYRILLIC.search(t.text) for t in tokens) else "en"
    if any("WORD" not in token.marks for token in russian):
        return "ru"
    return "ru" if 3 * len(russian) >= len(words) else "en"


def _in_context(tokens: list[Token], language: Language) -> list[Token]:
    """Drops fillers, and settles by its neighbours whether a plain word could be a name."""
    kept = []
    for previous, token in pairwise((END, *tokens)):
        marks = token.marks
        if "FILLER" in marks:
            continue
        if "LATIN" in marks and language == "ru" and "CAPITALS" not in marks:
            marks = marks - {"EVERYDAY"} | {"BORROWED", "BARE", "WORD"}
        elif "TITLE" in marks:
            opens_sentence = "START" in previous.marks
            marks = marks - {"TITLE"} if opens_sentence else marks - {"EVERYDAY"} | {"BARE"}
        elif "ARTICLE" in previous.marks:
            marks -= {"BARE"}
        kept.append(token if marks is token.marks else token.with_marks(marks))
    return kept
