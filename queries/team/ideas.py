"""Whether an idea says enough to be analysed, and what each role looks into."""

import re
from functools import cache, lru_cache
from typing import Any

from opora.data import read_toml
from opora.queries.contracts.evidence import RetrievalResult
from opora.queries.contracts.routing import Language, RetrievalConstraints, RouterResult, Term
from opora.queries.contracts.team import Role
from opora.queries.team.cues import Keywords, words_of

# One specific word is only a topic ("a startup in medicine"); two begin to say what is to be done.
MIN_SPECIFIC_WORDS = 2
# A role joins the analysis when the idea has this much of its vocabulary.
MIN_ROLE_SCORE = 0.6
# Much of an idea is new by nature, so related evidence may cover far less than an answer must.
MIN_RELATED_COVERAGE = 0.2
_TECHNICAL: tuple[Role, ...] = ("architect", "developer")


@lru_cache(maxsize=4096)
def specific_words(idea: str) -> frozenset[str]:
    return frozenset(word for word in words_of(idea) if len(word) > 1 and not _vague().find(word))


def is_complete(idea: str, earlier_ideas: tuple[str, ...]) -> bool:
    """An idea may add to the conversation's earlier ones, or only point at them."""
    words = specific_words(idea)
    if words or re.search(_ideas()["earlier"], idea, re.IGNORECASE):
        words = words.union(*map(specific_words, earlier_ideas))
    return len(words) >= MIN_SPECIFIC_WORDS


def roles_for(scores: dict[Role, float]) -> list[str]:
    """The roles that an idea needs, the most concerned first."""
    concerned = {role for role, score in scores.items() if score >= MIN_ROLE_SCORE}
    # An idea that is not plainly technical is about a product, and so needs the analyst.
    if concerned.isdisjoint(_TECHNICAL):
        concerned.add("business_analyst")
    ranked = sorted(concerned.union(_TECHNICAL), key=lambda role: (-scores[role], role))
    return list(ranked)


def task_of(role: str, language: Language) -> str:
    task: str = _side(role)[language]
    return task.format(role=role)


def search_of(role: str, idea: RouterResult) -> RouterResult:
    """The idea's route, turned into this role's search for related evidence."""
    side = _side(role)
    # What an idea names need not exist yet, so its names and paths are searched for as words.
    known = {term.word for term in idea.constraints.terms}
    named = [Term(word=name) for name in idea.constraints.symbols if name not in known]
    subject = [term for term in idea.constraints.terms if specific_words(term.word)]
    hints = [Term(word=word, distinctive=False) for word in side.get("terms", ())]
    constraints = RetrievalConstraints(
        terms=(*named, *subject, *hints), tests=side.get("tests", "demote")
    )
    return idea.model_copy(
        update={
            "intent": "IDEA_ANALYSIS",
            "sub_intent": side["sub_intent"],
            "layers": tuple(side["layers"]),
            "path_scope": (),
            "constraints": constraints,
        }
    )


def is_related(retrieval: RetrievalResult) -> bool:
    """Whether what a role's search found is worth bringing to the analysis."""
    covers_enough = retrieval.coverage is None or retrieval.coverage >= MIN_RELATED_COVERAGE
    return covers_enough and bool(retrieval.evidence)


def _ideas() -> Any:
    return read_toml("team/coordinator")["ideas"]


def _side(role: str) -> Any:
    return _ideas()["roles"].get(role) or _ideas()["roles"]["other"]


@cache
def _vague() -> Keywords:
    return Keywords(("vague", 1, word) for word in _ideas()["vague"].split())
