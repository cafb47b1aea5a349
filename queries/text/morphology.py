"""Dictionary forms of words.

Snowball is used for English only. In Russian it gives "запись" and "записи" different stems, and
"токен" the stem of "ток", so a Russian word is instead turned into every dictionary form that it
could be an inflection of. Most of those are no words, and simply match nothing.
"""

import re
import threading
from collections.abc import Iterator
from functools import lru_cache

import Stemmer

_ADJECTIVE = "ый ий ой ая яя ое ее ые ие ого его ому ему ым им ом ем ую юю ых их ыми ими ей"


def _participle(suffix: str) -> str:
    return " ".join(suffix + ending for ending in _ADJECTIVE.split())


def _passive(suffix: str) -> str:
    """Its long and short forms, and the noun of the same action."""
    nouns = (suffix + ending for ending in ("ие", "ия", "ию", "ием", "ии", "ий", "иях", "иями"))
    return f"{_participle(suffix + 'н')} {suffix} {suffix}а {suffix}о {suffix}ы {' '.join(nouns)}"


# Inflected endings, and what the dictionary form may end in instead ("-" is nothing).
_NOUNS_AND_ADJECTIVES = (
    ("а ом ов", "- о"),
    ("у ам ами ах", "- а о"),
    ("е", "- а о ь я й"),
    ("ы", "- а"),
    ("и", "- а ь я й е о"),
    ("ой", "а"),
    ("ей", "ь я е - а"),
    ("я ем ев", "ь й е -"),
    ("ю ям ями ях", "ь я й е"),
    ("ью", "ь"),
    ("й ь", "я е"),
    ("-", "а о"),
    (f"{_ADJECTIVE} о ы а", "ый ий ой ая ее ые"),
    ("ен", "ный"),
)
_VERBS = (
    (f"ть л ла ло ли ет ют ешь ем ете ю й йте я {_participle('ющ')} {_participle('ем')}", "ть"),
    (f"ует уют уешь уем уете ую уй {_participle('ующ')} {_participle('уем')}", "овать"),
    (f"ит ят ат ишь им ите и у ю лю {_participle('ящ')}", "ить еть ать"),
    (f"{_passive('н')} {_participle('вш')} {_participle('т')} т та то ты", "ть"),
    (f"{_passive('ен')} {_passive('лен')}", "ить"),
    (_passive("жен"), "зить дить"),
    (_passive("щен"), "стить тить"),
    (_passive("чен"), "тить"),
    (_passive("шен"), "сить"),
)
# From a derived word's dictionary form to the word that it comes from.
_DERIVED = (
    ("ировать овать ить", "- а ация"),
    ("ация ирование ование", "ировать -"),
    ("изация изировать", "- а"),
    ("ный овый евый ский овский ной овой", "- а о ь ия"),
    ("ионный", "ия"),
    ("ость", "ый"),
    ("ывать ивать", "ать ить"),
    ("ять", "ить"),
    ("ка ик чик", "- а ать ить"),
    ("ать", "ание"),
    ("ить", "ение"),
)
_VERB_PREFIX = re.compile("пере|пред|недо|под|раз|рас|про|при|за|от|по|до|вы|на|из|с|у")
_WORD_PREFIX = re.compile("авто|мульти|много|микро|мини|супер|под|не")
_ANY_ENDING = re.compile(
    r"(?<=..)(?:[ая]ми|[ыи]ми|[ое]го|[ое]му|[аяыиое][мх]|[ое]в|[аеиоуыюяьй]+)$"
)
_VERB_OR_ADVERB = re.compile(
    r"(?:[^с]ть|с[яь]|[юя]т|[уая]е[тм]|[еи]шь|[йиь]те|[аиея]л[аио]|[нк]о|[аеи]н[ыо]|[аяу]й)$"
    r"|(?:[юя]щ|вш|[ае]нн|[аяу]ем)(?:[ыиоае]..?|ую)$"
)
_BORROWED_VERB = re.compile(r"...и[рз](?:ова|у[ею])")
MIN_ROOT_LETTERS = 2
LONGEST_ENDING = 8
MIN_RESPELT_LETTERS = 7
_SOUNDS_ALIKE = {"а": "о", "о": "а", "е": "иэ", "и": "е", "э": "е", "ы": "и", "ь": "ъ"}


