"""What the layers cannot know of: files that no parser read, and frameworks that no rule reads."""

import numpy as np

from opora.layers.code.c3_entrypoints.unread import UnreadFramework, unread_frameworks
from opora.layers.core import faults
from opora.layers.search.store import Mask
from opora.queries.contracts.routing import Layer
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
    search.unread_files += _paths(repository, search.within(faulty))


def note_lost_layers(search: Search) -> None:
    """A layer that a fault cost is empty, and that must not read as "there are none"."""
    search.unread_files += search.repository.remember(_blamed_for, search.route.layers)


def _blamed_for(repository: Repository, layers: tuple[Layer, ...]) -> list[str]:
    """The files to which the loss of any of these layers is put down."""
    # A reason names the layer by its table, as in "not derived: c5_test_mappings".
    reasons = (f"{faults.NOT_DERIVED}: {layer.lower()}_" for layer in layers)
    return _paths(repository, _with_fault(repository, *reasons))


def _paths(repository: Repository, files: Mask) -> list[str]:
    return [repository.index.paths[file] for file in np.flatnonzero(files).tolist()]


def _without_symbols(repository: Repository) -> Mask:
    index = repository.index
    has_symbols = np.bincount(index.symbols.column("file"), minlength=len(index.paths)) > 0
    is_prose = repository.files_with_role("document", "changelog", "generated")
    return ~has_symbols & ~is_prose


def _with_fault(repository: Repository, *reasons: str) -> Mask:
    files = repository.index.files
    wanted = tuple(reason for reason in files.labels("reason") if reason.startswith(reasons))
    return files.where("reason", wanted)


def _unread_frameworks(repository: Repository) -> list[UnreadFramework]:
    relations = repository.index.relations
    is_import = relations.where("kind", ("imports",)) & (relations.column("target") < 0)
    in_source = repository.files_with_role("source")[relations.column("file")]
    rows = np.flatnonzero(is_import & in_source).tolist()
    return unread_frameworks(set(map(relations.reader("name"), rows)))
