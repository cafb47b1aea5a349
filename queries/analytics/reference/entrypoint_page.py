"""The ways in, each with a diagram of its paths."""

from itertools import pairwise

from opora.queries.analytics.reference.addresses import Addresses
from opora.queries.analytics.reference.codebase import Codebase, Entrypoint, ExecutionPath, grouped
from opora.queries.analytics.reference.markup import (
    citation,
    code,
    code_block,
    mermaid_label,
    page,
    prose,
    table,
    text,
)

# A diagram of more paths cannot be read. The table beneath it lists them all.
MAX_DRAWN_PATHS = 12

KIND_TITLES = {
    "http": "HTTP routes",
    "grpc": "gRPC methods",
    "cli": "Commands",
    "script": "Scripts",
    "main": "Main programs",
    "task": "Tasks",
}


def entrypoint_page(codebase: Codebase, addresses: Addresses) -> str:
    parts = []
    for kind, entrypoints in grouped(codebase.entrypoints, lambda each: each.kind).items():
        rows = [
            (
                addresses.entrypoint_link(each, ""),
                addresses.symbol_link(each.symbol_id),
                text(each.framework),
                citation(each.path, each.line),
            )
            for each in entrypoints
        ]
        parts.append(f"## {KIND_TITLES.get(kind) or text(kind.capitalize())}")
        parts.append(table(("Entrypoint", "Handler", "Framework", "Declared at"), rows))
        parts += [_section(codebase, addresses, each) for each in entrypoints]
    return page("# Entrypoints", "[Index](index.md)", *(parts or ["None was found."]))


def _section(codebase: Codebase, addresses: Addresses, entrypoint: Entrypoint) -> str:
    found = (path for each in entrypoint.ids_by_method for path in codebase.paths_of[each])
    paths = list({(*path.symbol_ids, path.effect): path for path in found}.values())
    handler = codebase.symbols.get(entrypoint.symbol_id or "")
    place = f"Declared at {citation(entrypoint.path, entrypoint.line)}."
    if handler:
        place += f" Handled by {addresses.symbol_link(handler.symbol_id)}."
    if not entrypoint.route_complete:
        place += " A prefix of this route could not be worked out."
    rows = [
        (
            code(path.effect) if path.effect else "none",
            " → ".join(map(addresses.symbol_link, path.symbol_ids)),
            citation(path.path, path.line),
        )
        for path in paths
    ]
    return page(
        addresses.anchor(entrypoint.entrypoint_id),
        f"### {code(entrypoint.title)}",
        prose(handler.doc) if handler else "",
        place,
        _diagram(addresses, entrypoint, paths[:MAX_DRAWN_PATHS]) if paths else "",
        f"The diagram has {MAX_DRAWN_PATHS} of the paths." if len(paths) > MAX_DRAWN_PATHS else "",
        table(("Effect", "Path", "At"), rows) if rows else "",
    ).rstrip()


def _diagram(addresses: Addresses, entrypoint: Entrypoint, paths: list[ExecutionPath]) -> str:
    """Nodes are numbered, so the repository's text is only ever inside a quoted label."""
    shapes = {"entrypoint": f"([{mermaid_label(entrypoint.title)}])"}
    edges: list[tuple[str, str]] = []
    for path in paths:
        for symbol_id in path.symbol_ids:
            name = addresses.short_name(addresses.symbols[symbol_id])
            shapes[symbol_id] = f"[{mermaid_label(name)}]"
        ending = [f"effect {path.effect}"] if path.effect else []
        shapes.update((key, f"[/{mermaid_label(path.effect or '')}/]") for key in ending)
        edges += pairwise(["entrypoint", *path.symbol_ids, *ending])
    nodes = {key: f"n{number}" for number, key in enumerate(shapes)}
    lines = [f"{nodes[key]}{shape}" for key, shape in shapes.items()]
    lines += [f"{nodes[start]} --> {nodes[end]}" for start, end in dict.fromkeys(edges)]
    return code_block("\n    ".join(["flowchart LR", *lines]), "mermaid")
