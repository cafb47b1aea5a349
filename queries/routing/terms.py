"""The subject of a question in words, with what the code may call each."""

from collections.abc import Sequence, Set
from functools import lru_cache
from typing import NamedTuple

from opora.layers.core.words import fold
from opora.queries.contracts.routing import Term
from opora.queries.text.glossary import Glossary
from opora.queries.text.morphology import is_borrowed_verb, is_verb_or_adverb, root
from opora.queries.text.tokens import Token
from opora.queries.text.transliteration import spellings

MAX_PHRASE_WORDS = 4
MAX_ALTERNATIVES = 8


class _Entry(NamedTuple):
    """What is known of a token, wherever it stands."""

    root: str
    term: Term | None
    starts_phrase: bool


class TermFinder:
    def __init__(self, glossary: Glossary, max_terms: int) -> None:
        self._glossary, self._max_terms = glossary, max_terms
        self._entry = lru_cache(maxsize=100_000)(self._look_up)

    def terms(self, tokens: Sequence[Token], phrasing: Set[int]) -> tuple[Term, ...]:
        """`phrasing` holds the positions of words that only say how the question is put."""
        entries = list(map(self._entry, tokens))
        found: dict[str, Term] = {}
        resume_at = 0
        for at, (key, term, starts_phrase) in enumerate(entries):
            if at < resume_at:
                continue
            span, phrase = self._phrase(tokens, entries, at) if starts_phrase else ((), None)
            if phrase and not phrasing >= set(span):
                resume_at = at + len(span)
                found.setdefault(phrase.word, phrase)
            elif term and (at not in phrasing or tokens[at].kind == "name"):
                found.setdefault(key, term)
        return tuple(found.values())[: self._max_terms]

    def _phrase(
        self, tokens: Sequence[Token], entries: list[_Entry], start: int
    ) -> tuple[Sequence[int], Term | None]:
        """The longest listed phrase that starts here, and the positions of its words."""
        for end in range(min(start + MAX_PHRASE_WORDS, len(tokens)), start + 1, -1):
            roots = " ".join([entry.root for entry in entries[start:end]])
            if alternatives := self._glossary.phrase(roots)[:MAX_ALTERNATIVES]:
                words = tokens[start:end]
                text = " ".join(token.text.lower() for token in words)
                plain = all("EVERYDAY" in t.marks or "WORD" not in t.marks for t in words)
                # "Time out" is a word of its own, though neither half is.
                plain = plain and text.replace(" ", "") not in alternatives
                term = Term(word=text, alternatives=alternatives, distinctive=not plain)
                return range(start, end), term
        return (), None

    def _look_up(self, token: Token) -> _Entry:
        if token.kind != "word":
            term = Term(word=token.text) if token.kind in ("name", "method") else None
            return _Entry(token.text, term, starts_phrase=False)
        word = fold(token.text)
        key = root(word)
        return _Entry(key, self._term(token, word), self._glossary.starts_phrase(key))

    def _term(self, token: Token, word: str) -> Term | None:
        if "NUMBER" in token.marks:
            # Three digits are often a status code; other numbers are seldom in the code as given.
            is_status = len(word) == 3 and word.isdigit()
            return Term(word=word, distinctive=is_status) if len(word) > 1 else None
        if "WORD" not in token.marks:
            return None
        alternatives = self._glossary.alternatives(word)[:MAX_ALTERNATIVES]
        is_everyday = "EVERYDAY" in token.marks
        is_unlisted = not (word.isascii() or is_everyday or self._glossary.lists(word))
        # An unknown noun may be the very thing that is absent; an unknown verb is just wording.
        is_unknown = is_unlisted and not alternatives
        is_wording = is_unknown and is_verb_or_adverb(word) and not is_borrowed_verb(word)
        return Term(
            word=token.text.lower(),
            alternatives=alternatives,
            spellings=spellings(word) if is_unlisted else (),
            distinctive=not (is_everyday or is_wording),
        )
