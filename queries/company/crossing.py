"""Carries what one repository gives for a question across the links to the others."""

from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import replace

from opora.layers.warehouse.archive import Link
from opora.queries.company.case import Case
from opora.queries.company.company import Repositories
from opora.queries.company.decisions import passed
from opora.queries.company.graph import Edge, Node, across, callees, remote_callers
from opora.queries.contracts.evidence import (
    Evidence,
    LayerHits,
    RetrievalRequest,
    RetrievalResult,
    Target,
)
from opora.queries.contracts.outcome import Finding

MAX_SYMBOLS_IN_A_FLOW = 500
MAX_CROSSINGS = 12
MAX_DOCUMENTS = 5


def named_links(repositories: Repositories, request: RetrievalRequest) -> tuple[str, list[Link]]:
    """The URL, method, topic or task that a question names, and the links that go by it."""
    asked, links = request.route.constraints, repositories.links
    if not links.all:
        return "", []
    if asked.url:
        return asked.url, links.at_url(asked.url, asked.http_methods)
    names = (*asked.symbols[:1], *asked.possible_symbols[:1], *asked.phrases[:1])
    words = [term.word for term in asked.terms if term.distinctive]
    for name in (*names, *request.route.path_scope[:1], *(words if not names else ())[:2]):
        found = links.named(name)
        # A word in passing may be a topic, but "convert" is not therefore the method `Convert`.
        if found := [link for link in found if name in names or link.kind == "message"]:
            return name, found
    return "", []


def links_asked_about(case: Case) -> tuple[str, list[Link]]:
    """The named links that have this repository at either end; or those into a named service."""
    name, links = named_links(case.repositories, case.request)
    own = {link.name for link in links if case.member.repo in (link.repo, link.target_repo)}
    links = [link for link in links if link.name in own]
    for naming in case.namings if not links else ():
        rest = case.repositories.names.without(naming, case.request.route).constraints
        if naming.is_sure and not (
            rest.symbols or rest.url or any(t.distinctive for t in rest.terms)
        ):
            return naming.text, [
                link
                for place in naming.places
                for link in case.repositories.links.into(place.repo)
                if link.target_path.startswith(place.folder and f"{place.folder}/")
                and (link.repo, link.service) != (link.target_repo, link.target_service)
            ]
    return name, links


def find_usages(case: Case) -> Finding:
    own = case.examine()
    if not case.repositories.links.all:
        return own
    defined = _defined(case, own)
    edges = [
        edge
        for node in defined
        for each in node.with_members()
        for edge in remote_callers(case.repositories, each)
    ]
    if edges:
        retrieval = _with(own.retrieval, as_usages(case, edges))
        return case.investigator.judge(case.request, retrieval)
    name, links = links_asked_about(case)
    is_answered = defined and own.gate.verdict == "sufficient"
    if not links or (is_answered and links[0].kind == "message"):
        return own
    edges = [across(case.repositories, link) for link in links]
    handlers = dict.fromkeys(edge.target for edge in edges if edge.target)
    kept = [item for item in own.retrieval.evidence if item.part == "usage" and is_answered]
    definitions = [
        item
        for node in list(handlers)[:MAX_CROSSINGS]
        for item in case.with_repo_of(
            node.member, node.member.cite_symbol(node.symbol, "definition")
        )
    ]
    names = tuple(dict.fromkeys(link.name for link in links))
    target = Target(asked=name, kind="symbol", status="found", matches=names)
    found = RetrievalResult(targets=(target,), evidence=(*kept, *definitions))
    retrieval = _with(found, as_usages(case, edges))
    return Finding(retrieval=retrieval, gate=passed("callers_linked"), answer="")


