"""The reference's pages: the index, entrypoints, facts, tests and one for each module."""

import posixpath

from opora.layers.code.c5_test_mappings.reliability import RELIABLE
from opora.queries.analytics.reference.addresses import MODULES_FOLDER, Addresses
from opora.queries.analytics.reference.codebase import VALUE_KINDS, Codebase, Symbol, grouped
from opora.queries.analytics.reference.entrypoint_page import entrypoint_page
from opora.queries.analytics.reference.markup import (
    citation,
    code,
    listed,
    page,
    prose,
    table,
    text,
)
from opora.queries.analytics.reference.module_pages import fact_place, fact_title, module_page

MAX_UNTESTED_LISTED = 12


def render_reference(codebase: Codebase) -> dict[str, str]:
    """Each page's Markdown, by its path within the reference."""
    addresses = Addresses(codebase)
    pages = {
        "index.md": _index_page(codebase, addresses),
        "entrypoints.md": entrypoint_page(codebase, addresses),
        "facts.md": _facts_page(codebase, addresses),
        "tests.md": _tests_page(codebase, addresses),
    }
    for module in codebase.modules:
        name = f"{MODULES_FOLDER}/{addresses.pages[module.path]}"
        pages[name] = module_page(codebase, addresses, module)
    return pages


def _index_page(codebase: Codebase, addresses: Addresses) -> str:
    commit = f", commit {code(codebase.commit[:12])}" if codebase.commit else ""
    testable = [s for module in codebase.modules for s in _testable(codebase, module)]
    tested = sum(bool(codebase.tests_of[symbol.symbol_id]) for symbol in testable)
    contents = [
        ("[Entrypoints](entrypoints.md)", "The ways in, with paths", len(codebase.entrypoints)),
        ("[Facts](facts.md)", "What the code reads, writes, calls and raises", len(codebase.facts)),
        ("[Tests](tests.md)", "Definitions with a reliable test", f"{tested} of {len(testable)}"),
    ]
    parts = []
    by_folder = grouped(codebase.modules, lambda module: posixpath.dirname(module.path))
    for folder, modules in sorted(by_folder.items()):
        rows = [
            (addresses.symbol_link(m.symbol_id), _summary(codebase, m), citation(m.path, m.line))
            for m in modules
        ]
        parts += [f"### {code(f'{folder}/')}", table(("Module", "About", "Source"), rows)]
    return page(
        f"# {text(codebase.repo)}: code reference",
        f"From snapshot {code(codebase.snapshot_id)}{commit}. Each statement cites `path:line`.",
        table(("Page", "Holds", "Count"), contents),
        "## Modules",
        *(parts or ["No module with public definitions was found."]),
    )


def _summary(codebase: Codebase, module: Symbol) -> str:
    """Its docstring's first sentence, or else what it defines."""
    if module.doc:
        return prose(module.doc.partition(". ")[0])
    members = [s for s in codebase.modules[module] if s.parent_id == module.symbol_id]
    members.sort(key=lambda symbol: symbol.kind in VALUE_KINDS)
    return f"Defines {listed([code(member.name) for member in members], limit=3)}."


def _facts_page(codebase: Codebase, addresses: Addresses) -> str:
    parts = []
    for kind, facts in grouped(codebase.facts, lambda fact: fact.kind).items():
        rows = [
            (
                code(value),
                listed([f"{addresses.symbol_link(f.symbol_id)} {fact_place(f)}" for f in places]),
            )
            for value, places in grouped(facts, lambda fact: fact.value).items()
        ]
        parts += [f"## {fact_title(kind)}", table(("What", "Where"), rows)]
    return page("# Facts", "[Index](index.md)", *(parts or ["None was found."]))


def _tests_page(codebase: Codebase, addresses: Addresses) -> str:
    rows = []
    for module in codebase.modules:
        if not (testable := _testable(codebase, module)):
            continue
        tests = [test for symbol in testable for test in codebase.tests_of[symbol.symbol_id]]
        files = sorted(grouped(tests, lambda test: test.path).values(), key=len, reverse=True)
        untested = [s.symbol_id for s in testable if not codebase.tests_of[s.symbol_id]]
        rows.append(
            (
                addresses.symbol_link(module.symbol_id),
                f"{len(testable) - len(untested)} of {len(testable)}",
                listed([citation(first.path, first.line) for first, *_ in files], limit=3),
                listed(list(map(addresses.symbol_link, untested)), MAX_UNTESTED_LISTED),
            )
        )
    return page(
        "# Tests",
        "[Index](index.md)",
        f"A definition counts as tested when a test reaches it with a score of {RELIABLE} or more. "
        "Without a coverage file, this is worked out from the source and not measured. "
        "A module's page names each definition's tests.",
        table(("Module", "Tested", "Mostly by", "Without a test"), rows) if rows else "",
    )


def _testable(codebase: Codebase, module: Symbol) -> list[Symbol]:
    return [symbol for symbol in codebase.modules[module] if symbol.kind not in VALUE_KINDS]
