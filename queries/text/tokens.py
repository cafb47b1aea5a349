"""The units of a question, and the marks by which cues know them."""

from typing import Literal, NamedTuple

from opora.queries.text.lexicon import Marks

Kind = Literal["word", "name", "path", "url", "method", "quote", "sign"]

# Marks that come from how a token is written or where it stands (docs/internals/router.md).
WORD_SHAPES = ("WORD", "LATIN", "BARE", "BORROWED", "TITLE", "CAPITALS")
SHAPES = (
    *("START", "END", "PAUSE", "ASKS", "ARROW", "NUMBER", "QUOTE", "METHOD", "URL", "PATH", "FLAG"),
    *("NAME", "CONSTANT", "EXCEPTION", "TEST_NAME", "INFINITIVE", "SLASHED"),
    *WORD_SHAPES,
    *("LONG", "ESSAY", "NAMELESS", "TRACEBACK", "SOCIAL"),
)
_NOT_CUES = frozenset({*WORD_SHAPES, "NUMBER", "FILLER", "EVERYDAY", "QUOTE", "SLASHED"})


class Token(NamedTuple):
    kind: Kind
    text: str
    marks: Marks
    line: int | None = None

    def with_marks(self, marks: Marks) -> "Token":
        return Token(self.kind, self.text, marks, self.line)

    def without_cues(self) -> "Token":
        """The same word, still part of the subject, but with no say in the sub-intent."""
        return self.with_marks(self.marks & _NOT_CUES)


def token(kind: Kind, text: str, *marks: str) -> Token:
    return Token(kind, text, frozenset(marks))


# Where one sentence ends, the next starts.
END = token("sign", "", "END", "START")
ASKS = token("sign", "", "END", "START", "ASKS")
PAUSE = token("sign", "", "PAUSE")
ARROW = token("sign", "", "ARROW")
BLANK = token("sign", "")