def trace_flow(case: Case) -> Finding:
    own = case.examine()
    if not case.repositories.links.all:
        return own
    asked, found = case.request.route.constraints, own.retrieval
    starts = _starts(case, own)
    if not starts:
        name, links = links_asked_about(case)
        edges = (across(case.repositories, link) for link in links)
        starts = list(dict.fromkeys(edge.target for edge in edges if edge.target))
        if len(starts) != 1:
            return own
        (start,) = starts
        definition = case.with_repo_of(
            start.member, start.member.cite_symbol(start.symbol, "definition")
        )
        target = Target(asked=name, kind="symbol", status="found", matches=(start.name,))
        found = RetrievalResult(targets=(target,), evidence=tuple(definition))

    paths = _paths_from(case, starts)
    if asked.flow_end:
        end = asked.flow_end.removesuffix("()").lower()
        arriving = (path for path in paths if _is_named(path[-1], end))
        path = next((path for path in arriving if any(edge.link for edge in path)), None)
        if not path or own.gate.verdict == "sufficient":
            return own
        targets = [target for target in found.targets if target.asked != asked.flow_end]
        kept = [item for item in found.evidence if item.part in ("entrypoint", "definition")]
        found = RetrievalResult(targets=tuple(targets), evidence=tuple(kept))
        chosen = [path]
    else:
        # Up to each handler, and one step into it.
        chosen = [path for path in paths if path[-1].link][:MAX_CROSSINGS]
        entered = [path for path in paths if path[:-1] in chosen and not path[-1].link]
        chosen += entered[: 2 * MAX_CROSSINGS]
    if not chosen:
        return own
    return case.investigator.judge(
        case.request, _with(found, _hops(case, found, chosen), last=True)
    )


def with_documents(case: Case) -> Finding:
    """Adds what repositories of documents say of the subject."""
    own = case.examine()
    if len(case.repositories.members) < 2:
        return own
    if elsewhere := _defined_elsewhere(case, own):
        return elsewhere
    links, member = case.repositories.doc_links, case.member
    names = case.request.route.constraints.symbols[:1] if links.all else ()
    nodes = _defined(case, own) or [Node(member, s) for n in names for s in member.definitions(n)]
    found = [link for node in nodes for link in links.to(member.repo, node.symbol_id)]
    items = []
    for link in found[:MAX_DOCUMENTS]:
        home = case.repositories.members[link.repo]
        items += case.with_repo_of(home, home.cite_section(link.path, link.line, link.name))
    if not items:
        return own
    if case.request.route.sub_intent != "FIND_DOCS" or own.gate.verdict == "sufficient":
        return own.model_copy(update={"retrieval": _with(own.retrieval, items, last=True)})
    kept = tuple(item for item in own.retrieval.evidence if item.part == "definition")
    target = Target(asked=found[0].name, kind="symbol", status="found")
    retrieval = _with(RetrievalResult(targets=(target,), evidence=kept), items)
    return Finding(retrieval=retrieval, gate=passed("documents_linked"), answer="")


def _defined_elsewhere(case: Case, own: Finding) -> Finding | None:
    """A name that this repository only imports or documents is explained where it is defined."""
    mentioned = [t.asked for t in own.retrieval.targets if t.status == "mentioned" and t.essential]
    if not mentioned or case.request.route.sub_intent != "EXPLAIN":
        return None
    repositories = case.repositories
    links = (*repositories.links.all, *repositories.doc_links.all)
    used = {k.target_repo for k in links if k.repo == case.member.repo and k.kind != "http"}
    homes = [m for m in map(repositories.members.__getitem__, used) if m.definitions(mentioned[0])]
    if len(homes) != 1:
        return None
    there = replace(case, member=homes[0]).examine()
    if there.gate.verdict != "sufficient":
        return None
    evidence = tuple(map(homes[0].with_repo, there.retrieval.evidence))
    retrieval = there.retrieval.model_copy(update={"evidence": evidence})
    return there.model_copy(update={"retrieval": retrieval})


def _defined(case: Case, finding: Finding) -> list[Node]:
    """The symbol that the finding is about, if all that the question names was found."""
    if any(target.status != "found" for target in finding.retrieval.targets if target.essential):
        return []
    items = [item for item in finding.retrieval.evidence if item.part == "definition"]
    return [Node(case.member, s) for s in map(case.symbol_of, items[:1]) if s is not None]


