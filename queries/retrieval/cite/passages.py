"""Cites passages: the best for a subject in words, or those that have some text as written."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import compress, zip_longest
from typing import Any, NamedTuple

from opora.queries.contracts.evidence import Part
from opora.queries.contracts.routing import Layer
from opora.queries.lockstep import start_stage
from opora.queries.retrieval.cite.declarations import declaration_at
from opora.queries.retrieval.lookup.mentions import TextMatch
from opora.queries.retrieval.rank.attestation import DOUBTED_ROLES
from opora.queries.retrieval.rank.concepts import Concept
from opora.queries.retrieval.rank.query import Query
from opora.queries.retrieval.rank.ranking import Field, Ranking
from opora.queries.retrieval.rank.selection import Hit
from opora.queries.retrieval.rank.signs import LEADING
from opora.queries.retrieval.search import Search

_LINES_OF_A_HINT = 12
_NAMED_FEATURES = 3
_WORDS_OF_A_SUBJECT = 2


class Ranked(NamedTuple):
    ranking: Ranking | None  # none if no passage has a word of the question
    hits: list[Hit]


def rank_passages(search: Search, field: Field, pointers: Sequence[Concept] = ()) -> Ranked:
    """Rank for the question's keywords, and record how much of its subject the best cover."""
    repository = search.repository
    start_stage("keywords")
    ranking = search.ranking = repository.ranker.rank(search.query, field, search.scope, pointers)
    hits = ranking.hits if ranking else []
    doubted = set(DOUBTED_ROLES if search.scope is None else ())
    if field.corpus in ("tests", "with_tests"):
        doubted.discard("test")
    search.coverage = repository.attester.judge(
        [*search.concepts, *pointers], [hit.passage for hit in hits[:LEADING]], doubted
    )
    return Ranked(ranking, hits)


def described_symbols(search: Search) -> list[int]:
    """The definitions that a question may mean by a description, the likeliest first."""
    _, hits = rank_passages(search, Field("code", code=True, documents=False))
    holders = [search.index.passage(hit.passage).symbol for hit in hits]
    symbols = [s for s in holders if s >= 0 and search.index.symbol(s).kind != "module"]
    return list(dict.fromkeys(symbols))[: search.settings.max_related]


def cite_described(search: Search) -> None:
    """A description is no name, so all that can be offered is what it may mean."""
    if search.concepts and search.reads("C1"):
        symbols = described_symbols(search)
        search.count("C1", "match", len(symbols))
        for symbol in symbols:
            search.cite_symbol(symbol, "match", 0.5, "fits the description", lines=_LINES_OF_A_HINT)


def cite_ranking(search: Search, ranked: Ranked) -> None:
    ranking, hits = ranked
    if ranking is None:
        return
    start_stage("cite")
    search.count("C0", "match", ranking.code_hits)
    search.count("D0", "doc", ranking.document_hits)
    search.signs = ranking.signs
    if search.coverage and search.coverage.unknown:
        missed = _things_missed(search, ranking.query, search.coverage.unknown)
        search.coverage = search.coverage._replace(unknown=missed)
    if search.route.is_for_an_idea:
        hits = hits[: search.settings.max_related]  # more would bury the other roles' passages
    names, best = ranking.names, max([hit.chance for hit in hits])
    features = ranking.features.take([hit.candidate for hit in hits], axis=0)
    shortfalls = (ranking.features.sum(axis=0) / len(ranking.features) - features) * ranking.weights
    leads = shortfalls.argsort()[:, :_NAMED_FEATURES].tolist()
    stored = features[:LEADING].astype(float).round(2).tolist()
    for hit, own_leads, values in zip_longest(hits, leads, stored):
        why = f"chance {hit.chance:.2f}; by {', '.join([names[at] for at in own_leads])}"
        fields: dict[str, Any] = {"best_line": hit.best_line}
        if values:
            fields = declaration_at(search, hit)
            fields["features"] = dict(compress(zip(names, values, strict=True), values))
        lines = _first_line(search, hit, fields["best_line"]), hit.last_line
        cite_passage(search, hit.passage, hit.chance / best, why, lines, **fields)


def _things_missed(search: Search, query: Query, unknown: tuple[str, ...]) -> tuple[str, ...]:
    """Of the words that are nowhere in the repository, those that it can be said to lack."""
    keywords = {keyword.word.lower(): keyword for keyword in query.keywords}
    said = {word: keyword for word in unknown if (keyword := keywords.get(word.lower()))}
    known = sum(concept.distinctive and not concept.is_absent for concept in search.concepts)
    # One untranslated word in a subject that is otherwise known is a gap in the dictionaries.
    is_a_gap = len(unknown) == 1 and known >= _WORDS_OF_A_SUBJECT
    return tuple(
        word
        for word, keyword in said.items()
        if keyword.thing_chance() > 0.5 and not (is_a_gap and keyword.is_untranslated())
    )


def _first_line(search: Search, hit: Hit, best_line: int) -> int:
    """Where lines are long, an item holds few, and those should be around the best one."""
    index, room = search.index, search.settings.max_chars
    before = index.file(index.passage(hit.passage).file).first_line - 1

    def fits(first: int, last: int, room: int) -> bool:
        stop = before + last + 1
        return index.lines.stop_within(before + first, stop, room) == stop

    def will_do(first: int) -> bool:
        return fits(first, best_line, room // 2) or fits(first, hit.last_line, room)

    if will_do(hit.first_line):
        return hit.first_line
    return bisect_left(range(best_line), True, hit.first_line, key=will_do)


def cite_passage(
    search: Search,
    passage: int,
    score: float,
    ranked_by: str,
    lines: tuple[int, int] | None = None,
    **fields: Any,
) -> None:
    record = search.index.passage(passage)
    lines = lines or (record.start_line, record.end_line)
    if record.is_document:
        fields = {"title": record.headings, **fields}
    elif record.symbol >= 0:
        symbol = search.index.symbol(record.symbol)
        named = {"symbol_id": symbol.symbol_id, "title": symbol.qualified_name}
        fields = {**named, "kind": symbol.kind, "detail": symbol.summary, **fields}
    layer: Layer = "D0" if record.is_document else "C0"
    part: Part = "doc" if record.is_document else "match"
    search.cite(layer, part, record.file, lines, score, ranked_by=ranked_by, **fields)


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
