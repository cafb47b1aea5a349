"""D6: mentions of code in documents, linked to what they name."""

from collections.abc import Sequence
from typing import NamedTuple

import polars as pl

from opora.layers.code.c1_symbol_catalog import C1
from opora.layers.core.reads import among, distinct
from opora.layers.core.table import Table, Tables
from opora.layers.documents.code_links.entrypoints import CommandFinder, RouteFinder
from opora.layers.documents.code_links.lookup import Definition, Lookup, Missing, Suspect
from opora.layers.documents.code_links.namespace import Namespace
from opora.layers.documents.code_links.paths import find_path
from opora.layers.documents.code_links.staleness import confirm_stale
from opora.layers.documents.code_links.symbols import COMPOUND, Name, SymbolFinder
from opora.layers.documents.examples import DOC_EXAMPLES
from opora.layers.documents.mentions import DOC_MENTIONS, Mention
from opora.layers.documents.repository import Repository


class CodeLink(NamedTuple):
    path: str
    line: int
    mention: str
    kind: str  # symbol, path, route or command
    symbol_id: str | None  # for a route or a command, its handler
    target_path: str | None
    status: str  # linked, ambiguous or stale


D6 = Table("d6_doc_code_links", CodeLink)


class _Outcome(NamedTuple):
    question: int
    symbol_id: str | None
    target_path: str | None
    status: str


_OUTCOMES = Table("outcomes", _Outcome)

# All that a look-up depends on. Mentions that agree in these are one question, asked once.
_QUESTION = ("kind", "page", "origin", *Name._fields)


def link_mentions(tables: Tables) -> pl.DataFrame:
    """A row for each mention of this project's code. Any other mention has none."""
    mentions = _worth_looking_up(tables)
    if mentions.is_empty():
        return D6.frame()
    questions = mentions.select(_QUESTION).unique(maintain_order=True)
    linker = _Linker(Repository(tables), questions)
    lookups = [linker.look_up(*question) for question in questions.iter_rows()]
    numbered = questions.with_row_index("question").cast({"question": pl.Int32})
    mentions = mentions.join(numbered, on=_QUESTION)
    found = mentions.join(_OUTCOMES.frame(_outcomes(lookups)), on="question")
    stale = confirm_stale(_suspects(mentions, lookups, found), linker.repository, linker.namespace)
    gone = D6.frame(CodeLink(m.path, m.line, m.mention, m.kind, None, None, "stale") for m in stale)
    return pl.concat([D6.conform(found), gone]).sort("path", "line", "mention")


def _worth_looking_up(tables: Tables) -> pl.DataFrame:
    """The mentions that might link or be stale, without the context that cannot matter to them."""
    first, is_symbol = pl.col("first"), pl.col("kind") == "symbol"
    is_bare = pl.col("markup").is_in(["span", "call"])
    written = tables[DOC_MENTIONS.name].with_columns(
        first=pl.col("name").str.split(".").list.first()
    )
    defined = distinct(tables, C1.name, "name", among("name", written["first"]))
    is_defined = first.is_in(defined.implode())
    is_plain_word = (pl.col("markup") == "span") & (pl.col("role") == "") & is_symbol
    is_plain_word &= pl.col("name").str.contains("^[a-z]+$")
    is_full_name = pl.col("name").str.contains(".", literal=True)
    may_be_stale = ~pl.col("is_history") & (~is_bare | first.str.contains(COMPOUND))
    examples = tables[DOC_EXAMPLES.name].lazy().unique(["path", "name"], keep="last")
    # A path is relative to its page, and so is a name that the page's examples define.
    depends_on_page = (pl.col("kind") == "path") | (pl.col("origin") == "defined")
    return (
        written.lazy()
        .filter(~is_plain_word, ~is_symbol | is_defined | is_full_name | may_be_stale)
        .join(examples, left_on=["path", "first"], right_on=["path", "name"], how="left")
        .with_columns(origin=pl.when(is_symbol & is_bare).then("origin").fill_null(""))
        .with_columns(
            pl.when(is_symbol & is_defined).then(pl.col("module", "owner")).fill_null(""),
            page=pl.when(depends_on_page).then("path").fill_null(""),
        )
        .collect()
    )


def _suspects(
    mentions: pl.DataFrame, lookups: Sequence[Lookup], found: pl.DataFrame
) -> list[Suspect]:
    missing = {n: lookup for n, lookup in enumerate(lookups) if isinstance(lookup, Missing)}
    absent = mentions.filter(pl.col("question").is_in(list(missing)), is_history=False)
    # A specification of which nothing is served describes another service.
    served = found.filter(kind="route")["path"].implode()
    absent = absent.filter((pl.col("markup") != "endpoint") | pl.col("path").is_in(served))
    rows = absent.select("question", *Mention._fields).iter_rows()
    return [(Mention(*row), missing[question]) for question, *row in rows]


def _outcomes(lookups: Sequence[Lookup]) -> list[_Outcome]:
    return [
        _Outcome(question, found[0].symbol_id, found[0].path, "linked")
        if len(found) == 1
        else _Outcome(question, None, None, "ambiguous")
        for question, found in enumerate(lookups)
        if found and not isinstance(found, Missing)
    ]


class _Linker:
    def __init__(self, repository: Repository, questions: pl.DataFrame) -> None:
        names = pl.concat([questions["name"], questions["owner"], questions["origin"]]).unique()
        self.repository = repository
        self.namespace = Namespace(repository.tables, names)
        self.symbols = SymbolFinder(self.namespace, repository)
        self.routes = RouteFinder(repository)
        self.commands = CommandFinder(repository)
        shown = repository.tables[DOC_EXAMPLES.name].filter(origin="file")
        self.shown_files = set(shown.select("path", "name").rows())

    def look_up(self, kind: str, page: str, origin: str, *fields: str) -> Lookup:
        name = Name(*fields)
        if kind == "route":
            return self.routes.find(name.role, name.name, is_declared=name.markup == "endpoint")
        if kind == "command":
            return self.commands.find(name.name)
        if kind == "path":
            return find_path(self.repository, page, name.name)
        # A name that the page's examples import or define means what it means there.
        if origin and origin not in ("defined", "file"):
            return self.symbols.find(Name(f"{origin}.{name.name}", "obj", "import", "", ""))
        found = self.symbols.find(name)
        if origin != "defined":
            return found
        return [] if isinstance(found, Missing) else [d for d in found if self._is_shown(page, d)]

    def _is_shown(self, page: str, definition: Definition) -> bool:
        """Whether the page's examples are said to come from this definition's file."""
        parts = definition.path.split("/")
        tails = ("/".join(parts[start:]) for start in range(max(len(parts) - 1, 1)))
        return any((page, tail) in self.shown_files for tail in tails)
