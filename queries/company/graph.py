"""Calls between symbols, whether or not they cross from one service into another."""

from collections.abc import Iterator
from typing import NamedTuple

from opora.layers.core.words import fold
from opora.layers.warehouse.archive import Link
from opora.queries.company.company import Repositories
from opora.queries.company.member import Member
from opora.queries.contracts.evidence import Evidence, Part

# Of one name in one repository. A library's `get` may be called thousands of times.
MAX_PACKAGE_USES = 200


class Node(NamedTuple):
    member: Member
    symbol: int

    @property
    def name(self) -> str:
        return self.member.index.symbol(self.symbol).qualified_name

    @property
    def symbol_id(self) -> str:
        return self.member.index.symbol(self.symbol).symbol_id

    @property
    def path(self) -> str:
        return self.member.index.paths[self.member.index.symbol(self.symbol).file]

    @property
    def is_in_a_test(self) -> bool:
        index = self.member.index
        return index.file(index.symbol(self.symbol).file).role == "test"

    def with_members(self) -> list["Node"]:
        members = self.member.index.members[self.symbol].tolist()
        return [self, *(Node(self.member, each) for each in members)]


class Edge(NamedTuple):
    """A line of `member` that leads from one symbol to another. Either may be unknown."""

    source: Node | None
    target: Node | None
    member: Member
    path: str
    line: int
    kind: str  # of a relation or of a link
    link: Link | None = None

    def cite(self, part: Part, **fields: object) -> list[Evidence]:
        if self.link:
            fields = {"detail": self.link.name, "ranked_by": "a link between services"} | fields
        return self.member.cite("C2", part, self.path, self.line, kind=self.kind, **fields)


def across(repositories: Repositories, link: Link) -> Edge:
    member, serving = repositories.members[link.repo], repositories.members[link.target_repo]
    source = member.symbol_at(link.path, link.line, link.symbol_id)
    target = serving.symbol_at(link.target_path, link.target_line, link.target_symbol_id)
    return Edge(
        None if source is None else Node(member, source),
        None if target is None else Node(serving, target),
        member,
        link.path,
        link.line,
        link.kind,
        link,
    )


def local_callers(node: Node) -> Iterator[Edge]:
    """Every use but an import. A call of what it overrides may reach it, too."""
    member, index = node.member, node.member.index
    outgoing = map(index.relations.__getitem__, index.relations_from[node.symbol].tolist())
    bases = [each.target for each in outgoing if each.kind == "overrides" and each.target >= 0]
    for symbol in (node.symbol, *bases):
        for row in index.relations_to[symbol].tolist():
            use = index.relations[row]
            if use.kind != "imports" and (symbol == node.symbol or use.kind == "calls"):
                source = Node(member, use.source)
                yield Edge(source, node, member, index.paths[use.file], use.line, use.kind)


def remote_callers(repositories: Repositories, node: Node) -> Iterator[Edge]:
    links, index = repositories.links, node.member.index
    if not links.all:
        return
    found = [k for k in links.to(node.member.repo, node.symbol_id) if k.kind != "package"]
    if node.path.endswith(".proto") and (record := index.symbol(node.symbol)).kind == "method":
        found += links.named(f"{index.symbol(record.parent).name}/{record.name}")
    yield from (across(repositories, link) for link in found)
    yield from _through_packages(repositories, node)


def callees(repositories: Repositories, node: Node) -> Iterator[Edge]:
    """In the order of their lines."""
    member, index = node.member, node.member.index
    links = repositories.links.out_of(member.repo, node.symbol_id)
    edges = [across(repositories, link) for link in links if link.kind != "package"]
    for row in index.relations_from[node.symbol].tolist():
        use = index.relations[row]
        if use.kind == "calls" and use.target >= 0:
            target = Node(member, use.target)
            edges.append(Edge(node, target, member, index.paths[use.file], use.line, use.kind))
    yield from sorted(edges, key=lambda edge: edge.line)


def _through_packages(repositories: Repositories, node: Node) -> Iterator[Edge]:
    """Uses in repositories that import this one's package, where the name stays unresolved."""
    index = node.member.index
    record = index.symbol(node.symbol)
    owner = index.symbol(record.parent) if record.parent >= 0 else None
    ending = (
        f".{owner.name}.{record.name}" if owner and owner.kind != "module" else f".{record.name}"
    )
    for repo, imports in repositories.links.importers(node.member.repo).items():
        member = repositories.members[repo]
        for row in member.index.unresolved_by_name[fold(record.name)][:MAX_PACKAGE_USES].tolist():
            use = member.index.relations[row]
            path = member.index.paths[use.file]
            link = next((k for k in imports.get(path, ()) if _is_from(use.name, k.name)), None)
            if link and use.name.endswith(ending) and use.kind != "imports":
                yield Edge(Node(member, use.source), node, member, path, use.line, "package", link)


def _is_from(name: str, imported: str) -> bool:
    return name == imported or name.startswith(f"{imported}.")
