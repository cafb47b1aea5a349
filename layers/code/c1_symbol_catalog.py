"""C1: every definition."""

from collections.abc import Iterator
from typing import NamedTuple

from opora.layers.core.source_file import SourceFile
from opora.layers.core.table import Table
from opora.layers.syntax.facts import FileFacts
from opora.layers.syntax.naming import SymbolNames, symbol_names
from opora.layers.syntax.registry import is_test_path, languages


class Symbol(NamedTuple):
    symbol_id: str
    name: str
    qualified_name: str
    kind: str  # module, class, function, method, variable, ...
    path: str
    line: int  # of the defining keyword; start_line includes decorators
    start_line: int
    end_line: int
    signature: str
    doc: str | None
    parent_id: str | None
    is_test: bool  # a test case itself, not merely code in a test file


C1 = Table("c1_symbol_catalog", Symbol)


def catalog_file(source: SourceFile, facts: FileFacts | None) -> list[Symbol]:
    """The module, its classes and functions at any depth, and module and class variables."""
    if not facts or not facts.summaries:
        return []
    names = symbol_names(source.repo, source.path, facts)
    holds_tests = languages()[facts.language].inline_tests or is_test_path(source.path)
    ids = [names.scope_id(position) for position in range(len(facts.summaries))]
    symbols = []
    for position, scope in enumerate(facts.summaries):
        if "anonymous" in scope.traits:
            continue
        qualified_name = names.qualified[position]
        symbols.append(
            Symbol(
                symbol_id=ids[position],
                name=scope.name or qualified_name.rpartition(".")[2],
                qualified_name=qualified_name,
                kind=scope.kind,
                path=source.path,
                line=scope.line,
                start_line=scope.start_line,
                end_line=scope.end_line,
                signature=scope.signature,
                doc=scope.doc,
                parent_id=None if scope.parent is None else ids[scope.parent],
                is_test=holds_tests and "test" in scope.traits,
            )
        )
        if scope.variables:
            symbols += _variables(source.path, names, position)
    return sorted(symbols, key=lambda symbol: symbol.start_line)


def _variables(path: str, names: SymbolNames, position: int) -> Iterator[Symbol]:
    parent_id = names.scope_id(position)
    for variable in names.variables(position).values():
        yield Symbol(
            symbol_id=names.variable_id(position, variable),
            name=variable.name,
            qualified_name=f"{names.qualified[position]}.{variable.name}",
            kind="constant" if variable.name.isupper() else "variable",
            path=path,
            line=variable.line,
            start_line=variable.line,
            end_line=variable.end_line,
            signature=variable.signature,
            doc=variable.doc,
            parent_id=parent_id,
            is_test=False,
        )
