"""The ways in which code can have a name that C1 does not list."""

import posixpath
import re
from functools import cache

from opora.layers.documents.code_links.lookup import Definition, Missing, Suspect
from opora.layers.documents.code_links.namespace import Namespace
from opora.layers.documents.mentions import Mention
from opora.layers.documents.repository import Occurrence, Repository

# The sought name is replaced with this mark, so that one compiled pattern serves every name.
MARK = "\0"
_WHOLE_WORD = re.compile(r"(?<!\w)\0(?!\w)")
_BOUND = re.compile(r"""(?:self|cls|this)\.\0(?![\w(])|["']\0["']|^\s*\0\s*[:=,]""")
_IMPORTED = re.compile(r"\bas \0(?!\w)|^(?:from|import) .*(?<!\w)\0(?!\w)")
_SET_ON_AN_OBJECT = re.compile(r"""\.\0 *=(?!=)|setattr\(.*["']\0["']""")
_QUOTED_OR_ASSIGNED = re.compile(r"""["'][\w.]*\0(?!\w)|(?<!\w)\0 =(?!=)""")


def without_traces(
    suspects: list[Suspect], repository: Repository, namespace: Namespace
) -> list[Suspect]:
    """The suspects of which the code shows no sign."""
    traces = _Traces(repository, namespace)
    # Most are settled near their owner, which leaves few and rare words to seek everywhere.
    suspects = [suspect for suspect in suspects if not traces.is_nearby(*suspect)]
    lines = repository.occurrences({_needle(*each) for each in suspects if each[0].kind != "route"})
    return [
        suspect
        for suspect in suspects
        if suspect[0].kind == "route" or not traces.is_anywhere(*suspect, lines[_needle(*suspect)])
    ]


def _needle(mention: Mention, missing: Missing) -> str:
    """What a line must hold to matter. A module's member counts only under its whole name."""
    word, owner, _ = missing
    is_of_a_module = owner and owner.kind == "module" and mention.markup != "declared"
    return f"{owner.name}.{word}" if owner and is_of_a_module else word


class _Traces:
    def __init__(self, repository: Repository, namespace: Namespace) -> None:
        self.repository, self.namespace = repository, namespace
        self.binds = cache(self._binds)

    def is_nearby(self, mention: Mention, missing: Missing) -> bool:
        word, owner, _ = missing
        if mention.kind == "symbol" and (owner is None or mention.markup == "declared"):
            # A plain word like `mode` may be an argument or a subclass's, and occurs everywhere.
            is_common = owner and owner.kind != "module" and word.isalpha() and word.islower()
            if is_common or self.namespace.by_name.get(word):
                return True
        if owner is None:
            return False
        holders = filter(None, self.namespace.lineage(owner))
        return any(self.binds(each, word) for each in holders) or self._is_a_folder_of(owner, word)

    def is_anywhere(self, mention: Mention, missing: Missing, lines: list[Occurrence]) -> bool:
        if missing.owner and mention.markup != "declared":
            return self._is_set_from_outside(missing.owner, missing.word, lines)
        if missing.word in self.namespace.broken_imports:
            return False  # the lines that have it only try to import it
        return any(_matches(_WHOLE_WORD, missing.word, text) for _, text in lines)

    def _binds(self, owner: Definition, word: str) -> bool:
        may_be_imported = word not in self.namespace.broken_imports

        def binds(line: str) -> bool:
            is_imported = may_be_imported and _matches(_IMPORTED, word, line)
            return is_imported or _matches(_BOUND, word, line)

        return self.repository.has_line(owner.symbol_id or "", owner.path, word, binds)

    def _is_set_from_outside(self, owner: Definition, word: str, lines: list[Occurrence]) -> bool:
        """Other code assigns it; or the whole name is a logger's, say, or another language's."""
        full_name, suffix = f"{owner.name}.{word}", posixpath.splitext(owner.path)[1]
        return any(
            _matches(_QUOTED_OR_ASSIGNED if path.endswith(suffix) else _WHOLE_WORD, full_name, text)
            or (owner.kind != "module" and _matches(_SET_ON_AN_OBJECT, word, text))
            for path, text in lines
            if path not in self.repository.test_paths
        )

    def _is_a_folder_of(self, module: Definition, word: str) -> bool:
        """A package with no module of its own, or an extension built from other sources."""
        inside = posixpath.join(posixpath.dirname(module.path), word)
        built = {f"{inside}{suffix}" for suffix in (".pyx", ".pyi", ".c", ".so")}
        return inside in self.repository.folders or not built.isdisjoint(self.repository.paths)


def _matches(pattern: re.Pattern[str], name: str, line: str) -> bool:
    return name in line and bool(pattern.search(line.replace(name, MARK)))
