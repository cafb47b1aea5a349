"""Tables, and the columns and fields of tables and classes."""

import re

import numpy as np

from opora.layers.core.words import whole_terms
from opora.layers.search.records import SymbolRecord
from opora.queries.audit.checks.members import written_in
from opora.queries.audit.checks.names import is_stored, name_ruling, removed
from opora.queries.audit.claims import Place, Ruling
from opora.queries.audit.codebase import PROSE_ROLES, TYPES, Codebase, letters, remembered
from opora.queries.audit.reading import Answer, Mention
from opora.queries.audit.statements import Statement
from opora.queries.audit.wording import noun_of

_MIN_TABLES_OF_A_SCHEMA = 3
_GIVEN_NAME = re.compile(r"(?:__tablename__|db_table|@Table\(name|@Entity\()\W{1,5}(?<=[\"'])(\w+)")
# A framework makes these for its own needs.
_STANDARD = re.compile(
    r"(?i)pg_|sqlite_|information_schema|django_|auth_(?:user|group|permission)|aspnet|alembic_|flyway_|databasechangelog"
    r"|_prisma|schema_migrations|knex_|dual$"
)


def table(said: Statement, answer: Answer, code: Codebase) -> Ruling | None:
    return table_ruling(code, said.subject.term.value)


@remembered
def table_ruling(code: Codebase, name: str) -> Ruling | None:
    tables = _tables(code)
    if not _models(code, name) and (removal := removed(code, name)):
        return removal
    if place := tables.get(name.lower()):
        return Ruling("supported", "a table", place)
    term = whole_terms(name)
    twin = next((own for own in tables if whole_terms(own) == term), None)
    if place := _declaration(code, name, or_query=not twin):
        return Ruling("supported", "named as a table", place)
    # A repository that keeps its own record of migrations has no tool's.
    is_replaced = "migration" in name and any(re.search("migrat|version", own) for own in tables)
    if _STANDARD.match(name) and not is_replaced:
        return Ruling("external", "the database's or a framework's own")
    if code.definitions(name) and not name.islower():
        return name_ruling(code, name, False)
    if twin:
        return Ruling("invented", f"there is no table {name}; nearest: {twin}", tables[twin])
    if model := _models(code, name):
        own = code.index.symbol(model[0])
        given = _given_name(code, model[0])
        if given and given.lower() != name.lower():
            return Ruling("invented", f"the table of {own.name} is {given}", code.place(own))
        would_be_written = _has_a_schema_in_sql(code) or not _may_be_a_model(code, model[0])
        if would_be_written and not code.in_text(name):
            return Ruling("invented", f"the schema has no table {name}", code.place(own))
        return Ruling("supported", f"the usual name for the table of {own.name}", code.place(own))
    if not tables and (place := code.in_code(name)):
        return Ruling("unchecked", "the index knows no tables, but the code has the word", place)
    from rapidfuzz import fuzz, process

    best = process.extractOne(name, list(tables), scorer=fuzz.ratio, score_cutoff=60)
    if best is None:
        return Ruling("invented", f"there is no table {name}")
    return Ruling("invented", f"there is no table {name}; nearest: {best[0]}", tables[best[0]])


def as_a_models_table(code: Codebase, name: str) -> Ruling | None:
    """A table that an ORM names is written nowhere."""
    is_implied = "_" in name and _models(code, name) and not _has_a_schema_in_sql(code)
    ruling = table_ruling(code, name) if is_implied else None
    return ruling if ruling and ruling.status == "supported" else None


def _may_be_a_model(code: Codebase, number: int) -> bool:
    """An ORM knows its classes by a base, a decorator or tags, or by their folder."""
    own = code.index.symbol(number)
    text = code.index.text(own.file, own.start_line, own.end_line)
    is_marked = code.ancestry(number)[1] or own.start_line < own.line or "gorm" in text
    return is_marked or bool(re.search(r"(?i)model|entit|domain|\bdb\b|data", code.path(own.file)))


