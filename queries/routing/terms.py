"""The subject of a question in words, with what the code may call each."""

from collections.abc import Collection, Sequence
from functools import lru_cache

from opora.queries.contracts.routing import Term
from opora.queries.routing.glossary import Glossary
from opora.queries.routing.morphology import fold, is_verb_or_adverb, root
from opora.queries.routing.tokens import Token
from opora.queries.routing.transliteration import spellings

MAX_PHRASE_WORDS = 3
MAX_ALTERNATIVES = 8


class TermFinder:
    def __init__(self, glossary: Glossary, max_terms: int) -> None:
        self._glossary, self._max_terms = glossary, max_terms
        self._key = lru_cache(maxsize=100_000)(lambda text: root(fold(text)))
        self._term = lru_cache(maxsize=100_000)(self._find_term)

    def terms(self, tokens: Sequence[Token], phrasing: Collection[int]) -> tuple[Term, ...]:
        """`phrasing` holds the positions of words that only say how the question is put."""
        keys = [self._key(token.text) if token.kind == "word" else "" for token in tokens]
        found: dict[str, Term] = {}
        resume_at = 0
        for at, token in enumerate(tokens):
            if at < resume_at or token.kind == "sign":
                continue
            length, term = self._phrase(tokens, keys, at)
            if term and not all(position in phrasing for position in range(at, at + length)):
                resume_at = at + length
                found.setdefault(term.word, term)
            elif (token.kind == "name" or at not in phrasing) and (term := self._term(token)):
                found.setdefault(keys[at] or term.word, term)
        return tuple(found.values())[: self._max_terms]

    def _phrase(self, tokens: Sequence[Token], keys: list[str], at: int) -> tuple[int, Term | None]:
        for length in range(MAX_PHRASE_WORDS, 1, -1):
            words = keys[at : at + length]
            if all(words) and (alternatives := self._glossary.phrase(" ".join(words))):
                text = " ".join(token.text.lower() for token in tokens[at : at + length])
                return length, Term(word=text, alternatives=alternatives[:MAX_ALTERNATIVES])
        return 1, None

    def _find_term(self, token: Token) -> Term | None:
        marks = token.marks
        if token.kind in ("name", "method"):
            return Term(word=token.text)
        if token.kind != "word":
            return None
        word = fold(token.text)
        if "NUMBER" in marks:
            # Three digits are often a status code; other numbers are seldom in the code as given.
            return Term(word=word, distinctive=len(word) == 3) if len(word) > 1 else None
        if "WORD" not in marks:
            return None
        alternatives = self._glossary.alternatives(word)[:MAX_ALTERNATIVES]
        is_everyday = "EVERYDAY" in marks
        is_unlisted = not (word.isascii() or is_everyday or self._glossary.lists(word))
        # An unknown noun may be the very thing that is absent; an unknown verb is just wording.
        is_wording = is_unlisted and not alternatives and is_verb_or_adverb(word)
        return Term(
            word=token.text.lower(),
            alternatives=alternatives,
            spellings=spellings(word) if is_unlisted else (),
            distinctive=not (is_everyday or is_wording),
        )
