"""From a path in a document to the files that it can mean."""

import posixpath

from opora.layers.documents.code_links.lookup import Definition, Lookup, Missing
from opora.layers.documents.repository import Repository
from opora.layers.documents.vocabulary import pattern, words
from opora.layers.syntax.paths import folders_above, joined

# A file name that many folders have, such as models.py, means a kind of file.
MAX_NAMESAKES = 3


def find_path(repository: Repository, document: str, written: str) -> Lookup:
    for base in ("", *folders_above(document)[:-1]):
        path = joined(base, written)
        is_folder = path and path in repository.folders and "/" in written
        if path in repository.paths or is_folder:
            return [Definition(None, path)]
    matches = repository.ending_with(written)
    if not matches:
        return _missing(repository, written)
    if "/" not in written and len(matches) > MAX_NAMESAKES:
        return []
    return [Definition(None, p) for p in matches if _is_the_projects_own(repository, p, written)]


def _is_the_projects_own(repository: Repository, path: str, written: str) -> bool:
    """A test's fixture or an example's file is not what a short path means."""
    rest = path.removesuffix(written)
    is_named_as_a_test = "test" in written and "/" not in rest.rstrip("/")
    return is_named_as_a_test or not (
        path in repository.test_paths or pattern("mentions.side_code").search(rest)
    )


def _missing(repository: Repository, written: str) -> Lookup:
    """A source file is missed only where its place says that it was the project's."""
    folder, name = posixpath.split(written)
    if not folder or name.rpartition(".")[2] not in words("mentions.source_suffixes"):
        return []
    top = folder.partition("/")[0]
    if top in (".", "..") or not {top, f"src/{top}"} & repository.folders:
        return []
    return Missing(name)
