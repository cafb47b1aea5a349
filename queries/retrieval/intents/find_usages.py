"""FIND_USAGES: where a symbol, a module or a name that is no definition is used."""

from collections.abc import Sequence

from opora.layers.core.words import fold
from opora.layers.search.store import Ints
from opora.queries.retrieval.cite import related
from opora.queries.retrieval.cite.blind_spots import cite_unanalysed_uses
from opora.queries.retrieval.cite.facts import (
    answer_from_facts,
    answer_from_own_facts,
    similar_values,
)
from opora.queries.retrieval.cite.passages import cite_described, cite_mentions
from opora.queries.retrieval.lookup.graph import CALLABLE_KINDS, VALUE_KINDS
from opora.queries.retrieval.lookup.names import name_parts
from opora.queries.retrieval.resolve.places import find_places
from opora.queries.retrieval.resolve.subjects import (
    Subject,
    cite_candidates,
    cite_definition,
    family_of,
    find_subjects,
    written_form,
)
from opora.queries.retrieval.search import Search

_READINGS = frozenset({"reads_env", "reads_config"})
_COMMENT = ("# ", "//", "* ", "/*")


def find_usages(search: Search) -> None:
    _analysed_uses(search)
    named = (t for t in search.targets if t.kind in ("symbol", "fact") and t.status != "misspelt")
    if (target := next(named, None)) and search.reads("C1"):
        cite_unanalysed_uses(search, name_parts(written_form(target.asked))[-1])


def _analysed_uses(search: Search) -> None:
    asked = search.asked
    places = find_places(search, one_file=not (asked.symbols or asked.fact_kinds))
    if search.scope is not None and not places:
        return
    is_defined = any(map(search.repository.names.defines, asked.symbols[:1]))
    if (asked.fact_kinds or not is_defined) and answer_from_facts(search):
        return
    subjects = find_subjects(search)
    if subjects:
        if not _settled_by_facts(search, subjects[0]):
            _uses_of_name(search, subjects[0])
    elif asked.fact_kinds and search.reads("C6") and not search.says_more:
        words = [term.word for term in search.terms if term.distinctive] or asked.fact_kinds
        search.record_target(words[0], "fact", "absent")
    elif places and search.reads("C2"):
        _uses_of_files(search, places[0].files)
    else:
        cite_described(search)


def _settled_by_facts(search: Search, subject: Subject) -> bool:
    """Whether that is all there is to say, now that C6 has no fact with the name as its value.

    Other uses of the name must not pass for the writes or raises that were asked about.
    """
    kinds = search.asked.fact_kinds
    if not (kinds and search.reads("C6")):
        return False
    # A setting is read in more ways than C6 knows, and any use of its name is a reading.
    is_reading = bool(_READINGS.intersection(kinds))
    if subject.status == "absent" or (
        subject.status == "mentioned" and not is_reading and not search.says_more
    ):
        near = similar_values(search, subject.asked)
        search.targets = [target for target in search.targets if target.asked != subject.asked]
        search.record_target(subject.asked, "fact", "misspelt" if near else "absent", near)
        return True
    is_function = subject.exists and search.index.symbol(subject.symbols[0]).kind in CALLABLE_KINDS
    if is_function and answer_from_own_facts(search, subject.symbols[:1]):
        return True
    if is_function or not is_reading:
        search.record_target(subject.asked, "fact", "absent", essential=False)
    return False


def _uses_of_name(search: Search, subject: Subject) -> None:
    limit = search.settings.max_items
    if subject.status == "mentioned":
        _uses_as_written(search, subject)
        return
    if subject.status != "found":
        cite_candidates(search, subject)
    if subject.exists and search.reads("C2"):
        rows = _resolved_uses(search, subject)
        related.cite_uses(search, rows, limit, 1)
        if not len(rows) and _is_a_key(search, subject):
            _uses_as_written(search, subject)
        # Calls of a name that several things have are no more than a hint for any of them.
        if not len(rows) or len(family_of(search, subject)) == len(subject.namesakes):
            unresolved = _unresolved(search, name_parts(subject.asked)[-1])
            room = max(min(limit - len(rows), search.settings.max_related), 0)
            related.cite_uses(search, unresolved[:room], room, 0.4, unresolved=subject.asked)
    if subject.status == "found" and search.in_scope(search.index.symbol(subject.symbols[0]).file):
        cite_definition(search, subject, lines=1)


def _is_a_key(search: Search, subject: Subject) -> bool:
    """A setting is declared as a constant, and read by its name in a string or a template."""
    record = search.index.symbol(subject.symbols[0])
    return record.kind in VALUE_KINDS and record.name.isupper()


def _resolved_uses(search: Search, subject: Subject) -> Ints:
    index, kinds = search.index, search.asked.relation_kinds
    symbols = family_of(search, subject)
    defined_in_scope = search.in_scope(index.symbol(symbols[0]).file)
    # A path that told namesakes apart says where the symbol is, not where to look for uses.
    scoped = not (defined_in_scope and len(symbols) < len(subject.namesakes))
    rows = related.uses_of(search, symbols, kinds, scoped)
    if not len(rows) and "inherits" not in kinds and "overrides" not in kinds:
        # A call through the base may reach an override, and people say "calls" of any use.
        bases = search.repository.graph.lineage(symbols[0], "overrides")[1:]
        rows = related.uses_of(search, [*symbols, *bases], (), scoped and not defined_in_scope)
        rows = rows[~index.relations.where("kind", ("overrides",))[rows]]
    return rows


def _unresolved(search: Search, name: str) -> Ints:
    relations = search.index.relations
    files = relations.column("file")
    rows = search.allowed(search.index.unresolved_by_name[fold(name)], files)
    if search.asked.relation_kinds:
        rows = relations.having("kind", search.asked.relation_kinds, rows)
    return related.spread_over_files(search, rows, files)


def _uses_as_written(search: Search, subject: Subject) -> None:
    """A library's function or a configuration key has no definition here to resolve to."""
    roles = ("source", "example", "config") + (() if search.asked.tests == "exclude" else ("test",))
    files = search.repository.files_with_role(*roles)
    text = written_form(subject.asked)
    if search.reads("C1"):
        mentions = search.repository.mentions.find(text, search.within(files))
        records = map(search.index.symbol, subject.namesakes)
        definitions = {(record.file, record.line) for record in records}
        uses = [
            mention
            for mention in mentions
            if (mention.file, mention.line) not in definitions
            and not search.index.text(mention.file, mention.line, mention.line)
            .lstrip()
            .startswith(_COMMENT)
        ]
        cite_mentions(search, text, uses, "C1", "usage")


def _uses_of_files(search: Search, files: Sequence[int]) -> None:
    """Who, outside these files, uses what they define."""
    assert search.scope is not None
    symbols = search.index.symbols_in_file.of_all(files[:50]).tolist()
    rows = related.uses_of(search, symbols, search.asked.relation_kinds, scoped=False)
    outside = rows[~search.scope[search.index.relations.column("file")[rows]]]
    related.cite_uses(search, outside, search.settings.max_items, 1)
