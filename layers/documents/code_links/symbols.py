"""From a name in a document to the symbols that it can mean."""

import re
import sys
from functools import cache
from typing import NamedTuple

from opora.layers.documents.code_links.lookup import Definition, Lookup, Missing
from opora.layers.documents.code_links.namespace import (
    CALLABLE_KINDS,
    VALUE_KINDS,
    Namespace,
    holds_members,
)
from opora.layers.documents.repository import Repository
from opora.layers.documents.vocabulary import pattern, words

# Words joined by underscores or humps. One plain word in code type is as often a value or a key.
COMPOUND = r"[^\W_]_+[^\W_]|[a-zа-я\d][A-ZА-Я]|[A-Z]{2}[a-z]"
_COMPOUND = re.compile(COMPOUND)
_PIECE = re.compile(r"[A-ZА-Я][^A-ZА-Я_]*|[^A-ZА-Я_]+|_$")


class Name(NamedTuple):
    """A symbol's mention, without its place."""

    name: str
    role: str
    markup: str
    module: str
    owner: str

    @property
    def is_reference(self) -> bool:
        """Whether the markup itself says that this names code."""
        return self.markup not in ("span", "call")


def is_compound(name: str) -> bool:
    return bool(_COMPOUND.search(name))


class SymbolFinder:
    def __init__(self, namespace: Namespace, repository: Repository) -> None:
        self.namespace, self.repository = namespace, repository
        self.scopes = cache(self._scopes)
        self.namesakes = cache(self._namesakes)
        self.holders = cache(lambda name: list(filter(holds_members, self.namesakes(name))))
        # Neither depends on where the name is mentioned.
        self.find_in_full = cache(self._find_in_full)
        self.find_anywhere = cache(self._find_anywhere)

    def find(self, name: Name) -> Lookup:
        alone = Name(name.name, name.role, name.markup, "", "")
        if "." in name.name or name.role == "mod":
            found = self.find_in_full(alone)
            if found or name.markup == "import":
                return found
        if name.markup == "import" or (name.role == "value" and not name.name.isupper()):
            return []
        nearby = self._find_nearby(name)
        if nearby and not isinstance(nearby, Missing):
            return nearby
        if name.markup == "declared" and name.module and "." not in name.name:
            # It is said to be in that module, so a namesake elsewhere is something else.
            return nearby or Missing(name.name, is_certain=True)
        anywhere = self.find_anywhere(alone)
        return (nearby or anywhere) if isinstance(anywhere, Missing) else (anywhere or nearby)

    def _find_in_full(self, name: Name) -> Lookup:
        parts = name.name.split(".")
        found = self.namespace.find(parts)
        if not isinstance(found, Missing):
            return [d for d in found if name.is_reference or self._is_product(d) or len(parts) > 1]
        if found.owner and not self._is_product(found.owner):
            return []
        # In `app.run()`, `app` may be an object and not the package of that name.
        is_an_object_too = any(d.kind in VALUE_KINDS for d in self.namesakes(parts[0]))
        if not name.is_reference and is_an_object_too and found.word == parts[1]:
            return []
        if name.markup not in ("import", "auto") and (deeper := self._find_deeper(found, parts)):
            return deeper
        return found._replace(is_certain=True)

    def _find_deeper(self, missing: Missing, parts: list[str]) -> Lookup:
        """Documents shorten `pkg.sub.module.Class` to `pkg.sub.Class`, re-exported or not."""
        package = f"{missing.owner.qualified_name}." if missing.owner else ""
        inside = [
            each
            for each in self.namesakes(missing.word)
            if each.kind == "class" and each.qualified_name.startswith(package)
        ]
        if len(inside) != 1:
            return inside
        found = self.namespace.descend(inside[0], parts[parts.index(missing.word) + 1 :])
        return found._replace(is_certain=True) if isinstance(found, Missing) else found

    def _find_nearby(self, name: Name) -> Lookup:
        """In the class being described, then in the page's module, as Sphinx looks."""
        parts = name.name.split(".")
        for scope in self.scopes(name.module, name.owner):
            first = self.namespace.member(scope, parts[0])
            if first and (len(parts) > 1 or _fits(first, name)):
                found = self.namespace.descend(first, parts[1:])
                if not isinstance(found, Missing):
                    return found
                is_sure = name.is_reference or first.kind != "module"
                return found._replace(is_certain=True) if is_sure else []
        return []

    def _scopes(self, module: str, owner: str) -> list[Definition]:
        parts = [part for part in (*module.split("."), *owner.split(".")) if part]
        scopes: list[Definition] = []
        for length in range(len(parts), max(module.count("."), 0), -1):
            found = self.namespace.find(parts[:length])
            if isinstance(found, Missing) or not found:
                found = self.namespace.find(owner.split("."))
            if isinstance(found, list):
                scopes += filter(holds_members, found)
        return scopes

    def _find_anywhere(self, name: Name) -> Lookup:
        first, *rest = name.name.split(".")
        if rest:
            return self._find_member(name, first, rest)
        if first in words("mentions.builtins"):
            return []
        candidates = [d for d in self.namesakes(first) if _fits(d, name) and _stands_out(d, name)]
        if candidates or self.namespace.by_name.get(first):
            return self._likeliest(candidates)
        if name.is_reference or (is_compound(first) and self._is_named_like_ours(first, name)):
            return Missing(first, is_certain=name.is_reference)
        return []

    def _is_named_like_ours(self, word: str, name: Name) -> bool:
        """A function or a class, by the text or by its name. `fancy_grid` is as likely a value."""
        if word.isupper() or (word[0].isupper() and "_" in word):
            return False
        if name.markup == "call" or name.role:
            return True
        pieces = _PIECE.findall(word)
        if word[0].isupper():
            return pieces[-1] in self.namespace.class_endings
        return pieces[0] in words("mentions.verbs") or pieces[0] in words("workflows.verbs")

    def _find_member(self, name: Name, first: str, rest: list[str]) -> Lookup:
        """`Class.method` or `module.function`, with no package before it."""
        if first in sys.stdlib_module_names or first in self.namespace.outside_names:
            return []
        owners = self.holders(first)
        lookups = [self.namespace.descend(owner, rest) for owner in owners]
        if found := [d for lookup in lookups if isinstance(lookup, list) for d in lookup]:
            return self._likeliest(list(dict.fromkeys(found)))
        if len(owners) == 1 and isinstance(missing := lookups[0], Missing):
            # `billing.charge` may as well be an object's attribute, or a key.
            if name.is_reference or owners[0].kind != "module":
                return missing._replace(is_certain=True)
            return Missing(missing.word) if self._is_named_like_ours(missing.word, name) else []
        if first[0].isupper() and not self.namespace.by_name.get(first):
            # A class that is gone altogether.
            role = "class" if "_" in rest[0] else ""
            markup = name.markup if name.is_reference else "span"
            return self.find_anywhere(Name(first, role, markup, "", ""))
        return []

    def _namesakes(self, name: str) -> list[Definition]:
        everywhere = self.namespace.by_name.get(name, [])
        if name.startswith(("test_", "Test")):
            return everywhere
        tests = self.repository.test_paths
        return [definition for definition in everywhere if definition.path not in tests]

    def _is_product(self, definition: Definition) -> bool:
        return definition.path not in self.repository.test_paths

    def _likeliest(self, candidates: list[Definition]) -> list[Definition]:
        """Leave out examples if the product has the name, and overrides if it has their base."""
        if len(candidates) < 2:
            return candidates
        product = [d for d in candidates if not pattern("mentions.side_code").search(d.path)]
        candidates = product or candidates
        candidates = [d for d in candidates if d.kind != "module"] or candidates
        owners = {d.parent_id for d in candidates}
        return [d for d in candidates if not self._overrides(d, owners)] or candidates

    def _overrides(self, member: Definition, owners: set[str | None]) -> bool:
        owner = self.namespace.by_id.get(member.parent_id)
        if owner is None or owner.kind == "module":
            return False
        bases = self.namespace.lineage(owner)
        return any(base.symbol_id in owners for base in bases[1:] if base)


def _fits(definition: Definition, name: Name) -> bool:
    if name.role == "mod" or definition.kind == "module":
        is_meant = name.role in ("mod", "obj") or is_compound(name.name)
        return is_meant and definition.kind == "module"
    if name.role == "class" and not name.is_reference:
        return holds_members(definition)
    return True


def _stands_out(definition: Definition, name: Name) -> bool:
    """Whether a bare name is particular enough to mean this definition, wherever that is."""
    if name.is_reference:
        return True
    if definition.kind in VALUE_KINDS:
        return name.name.isupper() and is_compound(name.name)
    if definition.kind in CALLABLE_KINDS:
        is_said_to_be = name.markup == "call" or name.role == "func"
        return is_compound(name.name) or (is_said_to_be and not name.name.startswith("__"))
    return name.role != "" or is_compound(name.name) or name.name.istitle()
