"""Looks up whom the first words of a text name: a uid, a name, a selector, a person or a title."""

import re
from functools import cached_property, lru_cache
from typing import Literal, NamedTuple

from opora.data import read_toml
from opora.queries.team.names import Case, NameIndex, first_names, looks_like_a_name
from opora.queries.team.registry import SHORT_UID_CHARS, Registry
from opora.queries.team.roles import named_role
from opora.queries.team.selectors import SELECTOR
from opora.queries.team.settings import Agent

# How sure the words alone make us that somebody is meant:
#   identifier  a uid, or a name such as agent.qa.001, that could be nothing else
#   person      a display name in Cyrillic, or a common first name
#   word        a name that could as well be a class or a plain word, such as Writer
#   selector    which could as well be a setting
#   title       a role's title
#   stranger    a capitalised word that names nobody here
Kind = Literal["identifier", "person", "word", "selector", "title", "stranger"]

# A token that goes on as code does ("Elena()", "Elena/models") is no name.
_TOKEN = re.compile(r"\s?(\w++(?:[.'’-]\w++)*+)(?![(/\[=`])")
_QUALIFIER = re.compile(r"\s*\(([^()]{1,100})\)")
_UNLISTED_IDENTIFIER = re.compile(r"agent[._-][\w.-]*\d|(?=.*\d)[0-9a-f]{8}[0-9a-f-]*", re.I)
_MAX_NAME_WORDS = 4


class Entry(NamedTuple):
    """One name, and the agents that answer to it: one agent, or a selector's."""

    words: tuple[str, ...]
    agents: tuple[str, ...]


class AgentReference(NamedTuple):
    kind: Kind
    end: int
    # No entry means that nobody is called so; several mean namesakes.
    entries: tuple[Entry, ...] = ()


