"""Answers from C6: who reads a variable or a setting, raises an error, writes to a table."""

from collections.abc import Sequence

import numpy as np

from opora.layers.search.store import Ints
from opora.queries.retrieval.cite.related import cite_facts, spread_over_files
from opora.queries.retrieval.lookup.spelling import closest
from opora.queries.retrieval.search import Search

_MAX_CALLEES = 100
_MAX_CALLS_AWAY = 3


def facts_named(search: Search, name: str) -> Ints:
    """The facts with this value, of the kinds and the direction asked for."""
    return of_kind_asked(search, search.index.facts_by_value[name.lower()])


def of_kind_asked(search: Search, rows: Ints) -> Ints:
    facts, asked = search.index.facts, search.asked
    rows = search.allowed(rows, facts.column("file"))
    if asked.fact_kinds:
        rows = facts.having("kind", asked.fact_kinds, rows)
    if asked.fact_access:
        # Only reading has kinds of its own, such as reads_env, that need no direction.
        rows = facts.having(
            "access", ("read", "") if asked.fact_access == "read" else ("write",), rows
        )
    return spread_over_files(search, rows, facts.column("file"))


def answer_from_facts(search: Search) -> bool:
    """Cite the facts that the question asks for. False if they do not settle it."""
    asked = search.asked
    if not search.reads("C6"):
        return False
    names = asked.symbols[:1] or (asked.possible_symbols if asked.fact_kinds else ())
    words = [term for term in asked.terms if term.distinctive] if asked.fact_kinds else []
    spellings = [[name] for name in names] or [[term.word, *term.alternatives] for term in words]
    for name, *others in spellings:
        values = [name, *others] if asked.symbols else _with_plurals([name, *others])
        rows = np.concatenate([facts_named(search, value) for value in values])
        if len(rows) and (asked.symbols or _is_whole_subject(search, name)):
            found = [search.index.facts[row].value for row in rows[:20].tolist()]
            search.record_target(name, "fact", "found", found)
            cite_facts(search, rows, search.settings.max_items, 1, "has this value")
            return True
    if asked.fact_kinds and not spellings:
        return _list_facts(search)
    return False


def _with_plurals(words: list[str]) -> list[str]:
    """A table is `orders` where its model is `Order`."""
    singulars = [word.lower().removesuffix("s") for word in words]
    return list(dict.fromkeys(form for word in singulars for form in (word, f"{word}s")))


def _is_whole_subject(search: Search, name: str) -> bool:
    return not any(c.distinctive and c.is_absent and c.word != name for c in search.concepts)


def _list_facts(search: Search) -> bool:
    """ "Which environment variables are read?": each value once."""
    facts = search.index.facts
    rows = of_kind_asked(search, np.arange(len(facts.column("line")), dtype=np.int32))
    limit = search.settings.max_items
    firsts = {facts[row].value: row for row in reversed(rows[: 4 * limit].tolist())}
    distinct = np.array(list(firsts.values())[::-1], np.int32)
    cite_facts(search, distinct, limit, 1, "of the kind asked for")
    search.count("C6", "fact", len(rows) - len(distinct))
    return bool(len(rows))


def answer_from_own_facts(search: Search, symbols: Sequence[int]) -> bool:
    """ "What does it raise?": the facts asked for, in these symbols or else their callees."""
    if not (search.asked.fact_kinds and search.reads("C6")):
        return False
    inside = [inner for symbol in symbols for inner in search.repository.graph.with_members(symbol)]
    rows = of_kind_asked(search, search.index.facts_of.of_all(inside))
    why = "stated in it"
    if not len(rows):
        hops = search.repository.flows.call_tree(inside, _MAX_CALLEES, _MAX_CALLS_AWAY)
        rows = of_kind_asked(search, search.index.facts_of.of_all([hop.target for hop in hops]))
        why = "stated in what it calls"
    cite_facts(search, rows, search.settings.max_items, 1, why)
    return bool(len(rows))


def similar_values(search: Search, name: str) -> list[str]:
    by_value, lowered = search.index.facts_by_value, name.lower()
    near = closest(lowered, by_value.keys.listed(by_value.keys.starting_with(lowered[:1])))
    return [search.index.facts[int(by_value[v][0])].value for v in near if v != lowered]
