"""What a question is about: the names, paths and words that retrieval should look for."""

from dataclasses import dataclass

from opora.queries.contracts.routing import Frame, SubIntent, Term
from opora.queries.routing.parsing import Reading
from opora.queries.routing.terms import TermFinder
from opora.queries.text.tokens import Token

MAX_NAMES = 12
MAX_LINE_DIGITS = 9
EVERYDAY_WORDS_FOR_A_SUBJECT = 3
_NAME_SHAPES = frozenset({"LATIN", "TITLE", "BARE"})
_ABOUT_PLACES = ("EXPLAIN", "FIND_TESTS", "FIND_USAGES", "FIND_ENTRYPOINTS")
# How a script guards its start, rather than names to look up.
_MAIN_GUARD = ("__name__", "__main__")
_NAMES = frozenset({"NAME", "FLAG"})
_NAMES_AND_BUILT_INS = _NAMES | {"EXCEPTION"}


@dataclass(slots=True)
class Subject:
    symbols: tuple[str, ...] = ()
    possible_symbols: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()
    line: int | None = None
    frames: tuple[Frame, ...] = ()
    url: str | None = None
    flow_end: str | None = None
    terms: tuple[Term, ...] = ()
    phrases: tuple[str, ...] = ()

    @property
    def is_named(self) -> bool:
        return bool(self.symbols or self.paths or self.url)

    @property
    def is_empty(self) -> bool:
        if self.is_named or self.possible_symbols or self.phrases:
            return False
        is_thin = len(self.terms) < EVERYDAY_WORDS_FOR_A_SUBJECT
        return is_thin and not any(term.distinctive for term in self.terms)

    @property
    def keyword_hints(self) -> tuple[str, ...]:
        places = [place for place in (self.url, self.flow_end) if place]
        words = [term.word for term in self.terms if term.distinctive]
        return tuple(dict.fromkeys((*self.symbols, *self.possible_symbols, *places, *words)))


def find_subject(reading: Reading, sub_intent: SubIntent, finder: TermFinder) -> Subject:
    matches = reading.matches
    phrasing = matches.phrasing(sub_intent, "phrasing", f"phrasing:{sub_intent}")
    slashed = matches.captured("slashed_path") if sub_intent in _ABOUT_PLACES else ()
    if slashed:
        phrasing = phrasing.union(slashed, [at + 1 for at in slashed])
    slots = [reading.tokens[at] for at in matches.captured("possible_symbol") if at not in phrasing]
    subject = Subject(
        symbols=_symbols(reading, sub_intent),
        possible_symbols=tuple(dict.fromkeys([t.text for t in slots if _could_be_name(t)])),
        paths=_paths(reading, sub_intent, slashed),
        line=_line(reading),
        url=next(iter(reading.texts("url")), None),
        terms=finder.terms(reading.tokens, phrasing),
        phrases=reading.texts("quote"),
    )
    if subject.paths and subject.possible_symbols:
        subject.possible_symbols = tuple(
            word for word in subject.possible_symbols if word not in subject.paths
        )
    if subject.paths and sub_intent in ("GENERAL_QA", "FIND_DOCS"):
        _take_common_files_as_words(subject, reading)
    if sub_intent == "FIND_ENTRYPOINTS" and subject.symbols:
        subject.symbols = tuple(name for name in subject.symbols if name not in _MAIN_GUARD)
        subject.terms = tuple(term for term in subject.terms if term.word not in _MAIN_GUARD)
    if sub_intent == "TRACE_FLOW":
        _part_start_from_end(subject, reading)
    if reading.traceback.frames:
        _add_traceback(subject, reading)
    return subject


def _could_be_name(token: Token) -> bool:
    marks = token.marks
    return not _NAME_SHAPES.isdisjoint(marks) and "WORD" in marks and "TEST" not in marks


def _symbols(reading: Reading, sub_intent: SubIntent) -> tuple[str, ...]:
    # No project defines ValueError, though one may ask who raises it.
    marks = _NAMES_AND_BUILT_INS if sub_intent == "FIND_USAGES" else _NAMES
    written = [token.text for token in reading.tokens if not marks.isdisjoint(token.marks)]
    names = tuple(name for name in written if name[0] != "-" or name[1] == "-")
    if len(names) < 2:
        return names
    asked_about = [token.text for token in reading.captured("main_symbol")]
    return tuple(dict.fromkeys((*asked_about, *names)))[:MAX_NAMES]


def _paths(reading: Reading, sub_intent: SubIntent, slashed: tuple[int, ...]) -> tuple[str, ...]:
    paths = reading.texts("path")
    for at in slashed:
        paths += (f"{reading.tokens[at].text}/{reading.tokens[at + 1].text}",)
    # Elsewhere a wrong guess would hide all the evidence, and the word still counts as a term.
    if not paths and sub_intent == "OPEN_FILE":
        paths = tuple(token.text for token in reading.captured("path") if "STOP" not in token.marks)
    elif not paths and sub_intent == "EXPLAIN" and not reading.texts("name"):
        paths = tuple(token.text for token in reading.captured("folder"))
    return paths[:MAX_NAMES]


def _line(reading: Reading) -> int | None:
    written = [token.line for token in reading.tokens if token.kind == "path"]
    if written and written[0]:
        return written[0]
    for token in reading.captured("line"):
        if token.text.isdecimal() and len(token.text) <= MAX_LINE_DIGITS:
            return int(token.text)
    return None


def _take_common_files_as_words(subject: Subject, reading: Reading) -> None:
    """The answer to "is setup.cfg still read?" is not in setup.cfg."""
    common = [token.text for token in reading.tokens if "COMMON_FILE" in token.marks]
    subject.terms += tuple(Term(word=path) for path in subject.paths if path in common)
    subject.paths = tuple(path for path in subject.paths if path not in common)


def _part_start_from_end(subject: Subject, reading: Reading) -> None:
    starts = [token.text for token in reading.captured("flow_start")]
    ends = [token.text for token in reading.captured("flow_end") if token.text not in starts[:1]]
    names = (*subject.symbols, *subject.possible_symbols)
    end = ends[0] if ends else None
    if end is None or not (subject.url or starts or any(name != end for name in names)):
        return
    subject.flow_end = end
    symbols = sorted(subject.symbols, key=lambda name: name not in starts[:1])
    plain_starts = [start for start in starts if start not in symbols]
    plain = dict.fromkeys((*plain_starts, *subject.possible_symbols))
    subject.symbols = tuple(name for name in symbols if name != end)
    subject.possible_symbols = tuple(name for name in plain if name != end)


def _add_traceback(subject: Subject, reading: Reading) -> None:
    frames, error, message = reading.traceback
    subject.frames = frames
    # A name in the user's own words says more about what they want than the traceback does.
    if not subject.symbols:
        first = frames[0]
        subject.symbols = (first.function,) if first.function else ()
        subject.paths, subject.line = (first.path,), first.line
    if error:
        subject.terms += (Term(word=error, distinctive=False),)
    if message:
        subject.phrases += (message,)
