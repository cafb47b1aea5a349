"""Cites what stands around a definition: namesakes, members, callers, callees and documents."""

from collections.abc import Sequence

from opora.layers.search.store import Ints
from opora.queries.retrieval.cite import related
from opora.queries.retrieval.lookup.graph import CALLABLE_KINDS, VALUE_KINDS
from opora.queries.retrieval.resolve.subjects import Subject
from opora.queries.retrieval.search import Search


def cite_namesakes(search: Search, subject: Subject, family: Sequence[int]) -> None:
    """Overrides, and the other things of this name that the question may have meant."""
    index, chosen = search.index, search.index.symbol(subject.symbols[0])
    others = [
        symbol
        for symbol in dict.fromkeys((*family, *subject.namesakes))
        if (record := index.symbol(symbol)).qualified_name != chosen.qualified_name
        and index.file(record.file).role not in ("test", "generated")
        and search.in_scope(record.file)
    ]
    if search.reads("C1"):
        search.count("C1", "candidate", len(others))
        for symbol in others[: search.settings.max_related]:
            why = "overrides it" if symbol in family else "also has this name"
            search.cite_symbol(symbol, "candidate", 0.7, why, lines=3)


def cite_more_code(search: Search, symbol: int) -> None:
    """The rest of a long function, which a long docstring may have pushed out of its item."""
    record = search.index.symbol(symbol)
    shown = next((e.end_line for e in search.evidence if e.part == "definition"), None)
    if record.kind in CALLABLE_KINDS and (shown or 0) < record.end_line:
        search.count("C0", "match", 1)
        lines = (shown + 1 if shown else record.start_line, record.end_line)
        why = "the rest of the definition"
        search.cite(
            "C0", "match", record.file, lines, 0.9, ranked_by=why, **search.named_by(symbol)
        )


def cite_neighbours(search: Search, symbol: int, family: Sequence[int]) -> None:
    index, graph, limit = search.index, search.repository.graph, search.settings.max_related
    if search.reads("C1"):
        _cite_members(search, symbol)
    inside = graph.with_members(symbol)
    if search.reads("C3"):
        entrypoints = index.entrypoints_of.of_all(inside).tolist()
        related.cite_entrypoints(search, entrypoints, limit, 0.7, "leads to it")
    if search.reads("C6"):
        rows, max_facts = index.facts_of.of_all(inside), limit
        if kinds := search.asked.fact_kinds:
            rows, max_facts = index.facts.having("kind", kinds, rows), search.settings.max_items
        related.cite_facts(search, rows, max_facts, 0.6, "stated in it")
    if search.reads("C2"):
        callees = [hop for hop in search.repository.flows.onward(symbol) if hop.kind == "calls"]
        search.count("C2", "callee", len(callees))
        related.cite_hops(search, callees[:limit], "callee", "called by it, in order")
        # The path that the question gave says where the symbol is, not where its callers are.
        related.cite_uses(search, related.uses_of(search, family, scoped=False), limit, 0.5)
    if search.reads("D6"):
        cite_documents(search, index.notes_on_symbol.of_all(family))


def _cite_members(search: Search, symbol: int) -> None:
    """Those that the question names first, then public definitions by how much they are used."""
    index = search.index
    members = index.members[symbol].tolist()
    search.count("C1", "member", len(members))
    named = {term.word.lower() for term in search.terms}
    name_of, kind_of = index.symbols.reader("name"), index.symbols.reader("kind")

    def interest(member: int) -> tuple[bool, bool, bool, int]:
        name, is_value = name_of(member), kind_of(member) in VALUE_KINDS
        uses = index.relations_to.count(member)
        return name.lower() not in named, name.startswith("_"), is_value, -uses

    for member in sorted(sorted(members, key=interest)[: 2 * search.settings.max_related]):
        search.cite_symbol(member, "member", 0.7, "among its most used members", lines=1)


def cite_documents(search: Search, notes: Ints) -> None:
    """One mention from each of the documents that speak of it most."""
    is_dated = search.repository.files_with_role("changelog", "generated")
    file_of = search.index.notes.reader("file")
    by_file: dict[int, list[int]] = {}
    for note in notes.tolist():
        by_file.setdefault(file_of(note), []).append(note)
    current = [file for file in sorted(by_file) if not is_dated[file]]
    best = [by_file[file][0] for file in sorted(current, key=lambda file: -len(by_file[file]))]
    related.cite_notes(search, best, search.settings.max_related, 0.5, "mentions it")