def _starts(case: Case, finding: Finding) -> list[Node]:
    """Where the traced flow begins in this repository; for a class, at each of its members."""
    end = case.request.route.constraints.flow_end
    if any(
        t.status != "found" and t.asked != end for t in finding.retrieval.targets if t.essential
    ):
        return []
    for part in ("hop", "entrypoint", "definition"):
        for item in finding.retrieval.evidence:
            if item.part == part and (symbol := case.symbol_of(item)) is not None:
                node = Node(case.member, symbol)
                is_class = case.member.index.symbol(symbol).kind in ("class", "struct")
                return node.with_members() if is_class else [node]
    return []


def _paths_from(case: Case, starts: Sequence[Node]) -> list[tuple[Edge, ...]]:
    """The shortest path to each symbol that is reached, and to each link, shortest first."""
    pending: deque[tuple[Node, tuple[Edge, ...]]] = deque((start, ()) for start in starts)
    seen, paths = set(starts), []
    while pending and len(seen) < MAX_SYMBOLS_IN_A_FLOW:
        node, before = pending.popleft()
        for edge in callees(case.repositories, node):
            is_new = edge.target and edge.target not in seen and not edge.target.is_in_a_test
            if is_new or edge.link:
                paths.append((*before, edge))
            if is_new and edge.target:
                seen.add(edge.target)
                pending.append((edge.target, paths[-1]))
    return paths


def _is_named(edge: Edge, name: str) -> bool:
    names = [edge.target.name if edge.target else ""]
    if edge.link:
        names += [edge.link.name.replace("/", "."), edge.link.target_service]
    return any(f".{each.lower()}".endswith(f".{name}") for each in names)


def _hops(case: Case, found: RetrievalResult, paths: Sequence[tuple[Edge, ...]]) -> list[Evidence]:
    """Each path as a chain of its own, then the handlers at which they enter other services."""
    first = max((item.chain for item in found.evidence), default=0) + 1
    hops, handlers = [], {}
    whole = [path for path in paths if not any(path == other[:-1] for other in paths)]
    for chain, path in enumerate(whole, first):
        for edge in path:
            name = edge.target.name if edge.target else edge.link and edge.link.name
            title = {"title": edge.source.name} if edge.source else {}
            hops += case.with_repo_of(
                edge.member, edge.cite("hop", detail=name, chain=chain, **title)
            )
            if edge.link and edge.target:
                handlers[edge.target] = edge.link
    for node, link in handlers.items():
        items = node.member.cite_symbol(node.symbol, "callee")
        served = (replace(item, kind=link.kind, detail=link.name) for item in items)
        hops += case.with_repo_of(node.member, served)
    return hops


def as_usages(case: Case, edges: Iterable[Edge]) -> list[Evidence]:
    distinct = {(edge.member.repo, edge.path, edge.line): edge for edge in edges}
    return [i for e in distinct.values() for i in case.with_repo_of(e.member, e.cite("usage"))]


def _with(found: RetrievalResult, items: list[Evidence], *, last: bool = False) -> RetrievalResult:
    """The result with the items added. They replace its own items for the same lines."""
    places = {(item.repo, item.part, item.path, item.start_line) for item in items}
    kept = [
        item
        for item in found.evidence
        if item.part == "hop" or (item.repo, item.part, item.path, item.start_line) not in places
    ]
    totals, hits = dict(found.totals), {each.layer: each.hits for each in found.layers}
    for item in found.evidence:
        if item not in kept and item.part in totals:
            totals[item.part] -= 1
    for item in items:
        totals[item.part] = totals.get(item.part, 0) + 1
        hits[item.layer] = hits.get(item.layer, 0) + 1
    update = {
        "evidence": (*kept, *items) if last else (*items, *kept),
        "totals": totals,
        "layers": tuple(LayerHits(layer=layer, hits=count) for layer, count in hits.items()),
    }
    return found.model_copy(update=update)
