"""Python's `__main__` modules and blocks, and the `main` functions of other languages."""

import posixpath
from collections.abc import Iterator

import polars as pl

from opora.layers.frameworks.evaluation.codebase import Codebase
from opora.layers.frameworks.graph import Handler, Place, Registration
from opora.layers.frameworks.programs import entry
from opora.layers.linking.definitions import Definition, LoadedFile

_STARTS_AT_MAIN = ("go", "java", "kotlin", "rust", "c", "cpp", "csharp")


def mains(code: Codebase) -> Iterator[Registration]:
    project = code.project
    chunks = code.tables["c0_source_chunks"].select("path", "text")
    guarded = chunks.filter(pl.col("text").str.contains(r"__name__ *==|== *__name__"))["path"]
    for path in sorted({*guarded, *project.files.ending("__main__.py")}):
        if file := project.load(path):
            yield from _python_main(file)
    named = code.tables["c1_symbol_catalog"].filter(pl.col("name").is_in(["main", "Main"]))
    for path in sorted(set(named["path"])):
        file = project.load(path) if project.languages.get(path) in _STARTS_AT_MAIN else None
        for function in filter(_is_main, file.definitions if file else ()):
            place = Place(path, function.scope.line)
            yield entry(
                _command(function), Handler(function), "main", function.language.name, place
            )


def _python_main(file: LoadedFile) -> Iterator[Registration]:
    module, lines = file.module, file.module.scope.main_lines
    place = Place(file.path, lines[0] if lines else 1)
    if file.path.endswith("/__main__.py"):
        package = module.qualified_name.removesuffix(".__main__")
        yield entry(f"python -m {package}", Handler(module), "main", "python", place)
    elif lines:
        yield entry(f"python {file.path}", Handler(module, None, lines), "main", "python", place)


def _is_main(function: Definition) -> bool:
    language, scope = function.language.name, function.scope
    if not function.is_function or scope.name != ("Main" if language == "csharp" else "main"):
        return False
    if language in ("java", "csharp"):
        return "static" in scope.signature.split() or not scope.parameters[1:]
    return scope.kind == "function" and not function.outer.parent


def _command(main: Definition) -> str:
    if main.language.name == "go":
        return f"go run ./{posixpath.dirname(main.path)}".removesuffix("/")
    if main.language.name == "java":
        return f"java {main.outer.qualified_name}"
    return main.path
