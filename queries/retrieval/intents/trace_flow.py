"""TRACE_FLOW: the calls that lead on from a symbol or a URL, hop by hop."""

from collections.abc import Sequence

from opora.layers.search.records import StepRecord
from opora.queries.retrieval import related
from opora.queries.retrieval.graph import CALLABLE_KINDS
from opora.queries.retrieval.intents.find_entrypoints import about_subject, at_url
from opora.queries.retrieval.passages import cite_described
from opora.queries.retrieval.places import find_places
from opora.queries.retrieval.search import MAX_CANDIDATES, Search
from opora.queries.retrieval.subjects import (
    Subject,
    cite_candidates,
    cite_definition,
    family_of,
    find_name,
    find_subjects,
)

# Words name an entrypoint only if its route or name has nearly all of them.
_MIN_ENTRYPOINT_COVERAGE = 0.75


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
    elif start.status == "found":
        _cite_call_tree(search, starts)
    if search.evidence and start.status == "ambiguous":
        # Of several namesakes, the one that does lead there is the one that was meant.
        search.settle(start.asked, search.evidence[0].title, "on the path")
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
    """The symbol where the flow must arrive. An end given in plain words names none."""
    end = search.asked.flow_end
    if end and (end in search.asked.symbols or search.repository.names.find(end) or _is_code(end)):
        return find_name(search, end)
    return None


def _is_code(text: str) -> bool:
    return " " not in text and ("_" in text or "." in text or text[1:] != text[1:].lower())


def _trace_to(search: Search, starts: list[int], end: Subject) -> None:
    if not search.reads("C2"):
        return
    graph, index = search.repository.graph, search.index
    if not end.exists:
        cite_candidates(search, end)
        return
    # Any namesake will do: the path itself tells which one was meant.
    ends = {inner for symbol in end.namesakes[:500] for inner in graph.with_members(symbol)}
    hops = search.repository.flows.shortest_path(
        starts, ends - set(starts), search.settings.max_hops
    )
    search.count("C2", "hop", len(hops))
    related.cite_hops(search, hops, "hop", "on the shortest path")
    if hops:
        reached = index.symbol(hops[-1].target).qualified_name
        search.settle(end.asked, reached, "on the path" if end.status == "ambiguous" else "")
        if search.reads("C1"):
            search.count("C1", "definition", 1)
            search.cite_symbol(hops[-1].target, "definition", 1, "where the flow arrives", lines=1)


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
    if not entrypoints or (search.coverage or 0) < _MIN_ENTRYPOINT_COVERAGE:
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
    chains = _cite_paths(search, entrypoints[0]) if search.reads("C4") else 0
    if not chains:
        # An inline handler is only some lines of its symbol.
        inline = range(record.handler_start_line, record.handler_end_line + 1)
        _cite_call_tree(search, starts, inline if inline.start > 0 else None)


def _cite_paths(search: Search, entrypoint: int) -> int:
    """Cite C4's paths from the entrypoint to its effects, shortest first. Returns their number."""
    index = search.index
    paths: list[list[StepRecord]] = []
    for row in index.steps_of[entrypoint].tolist():
        step = index.steps[row]
        if step.step == 0 or not paths:
            paths.append([])
        paths[-1].append(step)
    paths = [path for path in paths if len(path) > 1 or path[-1].effect]
    search.count("C4", "hop", sum(map(len, paths)))
    room = 2 * search.settings.max_items
    for chain, path in enumerate(paths):
        if chain and len(path) > room:
            return chain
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
    return len(paths)
