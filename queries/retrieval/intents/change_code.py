"""CHANGE_CODE: what an agent would need to carry an order out: the code, its users, its tests."""

from opora.queries.retrieval.intents.explain import explain
from opora.queries.retrieval.intents.find_tests import cite_mapped_tests
from opora.queries.retrieval.search import Search


def change_code(search: Search) -> None:
    explain(search)
    defined = {item.title for item in search.evidence if item.part == "definition"}
    symbols = [symbol for name in sorted(defined) for symbol in search.repository.names.find(name)]
    if symbols:
        cite_mapped_tests(search, symbols, search.index.symbol(symbols[0]).name, scoped=False)