def _by_ending(rules: tuple[tuple[str, str], ...]) -> dict[str, list[str]]:
    table: dict[str, list[str]] = {}
    for endings, replacements in rules:
        instead = [replacement.strip("-") for replacement in replacements.split()]
        for ending in endings.split():
            table.setdefault(ending.strip("-"), []).extend(instead)
    return table


_NOUN_TABLE, _VERB_TABLE, _DERIVED_TABLE = map(
    _by_ending, (_NOUNS_AND_ADJECTIVES, _VERBS, _DERIVED)
)


class _English(threading.local):
    """A Snowball stemmer keeps state, so each thread has its own."""

    def __init__(self) -> None:
        self.stemmer = Stemmer.Stemmer("english", 0)


_english = _English()


@lru_cache(1 << 16)
def root(word: str) -> str:
    """A word without its ending. Rough, but enough to know a phrase by."""
    return str(_english.stemmer.stemWord(word)) if word.isascii() else _ANY_ENDING.sub("", word)


def phrase_roots(phrase: str) -> str:
    return " ".join(map(root, phrase.replace("-", " ").split()))


def is_verb_or_adverb(word: str) -> bool:
    """A guess from the ending of a Russian word. Participles count as verbs."""
    return bool(_VERB_OR_ADVERB.search(word))


def is_borrowed_verb(word: str) -> bool:
    """Like "минифицируется", which is a technical term in a verb's form."""
    return bool(_BORROWED_VERB.search(word))


def dictionary_forms(word: str) -> list[str]:
    """What a Russian word could be an inflection of, likeliest first."""
    plain = word[:-2] if word.endswith(("ся", "сь")) else word
    nouns = list(_replace_ending(word, _NOUN_TABLE))
    verbs = list(_replace_ending(plain, _VERB_TABLE))
    reflexive = [f"{verb}ся" for verb in verbs] if plain != word else []
    return [word, *nouns, *_with_fleeting_vowel(word, nouns), *reflexive, *verbs]


def related_forms(word: str) -> Iterator[str]:
    """Words that a Russian word may be derived from: "закешируется" leads to "кеш"."""
    forms = dictionary_forms(word)
    for form in forms.copy():
        prefix = (_VERB_PREFIX if form.endswith("ть") else _WORD_PREFIX).match(form)
        if prefix and len(form) - prefix.end() >= 5:
            forms.append(form[prefix.end() :])
    yield from forms
    for form in forms:
        yield from (source for source in _replace_ending(form, _DERIVED_TABLE) if len(source) > 3)


def respellings(word: str) -> Iterator[str]:
    """A long Russian word with one common slip undone. A slip in a short one makes a real word."""
    for at in range(1, len(word) - 1) if len(word) >= MIN_RESPELT_LETTERS else ():
        before, letter, after = word[:at], word[at], word[at + 1 :]
        yield before + after[0] + letter + after[1:]
        yield before + after if letter == after[0] else before + letter * 2 + after
        yield from (before + other + after for other in _SOUNDS_ALIKE.get(letter, ""))


def _replace_ending(word: str, table: dict[str, list[str]]) -> Iterator[str]:
    for cut in range(max(len(word) - LONGEST_ENDING, MIN_ROOT_LETTERS), len(word) + 1):
        for replacement in table.get(word[cut:], ()):
            yield word[:cut] + replacement


def _with_fleeting_vowel(word: str, nouns: list[str]) -> Iterator[str]:
    """ "Ошибок" is of "ошибка", and "списка" of "список"."""
    if word[-2:-1] in ("о", "е"):
        yield from (f"{word[:-2]}{sign}{word[-1]}{end}" for sign in ("", "й", "ь") for end in "ао")
    for noun in nouns:
        if last := re.search(r"(?<=[^аеиоуыэюя])[кцлн]ь?$", noun):
            yield from (f"{noun[: last.start()].rstrip('ь')}{vowel}{last[0]}" for vowel in "ое")
