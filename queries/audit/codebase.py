"""One snapshot, as the audit questions it: by exact spelling, where a search goes by meaning."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from fnmatch import fnmatchcase
from functools import cached_property, lru_cache, partial, wraps
from itertools import islice
from typing import Any, Concatenate, ParamSpec, TypeVar, cast

import numpy as np

from opora.layers.core.words import fold, piece_terms, split_identifier, whole_terms
from opora.layers.search.index import SearchIndex
from opora.layers.search.records import SymbolRecord
from opora.queries.audit.claims import Place
from opora.queries.audit.comments import without_comments
from opora.queries.audit.cues import known
from opora.queries.retrieval.lookup.occurrences import Occurrences
from opora.queries.retrieval.lookup.routes import RouteFinder

P = ParamSpec("P")
R = TypeVar("R")

TYPES = frozenset(["class", "interface", "struct", "enum", "type", "record", "trait", "object"])
PROSE_ROLES = ("document", "changelog")

# The order in which files are cited.
_ROLES = ("source", "config", "example", "test", "generated", "document", "changelog")
# A common word is looked for in so many of the files that have its stem.
_MAX_FILES_READ = 200
_MAX_LINES_READ = 50
_MAX_REMEMBERED = 1 << 16
_NEAR_NEIGHBOURS = 40
# A poor near name is no help, and makes a right finding look wrong. One word in common is enough
# for a name of two, and half of the letters are not.
_MIN_LIKENESS = 65
_MIN_LIKENESS_WITHOUT_A_WORD = 80
_SPELLING = re.compile(r"\w++(?:-\w++)*+")
_WORD = re.compile(r"\w+")
_IN_WORD = re.compile(r"\w").match
_TITLE = re.compile(r'(?m)^# (.*)|^module \S+?([\w-]+)(?:/v\d+)?$|^  "name": "(.*)"')
_PRISMA_MODEL = re.compile(r"(?ms)^(?:model|enum) (\w+) \{.*?^\}")
_AMID_WORDS = re.compile(r"(?:[^\W\d_]+,? ){2}\0[,.]?(?: [a-zа-я]+){2}|(?:[^\W\d_]+,? ){4}\0")


def occurrences(text: str, word: str) -> Iterator[int]:
    """Where a word stands by itself. To compile a pattern for each would take far longer."""
    at = text.find(word) if word else -1
    while at >= 0:
        end = at + len(word)
        if not (at and _IN_WORD(text, at - 1)) and not _IN_WORD(text, end):
            yield at
        at = text.find(word, end)


def holds(text: str, word: str) -> bool:
    return next(occurrences(text, word), None) is not None


def _lines_with(text: str, word: str) -> tuple[int, ...]:
    lines, line, passed = [], 1, 0
    for at in occurrences(text, word):
        line += text.count("\n", passed, at)
        passed = at
        lines.append(line)
    return tuple(lines)


def letters(name: str) -> str:
    """What `user_id`, `userId`, `user-id` and `USER_ID` have in common."""
    return fold(name).replace("_", "").replace("-", "")


def remembered(
    function: "Callable[Concatenate[Codebase, P], R]",
) -> "Callable[Concatenate[Codebase, P], R]":
    """Keep a function's results with the snapshot that they are about, and no longer."""

    @wraps(function)
    def recall(code: "Codebase", /, *arguments: Any) -> R:
        try:
            remembering = code.memory[function]
        except KeyError:
            remembering = lru_cache(_MAX_REMEMBERED)(partial(function, code))
            code.memory[function] = remembering
            if vars(Codebase).get(function.__name__) is recall:
                setattr(code, function.__name__, remembering)  # later calls skip this wrapper
        return remembering(*arguments)  # type: ignore[no-any-return]

    return cast("Callable[Concatenate[Codebase, P], R]", recall)


