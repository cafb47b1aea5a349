"""Rewrites valid BSL that the grammar rejects into BSL that it reads. Lines keep their places.

The grammar lacks grouping brackets, omitted arguments, empty statements, letters such as `ё`,
members named like keywords, negative defaults, most annotations, and preprocessor lines within
an expression.
"""

import re

# Stand-ins, which the handlers know: `Новый Файл(...)` becomes `_new.Файл(...)`.
NEW, USE, ANNOTATION = "_new", "_use", "//&"
# What is left of a directive: one that starts another branch, and any other.
OTHER_BRANCH, DIRECTIVE = "//#|", "//#"

_TOKEN = re.compile(
    r"""(?P<comment>//.*)
    |(?P<string>"(?:[^"\n]+|""|\n(?:\s*(?://|\#).*\n)*\s*\|)*+"?)
    |(?P<literal>'[^'"\n]*'|-\d[\d.]*(?=\s*[,)]))
    |(?P<deleted>(?i:\#(?:Удаление|Delete)\b[\s\S]*?(?:\#(?:КонецУдаления|EndDelete)\b|\Z)))
    |(?P<directive>\#.*)
    |(?P<annotation>&\w+(?:[ \t]*\((?:"[^"\n]*"|[^")])*\))?)
    |(?P<word>\w+)
    |(?P<mark>\S)""",
    re.VERBOSE,
)
_USE = re.compile(r'(?i)#\s*(?:Использовать|Use)\s+"?([^"\s]+)')
_ASIDE = re.compile(r"(?m)^[ \t]*(?://|#).*")  # between the lines of a string
_ODD_LETTER = re.compile(r"[^0-9A-Za-zА-я_]")
_ESCAPE = re.compile(r'_u([0-9a-f]{4})_|"_u:([^"]*)"')
_CALL_BRACKET = re.compile(r"\s*\(")


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_NEW = words("новый new")
_AWAIT = words("ждать await")
_EXECUTE = words("выполнить execute")
_RAISE = words("вызватьисключение raise")
_HEADERS = words("процедура procedure функция function")
# No semicolon may follow these.
_BOUNDARIES = words(
    """; тогда then иначе else цикл do попытка try исключение except конеццикла enddo
    конецпроцедуры endprocedure конецфункции endfunction"""
)
# A bracket after any other word opens a call.
_KEYWORDS = (_BOUNDARIES | _NEW | _AWAIT | _RAISE | _HEADERS) | words(
    """если if иначеесли elsif конецесли endif для for каждого each из in по to пока while
    конецпопытки endtry возврат return и and или or не not перем var знач val экспорт export
    перейти goto прервать break продолжить continue истина true ложь false null асинх async
    неопределено undefined добавитьобработчик addhandler удалитьобработчик removehandler"""
)


def repair(text: str) -> str:
    return _TOKEN.sub(_Repairer().rewrite, text.removeprefix("\ufeff"))


def restore(text: str) -> str:
    """Names as their author wrote them."""
    if "_u" not in text:
        return text
    return _ESCAPE.sub(lambda found: found[2] or chr(int(found[1] or "20", 16)), text)


def _escaped(letter: str) -> str:
    return f"_u{ord(letter):04x}_"


class _Repairer:
    def __init__(self) -> None:
        self._last = ";"  # a keyword, a mark, "name" or "value"
        self._open_calls: list[bool] = []  # for each open bracket, whether it is kept
        self._in_header = False

    def rewrite(self, token: re.Match[str]) -> str:
        kind, text = token.lastgroup, token[0]
        if kind == "word":
            return self._word(token)
        if kind == "mark":
            return self._mark(text)
        if kind == "string":
            return self._value(_ASIDE.sub("", text) if "\n" in text else text)
        if kind == "literal":
            return self._value(f'"_u:{text}"' if self._in_header or text[0] == "'" else text)
        if kind == "annotation":
            return self._annotation(token)
        if kind == "directive":
            if used := _USE.match(text):
                return f'{USE}("{used[1]}");'
            return OTHER_BRANCH if text[1:].lower().startswith(("иначе", "els")) else DIRECTIVE
        return text if kind == "comment" else _line_ends(token)

    def _annotation(self, token: re.Match[str]) -> str:
        """It becomes a comment, unless that would swallow code on its line."""
        rest = token.string[token.end() : token.end() + 200].partition("\n")[0].strip()
        if self._open_calls or (rest and not rest.startswith("//")):
            return _line_ends(token)
        return ANNOTATION + " ".join(token[0][1:].split()) + _line_ends(token)

    def _value(self, text: str) -> str:
        last, self._last = self._last, "value"
        return f"+{text}" if last == "value" and text[0] == '"' else text

    def _word(self, token: re.Match[str]) -> str:
        text = token[0]
        last, word = self._last, text.lower()
        if word in _EXECUTE and last != "." and not _CALL_BRACKET.match(token.string, token.end()):
            return "_code ="
        if word in _KEYWORDS and last != ".":
            self._last = word
            self._in_header = self._in_header or word in _HEADERS
            if word in ("экспорт", "export") and last == ";":
                self._last = ";"
            if last in _RAISE and word.startswith(("конец", "иначе", "end", "els")):
                return f"0 {text}"
            return "" if word in _AWAIT else f"{NEW}." if word in _NEW else text
        self._last = "name"
        if word in _KEYWORDS or word in _EXECUTE:
            return _escaped(text[0]) + text[1:]
        return _ODD_LETTER.sub(lambda found: _escaped(found[0]), text)

    def _mark(self, mark: str) -> str:
        last, self._last = self._last, mark
        if mark == "(":
            is_call = last in ("name", "?") or last in _NEW
            self._open_calls.append(is_call)
            # No value depends on the order of operators, so a group's brackets can go.
            if not is_call:
                return " "
            return f"{NEW}(" if last in _NEW else "?(" if last == "?" else "("
        if mark == ")":
            if self._open_calls and not self._open_calls.pop():
                return " "
            if self._in_header:
                self._in_header, self._last = False, ";"
            return "0)" if last == "," else ")"
        if mark == "," and last in ("(", ","):
            return "0,"
        if mark == ";":
            self._open_calls.clear()
            return " " if last in _BOUNDARIES else " 0;" if last in _RAISE else ";"
        return "" if mark == "?" else mark  # a "?" is written with its bracket


def _line_ends(found: re.Match[str]) -> str:
    return "\n" * found[0].count("\n")
