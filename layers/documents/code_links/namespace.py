"""The project's modules and classes with their members: defined, re-exported or inherited."""

from collections import defaultdict
from functools import cache, cached_property

import polars as pl

from opora.layers.code.c1_symbol_catalog import C1
from opora.layers.code.c2_symbol_relations import C2
from opora.layers.core.files import FILES
from opora.layers.core.reads import among, distinct, ends_in, is_null, is_true, read
from opora.layers.core.table import Tables
from opora.layers.documents.code_links.lookup import Definition, Lookup, Missing
from opora.layers.documents.vocabulary import words

CALLABLE_KINDS = ("function", "method", "constructor", "procedure")
VALUE_KINDS = ("variable", "constant", "field", "property")


def holds_members(definition: Definition) -> bool:
    return definition.kind not in CALLABLE_KINDS and definition.kind not in VALUE_KINDS


class Namespace:
    """Holds only what `names` can reach: documents mention a small part of a large project."""

    def __init__(self, tables: Tables, names: pl.Series) -> None:
        self.tables = tables
        self.by_name: dict[str, list[Definition]] = defaultdict(list)
        self.by_id: dict[str | None, Definition] = {}
        self.modules: dict[str, Definition] = {}
        self.members: dict[tuple[str | None, str], Definition] = {}
        # A class's bases, and the modules that a module imports everything from.
        self.sources: dict[str | None, list[str | None]] = defaultdict(list)
        self.with_known_base: set[str | None] = set()
        self.lineage = cache(self._lineage)
        self._load_symbols(names, distinct(tables, FILES.name, "path", is_true("is_test")))
        self._load_relations(names)

    def _load_symbols(self, names: pl.Series, test_paths: pl.Series) -> None:
        in_tests = among("path", test_paths)
        is_inner = among("kind", [*CALLABLE_KINDS, *VALUE_KINDS])
        of_tests = _parts(names.filter(names.str.contains("^(tests?[._]|Test)")))
        is_kept = (in_tests & among("name", of_tests)) | (
            ~in_tests & (~is_inner | among("name", _parts(names)))
        )
        # A file's rows are in the order of its lines.
        kept = read(self.tables, C1.name, *Definition._fields, where=is_kept)
        rows = kept.sort("path", maintain_order=True).iter_rows()
        for symbol in map(Definition._make, rows):
            self.by_id[symbol.symbol_id] = symbol
            if symbol.kind == "module":
                self.modules.setdefault(symbol.qualified_name, symbol)
            else:
                # Of overloads, the last is the implementation.
                self.members[symbol.parent_id, symbol.name] = symbol
        for symbol in (*self.modules.values(), *self.members.values()):
            parent = self.by_id.get(symbol.parent_id)
            is_outermost = symbol.parent_id is None or symbol.name.startswith(("test", "Test"))
            if is_outermost or (parent and holds_members(parent)):
                self.by_name[symbol.name].append(symbol)

    def _load_relations(self, names: pl.Series) -> None:
        is_named = ends_in("target_name", _parts(names)) | ends_in("target_name", ["*"])
        is_needed = among("kind", ["inherits"]) | (among("kind", ["imports"]) & is_named)
        is_needed &= among("source_id", filter(None, self.by_id))
        columns = "kind", "source_id", "target_id", "target_name"
        for kind, source_id, target_id, name in read(
            self.tables, C2.name, *columns, where=is_needed
        ).iter_rows():
            last_name = name.rpartition(".")[2]
            if kind == "inherits" or last_name == "*":
                if target_id or last_name not in words("mentions.known_bases"):
                    self.sources[source_id].append(target_id)
                else:
                    self.with_known_base.add(source_id)
            elif target := self.by_id.get(target_id):
                self.members.setdefault((source_id, last_name), target)

    @cached_property
    def _unresolved_imports(self) -> list[list[str]]:
        is_unresolved = among("kind", ["imports"]) & is_null("target_id")
        names = distinct(self.tables, C2.name, "target_name", is_unresolved)
        return [name.split(".") for name in names]

    @cached_property
    def outside_names(self) -> set[str]:
        """The packages that the code imports from outside the project."""
        return {parts[0] for parts in self._unresolved_imports} - self.modules.keys()

    @cached_property
    def broken_imports(self) -> set[str]:
        """The names that the code imports from its own modules, and from nowhere else, in vain."""
        own = {p[-1] for p in self._unresolved_imports if ".".join(p[:-1]) in self.modules}
        return own - {p[-1] for p in self._unresolved_imports if p[0] in self.outside_names}

    @cached_property
    def class_endings(self) -> set[str]:
        """The last words of the classes' names, such as Service and Error."""
        names = distinct(self.tables, C1.name, "name", among("kind", ["class"]))
        endings = names.str.extract(r"(\p{Lu}\p{Ll}+)$").drop_nulls().unique()
        return {*endings.to_list(), *words("mentions.class_endings")}

    def find(self, parts: list[str]) -> Lookup:
        """What a name that starts with a module's full name stands for."""
        for length in range(len(parts), 0, -1):
            if module := self.modules.get(".".join(parts[:length])):
                return self.descend(module, parts[length:])
        return []

    def descend(self, owner: Definition, parts: list[str]) -> Lookup:
        for part in parts:
            if not holds_members(owner):
                return []
            member = self.member(owner, part)
            if member is None:
                return Missing(part, owner)
            owner = member
        return [owner]

    def member(self, owner: Definition, name: str) -> Definition | None:
        if own := self.members.get((owner.symbol_id, name)):
            return own
        for holder in self.lineage(owner) if owner.symbol_id in self.sources else ():
            if holder and (member := self.members.get((holder.symbol_id, name))):
                return member
        return self.modules.get(f"{owner.qualified_name}.{name}")

    def _lineage(self, owner: Definition) -> list[Definition | None]:
        """The owner, then all that it takes members from. None is a source outside the project."""
        found = [owner.symbol_id]
        for symbol_id in found:
            found += [each for each in self.sources.get(symbol_id, ()) if each not in found]
        return list(map(self.by_id.get, found))


def _parts(names: pl.Series) -> pl.Series:
    """The words of some dotted names."""
    return names.str.split(".").explode()
