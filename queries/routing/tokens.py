"""Splits a question into tokens, each with the marks that cues look for."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

from opora.queries.routing import shapes
from opora.queries.routing.lexicon import Lexicon, Marks
from opora.queries.routing.morphology import fold

Kind = Literal["word", "name", "path", "url", "method", "quote", "sign"]

# Marks that come from how a token is written or where it stands. docs/routing.md explains each.
SHAPES = (
    *("START", "END", "PAUSE", "ASKS", "ARROW", "NUMBER", "QUOTE", "METHOD", "URL", "PATH"),
    *("NAME", "CONSTANT", "EXCEPTION", "WORD", "LATIN", "BARE", "TITLE", "CAPITALS", "FLAG"),
    *("BORROWED", "TEST_NAME", "LONG", "NAMELESS", "TRACEBACK"),
)
HTTP_METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS")
# Nothing longer is a word, a name or a path: it is a key, a hash or minified code.
MAX_PIECE_CHARS = 300


class Token(NamedTuple):
    kind: Kind
    text: str
    marks: Marks
    line: int | None = None

    def marked(self, *marks: str) -> "Token":
        return Token(self.kind, self.text, self.marks.union(marks), self.line)


END = Token("sign", "", frozenset({"END", "START"}))
PAUSE = Token("sign", "", frozenset({"PAUSE"}))
_ASKS = END.marked("ASKS")
_ARROW = Token("sign", "->", frozenset({"ARROW"}))

_QUOTED = re.compile(
    r"""(`[^`\n]{1,300}`|"[^"\n]{1,300}"|«[^»\n]{1,300}»|“[^”\n]{1,300}”"""
    r"""|(?<!\w)'[^'\n]{1,300}'(?!\w))"""
)
_PIECES = re.compile(r"[^\s,;→]+|[,;→\n]")
_WORDS = re.compile(r"[^\W_]+(?:\+\+|#)?|\d+")
_CALL = re.compile(r"(?<=\w)\(.*")
_FLAG = re.compile(r"--?[A-Za-z][\w-]*")
# The possessive of "Cart's", and the Russian ending of "Cart'а" or "handler-ом".
_CLITIC = re.compile(r"(?<=[A-Za-z_)])(?:['’]s|['’-][а-я]{1,3})$")
_ENDS_LIKE_PROSE = re.compile(r"..(?:ing|ion|ment|ity|ness|ance|ence|ly|ed|[^s]s)$")


class Tokenizer:
    def __init__(self, lexicon: Lexicon, correct: Callable[[str], str | None]) -> None:
        self._lexicon, self._correct = lexicon, correct
        self._piece = lru_cache(maxsize=100_000)(self._read_piece)

    def tokenize(self, text: str) -> list[Token]:
        tokens: list[Token] = []
        for index, part in enumerate(_QUOTED.split(text.replace("```", "\n"))):
            if index % 2:
                tokens += self._quoted(part[1:-1].strip(), as_code=part[0] == "`")
                continue
            for piece in _PIECES.findall(part):
                expects_path = "/" in piece and bool(tokens) and "BEFORE_PATH" in tokens[-1].marks
                tokens += self._piece(piece[: MAX_PIECE_CHARS + 1], expects_path)
        return tokens

    def _quoted(self, text: str, as_code: bool) -> list[Token]:
        if not any(map(str.isalnum, text)):
            return []
        first, *rest = _CALL.sub("()", text).split()
        if first in HTTP_METHODS or (as_code and first in ("def", "class", "function", "func")):
            return self.tokenize(text)
        if rest:
            words = [token for token in self.tokenize(text) if token.kind in ("word", "name")]
            return [Token("quote", text, frozenset({"QUOTE"})), *map(_as_quoted_word, words)]
        tokens = [token for token in self._piece(first, True) if token.kind != "sign"]
        name = shapes.as_name(first.lstrip("@."))
        if name and all(token.kind in ("word", "method") for token in tokens):
            if as_code and not self._lexicon.has(name.lower(), "LITERAL"):
                return [_name(name)]
            return [Token("word", name, frozenset({"WORD", "LATIN", "BARE", "TITLE"}))]
        return [_as_quoted_word(token) if token.kind == "word" else token for token in tokens]

    def _read_piece(self, piece: str, expects_path: bool) -> tuple[Token, ...]:
        if len(piece) > MAX_PIECE_CHARS:
            return ()
        if piece in ("->", "-->", "=>", "→"):
            return (_ARROW,)
        if piece in (",", ";", "-", "--", "—", "–"):
            return (PAUSE,)
        if piece in ("\n", "."):
            return (END,)
        body = piece.rstrip(".?!:…)]\"'»”*`")
        tail = piece[len(body) :]
        closing = _ASKS if "?" in tail else END if tail[-1:] in (".", "!") and body else PAUSE
        core = _CLITIC.sub("", body.lstrip("([\"'«“*`¿"))
        tokens = (*((PAUSE,) if piece[0] == "(" else ()), *self._read_core(core, expects_path))
        is_bare_call = "(" in core and tail == ")"
        return (
            (*tokens, closing)
            if tail and body and not is_bare_call
            else tokens or ((_ASKS,) if "?" in tail else ())
        )

    def _read_core(self, core: str, expects_path: bool) -> Iterator[Token]:
        located, _, member = core.partition("::")
        place, line = shapes.split_line(located)
        callee = _CALL.sub("", core)
        if url := shapes.as_url(core, self._lexicon):
            yield Token("url", url, frozenset({"URL"}))
        elif callee == core and (path := shapes.as_path(place, self._lexicon, expects_path)):
            if name := shapes.as_name(member.partition("[")[0]):
                yield _name(name)
            yield Token("path", path, frozenset({"PATH"}), line)
        elif "->" in core and "$" not in core:
            for index, part in enumerate(core.split("->")):
                yield from (*((_ARROW,) if index else ()), *self._read_core(part, False))
        elif name := self._code_name(callee, is_marked=callee != core or core[:1] == "@"):
            is_built_in = self._lexicon.has(name.lower(), "BUILT_IN")
            yield Token("name", name, frozenset({"EXCEPTION"})) if is_built_in else _name(name)
        elif _FLAG.fullmatch(flag := core.partition("=")[0]):
            yield Token("word", flag, frozenset({"WORD", "FLAG", flag}))
        else:
            yield from self._read_words(core)

    def _code_name(self, text: str, is_marked: bool) -> str | None:
        name = shapes.as_name(text.lstrip("@.$"))
        if not name or not (is_marked or shapes.looks_like_code(name)):
            return None
        if not is_marked and self._lexicon.has(fold(name), "PRODUCT"):
            return None
        return re.sub(r"^(?:self|this|cls)\.", "", name)

    def _read_words(self, core: str) -> Iterator[Token]:
        for part in re.findall(r"[\w+#]+", re.sub("['’]", "", core)):
            if name := self._code_name(part, is_marked=False):
                yield _name(name)
            else:
                yield from map(self._word, _WORDS.findall(part))

    def _word(self, text: str) -> Token:
        word = fold(text)
        if text in HTTP_METHODS:
            return Token("method", text, frozenset({"METHOD"}))
        if word.isdigit():
            return Token("word", word, frozenset({"NUMBER"}))
        marks = self._lexicon.marks(word)
        if not marks and (meant := self._correct(word)):
            marks = self._lexicon.marks(meant)
        return Token("word", text, marks.union(_word_shapes(text, marks)))


def _word_shapes(text: str, marks: Marks) -> Iterator[str]:
    if "STOP" not in marks and "FILLER" not in marks and len(text) > 1:
        yield "WORD"
    if not text.isascii() or "PRODUCT" in marks:
        return
    yield "LATIN"
    if "STOP" in marks or len(text) == 1:
        return
    if text.isupper():
        yield "CAPITALS"
    elif text.istitle():
        yield "TITLE"
    if not text.isupper() and not _ENDS_LIKE_PROSE.search(text):
        yield "BARE"


def _name(name: str) -> Token:
    marks = {"NAME", name} if name.startswith("__") else {"NAME"}
    if name.startswith(("test_", "Test")) or name.endswith(("Test", "Tests")):
        marks.add("TEST_NAME")
    if name.rpartition(".")[2].isupper():
        marks.add("CONSTANT")
    if name.endswith(("Error", "Exception", "Warning")):
        marks.add("EXCEPTION")
    return Token("name", name, frozenset(marks))


def _as_quoted_word(token: Token) -> Token:
    """Quoted words belong to the subject, but are no cues, and name nothing that must exist."""
    return Token(
        "word", token.text, token.marks & {"WORD", "STOP", "FILLER", "EVERYDAY"} | {"QUOTE"}
    )
