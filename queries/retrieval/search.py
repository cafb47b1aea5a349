"""One question's search: what it may read, and what it has gathered so far."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from opora.layers.core.words import WORD
from opora.layers.search.store import Ints, Mask
from opora.queries.contracts.evidence import (
    Evidence,
    LayerHits,
    Part,
    RetrievalRequest,
    RetrievalResult,
    Target,
    TargetKind,
    TargetStatus,
)
from opora.queries.contracts.routing import Layer, Term
from opora.queries.retrieval.question.wording import KINDS
from opora.queries.retrieval.rank.concepts import Concept
from opora.queries.retrieval.rank.coverage import Coverage
from opora.queries.retrieval.rank.query import Query
from opora.queries.retrieval.rank.ranking import Ranking
from opora.queries.retrieval.repository import Repository
from opora.queries.retrieval.settings import RetrievalSettings

MAX_CANDIDATES = 8
_TERMS_OF_A_SUBJECT = 3
# No particular words choose these routes, so every word of the question may be its subject.
_IN_OWN_WORDS = ("GENERAL_QA", "EXPLAIN", "CHANGE_CODE")


class Search:
    def __init__(
        self, repository: Repository, settings: RetrievalSettings, request: RetrievalRequest
    ) -> None:
        self.repository, self.index, self.settings = repository, repository.index, settings
        self.route, self.asked = request.route, request.route.constraints
        self.question, self.search_terms = request.question, request.search_terms
        self._current_path = request.current_file
        self.scope: Mask | None = None  # by file; none is the whole repository
        self.targets: list[Target] = []
        self.evidence: list[Evidence] = []
        self.coverage: Coverage | None = None  # of a subject in words
        self.ranking: Ranking | None = None  # the latest
        self.signs: dict[str, float] = {}  # of ranked passages that were cited
        self.is_ranked = False  # whether those are the answer itself
        self.unread_files: list[str] = []
        self.unread_frameworks: list[str] = []
        self._hits: dict[Layer, int] = {}
        self._totals: dict[Part, int] = {}

    @cached_property
    def current_file(self) -> int | None:
        found = self.repository.paths.find(self._current_path or "")
        return found.files[0] if len(found.files) == 1 else None

    @cached_property
    def terms(self) -> list[Term]:
        """The subject's words and names. A router that gives no terms is taken at its hints."""
        terms = list(self.asked.terms) or [
            Term(word=hint)
            for hint in self.route.keyword_hints
            if hint not in self.route.path_scope
        ]
        said = {term.word.lower() for term in terms}
        names = (*self.asked.symbols, *self.asked.possible_symbols, *self.asked.phrases)
        return terms + [Term(word=name) for name in names if name.lower() not in said]

    @cached_property
    def concepts(self) -> list[Concept]:
        return self.repository.lexicon.concepts(self.terms)

    @cached_property
    def query(self) -> Query:
        said = " ".join([*self.route.path_scope, *(self._phrasing)])
        left_out = set(WORD.findall(said.lower())) - {term.word.lower() for term in self.terms}
        return self.repository.queries.read(self.question, self.terms, left_out, self.search_terms)

    @property
    def _phrasing(self) -> list[str]:
        """Words such as "tests" or "docs", which chose the route and are no part of the subject."""
        if self.route.sub_intent in _IN_OWN_WORDS and not self.route.is_for_an_idea:
            return []
        of_terms = " ".join([term.word for term in self.terms])
        return [word for word in WORD.findall(self.question.lower()) if word not in of_terms]

    @cached_property
    def context(self) -> list[Concept]:
        """The concepts of all that the question says beside the name that it asks about."""
        name = next(iter(self.asked.symbols or self.asked.possible_symbols), "").lower()
        return self.repository.lexicon.concepts([t for t in self.terms if t.word.lower() != name])

    @property
    def says_more(self) -> bool:
        """Whether the question has a subject in words, beside the name that it asks about."""
        return sum(concept.distinctive for concept in self.context) >= _TERMS_OF_A_SUBJECT

    def covers(self, share: float) -> bool:
        return self.coverage is not None and self.coverage.share >= share

    def reads(self, layer: Layer) -> bool:
        """Whether the router chose this layer. If it did, the layer now counts as read."""
        if layer not in self.route.layers:
            return False
        self._hits.setdefault(layer, 0)
        return True

    def allowed(self, rows: Ints, files: Ints, scoped: bool = True) -> Ints:
        """Those rows of a table, whose `file` column is given, that the question may see."""
        if scoped and self.scope is not None:
            rows = rows[self.scope[files[rows]]]
        if self.asked.tests == "exclude":
            rows = rows[~self.repository.files_with_role("test")[files[rows]]]
        return rows

    def within(self, files: Mask) -> Mask:
        return files if self.scope is None else files & self.scope

    def in_scope(self, file: int) -> bool:
        return self.scope is None or bool(self.scope[file])

    def record_target(
        self,
        asked: str,
        kind: TargetKind,
        status: TargetStatus,
        matches: Sequence[str] = (),
        **fields: Any,
    ) -> None:
        distinct = tuple(dict.fromkeys(matches))[:MAX_CANDIDATES]
        self.targets.append(
            Target(asked=asked, kind=kind, status=status, matches=distinct, **fields)
        )

    def settle(self, asked: str, match: str, note: str) -> None:
        """Mark a target as found, now that the evidence has shown what it means."""
        found = {"status": "found", "matches": (match,), "note": note}
        self.targets = [t.model_copy(update=found) if t.asked == asked else t for t in self.targets]

    def rest_on_lookup(self, coverage: Coverage | None = None) -> None:
        """Have the gate judge what was looked up, and not the passages ranked beside it."""
        self.coverage, self.is_ranked = coverage, False

    def count(self, layer: Layer, part: Part, found: int) -> None:
        if found:
            self._hits[layer] = self._hits.get(layer, 0) + found
            self._totals[part] = self._totals.get(part, 0) + found

    def cite(
        self,
        layer: Layer,
        part: Part,
        file: int,
        lines: Sequence[int],
        score: float,
        **fields: Any,
    ) -> Evidence | None:
        """Add the lines from the first to the last, or as many of them as an item may hold."""
        record, limits = self.index.file(file), self.settings
        start, last = lines[0], min(lines[-1], record.line_count)
        end = min(last, start + limits.max_lines - 1)
        if not 1 <= start <= end:
            return None
        before = record.first_line - 1
        text, stop = self.index.lines.excerpt(before + start, before + end + 1, limits.max_chars)
        # One line may be a whole minified bundle, and part of a line cannot be cited.
        if len(text) > limits.max_chars:
            return None
        item = Evidence(
            layer=layer,
            part=part,
            path=record.path,
            start_line=start,
            end_line=stop - before - 1,
            text=text,
            omitted_lines=last + before + 1 - stop,
            score=round(float(score), 3),
            **fields,
        )
        self.evidence.append(item)
        return item

    def cite_symbol(
        self, symbol: int, part: Part, score: float, ranked_by: str, lines: int | None = None
    ) -> None:
        """Add a definition from C1: all of it, or so many lines from its keyword."""
        record = self.index.symbol(symbol)
        span = (record.start_line, record.end_line)
        self.cite(
            "C1",
            part,
            record.file,
            (record.line, min(record.line + lines - 1, record.end_line)) if lines else span,
            score,
            symbol_id=record.symbol_id,
            title=record.qualified_name,
            kind=record.kind,
            detail=record.summary,
            signature=record.signature,
            ranked_by=ranked_by,
        )

    def named_by(self, symbol: int | None) -> dict[str, str]:
        """The fields of an item that lies in this symbol, if in any."""
        if symbol is None or symbol < 0:
            return {}
        record = self.index.symbol(symbol)
        return {"symbol_id": record.symbol_id, "title": record.qualified_name}

    def result(self) -> RetrievalResult:
        share, uncovered, unknown, attest = self.coverage or (None, (), (), None)
        hits, expected = self._hits, self.repository.queries.expectation(self.question)
        return RetrievalResult(
            targets=tuple(self.targets),
            evidence=tuple(self.evidence),
            layers=tuple(
                [
                    LayerHits(layer=layer, hits=hits[layer])
                    for layer in self.route.layers
                    if layer in hits
                ]
            ),
            totals=self._totals,
            coverage=share and round(share, 3),
            uncovered_terms=uncovered,
            unknown_terms=unknown,
            attestation=attest() if attest and share else None,
            is_ranked=self.is_ranked,
            signs=self.signs,
            unread_files=tuple(self.unread_files),
            unread_frameworks=tuple(self.unread_frameworks),
            kinds=dict(zip(KINDS, expected.kinds, strict=True)),
            answerable_odds=expected.answerable_odds,
        )
