"""A page for each module: its definitions, and what the other layers know of each."""

from opora.queries.analytics.reference.addresses import Addresses
from opora.queries.analytics.reference.codebase import VALUE_KINDS, Codebase, Fact, Symbol, grouped
from opora.queries.analytics.reference.markup import (
    citation,
    code,
    code_block,
    listed,
    page,
    prose,
    text,
)

FACT_TITLES = {
    "raises": "Raises",
    "reads_env": "Environment variables",
    "reads_config": "Settings",
    "sql_table": "SQL tables",
    "orm_model": "ORM models",
    "http_call": "Outbound HTTP",
    "file_io": "Files",
    "subprocess": "Subprocesses",
    "deprecated": "Deprecations",
}


def fact_title(kind: str) -> str:
    return FACT_TITLES.get(kind) or text(kind.replace("_", " ").capitalize())


def fact_place(fact: Fact) -> str:
    place = citation(fact.path, fact.line)
    return f"({fact.access}, {place})" if fact.access else f"({place})"


def module_page(codebase: Codebase, addresses: Addresses, module: Symbol) -> str:
    sections = [
        _section(codebase, addresses, module, member) for member in codebase.modules[module]
    ]
    return page(
        f"# {code(module.qualified_name)}",
        f"[Index](../index.md) · {citation(module.path, 1, module.end_line)}",
        prose(module.doc),
        _notes(codebase, addresses, module),
        *sections,
    )


def _section(codebase: Codebase, addresses: Addresses, module: Symbol, symbol: Symbol) -> str:
    level = "##" if symbol.parent_id == module.symbol_id else "###"
    is_only_a_name = symbol.kind in VALUE_KINDS and symbol.signature == symbol.name
    return page(
        addresses.anchor(symbol.symbol_id),
        f"{level} {code(addresses.short_name(symbol))}",
        f"{symbol.kind.capitalize()}, {citation(symbol.path, symbol.line, symbol.end_line)}",
        code_block(symbol.signature) if symbol.signature and not is_only_a_name else "",
        prose(symbol.doc),
        _notes(codebase, addresses, symbol),
    ).rstrip()


def _notes(codebase: Codebase, addresses: Addresses, symbol: Symbol) -> str:
    key = symbol.symbol_id
    notes = {
        "Serves": [
            addresses.entrypoint_link(entrypoint, "../entrypoints.md")
            for entrypoint in codebase.entrypoints_of[key]
        ]
    }
    for kind, facts in grouped(codebase.facts_of[key], lambda fact: fact.kind).items():
        notes[fact_title(kind)] = [f"{code(fact.value)} {fact_place(fact)}" for fact in facts]
    for kind, title in (("inherits", "Extended by"), ("calls", "Called by")):
        notes[title] = [
            f"{addresses.symbol_link(use.source_id, '')} ({citation(use.path, use.line)})"
            for use in codebase.uses_of[key]
            if use.kind == kind
        ]
    tests = codebase.tests_of[key]
    notes["Tested by"] = [f"{code(t.name)} ({citation(t.path, t.line)})" for t in tests]
    notes["In the docs"] = [citation(m.path, m.line) for m in codebase.mentions_of[key]]
    return "\n".join(f"- **{title}:** {listed(items)}" for title, items in notes.items() if items)
