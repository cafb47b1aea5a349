"""Takes "спроси Елену" or "Igor," out of a question, and says whom it meant.

Ordinary questions ask databases and mention classes, so the less a word looks like somebody's
name, the plainer the words around it must be.
"""

import re
from functools import cached_property

from opora.data import read_toml
from opora.queries.contracts.team import Addressed, Addressee
from opora.queries.team.directory import AgentReference, Directory, Entry
from opora.queries.team.names import Case, first_names
from opora.queries.team.phrases import language_of

# Words deep inside a long message are pasted text, not a request.
_MAX_SEARCHED_CHARS = 1_000
_OPENING_NAME = re.compile(
    r"(?P<sign>@|[Уу]\s+|(?:[Дд]ля|[Кк]|[Tt]o|[Ff]or)\s+(?=\S+:))"
    r"|(?=[^\s,:]+(?:\s[^\s,:]+){0,2}\s?(?:[,:!]|[—–-]\s)|[A-ZА-ЯЁ]|\S+$)"
)
_CALL = re.compile(r"\s*(?:[,!]|(?P<colon>:(?!:)|[—–-]\s))")
_LIST_GOES_ON = re.compile(r",\s*[A-Z]\w+\s*(?:,|(?:and|or|и|или)\b)")
_CLOSING_NAME = re.compile(r"[,?]\s+@?(?=[A-ZА-ЯЁ]\w+[?!.]*$)")
_BEFORE_NAME = '(?:(?:агента?|agent) )?[@"«]?'

# Where the address starts, where the name starts, and what it names.
_Found = tuple[int, int, AgentReference]


