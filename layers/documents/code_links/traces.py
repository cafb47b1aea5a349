"""The ways in which code can have a name that C1 does not list."""

import posixpath
import re
from functools import cache

from opora.layers.documents.code_links.lookup import Definition, Missing
from opora.layers.documents.code_links.namespace import Namespace
from opora.layers.documents.mentions import Mention
from opora.layers.documents.repository import Repository

# The sought name is replaced with this mark, so that one compiled pattern serves every name.
MARK = "\0"
_WHOLE_WORD = re.compile(r"(?<!\w)\0(?!\w)")
_BOUND = re.compile(r"""(?:self|cls|this)\.\0(?![\w(])|["']\0["']|^\s*\0\s*[:=,]""")
_IMPORTED = re.compile(r"\bas \0(?!\w)|^(?:from|import) .*(?<!\w)\0(?!\w)")
_SET_ON_AN_OBJECT = re.compile(r"""\.\0 *=(?!=)|setattr\(.*["']\0["']""")
_QUOTED_OR_ASSIGNED = re.compile(r"""["'][\w.]*\0(?!\w)|(?<!\w)\0 =(?!=)""")


def any_use_will_do(mention: Mention, missing: Missing) -> bool:
    """A bare name has no owner, and a declaration may be of an argument or a subclass's member."""
    return mention.kind == "symbol" and (missing.owner is None or mention.markup == "declared")


class Traces:
    def __init__(self, repository: Repository, namespace: Namespace, sought: set[str]) -> None:
        self.repository, self.namespace = repository, namespace
        self.occurrences = repository.occurrences(sought)
        self.is_member = cache(self._is_member)

    def has(self, mention: Mention, missing: Missing) -> bool:
        if mention.kind == "route":
            return False
        if missing.owner is None or any_use_will_do(mention, missing):
            return self._is_written(missing.word)
        return self.is_member(missing.owner, missing.word)

    def _is_written(self, word: str) -> bool:
        if word in self.namespace.broken_imports:
            return False  # its callers outlived it
        return any(_matches(_WHOLE_WORD, word, text) for _, _, text in self.occurrences[word])

    def _is_member(self, owner: Definition, word: str) -> bool:
        holders = filter(None, self.namespace.lineage(owner))
        return (
            any(self._binds(holder, word) for holder in holders)
            or self._is_set_from_outside(owner, word)
            or self._is_a_folder_of(owner, word)
        )

    def _binds(self, owner: Definition, word: str) -> bool:
        may_be_imported = word not in self.namespace.broken_imports
        return any(
            _matches(_BOUND, word, text) or (may_be_imported and _matches(_IMPORTED, word, text))
            for path, line, text in self.occurrences[word]
            if path == owner.path and owner.start_line <= line <= owner.end_line
        )

    def _is_set_from_outside(self, owner: Definition, word: str) -> bool:
        """Other code assigns it; or the whole name is a logger's, say, or another language's."""
        full_name, suffix = f"{owner.name}.{word}", posixpath.splitext(owner.path)[1]
        return any(
            _matches(_QUOTED_OR_ASSIGNED if path.endswith(suffix) else _WHOLE_WORD, full_name, text)
            or (owner.kind != "module" and _matches(_SET_ON_AN_OBJECT, word, text))
            for path, _, text in self.occurrences[word]
            if path not in self.repository.test_paths
        )

    def _is_a_folder_of(self, module: Definition, word: str) -> bool:
        """A package with no module of its own, or an extension built from other sources."""
        inside = posixpath.join(posixpath.dirname(module.path), word)
        built = {f"{inside}{suffix}" for suffix in (".pyx", ".pyi", ".c", ".so")}
        return inside in self.repository.folders or not built.isdisjoint(self.repository.paths)


def _matches(pattern: re.Pattern[str], name: str, line: str) -> bool:
    return name in line and bool(pattern.search(line.replace(name, MARK)))
