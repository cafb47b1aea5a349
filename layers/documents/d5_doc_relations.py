"""D5: links between documents, and from them to the files that they show or point to."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import cache
from typing import NamedTuple
from urllib.parse import unquote

import polars as pl
from rapidfuzz import fuzz, process

from opora.layers.core.table import Table, Tables
from opora.layers.documents.links import DOC_ANCHORS, DOC_LINKS, WrittenLink, fragment_key
from opora.layers.documents.repository import Repository
from opora.layers.syntax.paths import folders_above, joined

PAGE_SUFFIXES = (".md", ".mdx", ".rst", ".txt", ".ipynb", ".adoc")
INDEX_PAGES = ("index.md", "index.mdx", "README.md", "_index.md", "index.rst", "README.rst")
GENERATED_PAGES = ("genindex", "modindex", "py-modindex", "search")
# How alike a missing label and a present one must be for the first to be a slip.
MISSPELT_LABEL_SIMILARITY = 90

# HTML is stored as its text, without ids, and AsciiDoc's ids may come from what it includes.
_WITHOUT_ANCHORS = (".html", ".htm", ".xhtml", ".adoc")
_LINE_FRAGMENT = re.compile(r"L\d+(?:-L?\d+)?|top|readme")


class DocRelation(NamedTuple):
    source: str
    target: str  # a path; for a broken reference, its label
    kind: str  # link, image, doc, ref, toctree, include or reference
    broken: bool
    path: str
    line: int
    anchor: str | None  # the place within the target


D5 = Table("d5_doc_relations", DocRelation)


class _Target(NamedTuple):
    path: str
    broken: bool
    anchor: str | None = None


class _SphinxProject(NamedTuple):
    root: str
    settings: str  # the text of its conf.py


def relate_documents(tables: Tables) -> pl.DataFrame:
    """A row for each link that can be checked. One that may lead outside the repository cannot."""
    site = _Site(Repository(tables))
    rows = {
        DocRelation(link.path, to.path, link.kind, to.broken, link.path, link.line, to.anchor)
        for link in map(WrittenLink._make, tables[DOC_LINKS.name].iter_rows())
        for to in site.follow(link)
    }
    return D5.frame(rows).sort("path", "line", "target", "kind", "anchor", "broken")


class _Site:
    def __init__(self, repository: Repository) -> None:
        self.repository = repository
        self.anchors = repository.tables[DOC_ANCHORS.name]
        self.labels = self._paths_by_anchor("label")
        self.slugs = self._paths_by_anchor("slug")
        self.project_of = cache(self._project_of)
        self.project_in = cache(self._project_in)
        self.fragments_of = cache(self._fragments_of)

    def follow(self, link: WrittenLink) -> list[_Target]:
        if link.kind == "reference":
            return [_Target(link.target, broken=True)]
        if link.kind == "ref":
            return self._follow_label(link)
        if link.kind in ("doc", "toctree"):
            return self._follow_page_name(link)
        return self._follow_address(link)

    def _follow_label(self, link: WrittenLink) -> list[_Target]:
        label, project = link.target.lower(), self.project_of(link.path)
        if holders := self.labels.get(label):
            nearest = max(holders, key=lambda path: len(posixpath.commonprefix([path, link.path])))
            return [_Target(nearest, False, label)]
        if "autosectionlabel" in project.settings:
            key = fragment_key(label.rpartition(":")[2])
            if headed := self.anchors.filter(name=key)["path"].sort().to_list():
                return [_Target(headed[0], False, label)]
        if ":" in label or label in GENERATED_PAGES:
            return []
        # With intersphinx, a label that is not here may be in another project's documents.
        is_misspelt = process.extractOne(
            label, self.labels.keys(), scorer=fuzz.ratio, score_cutoff=MISSPELT_LABEL_SIMILARITY
        )
        may_be_elsewhere = "intersphinx" in project.settings and not is_misspelt
        return [] if may_be_elsewhere else [_Target(link.target, True)]

    def _follow_page_name(self, link: WrittenLink) -> list[_Target]:
        project = self.project_of(link.path)
        folder = project.root if link.target.startswith("/") else posixpath.dirname(link.path)
        name = joined(folder, link.target.lstrip("/"))
        if "*" in name:
            pages = sorted(self.repository.documents - {link.path})
            return [_Target(page, False) for page in pages if _matches_glob(page, name)]
        if page := self._first_file(name + suffix for suffix in (*PAGE_SUFFIXES, "")):
            return [_Target(page, False)]
        is_generated = link.target in GENERATED_PAGES or (
            re.search("autosummary|apidoc|autoapi|gallery", project.settings)
            and posixpath.dirname(name) not in self.repository.folders
        )
        return [] if is_generated else [_Target(name, True)]

    def _follow_address(self, link: WrittenLink) -> list[_Target]:
        address, _, fragment = link.target.partition("#")
        address, fragment = unquote(address.partition("?")[0]), unquote(fragment)
        if not address and fragment.lower() in self.labels:  # MyST reaches any label this way
            return [_Target(min(self.labels[fragment.lower()]), False, fragment)]
        path = self._locate(link.path, address) if address else link.path
        if path is not None:
            return [_Target(path or ".", self._lacks(path, fragment), fragment or None)]
        folder = "" if address.startswith("/") else posixpath.dirname(link.path)
        missing = joined(folder, address.lstrip("/"))
        # Antora finds a page by its module, not by its path.
        is_antora = link.path.endswith(".adoc") and self.repository.ending_with("antora.yml")
        if is_antora or self._may_be_served(address, missing):
            return []
        return [_Target(missing, True, fragment or None)]

    def _locate(self, source: str, address: str) -> str | None:
        """The file or folder behind an address, as a forge or a site generator would find it."""
        folders = folders_above(source)
        if address.startswith("/"):
            bases = [joined(top, sub) for top in folders[::-1] for sub in ("", "static", "public")]
        elif posixpath.splitext(address)[1] in PAGE_SUFFIXES:
            bases = folders[:1]
        else:
            # A generated page is a folder of its own, so its relative links start one level down.
            bases = [folders[0], posixpath.splitext(source)[0]]
        for base in bases:
            path = joined(base, address.lstrip("/"))
            stem = path.removesuffix(".html")
            pages = [stem + suffix for suffix in PAGE_SUFFIXES]
            pages += [joined(stem, index) for index in INDEX_PAGES]
            if found := self._first_file([path, *pages, *self._any_image(path)]):
                return found
            if path in self.repository.folders:
                return path
        return min(self.slugs.get(address.removeprefix(".").strip("/"), ()), default=None)

    def _may_be_served(self, address: str, missing: str) -> bool:
        """Whether a missing address may still work, on a forge or on the built site."""
        if missing.startswith("..") or "@" in address:
            return True
        suffix = posixpath.splitext(address)[1]
        if suffix in PAGE_SUFFIXES:
            return False
        if address.startswith("/"):
            return not suffix or missing.partition("/")[0] not in self.repository.folders
        return suffix == ".html" or address in self.labels

    def _lacks(self, path: str, fragment: str) -> bool:
        if not fragment or path not in self.repository.documents:
            return False
        if path.endswith(_WITHOUT_ANCHORS):
            return False
        fragments = self.fragments_of(path)
        is_known = fragment_key(fragment) in fragments or _LINE_FRAGMENT.fullmatch(fragment)
        # "#/paths" is a viewer's route, and "#pkg.Class" an anchor that a generator adds.
        return not (is_known or re.search(r"[/.=]", fragment))

    def _any_image(self, path: str) -> list[str]:
        """Sphinx picks a format for `logo.*`."""
        return (
            [path[:-1] + kind for kind in ("svg", "png", "jpg", "pdf")] if path[-1:] == "*" else []
        )

    def _first_file(self, paths: Iterable[str]) -> str | None:
        return next((path for path in paths if path in self.repository.paths), None)

    def _project_of(self, path: str) -> _SphinxProject:
        folders = folders_above(path)
        root = next((f for f in folders if joined(f, "conf.py") in self.repository.paths), None)
        if root is not None:
            return self.project_in(root)
        # A changelog at the top is usually included by the project in docs/.
        settings = [f for f in self.repository.ending_with("conf.py") if f.startswith("doc")]
        text = self.project_in(posixpath.dirname(settings[0])).settings if settings else ""
        return _SphinxProject(folders[max(len(folders) - 2, 0)], text)

    def _project_in(self, root: str) -> _SphinxProject:
        return _SphinxProject(root, "\n".join(self.repository.lines(joined(root, "conf.py"))))

    def _fragments_of(self, path: str) -> set[str]:
        return set(self.anchors.filter(path=path, kind="fragment")["name"])

    def _paths_by_anchor(self, kind: str) -> dict[str, list[str]]:
        paths = defaultdict(list)
        for path, name, _ in self.anchors.filter(kind=kind).sort("path").iter_rows():
            paths[name.strip("/")].append(path)
        return paths


def _matches_glob(page: str, glob: str) -> bool:
    same_depth = "**" in glob or page.count("/") == glob.count("/")
    return same_depth and fnmatchcase(posixpath.splitext(page)[0], glob)
