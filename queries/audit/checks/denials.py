"""Statements that something does not exist."""

import re
from functools import cache

from opora.layers.core.words import split_identifier, stem
from opora.queries.audit.checks.commands import command
from opora.queries.audit.checks.members import member_ruling
from opora.queries.audit.checks.places import files_meant
from opora.queries.audit.checks.routes import served_at
from opora.queries.audit.checks.tables import declared_column, table_ruling
from opora.queries.audit.claims import Place, Ruling
from opora.queries.audit.codebase import Codebase, letters, remembered
from opora.queries.audit.cues import cue, known
from opora.queries.audit.negation import is_denied_everywhere
from opora.queries.audit.reading import Answer, Term
from opora.queries.audit.statements import Statement, name_kind
from opora.queries.text.glossary import Glossary
from opora.queries.text.vocabulary import Vocabulary

# So many definitions must bear a feature's name: one may be a constant that turns it away.
_MIN_TRACES = 3


def denial(said: Statement, answer: Answer, code: Codebase) -> Ruling | None:
    term = said.subject.term
    if term.form == "feature":
        place = _feature(code, term.value) or _dependency(code, term.value)
        if term.value in known("plain_files") and term.value in code.paths:
            place = Place(term.value)
        return place and Ruling("invented", f"denied, but the code has {term.value}", place)
    if said.holder and (place := _in_holder(said, said.holder.term, code)):
        return Ruling("invented", f"denied, but {said.holder.term.value} has {term.value}", place)
    place = _existing(said, code)
    if place is None:
        return Ruling("supported", "there is none")
    if not said.holder and said.noun in ("field", "column") and (own := _of_its_owner(said, code)):
        return Ruling("invented", f"denied, but {own.path} has {term.value}", own)
    if said.holder or not is_denied_everywhere(said.subject, _stands_alone(said, code)):
        return Ruling("unchecked", "it exists, but perhaps not where the answer means", place)
    return Ruling("invented", f"denied, but {term.value} exists", place)


def _existing(said: Statement, code: Codebase) -> Place | None:
    """Where the denied thing is, counting only what nobody could take for a mere mention."""
    term = said.subject.term
    if term.form == "path":
        files = code.files_at(term.value) or code.folder(term.value)
        files = files or code.with_any_suffix(term.value)
        return Place(code.path(files[0])) if files else None
    if term.form == "route":
        return served_at(code, term.value, term.method)
    if term.form == "command":
        ruling = command(said._replace(noun=""), Answer(""), code)
        return ruling.place if ruling and ruling.status == "supported" else None
    owner, _, name = term.value.rpartition(".")
    kind = name_kind(term, said.noun)
    if kind == "variable" or (said.noun == "variable" and split_identifier(term.value)[1:]):
        place = code.in_code(term.value)
        return place if place and not code.is_a_test(place.path) else None
    if kind == "table":
        ruling = table_ruling(code, name)
        return ruling.place if ruling and ruling.detail in ("a table", "named as a table") else None
    if kind == "column":
        return code.in_code(name) if split_identifier(name)[1:] else None
    if owner:
        ruling = member_ruling(code, owner, name)
        if ruling is None and (place := code.in_code(term.value)):
            return None if code.is_a_test(place.path) else place
        return ruling.place if ruling and ruling.status == "supported" else None
    is_specific = term.is_call or said.noun in ("function", "type") or split_identifier(name)[1:]
    is_disused = cue("<reads_not>|<is_unread>").search(said.subject.sentence.words)
    for own in code.defined(name) if (is_specific or name.istitle()) and not is_disused else ():
        if not own.is_test:
            return code.place(own)
    return _dependency(code, name)


@remembered
def _dependency(code: Codebase, name: str) -> Place | None:
    """Where a manifest lists a library that the code imports."""
    if name.lower().replace("-", "_") not in code.libraries and "-" not in name:
        return None
    listed = re.compile(rf"(?im)^\W*(?:[\w.]+/[\w/-]*)?(?<![\w-]){re.escape(name)}(?![\w-])")
    files = (file for manifest in known("manifests") for file in code.named(manifest))
    return next(code.matches(listed, sorted(files)), None)


def _of_its_owner(said: Statement, code: Codebase) -> Place | None:
    """A field whose owner is given in plain words, as in "a user has no §", in that one's file."""
    mention = said.subject
    words = re.findall(r"\w{3,}", mention.sentence.words[slice(*mention.clause)])
    meant = {stem(form) for word in words for form in (word, *_glossary().alternatives(word))}
    for file in code.files_with(mention.term.value):
        path = code.path(file)
        title = path.rpartition("/")[2].partition(".")[0]
        is_its_model = stem(title) in meant and re.search(r"(?i)model|entit|domain", path)
        if is_its_model and (line := code.code_line(file, mention.term.value)):
            return Place(path, line)
    return None


@cache
def _glossary() -> Glossary:
    return Glossary(Vocabulary())


def _stands_alone(said: Statement, code: Codebase) -> bool:
    """Whether it is of a kind that is either there or not, as against a field or a call."""
    term = said.subject.term
    if term.form != "name":
        return True
    is_called_so = term.is_call or said.noun in ("function", "type", "table", "variable")
    return not said.text.startswith("@") and (is_called_so or bool(code.types(term.value)))


def _in_holder(said: Statement, holder: Term, code: Codebase) -> Place | None:
    name = said.subject.term.value
    files = files_meant(code, holder.value) if holder.form == "path" else []
    family = code.family(holder.value)
    for own in code.defined(name):
        if own.file in files or own.parent in family:
            return code.place(own)
    if holder.form != "path":
        return declared_column(code, holder.value, name) if said.noun != "function" else None
    is_specific = len(files) == 1 and (
        split_identifier(name)[1:] or code.role(files[0]) == "config"
    )
    # `passport` is not in a file for the sake of `passport-local`.
    whole = re.compile(rf"(?m)^[^#/\n]*?(?<![\w./-]){re.escape(name)}(?![\w./-])")
    return next(code.matches(whole, files), None) if is_specific else None


@remembered
def _feature(code: Codebase, title: str) -> Place | None:
    """Where the product defines things that are named after it."""
    wanted = letters(title.replace(" ", ""))
    found = [
        own
        for file in code.files_with(title)
        if code.role(file) == "source"
        for own in map(code.index.symbol, code.index.symbols_in_file[file].tolist())
        if wanted in letters(own.name) and _has_the_words(own.name, wanted)
    ]
    working = [own for own in found if own.kind not in ("variable", "module")]
    return code.place(working[0]) if working and len(found) >= _MIN_TRACES else None


def _has_the_words(name: str, wanted: str) -> bool:
    """`validateTOTP` has "totp", and `sendToTproxy` has not."""
    pieces = [piece.lower() for piece in split_identifier(name)]
    runs = ((start, stop) for stop in range(len(pieces) + 1) for start in range(stop))
    return any("".join(pieces[start:stop]) == wanted for start, stop in runs)
