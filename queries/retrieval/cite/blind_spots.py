"""What the layers cannot know of: files that no parser read, and frameworks that no rule reads."""

import numpy as np

from opora.layers.code.c3_entrypoints.unread import UnreadFramework, unread_frameworks
from opora.layers.core import faults
from opora.layers.search.store import Mask
from opora.queries.retrieval.cite.passages import cite_mentions
from opora.queries.retrieval.repository import Repository
from opora.queries.retrieval.search import Search


def cite_unanalysed_uses(search: Search, name: str) -> None:
    """The lines that have the name in SQL, templates, CI files, and files that a fault cost."""
    repository = search.repository
    faulty = repository.remember(_with_fault, faults.NOT_PARSED, faults.NOT_LINKED)
    files = search.within(repository.remember(_without_symbols) | faulty)
    cited = {(item.path, item.start_line) for item in search.evidence}
    paths = search.index.paths
    found = [
        m
        for m in repository.mentions.every_line(name, files)
        if (paths[m.file], m.line) not in cited
    ]
    search.unread_files += dict.fromkeys(paths[m.file] for m in found if faulty[m.file])
    cite_mentions(search, name, found, "C1", "usage")


def note_unread_entrypoints(search: Search) -> None:
    """Unless what was asked for has been found, it may be declared where C3 cannot see."""
    if search.covers(1) or any(t.status == "found" and t.kind != "path" for t in search.targets):
        return
    repository, kinds = search.repository, search.asked.entrypoint_kinds
    kinds = ("http",) if search.asked.url else kinds
    unread = repository.remember(_unread_frameworks)
    search.unread_frameworks += [each.name for each in unread if not kinds or each.kind in kinds]
    faulty = repository.remember(_with_fault, faults.ENTRYPOINTS_NOT_READ, faults.NOT_PARSED)
    search.unread_files += [
        search.index.paths[file] for file in np.flatnonzero(search.within(faulty)).tolist()
    ]


def note_lost_layers(search: Search) -> None:
    """A layer that a fault cost is empty, and that must not read as "there are none"."""
    lost = search.repository.remember(_lost_layers)
    search.unread_files += [path for path, layer in lost if layer in search.route.layers]


def _lost_layers(repository: Repository) -> list[tuple[str, str]]:
    """The file that each fault is put down to, and its layer: "C5" for c5_test_mappings."""
    files = np.flatnonzero(_with_fault(repository, faults.NOT_DERIVED)).tolist()
    records = map(repository.index.file, files)
    return [(each.path, each.reason.split(": ")[1][:2].upper()) for each in records]


def _without_symbols(repository: Repository) -> Mask:
    index = repository.index
    has_symbols = np.bincount(index.symbols.column("file"), minlength=len(index.paths)) > 0
    is_prose = repository.files_with_role("document", "changelog", "generated")
    return ~has_symbols & ~is_prose


def _with_fault(repository: Repository, *reasons: str) -> Mask:
    reason = repository.index.files.reader("reason")
    return np.array(
        [reason(f).startswith(reasons) for f in range(len(repository.index.paths))], bool
    )


def _unread_frameworks(repository: Repository) -> list[UnreadFramework]:
    relations = repository.index.relations
    is_import = relations.where("kind", ("imports",)) & (relations.column("target") < 0)
    in_source = repository.files_with_role("source")[relations.column("file")]
    rows = np.flatnonzero(is_import & in_source).tolist()
    return unread_frameworks(set(map(relations.reader("name"), rows)))
