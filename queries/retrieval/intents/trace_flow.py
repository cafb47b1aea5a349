"""TRACE_FLOW: the calls that lead on from a symbol or a URL, hop by hop."""

import re
from collections.abc import Sequence

import numpy as np

from opora.layers.core.words import fold
from opora.layers.search.records import StepRecord
from opora.queries.retrieval.cite import related
from opora.queries.retrieval.cite.entrypoints import about_subject, at_url
from opora.queries.retrieval.cite.passages import cite_described
from opora.queries.retrieval.lookup.flows import Hop
from opora.queries.retrieval.lookup.graph import CALLABLE_KINDS
from opora.queries.retrieval.lookup.names import name_parts
from opora.queries.retrieval.rank.coverage import coverage_of
from opora.queries.retrieval.resolve.places import find_places
from opora.queries.retrieval.resolve.subjects import (
    Subject,
    cite_candidates,
    cite_definition,
    family_of,
    find_name,
    find_subjects,
)
from opora.queries.retrieval.search import MAX_CANDIDATES, Search

# Words stand for an entrypoint or a callee only if it has nearly all of them.
_MIN_COVERAGE = 0.75
_MAX_ENDS = 500
_MAX_CALLEES = 100
_ARRIVAL = re.compile(r"\b(?:reach(?:es)?|(?:down|up|way|gets?) to|до)\s", re.IGNORECASE)


def trace_flow(search: Search) -> None:
    places = find_places(search)
    if search.scope is not None and not places:
        return
    subjects = [] if search.asked.url else find_subjects(search)
    if subjects:
        _from_symbol(search, subjects[0])
    elif search.reads("C3") and not _from_entrypoint(search):
        cite_described(search)


def _from_symbol(search: Search, start: Subject) -> None:
    if not start.exists:
        cite_candidates(search, start)
        return
    end = _find_end(search)
    starts = _bodies(search, family_of(search, start) if end else start.symbols[:1])
    if end is not None:
        _trace_to(search, starts, end)
    elif start.status == "found" and not _trace_to_words(search, starts):
        _cite_call_tree(search, starts)
    hops = [item for item in search.evidence if item.part == "hop"]
    if hops and start.status == "ambiguous":
        # Of several namesakes, the one that does lead there is the one that was meant.
        search.settle(start.asked, hops[0].title, "on the path")
    else:
        cite_definition(search, start, lines=1)


def _bodies(search: Search, symbols: Sequence[int], action: str = "") -> list[int]:
    """Where the code of these symbols runs: in a class, that is its methods."""
    index, bodies = search.index, []
    for symbol in symbols:
        if index.symbol(symbol).kind in CALLABLE_KINDS:
            bodies.append(symbol)
            continue
        members = [
            m for m in index.members[symbol].tolist() if index.symbol(m).kind in CALLABLE_KINDS
        ]
        bodies += [m for m in members if index.symbol(m).name == action] or [symbol, *members]
    return bodies


def _find_end(search: Search) -> Subject | None:
    end = search.asked.flow_end
    return find_name(search, end) if end else None


def _trace_to(search: Search, starts: list[int], end: Subject) -> None:
    if not search.reads("C2"):
        return
    if end.status == "mentioned":
        _trace_to_library(search, starts, end.asked)
        return
    if not end.exists:
        cite_candidates(search, end)
        return
    # Any namesake will do: the path itself tells which one was meant.
    graph = search.repository.graph
    ends = {inner for symbol in end.namesakes[:_MAX_ENDS] for inner in graph.with_members(symbol)}
    if hops := _cite_path(search, starts, ends - set(starts)):
        reached = search.index.symbol(hops[-1].target).qualified_name
        search.settle(end.asked, reached, "on the path" if end.status == "ambiguous" else "")
        if search.reads("C1"):
            search.count("C1", "definition", 1)
            search.cite_symbol(hops[-1].target, "definition", 1, "where the flow arrives", lines=1)


def _trace_to_library(search: Search, starts: list[int], name: str) -> None:
    """An end that is not defined here is reached where it is called."""
    relations, parts = search.index.relations, name_parts(name)
    rows = relations.having("kind", ("calls",), search.index.unresolved_by_name[fold(parts[-1])])
    calls = [relations[row] for row in rows[:_MAX_ENDS].tolist()]
    by_caller = {c.source: c for c in calls if c.name.split(".")[-len(parts) :] == parts}
    caller = next((start for start in starts if start in by_caller), None)
    if caller is None and (hops := _cite_path(search, starts, set(by_caller))):
        caller = hops[-1].target
    if caller is not None:
        call = by_caller[caller]
        fields = {"kind": "calls", "detail": call.name, "ranked_by": "where the flow arrives"}
        search.count("C2", "hop", 1)
        search.cite("C2", "hop", call.file, (call.line,), 1, **fields, **search.named_by(caller))
        search.settle(name, call.name, "a library's, or not resolved")


