"""Python's `__main__` modules and blocks, and the `main` functions of other languages."""

import posixpath
from collections.abc import Iterator

from opora.layers.code.c3_entrypoints.evaluation.codebase import Codebase
from opora.layers.code.c3_entrypoints.graph import Handler, Place, Registration, standalone
from opora.layers.core import faults
from opora.layers.core.reads import among, distinct
from opora.layers.semantics.definitions import Definition, LoadedFile

_STARTS_AT_MAIN = ("go", "java", "kotlin", "rust", "c", "cpp", "csharp")
_MAIN_GUARD = r"__name__ *== *.__main__|__main__. *== *__name__"


def python_command(file: LoadedFile) -> str | None:
    """What runs a file as a program, if it is meant to be one."""
    if file.path.endswith("/__main__.py"):
        return f"python -m {file.module.qualified_name.removesuffix('.__main__')}"
    return f"python {file.path}" if file.module.scope.main_lines else None


def mains(code: Codebase) -> Iterator[Registration]:
    project = code.project
    guarded = (path for path, _ in code.chunks_matching(_MAIN_GUARD))
    for path in sorted({*guarded, *project.files.ending("__main__.py")}):
        with faults.confined(path, faults.ENTRYPOINTS_NOT_READ):
            if file := project.load(path):
                yield from _python_main(file)
    for path in distinct(code.tables, "c1_symbol_catalog", "path", among("name", ["main", "Main"])):
        file = project.load(path) if project.languages.get(path) in _STARTS_AT_MAIN else None
        for function in filter(_is_main, file.definitions if file else ()):
            place, language = Place(path, function.scope.line), function.language.name
            yield standalone(_command(function), Handler(function), "main", language, place)


def _python_main(file: LoadedFile) -> Iterator[Registration]:
    if command := python_command(file):
        lines = file.module.scope.main_lines
        handler = Handler(file.module, None, None if file.path.endswith("__main__.py") else lines)
        place = Place(file.path, lines[0] if lines else 1)
        yield standalone(command, handler, "main", "python", place)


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
