"""Imports of libraries, and the names under which a repository can be imported."""

import json
import re
import sys
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import suppress
from posixpath import basename, dirname, join, normpath

import polars as pl

from opora.layers.core.reads import among, is_null, matches, read
from opora.layers.core.table import Tables
from opora.layers.semantics.project import Project
from opora.layers.services.endpoints import Found
from opora.layers.services.layout import squashed
from opora.layers.syntax.facts import CLASS_KINDS

_ECOSYSTEMS = {
    "python": "pypi",
    "javascript": "npm",
    "typescript": "npm",
    "tsx": "npm",
    "vue": "npm",
    "svelte": "npm",
    "go": "go",
    "java": "maven",
    "kotlin": "maven",
    "csharp": "nuget",
}
_BUILT_IN = {
    "pypi": rf"^(?:{'|'.join(sorted(sys.stdlib_module_names))})(?:\.|$)",
    "npm": r"^(?:node:|[./~#]|@/)",
    "go": r"^(?:archive|context|crypto|encoding|errors|fmt|io|log|math|net|os|strings|sync|time)\b",
    "maven": r"^(?:javax?|jakarta|kotlinx?|org\.springframework)\.",
    "nuget": r"^(?:System|Microsoft)\b",
}
# Many applications have a package of such a name, and none is a library to another.
_PRIVATE_PACKAGES = frozenset(
    "api app apps backend common config core docs examples lib migrations models scripts server"  # noqa: SIM905
    " settings src test tests tools utils".split()
)
_PYTHON_MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg")
_NOT_SHIPPED = r"(?:^|/)(?:examples?|samples?|docs?|vendor|third_party|fixtures|testdata)/"


def find_packages(project: Project, tables: Tables) -> Iterator[Found]:
    files = read(tables, "files", "path", "is_test", "language").select(
        "path", "is_test", ecosystem=pl.col("language").replace_strict(_ECOSYSTEMS, default=None)
    )
    yield from _imports(tables, files)
    shipped = files.filter(~pl.col("is_test"), ~pl.col("path").str.contains(_NOT_SHIPPED))
    paths = shipped["path"].to_list()
    yield from _python_modules(project, paths)
    yield from _npm_packages(project, paths)
    yield from _go_packages(project, paths)
    yield from _types(tables, shipped)


def _imports(tables: Tables, files: pl.DataFrame) -> Iterator[Found]:
    name, ecosystem = pl.col("target_name"), pl.col("ecosystem")
    unresolved = among("kind", ["imports"]) & is_null("target_id")
    is_built_in = pl.any_horizontal(
        (ecosystem == each) & name.str.contains(pattern) for each, pattern in _BUILT_IN.items()
    )
    rows = (
        read(
            tables,
            "c2_symbol_relations",
            "target_name",
            "path",
            "line",
            "source_id",
            where=unresolved,
        )
        .lazy()
        .join(files.lazy().filter(~pl.col("is_test")), on="path")
        .filter(ecosystem.is_not_null(), ~is_built_in)
        .select(name, "path", "line", "source_id", ecosystem)
        .collect()
    )
    return (Found("package", "client", *row) for row in rows.iter_rows())


def _offered(name: str, path: str, ecosystem: str) -> Found:
    return Found("package", "server", name, path, 1, method=ecosystem)


def _python_modules(project: Project, paths: list[str]) -> Iterator[Found]:
    """What lies beside a manifest, or under its `src`; and a package named as the repository."""
    present, modules = set(paths), sorted(path for path in paths if path.endswith(".py"))
    homes = {dirname(path) for path in paths if basename(path) in _PYTHON_MANIFESTS}
    for home in sorted(homes | {""}):
        for root in (join(home, "src", ""), join(home, "lib", ""), join(home, "")):
            for path in _under(root, modules):
                parts = path[len(root) : -len(".py")].removesuffix("/__init__").split("/")
                is_package = home in homes and f"{root}{parts[0]}/__init__.py" in present
                is_namesake = squashed(parts[0]) == squashed(basename(home) or project.repo)
                if (is_package or is_namesake) and parts[0] not in _PRIVATE_PACKAGES:
                    yield _offered(".".join(parts), path, "pypi")


def _under(folder: str, sorted_paths: list[str]) -> list[str]:
    first = bisect_left(sorted_paths, folder)
    return sorted_paths[first : bisect_left(sorted_paths, folder + chr(sys.maxunicode), first)]


def _npm_packages(project: Project, paths: list[str]) -> Iterator[Found]:
    present = set(paths)
    for path in (path for path in paths if basename(path) == "package.json"):
        with suppress(ValueError, RecursionError):
            manifest = json.loads(project.files.read(path))
            name = manifest.get("name") if isinstance(manifest, dict) else None
            if isinstance(name, str) and name not in _PRIVATE_PACKAGES:
                declared = [str(manifest.get(key)) for key in ("source", "module", "main")]
                usual = [f"{place}index.{end}" for place in ("src/", "") for end in ("ts", "js")]
                entries = (normpath(join(dirname(path), each)) for each in (*declared, *usual))
                yield _offered(name, next(filter(present.__contains__, entries), path), "npm")


def _go_packages(project: Project, paths: list[str]) -> Iterator[Found]:
    modules = {
        dirname(path): declared[1]
        for path in paths
        if basename(path) == "go.mod"
        and (declared := re.search(r'(?m)^module\s+"?([^\s"]+)', project.files.read(path)))
    }
    # A package is found at the file of its own name, or else at its first.
    sources = [path for path in paths if path.endswith(".go")]
    sources.sort(key=lambda path: basename(path) != f"{basename(dirname(path))}.go")
    for folder, path in {dirname(path): path for path in reversed(sources)}.items():
        home = folder
        while home and home not in modules:
            home = dirname(home)
        if home in modules:
            name = join(modules[home], folder[len(home) :].lstrip("/")).rstrip("/")
            yield _offered(name, path, "go")


def _types(tables: Tables, files: pl.DataFrame) -> Iterator[Found]:
    """Java and Kotlin import a type; C# imports its whole namespace."""
    is_type = among("kind", CLASS_KINDS) & matches("path", r"\.(?:java|kt|cs)$")
    rows = (
        read(
            tables,
            "c1_symbol_catalog",
            "qualified_name",
            "path",
            "line",
            "symbol_id",
            where=is_type,
        )
        .join(files.filter(pl.col("ecosystem").is_in(["maven", "nuget"])), on="path")
        .sort("path", "line")
        .select("qualified_name", "path", "line", "symbol_id", "ecosystem")
    )
    seen = set()
    for qualified_name, *place, ecosystem in rows.iter_rows():
        name = qualified_name.rpartition(".")[0] if ecosystem == "nuget" else qualified_name
        if name and name not in seen:
            seen.add(name)
            yield Found("package", "server", name, *place, method=ecosystem)  # type: ignore[misc]
