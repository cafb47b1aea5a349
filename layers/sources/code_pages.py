"""Which code page wrote some bytes that are not Unicode.

Each reading is priced in bits, as a compressor that knew the language would price it, and the
cheapest wins. General detectors need a paragraph; a source file often has one comment, and a log
one question. The languages are described in data/encodings.toml.
"""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import islice
from math import log2
from typing import Any

from opora.data import read_toml

SAMPLED_WORDS = 120
ASCII_BITS = 5
SIGN_BITS = 7
STRANGE_BITS = 20
UNDECODABLE_BITS = 30

# No code page uses a space or a control character as the second byte of a letter.
_WORD = re.compile(rb"(?:(?<!\\)[A-Za-z])?[\x80-\xff][\x21-\xff]{0,60}")
_SIGNS = "\xa0–—‘’“”„«»…•·№°©®™€£§±×µ²\u3000、。，．：；！？（）「」『』【】《》～・々"
_LETTER = r"[^\W\d_\x00-\x7f]"
_ALONE = rf"(?<!\w){_LETTER}(?!\w)"
# Spellings that are rare in each kind of script, with their price in bits.
_ODDITIES = {
    "alphabet": (re.compile(rf"[A-Za-z](?={_LETTER})|{_LETTER}(?=[A-Za-z])|{_ALONE}"), 7),
    "latin": (re.compile(rf"{_LETTER}(?={_LETTER})|{_ALONE}"), 4),
    "east_asian": (re.compile(rf"[a-z](?={_LETTER})|{_LETTER}(?=[a-z])"), 4),
}
# A change of case, in a text whose capitals are written A and small letters a.
_CASE_CHANGE = re.compile("(?<!A)A|(?<=a)(?=A)|(?<=AA)a")
CASE_CHANGE_BITS = 3


def guess_code_page(data: bytes) -> str:
    """The name of the codec under which `data` reads most like a language."""
    sample = b" ".join(word[0] for word in islice(_WORD.finditer(data), SAMPLED_WORDS))
    prices = {
        code_page: handicap + language.price(sample.decode(code_page, "replace"))
        for language in _languages()
        for code_page, handicap in language.code_pages.items()
    }
    return min(prices, key=prices.__getitem__)


@dataclass(frozen=True)
class _Language:
    script: str
    code_pages: dict[str, int]
    bits: dict[str, float]  # of each character that is no surprise

    def price(self, text: str) -> float:
        counts = Counter(text)
        characters = sum(
            count * self.bits.get(character, STRANGE_BITS) for character, count in counts.items()
        )
        oddity, oddity_bits = _ODDITIES[self.script]
        cases = text.translate({ord(character): _case(character) for character in counts})
        return (
            characters
            + oddity_bits * len(oddity.findall(text))
            + CASE_CHANGE_BITS * len(_CASE_CHANGE.findall(cases))
        )


def _case(character: str) -> str:
    return "A" if character.isupper() else "a" if character.islower() else " "


@cache
def _languages() -> list[_Language]:
    return [_language(**entry) for entry in read_toml("encodings").values()]


def _language(
    script: str, code_pages: dict[str, int], common: str, share: float, usual: str | list[Any]
) -> _Language:
    others = usual if isinstance(usual, str) else _characters(*usual)
    bits = dict.fromkeys(others + others.upper(), log2(len(others) / (1 - share)))
    bits |= dict.fromkeys(common + common.upper(), log2(len(common) / share))
    bits |= dict.fromkeys(_SIGNS, SIGN_BITS) | dict.fromkeys(map(chr, range(128)), ASCII_BITS)
    return _Language(script, code_pages, bits | {"\ufffd": UNDECODABLE_BITS})


def _characters(code_page: str, *bounds: int) -> str:
    characters = []
    for first, last in zip(bounds[::2], bounds[1::2], strict=True):
        for code in range(first, last + 1):
            with suppress(UnicodeDecodeError):
                characters.append(code.to_bytes(1 + (code > 0xFF)).decode(code_page))
    return "".join(characters)
