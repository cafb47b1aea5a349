"""Features that an answer denies in plain words, as in "there is no RSS feed"."""

import re
from functools import cache

from opora.layers.core.words import fold, piece_terms
from opora.queries.audit.claims import Place, Ruling
from opora.queries.audit.codebase import Codebase, remembered
from opora.queries.audit.cues import cue, known
from opora.queries.text.glossary import Glossary
from opora.queries.text.vocabulary import Vocabulary

# One definition with one of a feature's words may be what turns the feature away.
_MIN_TRACES = 2
_MAX_FILES = 30
_MAX_WORDS = 3


@remembered
def feature_ruling(code: Codebase, phrase: str) -> Ruling | None:
    """No ruling if the code has no trace of it: another word may stand for it there."""
    if phrase in known("plain_files") and phrase in code.paths:
        return Ruling("invented", f"denied, but there is a {phrase}", Place(phrase))
    plain = cue("<support>|<everywhere>|<filler>|<link>|<nouns.route>").sub(" ", fold(phrase))
    words = re.findall(r"\w\w+", plain)
    titles = [word for word in words if re.search(rf"(?i:(?={word}))[A-Z]", phrase)]
    if not 0 < len(words) <= _MAX_WORDS or not (words[1:] or titles):
        return None  # any common word names something
    place = _named_after(code, words) or _named_after(code, ["".join(words)])
    # In "no Stripe payment plugin", the name is enough.
    if not place and len(titles) == 1 and not cue("<link>").search(fold(phrase)):
        place = _folder_of(code, titles[0])
    place = place or dependency(code, plain.strip())
    return place and Ruling("invented", f"denied, but the code has {phrase}", place)


def _folder_of(code: Codebase, title: str) -> Place | None:
    wanted = [["".join(piece_terms(title))]]
    paths = (code.path(file) for file in code.files_with(title) if code.role(file) != "document")
    own = (path for path in paths if _has_words(path.rpartition("/")[0], wanted))
    return next(map(Place, own), None)


def _named_after(code: Codebase, words: list[str]) -> Place | None:
    """A file or a few definitions of the product whose names have all the words."""
    options = [(word,) if word.isascii() else translations(word)[:2] for word in words]
    wanted = [["".join(piece_terms(option)) for option in own] for own in options]
    rarest = min(options, key=lambda own: sum(len(code.files_with(word)) for word in own))
    files = [file for word in rarest for file in code.sources_with(word)][:_MAX_FILES]
    for path in map(code.path, files):
        if _has_words(path.rpartition("/")[2], wanted):
            return Place(path)
    symbols = (number for file in files for number in code.index.symbols_in_file[file].tolist())
    defined = [
        own
        for own in map(code.index.symbol, symbols)
        if own.kind not in ("module", "variable") and _has_words(own.name, wanted)
    ]
    return code.place(defined[0]) if len(defined) * len(words) >= _MIN_TRACES else None


def _has_words(name: str, wanted: list[list[str]]) -> bool:
    """`validateTOTP` has "totp", and `sendToTproxy` has not."""
    pieces = piece_terms(name)
    runs = {"".join(pieces[at : at + length]) for at in range(len(pieces)) for length in (1, 2, 3)}
    return all(not runs.isdisjoint(options) for options in wanted)


@remembered
def dependency(code: Codebase, name: str) -> Place | None:
    """Where a manifest lists a library that the code imports."""
    if name.lower().replace("-", "_") not in code.libraries and not re.search("[-/]", name):
        return None
    listed = re.compile(rf"(?im)^\W*(?:[\w.]+/[\w/-]*)?(?<![\w-]){re.escape(name)}(?![\w-])")
    files = (file for manifest in known("manifests") for file in code.named(manifest))
    return next(code.matches(listed, sorted(files)), None)


def translations(word: str) -> tuple[str, ...]:
    return _glossary().alternatives(word)


@cache
def _glossary() -> Glossary:
    return Glossary(Vocabulary())