def _given_name(code: Codebase, model: int) -> str | None:
    """That of its table, which it may share with the class that it extends."""
    for own in map(code.index.symbol, code.ancestry(model)[0]):
        if given := _GIVEN_NAME.search(code.index.text(own.file, own.start_line, own.end_line)):
            return given[1]
    return None


def _declaration(code: Codebase, table: str, or_query: bool) -> Place | None:
    lead = (
        r"(?i:table\w*|entity|@map|collection)\W{1,8}(?i:(?:table_?)?name\W{1,5}|if not exists\W+)?"
    )
    lead += r"|(?i:create table)[^(;\n]{0,50}\b"
    query = r"|(?i:from|into|join|update|references) +[\"`]?" if or_query else ""
    pattern = re.compile(rf"(?:{lead}{query})(?i:{re.escape(table)})(?![\w./-]| import)")
    files = (f for f in code.files_with(table) if code.role(f) not in (*PROSE_ROLES, "test"))
    return next(code.matches(pattern, files), None)


@remembered
def _tables(code: Codebase) -> dict[str, Place]:
    facts = code.index.facts
    found = [facts[n] for n in np.flatnonzero(facts.where("kind", ("sql_table",))).tolist()]
    return {
        fact.value.rpartition(".")[2].lower(): Place(code.path(fact.file), fact.line)
        for fact in reversed(found)
    }


@remembered
def _has_a_schema_in_sql(code: Codebase) -> bool:
    facts = code.index.facts
    files = facts.column("file")[facts.where("kind", ("sql_table",))].tolist()
    return sum(code.path(file).endswith(".sql") for file in files) >= _MIN_TABLES_OF_A_SCHEMA


@remembered
def _models(code: Codebase, table: str) -> list[int]:
    """The classes that an ORM would keep in such a table; Django puts the app's name first."""
    index, found = code.index, []
    rest = table.partition("_")[2]
    for name in (table, rest) if rest and "django" in code.libraries else (table,):
        plain = letters(name)
        for form in dict.fromkeys((plain, plain[:-1], plain[:-2], plain[:-3] + "y")):
            for key in (form, f"{form}entity", f"{form}model"):
                for number in index.symbols_by_name[key].tolist():
                    is_same = whole_terms(form) == whole_terms(plain)
                    own = index.symbol(number)
                    if is_same and own.kind in TYPES and _is_product(code, own.file):
                        found.append(number)
    return found


def _is_product(code: Codebase, file: int) -> bool:
    return code.role(file) == "source" and not re.search(r"(?i)mock|testing", code.path(file))


def column(said: Statement, answer: Answer, code: Codebase) -> Ruling | None:
    name = said.subject.term.value
    anywhere = name_ruling(code, name, False)
    if (
        anywhere
        and anywhere.is_false
        and not removed(code, name)
        and (place := is_stored(code, name))
    ):
        anywhere = Ruling("supported", "written in another case", place)  # as an ORM would store it
    owners = [] if said.block else _owners(said, answer, code)
    if anywhere is None and said.noun == "column" and name[1:] and not code.in_text(name):
        return Ruling("invented", f"{name} is nowhere in the code")
    if (
        not owners
        or not anywhere
        or anywhere.is_false
        or letters(name) == "id"
        or any(own.kind in (*TYPES, "function") for own in code.defined(name))
    ):
        return anywhere
    for owner in owners:
        if place := _column_of(code, owner.term.value, name):
            return Ruling("supported", f"of {owner.term.value}", place)
    if any(_has_unseen_columns(code, owner.term.value, name) for owner in owners):
        return anywhere
    owner_name = owners[0].term.value
    classes = _classes(code, owner_name)
    place = code.place(code.index.symbol(classes[0])) if classes else _tables(code).get(owner_name)
    return Ruling("misplaced", f"{owner_name} has no {name}", place)


