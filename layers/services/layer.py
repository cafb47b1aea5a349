"""The endpoints of one repository: what it serves, and what it asks of other services."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, partial
from posixpath import basename

import polars as pl

from opora.layers.core.reads import among, read
from opora.layers.core.table import Tables
from opora.layers.documents.mentions import DOC_MENTIONS
from opora.layers.semantics.project import Project
from opora.layers.services.endpoints import ENDPOINTS, Endpoint, Found
from opora.layers.services.grpc import served_methods
from opora.layers.services.http import METHODS
from opora.layers.services.layout import Layout, short_name
from opora.layers.services.packages import find_packages
from opora.layers.services.urls import route_path
from opora.layers.services.uses import USES, gathered
from opora.layers.syntax.registry import is_parsed

# Where a service states its own name, which may differ from its folder's.
_STATED_NAMES = {
    r"package\.json": r'"name"\s*:\s*"(?:@[^/"]+/)?([^"]+)"',
    r"pyproject\.toml": r'(?m)^name\s*=\s*["\']([^"\']+)',
    r"go\.mod": r"(?m)^module\s+(?:\S*/)?([^\s/]+)",
    r"(?:application|bootstrap)\.(?:ya?ml|properties)": r"application[.:]\s*name\s*[:=]\s*([\w-]+)",
}
# By a service's folder: each of its files that may state its name, with the pattern for that.
_Naming = dict[str, list[tuple[str, str]]]
# A repository is one of documents if it has so many of them for each file of code.
DOCUMENTS_PER_SOURCE = 2
_DOCUMENT = r"\.(?:mdx?|rst|adoc|txt|html|docx)$"


def find_endpoints(project: Project, tables: Tables) -> pl.DataFrame:
    files = read(tables, "files", "path", "is_test", "language")
    columns = ("kind", "method", "route", "path", "line", "symbol_id")
    served = read(tables, "c3_entrypoints", *columns, where=among("kind", ["http", "grpc"]))
    served = served.join(files.filter("is_test"), on="path", how="anti")
    analyses = {
        "routes": _routes(served),
        "uses": map(Found._make, tables[USES.name].iter_rows()),
        "gRPC methods": served_methods(served),
        "packages": find_packages(project, tables),
        "mentions": _mentions(tables, files),
    }
    found = gathered(analyses)
    layout = Layout(project.repo, files["path"])
    names_of = cache(partial(_names_of_service, project, layout, _naming(layout, files["path"])))

    def row(each: Found) -> Endpoint:
        fields = {**each._asdict(), "service": layout.service_of(each.path)}
        if each.role == "server" and each.kind in ("http", "grpc"):
            folder = layout.folder_of(each.path)
            top = short_name(each.path.partition("/")[0]) if "/" in each.path else ""
            fields["hints"] = " ".join(sorted({*names_of(folder), "" if folder else top} - {""}))
        return Endpoint(**fields)

    return ENDPOINTS.frame(set(map(row, found))).sort("path", "line", pl.exclude("path", "line"))


def _routes(entrypoints: pl.DataFrame) -> Iterator[Found]:
    rows = entrypoints.filter(kind="http").select("route", "path", "line", "symbol_id", "method")
    for route, path, line, symbol_id, method in rows.iter_rows():
        known = method if method in METHODS else ""
        yield Found("http", "server", route_path(route), path, line, symbol_id, known)


def _naming(layout: Layout, paths: pl.Series) -> _Naming:
    found = defaultdict(list)
    for file_name, pattern in _STATED_NAMES.items():
        for path in paths.filter(paths.str.contains(f"(?:^|/){file_name}$")):
            found[layout.folder_of(path)].append((path, pattern))
    return found


def _names_of_service(project: Project, layout: Layout, naming: _Naming, folder: str) -> set[str]:
    names = [basename(folder)]
    if not folder or len(layout.folders) < 3:
        names.append(re.split("[+/]", project.repo)[-1])
    for path, pattern in naming.get(folder, ()):
        names += re.findall(pattern, project.files.read(path))[:1]
    return set(map(short_name, names))


def _mentions(tables: Tables, files: pl.DataFrame) -> Iterator[Found]:
    """What a repository of documents says of code, which must then be another's."""
    sources = sum(map(is_parsed, files["language"]))
    if files["path"].str.contains(_DOCUMENT).sum() < DOCUMENTS_PER_SOURCE * sources:
        return
    symbols = read(tables, "c1_symbol_catalog", "name")
    name, kind = pl.col("name"), pl.col("kind")
    # A plain word in backticks is as likely a value or a command as a name.
    is_name = name.str.contains(r"[a-z][A-Z]|\w[_.]\w") | (pl.col("markup") != "span")
    is_elsewhere = ~name.str.split(".").list.last().is_in(symbols["name"].implode())
    rows = tables[DOC_MENTIONS.name].filter(
        (kind == "route")
        | ((kind == "path") & ~name.is_in(files["path"].implode()))
        | ((kind == "symbol") & is_name & is_elsewhere)
    )
    for what, text, role, path, line in rows.select("kind", "name", "role", "path", "line").rows():
        written, method = (route_path(text), role) if what == "route" else (text, "")
        yield Found("mention", "client", written, path, line, method=method, hints=what)
