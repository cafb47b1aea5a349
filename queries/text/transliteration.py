"""Guesses how a loanword written in Cyrillic is spelt in English: "хендлер" is "handler"."""

import re
from itertools import islice, product

from opora.queries.text.morphology import root

MAX_SPELLINGS = 6

# The likelier spelling comes first. Longer sequences are tried before single letters.
_SOUNDS = {
    "ейшн": "ation", "ейшен": "ation", "кшн": "ction", "кшен": "ction", "шн": "tion ssion",
    "ци": "ti ci", "дж": "j g dg", "кс": "x cs", "кв": "qu", "ью": "ew u", "ай": "i y",
    "ей": "a ay", "эй": "a ay", "оу": "o ow", "ау": "ou ow", "ой": "oy oi", "ия": "ia y",
    "а": "a u", "б": "b", "в": "v w", "г": "g", "д": "d", "е": "e a", "ж": "g j", "з": "s z",
    "и": "i ee ea", "й": "y", "к": "c k ck", "л": "l", "м": "m", "н": "n", "о": "o", "п": "p",
    "р": "r", "с": "s c", "т": "t th", "у": "u oo", "ф": "f ph", "х": "h", "ц": "c ts",
    "ч": "ch tch", "ш": "sh", "щ": "sch", "ъ": "", "ы": "y", "ь": "", "э": "a e", "ю": "u ue",
    "я": "ya a",
}  # fmt: skip
_SOUND = re.compile("|".join(sorted(_SOUNDS, key=len, reverse=True)))
# Russian verb endings on a borrowed root: "дебажить", "маршалируется".
_VERB_ENDING = re.compile(r"(?<=...)(?:ир(?:ов|у)|[иа](?:ть|тся|лся)$|ятся$)[а-я]*")


def spellings(word: str) -> tuple[str, ...]:
    """The plainest spelling first, then those that differ from it in fewest sounds."""
    borrowed = root(_VERB_ENDING.sub("", word))
    sounds = [_SOUNDS[sound].split() or [""] for sound in _SOUND.findall(borrowed)]
    if len(sounds) < 3:
        return ()
    if borrowed.endswith("ц") and word.startswith(f"{borrowed}и"):
        sounds[-1] = ["tion"]
    choices = islice(product(*(range(len(options)) for options in sounds)), 512)
    likeliest = sorted(choices, key=sum)[:MAX_SPELLINGS]
    spelt = ("".join(map(list.__getitem__, sounds, choice)) for choice in likeliest)
    return tuple(dict.fromkeys(spelt))