class Codebase:
    def __init__(self, index: SearchIndex) -> None:
        self.index = index
        self.routes = RouteFinder(index)
        self.memory: dict[object, Callable[..., Any]] = {}
        self.text = lru_cache(maxsize=1 << 12)(self._text)
        self.code_text = lru_cache(maxsize=1 << 12)(self._code_text)
        self._letters_of = lru_cache(maxsize=1 << 12)(self._letters)

    def path(self, file: int) -> str:
        return self.paths[file]

    def role(self, file: int) -> str:
        return self.index.file(file).role

    def is_a_test(self, path: str) -> bool:
        return any(self.role(file) == "test" for file in self.files_at(path))

    def place(self, symbol: SymbolRecord) -> Place:
        return Place(self.paths[symbol.file], symbol.line)

    # Files

    def named(self, name: str) -> list[int]:
        return self._best_first(self.index.files_by_name[name.lower()].tolist())

    @remembered
    def files_at(self, path: str) -> tuple[int, ...]:
        """The files that a path may mean. It may lack its first folders, or have a checkout's."""
        name = path.rpartition("/")[2]
        if re.search(r"[*{<]", name):
            pattern = "*" + re.sub(r"\{[^}]*\}|<[^>]*>|\*\*/|\.\.\./|…/", "*", path)
            pattern = pattern.replace("[", "[[]")
            return tuple(n for n, own in enumerate(self.paths) if fnmatchcase(own, pattern))
        named = self.named(name)
        if not named:
            return ()
        if exact := [file for file in named if self.path(file) == path]:
            return tuple(exact)
        elided = re.sub(
            r"(?:\\\.){3}|…|\\\*|\\\{.*?\\\}|<.*?>", ".*", re.escape(path.lstrip("./@~"))
        )
        ending = re.compile(rf"(?:^|/){elided.replace('/.*/', '/(?:.*/)?')}$", re.IGNORECASE)
        if ends := [file for file in named if ending.search(self.path(file))]:
            return tuple(ends)
        return tuple(file for file in named if self._is_under_a_checkout(path, self.path(file)))

    def with_any_suffix(self, path: str) -> list[int]:
        """As a module is written: without its file's ending."""
        names = self.index.files_by_name.keys
        known = names.listed(names.starting_with(f"{path.rpartition('/')[2].lower()}."))
        files = (file for name in known for file in self.named(name))
        return [file for file in files if f"/{path}." in f"/{self.path(file)}"]

    def module(self, path: str) -> list[int]:
        """The files that an import of this path may mean: a folder's, or one with any ending."""
        return self.folder(path) or self.with_any_suffix(path)

    def _is_under_a_checkout(self, path: str, own: str) -> bool:
        prefix = path.removesuffix(f"/{own}")
        if prefix == path:
            return False
        return path.startswith("/") or ("/" in own and not self.folder(prefix))

    @cached_property
    def paths(self) -> list[str]:
        return self.index.paths.listed(range(len(self.index.paths)))

    @remembered
    def folder(self, path: str) -> list[int]:
        """The files below any folder whose path ends so."""
        path = path.strip("/").lower()
        files = self.index.files_by_folder[path.rpartition("/")[2]].tolist()
        return [file for file in files if f"/{path}/" in f"/{self.paths[file].lower()}"]

    @cached_property
    def unread(self) -> list[str]:
        """Files and folders that may hold code, and whose text the index lacks."""
        skipped = map(self.index.file, np.flatnonzero(self.index.files.column("is_skipped")))
        return [file.path for file in skipped if file.reason not in ("binary", "minified")]

    def _text(self, file: int) -> str:
        return self.index.text(file, 1, self.index.file(file).line_count)

    def _code_text(self, file: int) -> str:
        """A file of settings keeps its comments: that is how it lists the optional ones."""
        text = self.text(file)
        return text if self.role(file) == "config" else without_comments(text, self.path(file))

    # Definitions

    def family(self, name: str) -> list[int]:
        """The classes of this name, each with its ancestors."""
        return [relative for own in self.types(name) for relative in self.ancestry(own)[0]]

    @remembered
    def definitions(self, name: str) -> tuple[int, ...]:
        """The symbols of exactly this name, the product's own before its tests'."""
        index = self.index
        found = [
            number
            for number in index.symbols_by_name[fold(name)].tolist()
            if (symbol := index.symbol(number)).kind != "module"
            and symbol.name.rpartition(".")[2] == name
        ]
        if len(found) > 1:
            found.sort(key=lambda number: self._prominence(index.symbol(number)))
        return tuple(found)

    @remembered
    def defined(self, name: str) -> tuple[SymbolRecord, ...]:
        model = self.prisma_models.get(name)
        return (*filter(None, [model]), *map(self.index.symbol, self.definitions(name)))

    def _prominence(self, symbol: SymbolRecord) -> tuple[bool, bool, int]:
        return symbol.is_test, symbol.kind == "variable", self._rank(symbol.file)

    @remembered
    def types(self, name: str) -> list[int]:
        return [n for n in self.definitions(name) if self.index.symbol(n).kind in TYPES]

    @remembered
    def ancestry(self, symbol: int) -> tuple[tuple[int, ...], bool]:
        """A class and those that it inherits from; and whether a library's is among them."""
        index, family, is_open = self.index, [symbol], False
        for member in family:
            own = index.relations_from[member]
            for number in index.relations.having("kind", ("inherits", "implements"), own).tolist():
                base = index.relations[number].target
                is_open |= base < 0
                if base >= 0 and base not in family:
                    family.append(base)
        return tuple(family), is_open

    @cached_property
    def prisma_models(self) -> dict[str, SymbolRecord]:
        """The index has no symbols for a Prisma schema."""
        models = {}
        for file in (file for file, path in enumerate(self.paths) if path.endswith(".prisma")):
            for found in _PRISMA_MODEL.finditer(text := self.text(file)):
                name, line = found[1], text.count("\n", 0, found.start()) + 1
                lines = line, line, line + found[0].count("\n")
                models[name] = SymbolRecord(
                    "", name, name, "model", file, *lines, "", "", -1, False
                )
        return models

    @cached_property
    def title(self) -> frozenset[str]:
        """The words by which the repository calls itself, in its README or its manifest."""
        files = (f for name in ("README.md", "go.mod", "package.json") for f in self.named(name))
        found = (_TITLE.search(self.text(file)) for file in files if "/" not in self.path(file))
        words = re.findall(
            r"\w+", " ".join(own[own.lastindex or 0] for own in found if own).lower()
        )
        return frozenset(words) - known("tools") - known("products")

    @cached_property
    def libraries(self) -> frozenset[str]:
        """Every word in the names of what is imported from outside."""
        relations = self.index.relations
        is_outside = relations.where("kind", ("imports",)) & (relations.column("target") < 0)
        names = set(map(relations.reader("name"), np.flatnonzero(is_outside).tolist()))
        return frozenset(re.findall(r"\w+", " ".join(names)))

    @remembered
    def near_name(self, name: str) -> SymbolRecord | None:
        """The likest definition among those that start or end as the name does."""
        from rapidfuzz import fuzz, process

        wanted, found = fold(name), []
        for names, step in zip(self._sorted_names, (1, -1), strict=True):
            own = wanted[::step]
            best = process.extractOne(
                own, _around(names, own), scorer=fuzz.ratio, score_cutoff=_MIN_LIKENESS
            )
            found += [(best[1], best[0][::step])] if best else []
        numbers = self.index.symbols_by_name[max(found)[1]].tolist() if found else ()
        symbols = [own for own in map(self.index.symbol, numbers) if not own.is_test]
        if symbols and max(found)[0] < _MIN_LIKENESS_WITHOUT_A_WORD:
            words, own_words = piece_terms(name), piece_terms(symbols[0].name)
            if 2 * len({*words} & {*own_words}) < max(len(words), len(own_words)):
                return None
        return min(
            symbols, key=lambda own: (own.kind == "module", self._rank(own.file)), default=None
        )

    @cached_property
    def _sorted_names(self) -> tuple[list[str], list[str]]:
        keys = self.index.symbols_by_name.keys
        names = keys.listed(range(len(keys)))
        return names, sorted(name[::-1] for name in names)

    # Text

    @remembered
    def files_with(self, text: str) -> tuple[int, ...]:
        """The files that may hold a text, since they have the stems of its words. Best first."""
        words = _WORD.findall(text)
        sets = sorted((own for word in words for own in self._files_with_word(word)), key=len)
        shared = frozenset.intersection(*sets) if sets else frozenset()
        if len(shared) > _MAX_FILES_READ and len(sets) > 1 and "\n" not in text:
            # A name made of common words would be lost among the files that have them apart.
            shared = self._files_with_on_a_line(words) or shared
        generated = [file for file, own in self._generated.items() if own.issuperset(words)]
        return tuple(self._best_first({*shared, *generated})[:_MAX_FILES_READ])

    @remembered
    def _files_with_word(self, word: str) -> list[frozenset[int]]:
        """Those of each of its terms: a word may have none, or more than one."""
        index = self.index
        numbers = map(index.vocabulary.find, whole_terms(word))
        return [frozenset(() if n is None else index.file_postings[n].tolist()) for n in numbers]

    def sources_with(self, text: str) -> Iterator[int]:
        return (file for file in self.files_with(text) if self.role(file) == "source")

    def _files_with_on_a_line(self, words: list[str]) -> frozenset[int]:
        found = self._occurrences.find(tuple(term for w in words for term in whole_terms(w)))
        files = self.index.passages.column("file").take(found.passages[found.lines > 0])
        return frozenset(files.tolist())

    @cached_property
    def _occurrences(self) -> Occurrences:
        return Occurrences(self.index)

    @cached_property
    def _generated(self) -> dict[int, frozenset[str]]:
        """The words of generated code, which the search leaves out and an answer may well name."""
        files = np.flatnonzero(self.index.files.where("role", ("generated",))).tolist()
        return {
            file: frozenset(re.findall(r"\w+", self._text(file)))
            for file in files
            if self.index.file(file).reason == "generated"
        }

    def matches(self, pattern: re.Pattern[str], files: Iterable[int]) -> Iterator[Place]:
        for file in files:
            if found := pattern.search(text := self.code_text(file)):
                yield Place(self.path(file), text.count("\n", 0, found.start()) + 1)

    @remembered
    def in_text(self, text: str) -> Place | None:
        """Where it is written, if only in a comment or a document, but not a changelog."""
        files = (file for file in self.files_with(text) if self.role(file) != "changelog")
        return self.first_with(text, files)

    def first_with(self, word: str, files: Iterable[int]) -> Place | None:
        found = ((file, self.lines_with(file, word)) for file in files)
        return next((Place(self.path(file), lines[0]) for file, lines in found if lines), None)

    @remembered
    def in_code(self, word: str) -> Place | None:
        for file in self.files_with(word):
            if self.role(file) not in PROSE_ROLES and (line := self.code_line(file, word)):
                return Place(self.path(file), line)
        return None

    @remembered
    def variables_with(self, prefix: str) -> int:
        """How many variables the sources write out whose first word is this."""
        pattern = re.compile(rf"\b{re.escape(prefix)}_[A-Z]\w*")
        texts = map(self.code_text, self.sources_with(prefix))
        return len({name for text in texts for name in pattern.findall(text)})

    def code_line(self, file: int, word: str) -> int | None:
        """The first line on which a word is neither in a comment nor in a sentence."""
        may_be_prose = word.isalpha() and word.islower() and self.role(file) != "config"
        for number in islice(self.code_lines(file, word), _MAX_LINES_READ):
            line = self.index.text(file, number, number)[:500]
            if not (may_be_prose and _AMID_WORDS.search(line.replace(word, "\0"))):
                return number
        return None

    @remembered
    def code_lines(self, file: int, word: str) -> tuple[int, ...]:
        return _lines_with(self.code_text(file), word) if self.lines_with(file, word) else ()

    @remembered
    def lines_with(self, file: int, word: str) -> tuple[int, ...]:
        return _lines_with(self.text(file), word)

    def _letters(self, file: int) -> str:
        return letters(self.code_text(file))

    def spelling(self, file: int, name: str) -> tuple[str, int] | None:
        """How a file first writes a name, whatever its case and separators, and on which line."""
        wanted, text = letters(name), self._letters_of(file)
        line, passed = 1, 0
        for at in islice(occurrences(text, wanted), _MAX_LINES_READ):
            line += text.count("\n", passed, at)
            passed = at
            for word in _SPELLING.findall(self.index.text(file, line, line)[:2000]):
                if letters(word) == wanted:
                    return word, line
        return None

    def spelt_in(self, file: int, name: str) -> Place | None:
        found = self.spelling(file, name)
        return Place(self.path(file), found[1]) if found else None

    @remembered
    def in_any_spelling(self, name: str) -> Place | None:
        places = (self.spelt_in(file, name) for file in self.files_in_any_spelling(name))
        return next(filter(None, places), None)

    def files_in_any_spelling(self, name: str) -> list[int]:
        # The index runs the pieces of a name together, unless hyphens part them.
        files = {
            *self.files_with(name)[:20],
            *self.files_with(" ".join(split_identifier(name)))[:8],
        }
        return [file for file in self._best_first(files) if self.role(file) not in PROSE_ROLES]

    def _best_first(self, files: Iterable[int]) -> list[int]:
        return sorted(files, key=self._ranks.__getitem__)

    def _rank(self, file: int) -> int:
        return self._ranks[file]

    @cached_property
    def _ranks(self) -> list[int]:
        files = self.index.files
        order = [_ROLES.index(r) if r in _ROLES else 1 for r in files.labels("role")]
        roles = files.column("role").tolist()
        return [order[role] * len(roles) + file for file, role in enumerate(roles)]


def _around(names: list[str], name: str) -> list[str]:
    at = bisect_left(names, name)
    return names[max(at - _NEAR_NEIGHBOURS, 0) : at + _NEAR_NEIGHBOURS]
