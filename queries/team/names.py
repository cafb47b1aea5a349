"""Personal names in any Russian case and in either alphabet."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import Generic, Literal, TypeVar

from opora.data import read_toml

Case = Literal["nominative", "genitive", "dative", "accusative", "other"]
Bearer = TypeVar("Bearer")

_OBLIQUE: tuple[Case, ...] = ("genitive", "dative", "accusative", "other")
_LATIN = str.maketrans("абвгдеёзийклмнопрстуфхыэjyw", "abvgdeeziiklmnoprstufhieiiv", "ъь'’") | (
    str.maketrans(
        {"ж": "zh", "ц": "ts", "ч": "ch", "ш": "sh", "щ": "shch", "ю": "iu", "я": "ia", "x": "ks"}
    )
)
# Where the ways of writing Russian in Latin letters disagree.
_VARIANTS = {"kh": "h", "ph": "f", "ch": "ch", "c": "k", "io": "e", "ie": "e", "nder": "ndr"}
_VARIANT = re.compile(r"kh|ph|ch|c|io|^ie|nder$")
_DOUBLED = re.compile(r"([a-z])\1")


@lru_cache(maxsize=8192)
def plain_spelling(word: str) -> str:
    """One spelling for Елена, Elena and Yelena; for Алексей, Alexey and Aleksei."""
    latin = _VARIANT.sub(lambda found: _VARIANTS[found[0]], word.lower().translate(_LATIN))
    return _single(latin)


def _single(latin: str) -> str:
    return _DOUBLED.sub(lambda doubled: doubled[1], latin)


def declined(word: str) -> Iterable[tuple[str, Case]]:
    """Every form of a name, in the plain spelling."""
    name = plain_spelling(word)
    yield name, "nominative"
    for declension in read_toml("team/names")["declensions"]:
        if re.search(declension["after"] + "$", name):
            stem = name[: len(name) - declension["drop"]]
            for case in _OBLIQUE:
                yield from ((_single(stem + ending), case) for ending in declension[case])
            return


class NameIndex(Generic[Bearer]):
    """Finds who bears a one-word name, given any of its forms."""

    def __init__(self, names: Iterable[tuple[str, Bearer]]) -> None:
        self._forms: dict[str, list[tuple[Case, Bearer]]] = {}
        for name, bearer in names:
            for form, case in declined(name):
                self._forms.setdefault(form, []).append((case, bearer))

    def find(self, word: str, case: Case | None = None) -> list[Bearer]:
        """The bearers of the word in this case, or in any. Latin letters are never declined."""
        wanted = "nominative" if word.isascii() else case
        forms = self._forms.get(plain_spelling(word), ())
        return list(dict.fromkeys(bearer for its, bearer in forms if wanted in (its, None)))


@cache
def first_names() -> NameIndex[str]:
    """Common first names and their short forms, each leading to the full name."""
    families = [family.split() for family in read_toml("team/names")["first_names"]]
    return NameIndex((name, family[0]) for family in families for name in family)


@cache
def _not_people() -> NameIndex[str]:
    return NameIndex((word, word) for word in read_toml("team/names")["not_people"].split())


def looks_like_a_name(word: str) -> bool:
    return len(word) > 2 and word.isalpha() and word.istitle() and not _not_people().find(word)
