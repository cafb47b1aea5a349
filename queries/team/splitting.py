"""Cuts a message into its questions, where they are clearly separate.

Cutting a single question loses half of its subject, while leaving two together only blurs the
search. So a clause starts a new part only if something shows that it is another question.
"""

import re
from functools import cache, lru_cache

from opora.data import read_toml

MAX_PARTS = 8
# Longer messages hold pasted code or logs, whose punctuation means nothing.
MAX_MESSAGE_CHARS = 1_000
# Past this length, "and how does ..." goes on with the sentence's own subject.
MAX_CLAUSE_WORDS = 12

_CODE_NAME = re.compile(r"`[^`]+`|\b\w+[_./]\w[\w./]*|\b[A-Za-z][a-z]+[A-Z]\w*|(?<= )[A-Z][a-z]\w+")
_QUOTED = re.compile(r'`[^`]*`|"[^"]*"|«[^»]*»|“[^”]*”|\([^()]*\)')
_STOP = re.compile(r"[?;.!)]\s|\n")
_ITEM_MARK = re.compile(r"(?:^|\s)\d[.)]\s+|(?:^|\n)\s*[-*•]\s+")


# Asked when a question is assigned, and again when it is answered.
@lru_cache(maxsize=1)
def split_questions(message: str) -> tuple[str, ...]:
    text = message.strip()
    if len(text) > MAX_MESSAGE_CHARS or "```" in text:
        return (text,)
    # Most messages are one sentence with no conjunction, and need no closer look.
    if not _STOP.search(text) and _conjunctions().isdisjoint(text.lower().split()):
        return (text,)
    return _splitter().split(text)


def is_question(text: str) -> bool:
    """Of a whole message, which "students who lose notes" is not."""
    opening = read_toml("team/coordinator")["splitting"]["opening"]
    asks = re.match(rf"(?:\w{{1,3}},?\s+){{0,2}}(?:{opening})\b", text.strip(), re.IGNORECASE)
    return text.rstrip().endswith("?") or bool(asks)


@cache
def _conjunctions() -> frozenset[str]:
    return frozenset(read_toml("team/coordinator")["splitting"]["conjunctions"])


@cache
def _splitter() -> "_Splitter":
    return _Splitter()


class _Splitter:
    def __init__(self) -> None:
        words = read_toml("team/coordinator")["splitting"]
        opening = words["opening"]
        conjunctions = rf"(?:(?:{'|'.join(words['conjunctions'])}),?\s+)"
        self._opening = re.compile(rf"{conjunctions}*(?:\w+\s+)?(?:{opening})\b", re.I)
        joint = rf",?\s(?={conjunctions}{{1,3}}(?:{opening})\b)"
        self._seam = re.compile(
            rf"(?:(?P<stop>[?;.!]\s+|\n\s*)|{joint})(?P<lead>{conjunctions}*)", re.I
        )
        self._new_question = re.compile(words["new_question"], re.I)
        self._back_reference = re.compile(words["back_reference"], re.I)
        self._aspects = [re.compile(aspect, re.I) for aspect in words["aspects"].values()]

    def split(self, text: str) -> tuple[str, ...]:
        parts = self._listed(text) or self._separate(text)
        if len(parts) > MAX_PARTS:
            parts[MAX_PARTS - 1 :] = [" ".join(parts[MAX_PARTS - 1 :])]
        return tuple(parts)

    def _listed(self, text: str) -> list[str]:
        """The items of a numbered or bulleted list of questions."""
        heading, *items = (item.strip(" \n;,") for item in _ITEM_MARK.split(text))
        # A heading that names something is the subject of every item, so they need it.
        if len(items) < 2 or _CODE_NAME.search(heading) or not all(map(self._is_question, items)):
            return []
        return [heading, *items] if heading.endswith("?") else items

    def _separate(self, text: str) -> list[str]:
        unquoted = _QUOTED.sub(lambda quoted: "_" * len(quoted[0]), text)
        seams = list(self._seam.finditer(unquoted))
        ends = [seam.start("lead") for seam in seams[1:]] + [len(text)]
        parts, start = [], 0
        for seam, end in zip(seams, ends, strict=False):
            cut = seam.start("lead")
            earlier = text[start:cut].strip().rstrip(",;")
            if self._is_another(earlier, seam, text[seam.end() : end].strip()):
                parts.append(earlier)
                start = cut
        return [*parts, text[start:]]

    def _is_another(self, earlier: str, seam: re.Match[str], clause: str) -> bool:
        new_sentence = bool(seam["stop"])
        lengths = len(earlier.split()), len(clause.split())
        if min(lengths) < 2 or not (self._is_question(earlier) and self._is_question(clause)):
            return False
        if self._new_question.search(seam["lead"]):
            return True
        if not new_sentence and max(lengths) > MAX_CLAUSE_WORDS:
            return False
        before, after = self._aspects_of(earlier), self._aspects_of(clause)
        if after - before:
            return True
        if self._back_reference.search(clause):
            return False
        names_before = set(_CODE_NAME.findall(earlier))
        if set(_CODE_NAME.findall(clause)) - names_before:
            return new_sentence or bool(names_before or before)
        return (
            lengths[1] > 2 and bool(self._opening.match(clause)) and (new_sentence or bool(before))
        )

    def _is_question(self, text: str) -> bool:
        return text.endswith("?") or bool(self._opening.match(text))

    def _aspects_of(self, text: str) -> set[int]:
        return {number for number, aspect in enumerate(self._aspects) if aspect.search(text)}
