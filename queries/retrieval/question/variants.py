"""What a repository may write for a word of the question, and on what grounds.

The grounds are features. data/weights/variants.tsv turns them into trust.
"""

from collections import defaultdict
from functools import cache, lru_cache

from rapidfuzz.fuzz import ratio

from opora.layers.core.words import fold
from opora.queries.text.glossary import Glossary
from opora.queries.text.morphology import root
from opora.queries.text.thesaurus import Sense, Thesaurus
from opora.queries.text.transliteration import spellings
from opora.queries.text.vocabulary import Vocabulary

Variants = dict[str, dict[str, float]]

AS_WRITTEN = "as_written"
# With one of these a variant means the same as the word. With none it only keeps it company.
SAME_MEANING = frozenset(
    {AS_WRITTEN, "glossary", "equivalent", "transliterated", "sounds_alike", "respelt", "longer"}
    | {"named_beside", "kind_of_line"}
)
_MAX_GLOSSES = 8
_ALIKE_PERCENT = 70


@cache
def dictionaries() -> tuple[Glossary, Thesaurus]:
    return Glossary(Vocabulary()), Thesaurus()


@lru_cache(1 << 15)
def variants_of(word: str, given: tuple[str, ...] = ()) -> Variants:
    """`given` are the router's alternatives, which hold the user's own glossary."""
    glossary, thesaurus = dictionaries()
    folded = fold(word)
    is_phrase, is_russian = " " in word, not word.isascii()
    variants: Variants = defaultdict(dict, {word: {AS_WRITTEN: 1}})
    glosses = given or glosses_of(folded)
    for rank, gloss in enumerate(glosses, 1):
        variants[gloss].update(glossary=1, glossary_rank=1 / rank)
    senses = thesaurus.senses(folded)
    is_guessed = is_russian and not (senses or is_phrase)
    senses = thesaurus.guessed_senses(folded) if is_guessed else senses
    for sense in senses:
        _add_sense(variants, sense, 1 / len(senses), is_guessed)
    if is_russian and not is_phrase:
        _add_spellings(variants, folded, is_listed=not is_guessed or glossary.lists(folded))
    return dict(variants)


def glosses_of(word: str) -> tuple[str, ...]:
    glossary, _ = dictionaries()
    if " " in word:
        return glossary.phrase(" ".join(map(root, word.split())))[:_MAX_GLOSSES]
    return glossary.alternatives(word)[:_MAX_GLOSSES]


@lru_cache(1 << 15)
def in_english(word: str) -> str:
    """The roots of a word, or of its likeliest translation: one name for it in both languages."""
    if not word.isascii():
        ranked = [(translation_rank(grounds), text) for text, grounds in variants_of(word).items()]
        word = max(ranked)[1] if max(ranked)[0] else word
    return " ".join(map(root, fold(word).split()))


def translation_rank(grounds: dict[str, float]) -> float:
    in_thesaurus = grounds.get("equivalent_rank", 0) * grounds.get("equivalent_senses", 0)
    return grounds.get("glossary_rank", 0) + in_thesaurus


def _add_sense(variants: Variants, sense: Sense, share: float, is_guessed: bool) -> None:
    for rank, text in enumerate(sense.equivalents, 1):
        grounds = variants[text]
        grounds.update(equivalent=1, guessed=is_guessed)
        grounds["equivalent_rank"] = max(grounds.get("equivalent_rank", 0), 1 / rank)
        grounds["equivalent_senses"] = grounds.get("equivalent_senses", 0) + share
    for name, texts in (("related", sense.related), ("said_alike", sense.said)):
        for text in texts:
            grounds = variants[text]
            grounds[name] = 1
            grounds[f"{name}_senses"] = grounds.get(f"{name}_senses", 0) + share


def _add_spellings(variants: Variants, word: str, is_listed: bool) -> None:
    """A loanword sounds like the English that it comes from."""
    spelt, is_unknown = spellings(word), len(variants) == 1
    for text, grounds in variants.items():
        if any(ratio(text[: len(each) + 1], each) >= _ALIKE_PERCENT for each in spelt):
            grounds["sounds_alike"] = 1
    for text in () if is_listed else spelt:
        variants[text]["transliterated" if is_unknown else "also_transliterated"] = 1
