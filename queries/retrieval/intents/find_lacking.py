"""The entrypoints or definitions that have no test, no mention in the documents, or no use."""

from collections.abc import Callable

import numpy as np

from opora.layers.code.c5_test_mappings.reliability import RELIABLE
from opora.layers.search.index import SearchIndex
from opora.queries.retrieval.cite import related
from opora.queries.retrieval.cite.entrypoints import eligible
from opora.queries.retrieval.resolve.places import find_places
from opora.queries.retrieval.search import Search


def _is_tested(index: SearchIndex, symbol: int) -> bool:
    return bool((index.mappings.column("score")[index.mappings_of[symbol]] >= RELIABLE).any())


def _is_documented(index: SearchIndex, symbol: int) -> bool:
    return index.notes_on_symbol.count(symbol) > 0


def _is_used(index: SearchIndex, symbol: int) -> bool:
    name = index.symbol(symbol).name.lower()
    # A framework, the language or a call through a base class may use it with no link to show.
    return bool(
        index.relations_to.count(symbol)
        or index.entrypoints_of.count(symbol)
        or len(index.unresolved_by_name[name])
        or len(index.relations.having("kind", ("overrides",), index.relations_from[symbol]))
        or name.startswith("__")
    )


_HAS: dict[str, Callable[[SearchIndex, int], bool]] = {
    "tests": _is_tested,
    "docs": _is_documented,
    "uses": _is_used,
}


def find_lacking(search: Search) -> None:
    find_places(search)
    index, lacking = search.index, search.asked.lacking
    assert lacking
    has, limit, why = _HAS[lacking], 2 * search.settings.max_items, f"has no {lacking}"
    if (kinds := search.asked.entrypoint_kinds) and search.reads("C3"):
        handlers = index.entrypoints.column("symbol")
        of_kind = index.entrypoints.having("kind", kinds, np.arange(len(handlers), dtype=np.int32))
        numbers = eligible(search, of_kind, even_tests=False)
        found = [n for n in numbers if handlers[n] >= 0 and not has(index, int(handlers[n]))]
        related.cite_entrypoints(search, found, limit, 1, why)
    elif search.reads("C1"):
        in_source = search.within(search.repository.files_with_role("source"))
        is_wanted = index.symbols.where("kind", ("function", "method", "procedure", "class"))
        symbols = np.flatnonzero(is_wanted & in_source[index.symbols.column("file")]).tolist()
        found = [symbol for symbol in symbols if not has(index, symbol)]
        search.count("C1", "member", len(found))
        for symbol in found[:limit]:
            search.cite_symbol(symbol, "member", 1, why, lines=1)
