"""Cites passages: the best for a subject in words, or those that have some text as written."""

from collections.abc import Sequence

from opora.layers.core.words import fold
from opora.layers.search.records import PassageRecord
from opora.queries.contracts.evidence import Part
from opora.queries.contracts.routing import Layer
from opora.queries.retrieval.lookup.mentions import TextMatch
from opora.queries.retrieval.rank.concepts import Concept
from opora.queries.retrieval.rank.priors import HISTORY_CUE, Field
from opora.queries.retrieval.rank.ranking import Ranking
from opora.queries.retrieval.search import Search

_LINES_BEFORE_MATCH = 3
_LINES_OF_A_HINT = 12


def rank_passages(search: Search, field: Field, extra: Sequence[Concept] = ()) -> Ranking:
    """Rank for the question's concepts, and record how much of them the best passages cover."""
    concepts, limit = [*search.concepts, *extra], search.settings.max_passages
    if field.audience == "history" and (cue := HISTORY_CUE.search(search.question)):
        # "Which version" says where to look, and is no part of the subject.
        concepts = [c for c in concepts if not c.word or c.word not in cue[0].lower().split()]
    ranking = search.repository.ranker.rank(concepts, field, search.scope, limit)
    audience = field.audience if search.scope is None else None
    search.coverage = search.repository.witnesses.judge(concepts, ranking, audience)
    return ranking


def described_symbols(search: Search) -> list[int]:
    """The definitions that a question may mean by a description, the likeliest first."""
    ranking = rank_passages(search, Field("code", code=True, documents=False))
    holders = [search.index.passage(hit.passage).symbol for hit in ranking.hits]
    symbols = [s for s in holders if s >= 0 and search.index.symbol(s).kind != "module"]
    return list(dict.fromkeys(symbols))[: search.settings.max_related]


def cite_described(search: Search) -> None:
    """A description is no name, so all that can be offered is what it may mean."""
    if search.concepts and search.reads("C1"):
        symbols = described_symbols(search)
        search.count("C1", "match", len(symbols))
        for symbol in symbols:
            search.cite_symbol(symbol, "match", 0.5, "fits the description", lines=_LINES_OF_A_HINT)


def cite_ranking(search: Search, ranking: Ranking) -> None:
    search.count("C0", "match", ranking.code_hits)
    search.count("D0", "doc", ranking.document_hits)
    for hit in ranking.hits:
        why = f"BM25F; covers {hit.coverage:.0%} of the terms"
        cite_passage(search, hit.passage, hit.score, why)


def cite_passage(search: Search, passage: int, score: float, ranked_by: str) -> None:
    record = search.index.passage(passage)
    lines = _window(search, record)
    if record.is_document:
        search.cite(
            "D0", "doc", record.file, lines, score, title=record.headings, ranked_by=ranked_by
        )
        return
    fields = search.named_by(record.symbol)
    if fields:
        symbol = search.index.symbol(record.symbol)
        fields.update(kind=symbol.kind, detail=symbol.summary)
    search.cite("C0", "match", record.file, lines, score, ranked_by=ranked_by, **fields)


def _window(search: Search, record: PassageRecord) -> tuple[int, int]:
    """The whole passage if it fits in an item, else the part from a little before the match."""
    spare = record.end_line - record.start_line + 1 - search.settings.max_lines
    if spare <= 0:
        return record.start_line, record.end_line
    skipped = _rarest_match(search, record) - record.start_line - _LINES_BEFORE_MATCH
    if skipped < search.settings.max_lines // 2:
        return record.start_line, record.end_line
    return record.start_line + min(skipped, spare), record.end_line


def _rarest_match(search: Search, record: PassageRecord) -> int:
    text = fold(search.index.text(record.file, record.start_line, record.end_line))
    for concept in sorted(search.concepts, key=lambda c: (not c.distinctive, -c.rarity)):
        for form in concept.forms:
            # A stem may end in a letter that its word lacks: "proxi" for proxy.
            if (at := text.find(form[0].removesuffix("i"))) >= 0:
                return record.start_line + text.count("\n", 0, at)
    return record.start_line


def cite_mentions(
    search: Search, text: str, mentions: Sequence[TextMatch], layer: Layer, part: Part
) -> None:
    """Cite the lines that have the text, under the definitions that hold them."""
    search.count(layer, part, len(mentions))
    for mention in mentions[: search.settings.max_items]:
        search.cite(
            layer,
            part,
            mention.file,
            (mention.line,),
            0.6,
            kind="mention",
            detail=text,
            ranked_by="has the name as written",
            **search.named_by(search.index.symbol_at(mention.file, mention.line)),
        )