def _trace_to_words(search: Search, starts: list[int]) -> bool:
    """ "Down to the payment": the path to the nearest callee that has those words, if any has."""
    arrival = _ARRIVAL.search(search.question)
    ending = search.question[arrival.end() :].lower() if arrival else ""
    words = [c for c in search.context if c.distinctive and c.word.lower() in ending]
    if not words or not search.reads("C2"):
        return False
    for absent in (concept for concept in words if concept.is_absent):
        search.record_target(absent.word, "phrase", "absent", essential=False)
    index, ranker = search.index, search.repository.ranker
    reached = search.repository.flows.call_tree(starts, _MAX_CALLEES, search.settings.max_hops)
    firsts = {hop.target: index.passages_of(hop.target)[:1] for hop in reached}
    callees = [callee for callee, passages in firsts.items() if len(passages)]
    if not callees:
        return False
    passages = np.concatenate([firsts[callee] for callee in callees])
    coverage = coverage_of(words, ranker.credits(words, passages)).tolist()
    ends = {callee for callee, own in zip(callees, coverage, strict=True) if own >= _MIN_COVERAGE}
    return bool(_cite_path(search, starts, ends))


def _cite_path(search: Search, starts: list[int], ends: set[int]) -> list[Hop]:
    hops = search.repository.flows.shortest_path(starts, ends, search.settings.max_hops)
    search.count("C2", "hop", len(hops))
    related.cite_hops(search, hops, "hop", "on the shortest path")
    return hops


def _cite_call_tree(search: Search, starts: list[int], lines: range | None = None) -> None:
    if search.reads("C2"):
        limits = search.settings
        hops = search.repository.flows.call_tree(starts, limits.max_items, limits.max_hops, lines)
        search.count("C2", "hop", len(hops))
        related.cite_hops(search, hops, "hop", "called from the start, in order")


def _from_entrypoint(search: Search) -> bool:
    """False if the question gives no URL, and its words are those of no entrypoint."""
    if search.asked.url:
        _from_handlers(search, at_url(search, search.asked.url))
        return True
    entrypoints = about_subject(search) if any(c.distinctive for c in search.concepts) else []
    if not entrypoints or not search.covers(_MIN_COVERAGE):
        return False
    _from_handlers(search, entrypoints)
    return True


def _from_handlers(search: Search, entrypoints: list[int]) -> None:
    url, records = search.asked.url, search.repository.routes.records
    handlers = list(dict.fromkeys(records[number].symbol for number in entrypoints))
    related.cite_entrypoints(search, entrypoints, MAX_CANDIDATES, 1, "where the flow starts")
    if len(handlers) > 1:
        titles = [related.entrypoint_title(search, number) for number in entrypoints]
        if url:
            search.targets.pop()
        search.record_target(url or search.concepts[0].word, "url", "ambiguous", titles)
    if not handlers or handlers[0] < 0:
        return
    record = records[entrypoints[0]]
    starts = _bodies(search, handlers[:1], record.action)
    if (end := _find_end(search)) is not None:
        _trace_to(search, starts, end)
        return
    paths = _paths_to_effects(search, entrypoints[0]) if search.reads("C4") else []
    # A way to fail says little of what a handler does.
    if all(path[-1].effect.startswith("raises") for path in paths):
        # An inline handler is only some lines of its symbol.
        inline = range(record.handler_start_line, record.handler_end_line + 1)
        _cite_call_tree(search, starts, inline if inline.start > 0 else None)
    _cite_paths(search, paths)


def _paths_to_effects(search: Search, entrypoint: int) -> list[list[StepRecord]]:
    """C4's, shortest first."""
    index = search.index
    paths: list[list[StepRecord]] = []
    for row in index.steps_of[entrypoint].tolist():
        step = index.steps[row]
        if step.step == 0 or not paths:
            paths.append([])
        paths[-1].append(step)
    return [path for path in paths if len(path) > 1 or path[-1].effect]


def _cite_paths(search: Search, paths: list[list[StepRecord]]) -> None:
    index = search.index
    search.count("C4", "hop", sum(map(len, paths)))
    room = 2 * search.settings.max_items
    for chain, path in enumerate(paths):
        if chain and len(path) > room:
            return
        room -= len(path)
        for step, following in zip(path, [*path[1:], None], strict=True):
            detail = index.symbol(following.symbol).qualified_name if following else step.effect
            if detail:
                search.cite(
                    "C4",
                    "hop",
                    step.file,
                    (step.line,),
                    1,
                    kind="calls" if following else "effect",
                    detail=detail,
                    ranked_by="on a path to an effect",
                    chain=chain,
                    **search.named_by(step.symbol),
                )
