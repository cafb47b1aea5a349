"""Statements that something does not exist."""

import re

from opora.layers.core.words import split_identifier, stem
from opora.queries.audit.checks.commands import command
from opora.queries.audit.checks.features import dependency, feature_ruling, translations
from opora.queries.audit.checks.keys import nested_key
from opora.queries.audit.checks.members import is_a_member, member_ruling, written_in
from opora.queries.audit.checks.places import files_meant
from opora.queries.audit.checks.routes import served_at
from opora.queries.audit.checks.tables import declared_column, table_ruling
from opora.queries.audit.claims import Place, Ruling
from opora.queries.audit.codebase import Codebase
from opora.queries.audit.cues import cue
from opora.queries.audit.reading import Answer, Mention, Term
from opora.queries.audit.statements import Statement, name_kind
from opora.queries.audit.wording import listed_with


def denial(said: Statement, answer: Answer, code: Codebase) -> Ruling | None:
    term = said.subject.term
    if term.form == "feature":
        return feature_ruling(code, term.value)
    for holder in _holders(said):
        if place := _in_holder(said, holder.term, code):
            detail = f"denied, but {holder.term.value} has {term.value}"
            return Ruling("invented", detail, place, {"in_its_holder": 1})
    place = _existing(said, code)
    if place is None:
        return Ruling("supported", "there is none")
    if said.holder and _is_known(said.holder.term, code):
        return Ruling("unchecked", f"it exists, though not in {said.holder.term.value}", place)
    if said.noun in ("field", "column") and (own := _of_its_owner(said, code)):
        return Ruling(
            "invented", f"denied, but {own.path} has {term.value}", own, {"in_its_holder": 1}
        )
    if _is_narrowed(said):
        return Ruling("unchecked", "it exists, but perhaps not where the answer means", place)
    defined = code.defined(term.last_name) if term.form == "name" else ()
    facts = {
        "only_written": term.form == "name" and not defined,
        # Some other class may well lack it.
        "of_a_member": bool(defined) and "." not in term.value and is_a_member(code, defined[0]),
    }
    return Ruling("invented", f"denied, but {term.value} exists", place, facts)


def _is_narrowed(said: Statement) -> bool:
    """As in "this handler has no §", "plain lists don't have §" and "no § for bank transfers"."""
    subject = said.subject
    opening = cue("<everywhere>").sub("", subject.before[subject.clause[0] :])
    part = r"(?:<part>|<nouns.function>|<nouns.type>|<nouns.table>)"
    if cue(rf"(?:{part} has no|\ws (?:don't|do not) have|\ws have no)(?: an?)? $").search(opening):
        return True
    is_a_plain_name = subject.term.form == "name" and not said.noun
    return is_a_plain_name and subject.after.startswith((" for ", " для "))


def _holders(said: Statement) -> list[Mention]:
    """What may be said to lack it: the answer's own choice, or else anything in its clause."""
    if said.holder:
        return [said.holder]
    start, stop = said.subject.clause
    denied = (said.subject, *listed_with(said.subject))
    return [m for m in said.subject.sentence.mentions if start <= m.at < stop and m not in denied]


def _is_known(holder: Term, code: Codebase) -> bool:
    return holder.form == "path" or bool(
        code.types(holder.last_name) or holder.value in code.prisma_models or holder.value.islower()
    )


def _existing(said: Statement, code: Codebase) -> Place | None:
    """Where the denied thing is, counting only what nobody could take for a mere mention."""
    term = said.subject.term
    if term.form == "path":
        files = code.files_at(term.value) or code.module(term.value)
        return Place(code.path(files[0])) if files else dependency(code, term.value)
    if term.form == "route":
        return served_at(code, term.value, term.method)
    if term.form == "command":
        ruling = command(said._replace(noun=""), Answer(""), code)
        place = ruling.place if ruling and ruling.status == "supported" else None
        return place if place and not code.is_a_test(place.path) else None
    owner, _, name = term.value.rpartition(".")
    if name_kind(term, said.noun) == "table":
        ruling = table_ruling(code, name)
        is_a_table = ruling and ruling.detail in ("a table", "named as a table")
        return ruling.place if ruling and is_a_table else None
    if owner and (ruling := member_ruling(code, owner, name) or nested_key(code, term.value)):
        return ruling.place if ruling.status == "supported" else None
    if files := code.named(term.value) if owner else []:
        return Place(code.path(files[0]))
    # That nothing calls a function is no denial of the function.
    is_disused = cue("<reads_not>|<is_unread>|<running>").search(
        said.subject.sentence.words, *said.subject.clause
    )
    for own in code.defined(term.value):
        if is_disused and own.kind != "variable":
            return None
        if not own.is_test and (own.kind != "variable" or split_identifier(name)[1:]):
            return code.place(own)
    if place := dependency(code, term.value):
        return place
    is_telling = split_identifier(name)[1:] or name_kind(term, said.noun) == "variable"
    place = code.in_code(term.value) if is_telling else None
    return place if place and not code.is_a_test(place.path) else None


def _of_its_owner(said: Statement, code: Codebase) -> Place | None:
    """A field whose owner is given in plain words, as in "a user has no §", in that one's file."""
    mention = said.subject
    words = re.findall(r"\w{3,}", mention.sentence.words[slice(*mention.clause)])
    meant = {stem(form) for word in words for form in (word, *translations(word))}
    for file in code.files_with(mention.term.value):
        path = code.path(file)
        title = path.rpartition("/")[2].partition(".")[0]
        is_its_model = stem(title) in meant and re.search(r"(?i)model|entit|domain", path)
        if is_its_model and (line := code.code_line(file, mention.term.value)):
            return Place(path, line)
    return None


def _in_holder(said: Statement, holder: Term, code: Codebase) -> Place | None:
    name = said.subject.term.value
    files = files_meant(code, holder.value) if holder.form == "path" else []
    family = code.family(holder.value)
    for own in code.defined(name):
        if own.file in files or own.parent in family or f".{holder.value}." in own.qualified_name:
            return code.place(own)
    if holder.form == "route":
        routes = (code.routes.records[number] for number in code.routes.match(holder.value))
        return written_in(code, [own.symbol for own in routes if own.symbol >= 0], name)
    if holder.form != "path":
        column = declared_column(code, holder.value, name) if said.noun != "function" else None
        return column or (written_in(code, family, name) if split_identifier(name)[1:] else None)
    is_specific = len(files) == 1 and (
        split_identifier(name)[1:] or said.noun or code.role(files[0]) == "config"
    )
    # `passport` is not in a file for the sake of `passport-local`.
    whole = re.compile(rf"(?m)^[^#/\n]*?(?<![\w./-]){re.escape(name)}(?![\w./-])")
    return next(code.matches(whole, files), None) if is_specific else None
