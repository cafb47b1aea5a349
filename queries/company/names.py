"""The repositories and services that a question names, however it spells them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from opora.data import read_toml
from opora.layers.core.words import fold, stem
from opora.layers.services.layout import short_name, squashed
from opora.queries.company.member import Member
from opora.queries.contracts.evidence import RetrievalRequest
from opora.queries.contracts.routing import RouterResult

MAX_NAME_WORDS = 5
# In these a named repository or service is the subject. In others it is where to look.
ABOUT_A_PLACE = ("FIND_OWNERS", "FIND_CHANGES", "FIND_IMPACT")
_TOKEN = re.compile(r"\w+(?:[-+./]\w+)*")
_VERSION = re.compile(r"[-_]v?\d+(?:\.\d+)+$")


class Place(NamedTuple):
    repo: str
    folder: str = ""  # of a service within it


class Naming(NamedTuple):
    """Some words of a question, and the places that they may mean."""

    text: str
    places: tuple[Place, ...]
    # "in billing" and "the billing service" are; "billing" alone may be just the subject.
    is_sure: bool


class Names:
    def __init__(self, members: Iterable[Member], aliases: Mapping[str, Sequence[str]]) -> None:
        words = read_toml("answers/company/names")
        self._before = set(words["prepositions"].split())
        self._between = set(words["articles"].split())
        self._common = set(map(short_name, words["common"].split()))
        # A whole name, an alias, and what is left of a name without "service" or its owner.
        self._whole: dict[str, list[Place]] = defaultdict(list)
        self._aliases: dict[str, list[Place]] = defaultdict(list)
        self._short: dict[str, list[Place]] = defaultdict(list)
        for place, name in (found for member in members for found in _places(member)):
            self._whole[squashed(name)].append(place)
            self._short[short_name(plain_name(name))].append(place)
            if "+" in name or "/" in name:
                self._short[short_name(re.split("[+/]", name)[0])].append(place)
        for name, own in aliases.items():
            for alias in own:
                self._aliases[_stems(_TOKEN.findall(alias))] += self._whole.get(squashed(name), ())

    def of(self, request: RetrievalRequest) -> list[Naming]:
        """The places that a question names, or that a follow-up inherits through its route."""
        route, text = request.route, request.question
        found = self.find(text, route)
        if not found and route.conversation_mode == "CONTINUE":
            asked = route.constraints
            found = self.find(" ".join([*asked.symbols, *(t.word for t in asked.terms)]), route)
        return found

    def find(self, text: str, route: RouterResult) -> list[Naming]:
        """The places named in a text, in order. Of names that start together, the longest wins."""
        tokens = _TOKEN.findall(text)
        translations = {fold(term.word): term.alternatives for term in route.constraints.terms}
        found, at = [], 0
        while at < len(tokens):
            ends = range(min(at + MAX_NAME_WORDS, len(tokens)), at, -1)
            namings = ((end, self._naming(tokens, at, end, translations)) for end in ends)
            at, naming = next((each for each in namings if each[1]), (at + 1, None))
            found += [naming] if naming else []
        return found

    def _naming(
        self, tokens: list[str], start: int, end: int, translations: Mapping[str, Sequence[str]]
    ) -> Naming | None:
        text = " ".join(tokens[start:end])
        if self._aliases and (places := self._aliases.get(_stems(tokens[start:end]))):
            return Naming(text, tuple(places), is_sure=True)
        whole = self._whole.get(squashed(text))
        places = whole or self._short.get(short_name(text))
        if not places and (end - start > 1 or text.isascii()):
            return None
        before = [word for word in map(fold, tokens[:start]) if word not in self._between][-1:]
        has_noun = any(map(is_place_noun, (*before, *tokens[end - 1 : end + 1])))
        if not places and has_noun:
            known = (self._short.get(short_name(each)) for each in translations.get(fold(text), ()))
            places = next(filter(None, known), None)
        if not places or (is_place_noun(text) and not whole):
            return None
        is_compound = end - start == 1 and short_name(text) != squashed(text).removesuffix("s")
        is_compound |= bool(whole) and not text.replace(" ", "").isalpha()
        follows_in = bool(whole) and not self._before.isdisjoint(before)
        is_sure = (has_noun and not is_place_noun(text)) or is_compound or follows_in
        if not is_sure and short_name(text) in self._common:
            return None
        return Naming(text, tuple(dict.fromkeys(places)), is_sure)

    def without(self, naming: Naming, route: RouterResult) -> RouterResult:
        """The route of the question as it would be put within the place that it names."""
        name = squashed(naming.text)
        words = {name, short_name(name), *map(squashed, re.split(r"[\W_]+", naming.text))}
        words.update(map(squashed, naming.text.split()))

        def others(texts: Iterable[str]) -> tuple[str, ...]:
            return tuple(t for t in texts if squashed(t) not in words and not is_place_noun(t))

        asked = route.constraints
        rest = {
            "symbols": others(asked.symbols),
            "possible_symbols": others(asked.possible_symbols),
            "terms": tuple(term for term in asked.terms if others([term.word])),
        }
        update = {
            "constraints": asked.model_copy(update=rest),
            "keyword_hints": others(route.keyword_hints),
            "path_scope": others(route.path_scope),
        }
        return route.model_copy(update=update)


def is_place_noun(word: str) -> bool:
    """Whether it is a word such as "service" or "репозиторий"."""
    return stem(word) in _nouns()


@cache
def _nouns() -> frozenset[str]:
    return frozenset(map(stem, read_toml("answers/company/names")["nouns"].split()))


def plain_name(repo: str) -> str:
    """Without its owner and version.

    >>> plain_name("pallets/flask-3.1.1")
    'flask'
    """
    return _VERSION.sub("", re.split("[+/]", repo)[-1])


def has_subject(route: RouterResult) -> bool:
    asked = route.constraints
    named = asked.symbols or asked.possible_symbols or asked.phrases or asked.url
    return bool(named or asked.terms or route.path_scope)


def stands_alone(route: RouterResult) -> bool:
    """Whether a question still asks for something once a place's name is taken out of it."""
    is_a_list = route.sub_intent == "FIND_ENTRYPOINTS" or route.constraints.fact_kinds
    return bool(has_subject(route) or is_a_list)


def _places(member: Member) -> Iterator[tuple[Place, str]]:
    yield Place(member.repo), member.repo
    for folder in sorted(member.layout.folders):
        yield Place(member.repo, folder), folder.rpartition("/")[2]


def _stems(tokens: Iterable[str]) -> str:
    return "".join(squashed(stem(token)) for token in tokens)