def _owners(said: Statement, answer: Answer, code: Codebase) -> list[Mention]:
    """The tables and classes that it may be said to belong to. None, if the answer is vague."""

    def is_owner(mention: Mention) -> bool:
        name = mention.term.value
        if mention.term.form != "name":
            return False
        ruling = table_ruling(code, name) if noun_of(mention) == "table" else None
        is_a_table = ruling is not None and ruling.status == "supported"
        return is_a_table or bool(code.types(name) or code.prisma_models.get(name))

    if said.holder and is_owner(said.holder):
        return [said.holder]
    lead = said.subject.before
    models = [m for m in said.subject.sentence.mentions if m.at < said.subject.at and is_owner(m)]
    if re.search(r": \w+ (?:§,? (?:and |и )?)*$", lead) and len(models) == 1:
        return models  # "the model §: fields § and §"
    owners = [mention for mention in answer.mentions if is_owner(mention)]
    is_listed = said.noun == "column" or said.subject.sentence.lead
    has_table = any(noun_of(owner) == "table" for owner in owners)
    return owners if is_listed and has_table else []


@remembered
def _prisma_model(code: Codebase, name: str) -> SymbolRecord | None:
    """By its own name, or by its table's."""
    models = code.prisma_models.values()
    mapped = (
        o for o in models if f'@@map("{name}")' in code.index.text(o.file, o.line, o.end_line)
    )
    return code.prisma_models.get(name) or next(mapped, None)


def _classes(code: Codebase, owner: str) -> list[int]:
    own = code.types(owner) or _models(code, owner)
    return [relative for number in own for relative in code.ancestry(number)[0]]


def declared_column(code: Codebase, owner: str, name: str) -> Place | None:
    """Where a model or a CREATE TABLE starts a line with the name."""
    declaration = re.compile(
        rf"\s*(?:(?:private|public|protected) [\w<>?, ]+ )?{re.escape(name)}\b[^(.]"
    )
    for own in filter(
        None, [_prisma_model(code, owner), *map(code.index.symbol, _classes(code, owner))]
    ):
        for line in code.lines_with(own.file, name):
            text = code.index.text(own.file, line, line)
            if own.start_line <= line <= own.end_line and declaration.match(f"{text} "):
                return Place(code.path(own.file), line)
    created = re.compile(
        rf"(?i)create table[^(;]*\b{re.escape(owner)}\b[^;]*?[(,]\s*[\"`]?{re.escape(name)}\b"
    )
    return next(code.matches(created, code.files_with(f"{owner} {name}")), None)


@remembered
def _column_of(code: Codebase, owner: str, name: str) -> Place | None:
    if model := _prisma_model(code, owner):
        lines = (n for n in code.lines_with(model.file, name) if model.line <= n <= model.end_line)
        return next((Place(code.path(model.file), line) for line in lines), None)
    classes = _classes(code, owner)
    # A reference to `author` is kept in `author_id`.
    names = dict.fromkeys((letters(name), letters(name).removesuffix("id")))
    for own in map(code.index.symbol, classes):
        for word in re.findall(r"\w+", code.index.text(own.file, own.start_line, own.end_line)):
            if letters(word) in names and (place := written_in(code, classes, word)):
                return place
    # A migration, a schema or a query has the two near each other.
    between = r"(?:(?!create.?table|\nmodel |\nclass ).){0,2500}?"
    pair = re.compile(rf"(?is)\b{re.escape(owner)}\b{between}\b{re.escape(name)}\b")
    files = (
        file
        for file in code.files_with(f"{owner} {name}")
        if re.search(r"(?i)\.(?:sql|prisma|xml)$|migrat|schema", code.path(file))
        or (
            code.role(file) == "source"
            and (not classes or "create table" in code.text(file).lower())
        )
    )
    return next(code.matches(pair, files), None)


def _has_unseen_columns(code: Codebase, owner: str, name: str) -> bool:
    """A library's base class, such as `gorm.Model` or `AbstractUser`, may bring some."""
    if _prisma_model(code, owner):
        return False
    for number in code.types(owner) or _models(code, owner):
        own = code.index.symbol(number)
        head = code.index.text(own.file, own.line, own.line + 1)
        if re.search(
            r"gorm\.Model|Abstract|Identity|Time[Ss]tamp|extends \w+|^[^\n]*= *\w+[<.]", head
        ):
            return True
    return False