class Addressing:
    def __init__(self, directory: Directory) -> None:
        self._directory = directory
        self._words = words = read_toml("team/addressing")
        self._hint = re.compile("|".join(words["hints"]))
        self._orchestrator = self._pattern("orchestrator")
        self._courtesy = self._pattern("courtesy")

    def address(self, question: str) -> Addressed:
        text = question.strip()
        if call := self._orchestrator.match(text):
            question = text = text[call.end() :]
        found = self._requested(text) or self._called_first(text) or self._called_last(text)
        if not found:
            return Addressed(question)
        start, name_start, reference = found
        before = text[:start] + ("?" if text[start] == "?" else "")
        after = text[_end(self._pattern("link"), text, reference.end) :]
        addressee = _addressee(text[name_start : reference.end], reference)
        return Addressed(f"{before} {after}".strip(), addressee)

    def _requested(self, text: str) -> _Found | None:
        """As in «Спроси Елену, где ...» or «... Ask Igor.»"""
        if not self._hint.search(text[:_MAX_SEARCHED_CHARS].lower()):
            return None
        for words in self._request.finditer(text, 0, _MAX_SEARCHED_CHARS):
            request = self._words["requests"][(words.lastindex or 1) - 1]
            if _is_quoted(text, words.start()):
                continue
            reference = self._directory.look_up(text, words.end(), request["case"])
            if reference and self._is_asked(text, words, reference, request["plain"]):
                return (
                    words.start(),
                    words.end(),
                    self._with_others(text, reference, request["case"]),
                )
        return None

    def _with_others(self, text: str, reference: AgentReference, case: Case) -> AgentReference:
        """As in «Спроси Елену и Игоря»: the better of them answers, as for a selector."""
        while joint := self._pattern("joint").match(text, reference.end):
            other = self._directory.look_up(text, joint.end(), case)
            if not other or other.kind not in ("person", "identifier"):
                break
            if len(reference.entries) == len(other.entries) == 1:
                entries = (Entry((), reference.entries[0].agents + other.entries[0].agents),)
                reference = AgentReference(reference.kind, other.end, entries)
            else:
                in_doubt = other if len(reference.entries) == 1 else reference
                reference = in_doubt._replace(end=other.end)
        return reference

    def _is_asked(
        self, text: str, words: re.Match[str], reference: AgentReference, plain: bool
    ) -> bool:
        name = text[words.end() : reference.end]
        if reference.kind in ("identifier", "person"):
            return True
        if reference.kind == "selector":
            return plain
        if reference.kind == "word" and (plain or "think" in text[reference.end :][:7]):
            return not text.startswith((" for ", " class", " object"), reference.end)
        if reference.kind == "stranger" and name.isascii() and name.isalpha():
            # Among Russian words, a Latin one is a product: "спроси у Consul, кто лидер".
            plain = plain and language_of(words[0]) == "en"
        ends_well = self._pattern("boundary").match(text, reference.end) or (
            not name.isascii()
            or (reference.kind == "title" and text.startswith(" to ", reference.end))
        )
        return plain and bool(ends_well)

    def _called_first(self, text: str) -> _Found | None:
        """As in «Елена, где ...», «@agent.qa.001 ...», «Игорю: ...» or «у Елены ...»."""
        opening = _OPENING_NAME.match(text, _end(self._courtesy, text, 0))
        if not opening or not self._directory.may_name(text, opening.end()):
            return None
        sign, start = (opening["sign"] or "").strip().lower(), opening.end()
        cases: tuple[Case, ...] = (
            ("genitive",) if sign in ("у", "для") else ("nominative", "dative")
        )
        for case in cases:
            reference = self._directory.look_up(text, start, case)
            if reference and self._is_called(
                text, reference, sign, case, text[start : reference.end]
            ):
                return 0, start, reference
            if reference and reference.entries:
                break
        return None

    def _is_called(
        self, text: str, reference: AgentReference, sign: str, case: Case, name: str
    ) -> bool:
        call = _CALL.match(text, reference.end)
        if call and _LIST_GOES_ON.match(text, reference.end) and name.isascii():
            return False
        if not reference.entries:
            # A stranger's name counts only when set off by a comma: "у Василия падает тест".
            return reference.kind == "person" and case == "nominative" and bool(call or sign == "@")
        if sign == "@":
            return True
        if reference.kind == "word":
            return bool(call and not call["colon"] and not sign)
        if reference.kind == "title":
            return bool(call and case == "nominative" and not name.isascii())
        if call or reference.kind == "selector":
            return bool(call)
        # With no punctuation, a case ending or a question word shows that it is not the subject.
        if case != "nominative":
            return not name.isascii()
        is_code = name.isascii() and (reference.kind != "person" or len(text) - reference.end < 3)
        return not is_code and bool(self._pattern("boundary").match(text, reference.end))

    def _called_last(self, text: str) -> _Found | None:
        """As in «Где тесты, Елена?»"""
        comma = _CLOSING_NAME.search(text, max(len(text) - 40, 0))
        reference = comma and self._directory.look_up(text, comma.end(), "nominative")
        if not (comma and reference and reference.entries and reference.kind == "person"):
            return None
        # "Who are Anna, Elena?" ends in a list, not in an address.
        before = text[: comma.start()].rpartition(" ")[2]
        return None if first_names().find(before) else (comma.start(), comma.end(), reference)

    def _pattern(self, name: str) -> re.Pattern[str]:
        # `re` remembers these, and a question that addresses nobody never compiles most of them.
        return re.compile(self._words[name], re.IGNORECASE)

    @cached_property
    def _request(self) -> re.Pattern[str]:
        words = self._words
        requests = "|".join(f"({request['words']})" for request in words["requests"])
        start = f"(?:{words['opening']}){words['courtesy']}"
        return re.compile(rf"{start}(?:{requests})\s+{_BEFORE_NAME}", re.IGNORECASE)


def _addressee(written: str, reference: AgentReference) -> Addressee:
    groups = dict.fromkeys(entry.agents for entry in reference.entries)
    agents = tuple(sorted({name for group in groups for name in group}))
    if not agents:
        return Addressee(written=written, status="unknown")
    if len(groups) > 1:
        return Addressee(written=written, status="ambiguous", agents=agents)
    return Addressee(written=written, status="found", agents=agents)


def _end(pattern: re.Pattern[str], text: str, start: int) -> int:
    found = pattern.match(text, start)
    return found.end() if found else start


def _is_quoted(text: str, position: int) -> bool:
    before = text[:position]
    return bool(
        before.count("`") % 2 or before.count('"') % 2 or before.count("«") > before.count("»")
    )
