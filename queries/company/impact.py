"""FIND_IMPACT: the callers, entrypoints, services and tests that depend on something."""

from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from opora.layers.code.c5_test_mappings.reliability import RELIABLE
from opora.queries.answers.markdown import code
from opora.queries.company.case import Case, Subject
from opora.queries.company.crossing import as_usages, links_asked_about
from opora.queries.company.decisions import failed, passed
from opora.queries.company.graph import Edge, Node, across, local_callers, remote_callers
from opora.queries.company.wording import MAX_LISTED, blocks, titled
from opora.queries.contracts.evidence import Evidence, Part
from opora.queries.contracts.outcome import Finding

# Where nearly everything depends on the subject, only its nearest dependants are followed.
MAX_SYMBOLS = 1_000


@dataclass
class Reach:
    """What depends on the changed symbols, nearest first."""

    nodes: dict[Node, None]
    callers: list[Edge] = field(default_factory=list)  # of the subject itself
    crossings: list[Edge] = field(default_factory=list)
    tests: dict[Node, None] = field(default_factory=dict)
    lines: dict[Node, set[int]] = field(default_factory=dict)  # at which each depends on it
    is_cut: bool = False


def find_impact(case: Case) -> Finding:
    subject, say = case.subject(), case.say
    name, links = links_asked_about(case)
    linked = [across(case.repositories, link) for link in links]
    if isinstance(subject, Finding) or subject.is_guess:
        if linked:
            subject = Subject(name, ())
        elif isinstance(subject, Finding):
            return subject
    elif links and links[0].kind == "message" and subject.symbols:
        linked = []  # a symbol that only shares its name with a topic

    changed = [*_symbols(case, subject), *(edge.target for edge in linked if edge.target)]
    reach = _reach(case, changed, linked)
    sections = {
        "impact_callers": as_usages(case, reach.callers),
        "impact_crossings": as_usages(case, reach.crossings),
        "impact_indirect": _cited(case, _further_callers(reach, changed), "usage"),
        "impact_entrypoints": _entrypoints(case, reach),
        "impact_tests": _cited(case, reach.tests, "test"),
    }
    own = [i for s in subject.symbols for i in case.member.cite_symbol(s, "definition")]
    title = titled(own[0]) if own else code(subject.name)
    if not any(sections.values()):
        gate = failed("dependants_found", "insufficient", "layer_c2_empty", "nothing uses it")
        return case.finding(subject, gate, say("no_impact", name=title), own)

    places = [(node.member, node.path) for node in reach.nodes if not node.path.endswith(".proto")]
    places += [(edge.member, edge.path) for edge in reach.crossings]
    places += [(edge.target.member, edge.target.path) for edge in reach.crossings if edge.target]
    services = list(dict.fromkeys(member.layout.service_of(path) for member, path in places))
    answer = blocks(
        say("impact", name=title),
        say("impact_services", names=say.names(services)) if len(services) > 1 else "",
        *(
            say.listing(say(key, count=len(items)), [*map(_entry, items[:MAX_LISTED])], len(items))
            for key, items in sections.items()
        ),
        say("impact_cut") if reach.is_cut else "",
    )
    evidence = [item for items in sections.values() for item in items[:MAX_LISTED]]
    return case.finding(subject, passed("dependants_found"), answer, [*evidence, *own])


def _symbols(case: Case, subject: Subject) -> list[Node]:
    member = case.member
    if subject.symbols:
        return [each for s in subject.symbols for each in Node(member, s).with_members()]
    files = [file for file, path in enumerate(member.paths) if subject.holds(path)]
    files = [file for file in files if member.index.file(file).role != "test"]
    symbols = member.index.symbols_in_file.of_all(files)[: MAX_SYMBOLS // 2].tolist()
    return [Node(member, symbol) for symbol in symbols]


def _reach(case: Case, changed: Sequence[Node], linked: Sequence[Edge]) -> Reach:
    reach, own = Reach(dict.fromkeys(changed)), set(changed)
    pending = deque(reach.nodes)

    def follow(edge: Edge) -> None:
        source = edge.source
        if source and source.is_in_a_test:
            is_a_case = source.member.index.symbol(source.symbol).is_test
            reach.tests |= {source: None} if is_a_case else {}
            return
        if edge.link:
            reach.crossings.append(edge)
        elif edge.target in own and source not in own:
            reach.callers.append(edge)
        if source and source not in own:
            reach.lines.setdefault(source, set()).add(edge.line)
        if source and source not in reach.nodes:
            reach.is_cut |= len(reach.nodes) >= MAX_SYMBOLS
            if not reach.is_cut:
                reach.nodes[source] = None
                pending.append(source)

    for edge in linked:
        follow(edge)
    while pending:
        node = pending.popleft()
        for edge in (*local_callers(node), *remote_callers(case.repositories, node)):
            follow(edge)
    # C5 also knows the tests that come in through a URL or a fixture.
    for node in (*changed, *(edge.source for edge in reach.crossings if edge.source)):
        index = node.member.index
        mappings = map(index.mappings.__getitem__, index.mappings_of[node.symbol].tolist())
        reach.tests |= {Node(node.member, m.test): None for m in mappings if m.score >= RELIABLE}
    return reach


def _further_callers(reach: Reach, changed: Sequence[Node]) -> list[Node]:
    listed = {*changed, *(edge.source for edge in (*reach.callers, *reach.crossings))}
    return [node for node in reach.nodes if node not in listed]


def _cited(case: Case, nodes: Iterable[Node], part: Part) -> list[Evidence]:
    items = ((node.member, node.member.cite_symbol(node.symbol, part)) for node in nodes)
    return [item for member, own in items for item in case.with_repo_of(member, own)]


def _entrypoints(case: Case, reach: Reach) -> list[Evidence]:
    """A program's `main` reaches nearly everything, so it is listed only for want of others."""
    found: list[Evidence] = []
    for node in reach.nodes:
        member, index = node.member, node.member.index
        for each in map(index.entrypoints.__getitem__, index.entrypoints_of[node.symbol].tolist()):
            # An inline handler is only some lines of its symbol.
            inline = range(each.handler_start_line, each.handler_end_line + 1)
            if inline.start > 0 and reach.lines.get(node, {inline.start}).isdisjoint(inline):
                continue
            title, path = f"{each.method} {each.route}".strip(), index.paths[each.file]
            items = member.cite("C3", "entrypoint", path, each.line, title=title, kind=each.kind)
            found += case.with_repo_of(member, items)
    return [item for item in found if item.kind not in ("main", "container")] or found


def _entry(item: Evidence) -> str:
    return f"{titled(item)} → {code(item.detail)}" if item.detail else titled(item)
