"""Statements that something does not exist."""

from opora.layers.core.words import split_identifier
from opora.queries.audit.checks.names import member_ruling
from opora.queries.audit.checks.places import files_meant
from opora.queries.audit.checks.routes import route_ruling
from opora.queries.audit.checks.tables import table_ruling
from opora.queries.audit.claims import Place, Ruling
from opora.queries.audit.codebase import Codebase
from opora.queries.audit.reading import Answer
from opora.queries.audit.stance import is_denied_everywhere
from opora.queries.audit.statements import Statement, name_kind


def denial(said: Statement, answer: Answer, code: Codebase) -> Ruling | None:
    term = said.subject.term
    if said.holder and (place := _in_holder(said, code)):
        return Ruling("invented", f"denied, but {said.holder.term.value} has {term.value}", place)
    place = _existing(said, code)
    if place is None:
        return Ruling("supported", "there is none")
    if said.holder or not is_denied_everywhere(said.subject):
        return Ruling("unchecked", "it exists, but perhaps not where the answer means", place)
    return Ruling("invented", f"denied, but {term.value} exists", place)


def _existing(said: Statement, code: Codebase) -> Place | None:
    """Where the denied thing is, counting only what nobody could take for a mere mention."""
    term = said.subject.term
    if term.form == "path":
        files = code.files_at(term.value)
        return Place(code.path(files[0])) if files else None
    if term.form == "route":
        ruling = route_ruling(code, term.value, term.method)
        is_served = ruling and ruling.status == "supported" and ruling.detail.split()[0].isupper()
        return ruling.place if ruling and is_served else None
    owner, _, name = term.value.rpartition(".")
    kind = name_kind(term, said.noun)
    if kind == "variable":
        return code.in_code(name)
    if kind == "table":
        ruling = table_ruling(code, name)
        return ruling.place if ruling and ruling.detail == "a table" else None
    if owner:
        ruling = member_ruling(code, owner, name)
        return ruling.place if ruling and ruling.status == "supported" else None
    is_specific = term.is_call or said.noun in ("function", "type") or split_identifier(name)[1:]
    for own in map(code.index.symbol, code.definitions(name) if is_specific else ()):
        if not own.is_test and kind == "symbol":
            return code.place(own)
    return None


def _in_holder(said: Statement, code: Codebase) -> Place | None:
    assert said.holder
    holder, index = said.holder.term, code.index
    files = files_meant(code, holder.value) if holder.form == "path" else []
    classes = code.types(holder.value)
    for own in map(index.symbol, code.definitions(said.subject.term.value)):
        if own.file in files or own.parent in classes:
            return code.place(own)
    return None