class Directory:
    def __init__(self, registry: Registry) -> None:
        self._registry = registry
        self._is_known = lru_cache(maxsize=8192)(self._knows)

    def may_name(self, text: str, start: int) -> bool:
        """A quick test that rules out most words, but none that has an agent or is a first name."""
        token = _TOKEN.match(text, start)
        return bool((token and self._is_known(token[1])) or SELECTOR.match(text, start))

    def look_up(self, text: str, start: int, case: Case) -> AgentReference | None:
        """What the text names at `start`, where grammar expects a name in `case`."""
        if selector := SELECTOR.match(text, start):
            agents = self._registry.matching(selector[0])
            return AgentReference(
                "selector", selector.end(), (Entry((), agents),) if agents else ()
            )
        tokens = _tokens(text, start)
        if not tokens:
            return None
        reference = (
            self._by_identifier(tokens[0])
            or self._by_display_name(tokens, case)
            or self._by_title(tokens, case)
            or _unlisted(tokens[0], case)
            or self._by_untrusted_name(tokens[0])
        )
        return reference and self._qualified(reference, text)

    def _knows(self, word: str) -> bool:
        names = (self._people, self._titles, first_names())
        return word.lower() in self._identifiers or any(index.find(word) for index in names)

    def _by_identifier(self, token: re.Match[str]) -> AgentReference | None:
        word = token[1]
        if not (names := self._identifiers.get(word.lower())):
            return None
        kind: Kind = _kind_of_name(word) if word.replace("_", "").isalpha() else "identifier"
        return AgentReference(kind, token.end(), tuple(Entry((), (name,)) for name in names))

    def _by_display_name(self, tokens: list[re.Match[str]], case: Case) -> AgentReference | None:
        word = tokens[0][1]
        # The case tells "спроси Александра" from "спроси Александру"; a wrong one is forgiven
        # only where it cannot be somebody else's name.
        entries = self._people.find(word, case) or self._by_other_form(word, case)
        if not entries and case != "nominative" and not first_names().find(word, case):
            entries = self._people.find(word)
        length = 1
        for token in tokens[1:]:
            if not (narrowed := [e for e in entries if e in self._people.find(token[1])]):
                break
            entries, length = narrowed, length + 1
        # "Елена" will do for Елена Петрова, but "Code" will not for Code Reviewer.
        entries = [e for e in entries if len(e.words) <= length or _is_personal(e)]
        if not entries:
            return None
        return AgentReference(_kind_of_name(word), tokens[length - 1].end(), tuple(entries))

    def _by_other_form(self, word: str, case: Case) -> list[Entry]:
        """Елена for "Лену" or "Helen"."""
        full_names = first_names().find(word, case)
        return [
            entry
            for entry in (self._entries if full_names else ())
            if any(name in full_names for name in first_names().find(entry.words[0], "nominative"))
        ]

    def _by_title(self, tokens: list[re.Match[str]], case: Case) -> AgentReference | None:
        for length in range(min(len(tokens), 2), 0, -1):
            title = " ".join(token[1] for token in tokens[:length])
            for role in self._titles.find(title, case):
                agents = self._registry.with_role(role)
                entries = (Entry((), tuple(agent.name for agent in agents)),) if agents else ()
                return AgentReference("title", tokens[length - 1].end(), entries)
        return None

    def _by_untrusted_name(self, token: re.Match[str]) -> AgentReference | None:
        """A name that an agent gave itself reaches nobody, but it is no word of the question."""
        claimed = any(agent.display_name == token[1] for agent in self._registry.agents)
        return AgentReference("word", token.end()) if claimed else None

    def _qualified(self, reference: AgentReference, text: str) -> AgentReference:
        """Settle namesakes by what follows in brackets: "Елена (architect)"."""
        if not (qualifier := _QUALIFIER.match(text, reference.end)):
            return reference
        entries = tuple(
            entry
            for entry in reference.entries
            if any(_describes(qualifier[1], self._registry.by_name[name]) for name in entry.agents)
        )
        return AgentReference(reference.kind, qualifier.end(), entries) if entries else reference

    @cached_property
    def _identifiers(self) -> dict[str, list[str]]:
        exact: dict[str, list[str]] = {}
        short: dict[str, list[str]] = {}
        for agent in self._registry.agents:
            exact[agent.uid.lower()] = exact[agent.name.lower()] = [agent.name]
            short.setdefault(agent.uid[:SHORT_UID_CHARS].lower(), []).append(agent.name)
        return short | exact

    @cached_property
    def _entries(self) -> list[Entry]:
        named = self._registry.group_names()
        for agent in self._registry.agents:
            # An agent whose very name is "elena" answers to "Елену" as well.
            own = agent.name if agent.name.isalpha() else ""
            named.append((self._registry.human_name(agent) or own, (agent.name,)))
        words = [(tuple(_TOKEN.findall(name)), agents) for name, agents in named]
        return [Entry(name, agents) for name, agents in words if name and agents]

    @cached_property
    def _people(self) -> NameIndex[Entry]:
        return NameIndex((word, entry) for entry in self._entries for word in entry.words)

    @cached_property
    def _titles(self) -> NameIndex[str]:
        titles = {agent.role: [agent.role] for agent in self._registry.agents}
        titles |= read_toml("team/names")["titles"]
        return NameIndex((title, role) for role in titles for title in titles[role])


def _tokens(text: str, start: int) -> list[re.Match[str]]:
    tokens: list[re.Match[str]] = []
    while len(tokens) < _MAX_NAME_WORDS and (token := _TOKEN.match(text, start)):
        tokens.append(token)
        start = token.end()
    return tokens


def _unlisted(token: re.Match[str], case: Case) -> AgentReference | None:
    word = token[1]
    if _UNLISTED_IDENTIFIER.fullmatch(word):
        return AgentReference("stranger", token.end())
    if word.istitle() and first_names().find(word, case):
        return AgentReference("person", token.end())
    if looks_like_a_name(word) or first_names().find(word, case):
        return AgentReference("stranger", token.end())
    return None


def _kind_of_name(word: str) -> Kind:
    return "word" if word.isascii() and not first_names().find(word) else "person"


def _is_personal(entry: Entry) -> bool:
    return any(first_names().find(word, "nominative") for word in entry.words)


def _describes(qualifier: str, agent: Agent) -> bool:
    own = (agent.name.lower(), agent.uid.lower(), agent.role)
    return all(
        piece.strip().lower() in own or ("." not in piece and named_role(piece) == agent.role)
        for piece in qualifier.split(",")
    )
