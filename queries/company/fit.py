"""Which repositories are worth searching for a question, going by their terms and names alone.

A word is looked up in each repository once, and then costs one vector for every later question.
"""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from opora.layers.core.words import piece_terms, whole_terms
from opora.queries.company.member import Member
from opora.queries.contracts.routing import RouterResult, Term

Vector = NDArray[np.float64]

MAX_KEPT_WORDS = 1 << 16
# What a word's first alternative counts for. Each further one is discounted by this again.
ALTERNATIVE_TRUST = 0.8
MAX_ALTERNATIVES = 4
EVERYDAY_WEIGHT = 0.5
# A term that is in one passage of so many gets half of the credit for being frequent.
HALF_PRESENCE_PASSAGES = 60
# What is left of a repository's chance for each word that it lacks altogether.
ABSENCE = 0.15
# What a name counts for if only tests define it, or if it is only mentioned; a definition is 1.
DEFINED_IN_TESTS = 0.3
MENTIONED = 0.02


class Fit:
    """Each vector here has one number for each of `members`."""

    def __init__(self, members: Sequence[Member]) -> None:
        self.members = members
        self._sizes = np.array([max(len(m.index.passages.column("file")), 1) for m in members])
        self._term = lru_cache(MAX_KEPT_WORDS)(self._presence_of_term)
        self._word = lru_cache(MAX_KEPT_WORDS)(self._fit_of_word)
        self._symbol = lru_cache(MAX_KEPT_WORDS)(self._fit_of_symbol)
        self._path = lru_cache(MAX_KEPT_WORDS)(self._fit_of_path)

    def of(self, route: RouterResult) -> Vector:
        """For each member, the logarithm of how likely the question's subject is to be its own."""
        asked = route.constraints
        terms = asked.terms or tuple(Term(word=hint) for hint in route.keyword_hints)
        total = np.zeros(len(self.members))
        for term in terms:
            fit = self._word(term.word, (*term.alternatives[:MAX_ALTERNATIVES], *term.spellings))
            total += fit if term.distinctive else EVERYDAY_WEIGHT * fit
        for name in asked.symbols:
            total += self._symbol(name)
        for name in asked.possible_symbols:
            total += EVERYDAY_WEIGHT * self._symbol(name)
        for path in route.path_scope:
            total += self._path(path)
        for text in filter(None, (*asked.phrases, asked.url)):
            for word in piece_terms(text):
                total += np.log(self._term(word) + ABSENCE)
        return total - float(total.max())

    def holders(self, current_file: str) -> list[Member]:
        """The repositories that have this file, by the longest ending of its path."""
        fit = self._path(current_file)
        return [m for m, own in zip(self.members, fit, strict=True) if own == fit.max() >= 0]

    def _presence_of_term(self, term: str) -> Vector:
        """From 0 to 1: a tenth for having the term at all, and the rest for having it often."""
        counts = np.zeros(len(self.members))
        for place, member in enumerate(self.members):
            if (number := member.index.vocabulary.find(term)) is not None:
                counts[place] = member.index.passage_postings.count(number)
        often = counts / (counts + self._sizes / HALF_PRESENCE_PASSAGES + 1)
        return np.where(counts > 0, 0.1 + 0.9 * often, 0)

    def _presence(self, text: str) -> Vector:
        terms = whole_terms(text)
        return (
            np.min([self._term(term) for term in terms], 0)
            if terms
            else np.zeros(len(self.members))
        )

    def _fit_of_word(self, word: str, alternatives: tuple[str, ...]) -> Vector:
        forms = [self._presence(form) for form in (word, *alternatives)]
        # A Russian word's first translation is as good as the word, which few repositories have.
        steps = np.maximum(np.arange(len(forms)) - (not word.isascii()), 0)
        trusted = np.array(forms) * ALTERNATIVE_TRUST ** steps[:, None]
        return np.log(trusted.max(0) + ABSENCE)  # type: ignore[no-any-return]

    def _fit_of_symbol(self, name: str) -> Vector:
        defined = np.array([_definedness(member, name) for member in self.members])
        # An option such as `--dry-run` is kept in a variable that has its words run together.
        together = self._presence(name.lstrip("-").replace("-", "_")) > 0
        mentioned = np.maximum(MENTIONED * (self._presence(name) > 0), ("-" in name) * together)
        return np.log(np.maximum(defined, mentioned) + MENTIONED * ABSENCE)  # type: ignore[no-any-return]

    def _fit_of_path(self, path: str) -> Vector:
        """The more of the path that a file shares, the better: `app/main.py` beats `main.py`."""
        parts = path.replace("\\", "/").lower().strip("/").split("/")
        fit = np.full(len(self.members), np.log(MENTIONED * ABSENCE))
        for place, member in enumerate(self.members):
            if files := member.files_like(path):
                depth = max(member.index.paths[file].count("/") for file in files) + 1
                shared = min(depth, len(parts))
                fit[place] = shared - 1 + (member.repo.lower() in parts[:-shared])
            elif member.has_folder(path):
                fit[place] = -0.1
        return fit


def _definedness(member: Member, name: str) -> float:
    index, best = member.index, 0.0
    last = name.removesuffix("()").rpartition(".")[2]
    for symbol in member.definitions(name)[:50]:
        record = index.symbol(symbol)
        is_product = index.file(record.file).role == "source"
        best = max(
            best, (1 if is_product else DEFINED_IN_TESTS) * (1 if record.name == last else 0.5)
        )
    return best
