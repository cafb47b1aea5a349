"""Splits a question into words, names, paths, URLs, quotations and signs."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from opora.layers.core.words import UNSPACED, fold
from opora.queries.routing import shapes
from opora.queries.routing.marking import HTTP_METHODS, Marker
from opora.queries.text.lexicon import Lexicon
from opora.queries.text.tokens import ARROW, ASKS, END, PAUSE, Token, token

# Nothing longer is a word, a name or a path: it is a key, a hash or minified code.
MAX_PIECE_CHARS = 300

_QUOTED = re.compile(
    r"""(`[^`\n]{1,300}`|"[^"\n]{1,300}"|«[^»\n]{1,300}»|“[^”\n]{1,300}”"""
    r"""|(?<!\w)'[^'\n]{1,300}'(?!\w))"""
)
_PIECES = re.compile(rf"[{UNSPACED}]+|[^\s,;→，。？！、{UNSPACED}]+|[,;→\n]")
_SIGNS = {
    **dict.fromkeys(("->", "-->", "=>", "→"), ARROW),
    **dict.fromkeys((",", ";", "-", "--", "—", "–"), PAUSE),
    **dict.fromkeys(("\n", ".", "!"), END),
}
_OPENERS, _CLOSERS = "([\"'«“*`", ".?!:…)]\"'»”*`"
_WORDS = re.compile(r"\d+(?:\.\d+)+|\w+(?:\+\+|#(?!\w))?")
_ARGUMENTS = re.compile(r"(?<=\w)\((?!s$).*")  # but "test(s)" is no call
_IDENTIFIER = re.compile(r"[^\W\d]\w*")
_FLAG = re.compile(r"--?[A-Za-z][\w-]*")
_KEBAB_NAME = re.compile(r"[a-z]+(?:-(?!by-)[a-z]+){2,}")
# The possessive of "Cart's", and the Russian ending of "Cart'а" or "handler-ом".
_CLITIC = re.compile(r"(?<=[A-Za-z_)])(?:['’]s|['’-][а-я]{1,3})$")
_LATER_PROTOCOL = re.compile(r"[A-Za-z]{3,5}/[2-9]")
_SLASHED_PAIR = re.compile(r"([a-z]{2,})/([a-z]{2,})")
_RC_FILE = re.compile(r"\.\w+(?:rc|ignore)")
_PATH, _COMMON_PATH = frozenset({"PATH"}), frozenset({"PATH", "COMMON_FILE"})
_BESIDE_A_URL = frozenset({"STOP", "METHOD", "ENDPOINT", "HANDLER", "SERVES"})
_DECLARES = ("def", "class", "function", "func")


