"""Every layer, with its scope, its inputs and its version.

To add a layer, write a module with a `Table` and a function that makes its rows, and list it here.
A public table is listed in warehouse/tables.py too. Nothing here imports a layer: finding that
there is no work takes less time than that would.
"""

from collections.abc import Callable
from enum import Enum
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple

from msgspec import Struct

from opora.layers.core.ids import digest
from opora.layers.core.versions import own_version, version_of

if TYPE_CHECKING:
    from opora.layers.core.table import Table


class Scope(Enum):
    """What a layer's rows depend on, which says how it is called and when it is made again."""

    # make(source, facts): for a file whose text changed.
    FILE = "file"
    # make(source, markup), giving several tables: the same, for a document.
    DOCUMENT = "document"
    # make(tables), given the rows of the two scopes above: the same, for many such files at once.
    SHARD = "shard"
    # make(project, path): for a file that changed, or that uses a name that did.
    LINKS = "links"
    # make(tables): for a subproject (see subprojects.py) in which something that it read changed.
    # It may also have the parameters `project` and `coverage`.
    SUBPROJECT = "subproject"
    # The same, for the whole repository at once.
    REPOSITORY = "repository"


class Layer(NamedTuple):
    name: str  # of its table
    scope: Scope
    maker: str  # "module:function" under opora.layers
    inputs: tuple[str, ...] = ()  # the tables that it may read
    libraries: tuple[str, ...] = ()  # the installed packages whose release can change its rows

    @property
    def module(self) -> str:
        return f"opora.layers.{self.maker.partition(':')[0]}"

    @property
    def make(self) -> Callable[..., Any]:
        make: Callable[..., Any] = getattr(import_module(self.module), self.maker.partition(":")[2])
        return make

    @property
    def table(self) -> "Table":
        from opora.layers.core.table import Table

        known = vars(import_module(self.module)).values()
        return next(each for each in known if isinstance(each, Table) and each.name == self.name)

    @property
    def version(self) -> str:
        return version_of(self.module, libraries=self.libraries)


FILES, TERMS = "files", "terms"
C0, C1, C2 = "c0_source_chunks", "c1_symbol_catalog", "c2_symbol_relations"
C3, C4, C5, C6 = "c3_entrypoints", "c4_execution_paths", "c5_test_mappings", "c6_code_facts"
D1, D5, D6 = "d1_document_catalog", "d5_doc_relations", "d6_doc_code_links"
_CODE = (FILES, C0, C1, C2)

# Each comes after its inputs.
LAYERS = (
    Layer(C0, Scope.FILE, "code.c0_source_chunks:chunk_file"),
    Layer(C1, Scope.FILE, "code.c1_symbol_catalog:catalog_file"),
    Layer(
        "d0_to_d4",
        Scope.DOCUMENT,
        "documents.extraction:document_rows",
        libraries=("markdown_it_py", "pyyaml"),
    ),
    Layer(
        "test_clues",
        Scope.SHARD,
        "code.c5_test_mappings.clues:find_clues",
        (FILES, C0, C1),
        libraries=("pystemmer",),
    ),
    Layer(C2, Scope.LINKS, "code.c2_symbol_relations:relate_file"),
    Layer(C6, Scope.LINKS, "code.c6_code_facts.layer:state_facts"),
    Layer(C3, Scope.SUBPROJECT, "code.c3_entrypoints.layer:find_entrypoints", _CODE),
    Layer(
        C5,
        Scope.SUBPROJECT,
        "code.c5_test_mappings.measured:map_all_tests",
        (*_CODE, C3, "test_clues"),
    ),
    Layer(C4, Scope.SUBPROJECT, "code.c4_execution_paths.layer:trace_paths", (*_CODE, C3, C6)),
    Layer(
        D5,
        Scope.REPOSITORY,
        "documents.d5_doc_relations:relate_documents",
        (FILES, C0, D1, "doc_links", "doc_anchors"),
    ),
    Layer(
        D6,
        Scope.REPOSITORY,
        "documents.d6_doc_code_links:link_mentions",
        (*_CODE, C3, D1, "doc_mentions", "doc_examples"),
    ),
    Layer("service_uses", Scope.SUBPROJECT, "services.uses:find_uses", (*_CODE, C3)),
    Layer(
        "service_endpoints",
        Scope.REPOSITORY,
        "services.layer:find_endpoints",
        (*_CODE, C3, "service_uses", "doc_mentions"),
    ),
)


def layers_of(*scopes: Scope) -> list[Layer]:
    return [layer for layer in LAYERS if layer.scope in scopes]


DERIVED = {layer.name: layer for layer in layers_of(Scope.SUBPROJECT, Scope.REPOSITORY)}


class Versions(Struct, frozen=True):
    """Of each thing that a build keeps. Whatever has another version is made again."""

    facts: str
    extracted: str
    terms: str  # staged with the extracted rows, but no part of a snapshot
    linked: str
    derived: dict[str, str]

    @property
    def of_rows(self) -> str:
        return digest(self.extracted, self.linked, *self.derived.values())


@cache
def current_versions(settings: str, parse_time_limit_s: float) -> Versions:
    """`settings` are those that decide what a file is read as."""

    def step(name: str, *more: str) -> str:
        return own_version(*(f"opora.layers.build.{each}" for each in (name, "staged", *more)))

    parser = version_of("opora.layers.syntax.extract", libraries=["tree_sitter*"])
    facts = digest(parser, parse_time_limit_s)
    reading = version_of("opora.layers.sources.content", "opora.layers.documents.detection")
    by_file = [layer.version for layer in layers_of(Scope.FILE, Scope.DOCUMENT, Scope.SHARD)]
    by_links = [layer.version for layer in layers_of(Scope.LINKS)]
    changes = version_of("opora.layers.semantics.changes")
    linked = digest(facts, step("linking", "projects", "subprojects"), changes, *by_links)
    deriving = digest(
        step("derivation", "projects", "subprojects"), version_of("opora.layers.semantics.watching")
    )
    return Versions(
        facts=facts,
        extracted=digest(facts, step("extraction", "projects"), settings, reading, *by_file),
        terms=version_of("opora.layers.search.terms", libraries=["pystemmer"]),
        linked=linked,
        derived={name: digest(facts, deriving, layer.version) for name, layer in DERIVED.items()},
    )