class Tokenizer:
    def __init__(self, lexicon: Lexicon, marker: Marker) -> None:
        self._lexicon, self._marker = lexicon, marker
        self._piece = lru_cache(maxsize=100_000)(self._read_piece)

    def tokenize(self, text: str) -> list[Token]:
        tokens: list[Token] = []
        for index, part in enumerate(_QUOTED.split(text.replace("```", "\n"))):
            if index % 2:
                tokens += self._read_quoted(
                    part[1:-1].strip(), part[0] == "`", _promises_path(tokens)
                )
                continue
            for piece in _PIECES.findall(part):
                expects_path = "/" in piece and _promises_path(tokens)
                tokens += self._piece(piece, expects_path)
        return _with_slashes_between_words(tokens) if " / " in text else tokens

    def _read_quoted(self, text: str, as_code: bool, expects_path: bool) -> list[Token]:
        if not any(map(str.isalnum, text)):
            return []
        first, *rest = _ARGUMENTS.sub("()", text).split()
        if first in HTTP_METHODS:
            return self.tokenize(text)
        if as_code and rest and first in _DECLARES:
            return self._read_quoted(rest[0].rstrip(":"), as_code, expects_path)
        tokens = [found for found in self._piece(first, True) if found.kind != "sign"]
        if not rest and any(found.kind != "word" or "FLAG" in found.marks for found in tokens):
            return tokens
        if (expects_path or re.search(r"[/\\]", first)) and (
            path := shapes.as_file(text, self._lexicon)
        ):
            return [token("path", path, "PATH")]
        if name := shapes.as_name(text):
            if as_code and not self._lexicon.has(name.lower(), "LITERAL"):
                return [self._marker.name(name)]
            return [token("word", name, "WORD", "LATIN", "BARE", "TITLE")]
        # Quoted words belong to the subject, but name nothing that must exist.
        inside = [found for found in self.tokenize(text) if found.kind in ("word", "name")]
        return [token("quote", text, "QUOTE"), *map(_as_quoted_word, inside)]

    def _read_piece(self, piece: str, expects_path: bool) -> tuple[Token, ...]:
        """A run of characters between spaces, with the punctuation that clings to it."""
        if piece in _SIGNS:
            return (_SIGNS[piece],)
        if len(piece) > MAX_PIECE_CHARS:
            return ()
        body = piece.rstrip(_CLOSERS)
        core = _CLITIC.sub("", body.lstrip(_OPENERS))
        opening = [PAUSE] if piece[0] == "(" else []
        return (*opening, *self._read_core(core, expects_path), *_closing(core, piece[len(body) :]))

    def _read_core(self, core: str, expects_path: bool) -> Iterable[Token]:
        # Most pieces are one identifier, which can only be a word, a name or a well-known file.
        if _IDENTIFIER.fullmatch(core) and not shapes.is_known_file(core, self._lexicon):
            return (self._marker.word(core),)
        return self._read_compound(core, expects_path)

    def _read_compound(self, core: str, expects_path: bool) -> Iterator[Token]:
        located, _, member = core.partition("::")
        place, line = shapes.split_line(located)
        callee = _ARGUMENTS.sub("", core)
        if url := shapes.as_url(core, self._lexicon):
            yield token("url", url, "URL")
        elif callee == core and (path := shapes.as_path(place, self._lexicon, expects_path)):
            if name := shapes.as_name(member.partition("[")[0]):
                yield self._marker.name(name)
            is_common = self._lexicon.has(path.lower(), "COMMON_FILE") or _RC_FILE.fullmatch(path)
            yield Token("path", path, _COMMON_PATH if is_common else _PATH, line)
        elif "->" in core and "$" not in core:
            for index, part in enumerate(core.split("->")):
                yield from [ARROW] if index else []
                yield from self._read_core(part, False)
        elif name := self._marker.code_name(
            callee.partition("=")[0], callee != core or core[:1] == "@"
        ):
            yield self._marker.name(name)
        elif _FLAG.fullmatch(flag := core.partition("=")[0]):
            yield token("word", flag, "WORD", "FLAG", flag)
        elif self._lexicon.has(fold(core), "PRODUCT"):
            yield self._marker.word(core)
        elif _LATER_PROTOCOL.fullmatch(core):
            # Code writes HTTP/2 as http2, and "HTTP" alone would be found in any web project.
            yield token("word", core.replace("/", ""), "WORD")
        elif pair := _SLASHED_PAIR.fullmatch(core):
            first, second = map(self._marker.word, pair.groups())
            yield from (first.with_marks(first.marks | {"SLASHED"}), second)
        else:
            words = map(self._marker.word, _WORDS.findall(re.sub("['’]", "", core)))
            yield from map(Token.without_cues, words) if _KEBAB_NAME.fullmatch(core) else words


def _with_slashes_between_words(tokens: list[Token]) -> list[Token]:
    """The slash in "teams / workspaces" means "or", and the one in "the / route" is a URL."""
    is_plain = [each.kind in ("word", "name") and not each.marks & _BESIDE_A_URL for each in tokens]
    for at in range(1, len(tokens) - 1):
        if tokens[at].text == "/" and is_plain[at - 1] and is_plain[at + 1]:
            tokens[at] = PAUSE
    return tokens


def _promises_path(tokens: list[Token]) -> bool:
    return bool(tokens) and "BEFORE_PATH" in tokens[-1].marks


def _closing(core: str, tail: str) -> list[Token]:
    if "?" in tail:
        return [ASKS]
    if core and tail[-1:] in (".", "!") and not shapes.is_abbreviation(core):
        return [END]
    return [PAUSE] if ")" in tail and "(" not in core else []


def _as_quoted_word(found: Token) -> Token:
    marks = (
        ["WORD"] if found.kind == "name" else found.marks & {"WORD", "NUMBER", "FILLER", "EVERYDAY"}
    )
    return token("word", found.text, "QUOTE", *marks)
