"""What a router is given, and what it decides."""

from __future__ import annotations

from typing import Literal, Protocol

from pydantic import Field

from opora.queries.contracts.base import Contract

Domain = Literal["code", "docs", "general"]
Intent = Literal["CODE_QA", "DOCS_QA", "IDEA_ANALYSIS", "TEAM"]
SubIntent = Literal[
    "OPEN_FILE",
    "EXPLAIN",
    "FIND_TESTS",
    "FIND_ENTRYPOINTS",
    "FIND_USAGES",
    "TRACE_FLOW",
    "FIND_DOCS",
    "GENERAL_QA",
    "ANALYZE_IDEA",
    "ROLL_CALL",
    "FIND_OWNERS",
    "FIND_CHANGES",
    "FIND_IMPACT",
    "CHANGE_CODE",
    "CHATTER",
]
Layer = Literal["C0", "C1", "C2", "C3", "C4", "C5", "C6", "D0", "D1", "D2", "D3", "D4", "D5", "D6"]
ConversationMode = Literal["START", "CONTINUE", "SWITCH"]
Lacking = Literal["tests", "docs", "uses"]
Language = Literal["en", "ru"]

SURE_CONFIDENCE = 0.9


class Term(Contract):
    """A word or fixed phrase of the question's subject."""

    word: str
    # What code and docs may call it instead, best first: translations and synonyms.
    alternatives: tuple[str, ...] = ()
    # Guessed Latin spellings of a Russian word that the glossary lacks, to be matched loosely.
    spellings: tuple[str, ...] = ()
    # An everyday word helps to rank, but evidence need not contain it.
    distinctive: bool = True


class Frame(Contract):
    """One call in a pasted traceback."""

    path: str
    line: int | None = None
    function: str | None = None


class RetrievalConstraints(Contract):
    # Names written as code (`get_user`, Cart.total), the one asked about first. They must exist.
    symbols: tuple[str, ...] = ()
    # Plain words that stand where a name would ("what does checkout do"). They may be prose.
    possible_symbols: tuple[str, ...] = ()
    # The subject in words, without the phrasing that chose the sub-intent.
    terms: tuple[Term, ...] = ()
    # Quoted text to look for as written, such as an error message.
    phrases: tuple[str, ...] = ()
    # A line of the first file in path_scope, from a traceback or from "app.py:40".
    line: int | None = None
    # A traceback's calls, likeliest first. `symbols`, `line` and path_scope hold only the first.
    frames: tuple[Frame, ...] = ()
    url: str | None = None
    http_methods: tuple[str, ...] = ()
    entrypoint_kinds: tuple[str, ...] = ()  # of C3
    relation_kinds: tuple[str, ...] = ()  # of C2; none means any use
    fact_kinds: tuple[str, ...] = ()  # of C6
    fact_access: Literal["read", "write"] | None = None
    # Where a traced flow must arrive.
    flow_end: str | None = None
    tests: Literal["exclude", "demote", "prefer"] = "demote"
    # A long text with pasted code or output, whose names and paths may be the writer's own.
    is_report: bool = False
    # What the things asked for must be without: "endpoints with no tests".
    lacking: Lacking | None = None


class RouterResult(Contract):
    domain: Domain
    intent: Intent
    sub_intent: SubIntent
    layers: tuple[Layer, ...]
    confidence: float = Field(ge=0, le=1)
    keyword_hints: tuple[str, ...] = ()
    # Files and folders as the question gave them, possibly partial, with forward slashes.
    path_scope: tuple[str, ...] = ()
    conversation_mode: ConversationMode = "START"
    constraints: RetrievalConstraints = Field(default_factory=RetrievalConstraints)
    language: Language = "en"
    # The cues that decided the sub-intent, for diagnostics.
    reasons: tuple[str, ...] = ()
    # A promise that earlier turns can change only conversation_mode, and that only by having
    # the same `subject` or another. Replay then works the question out once for all of them.
    self_contained: bool = False
    # The route may be a misreading, so a general search may run too: the better evidence wins.
    general_search: bool = False

    @property
    def is_doubtful(self) -> bool:
        """Whether even what this route finds must compete with a general search."""
        is_unsure = self.confidence < SURE_CONFIDENCE or self.constraints.is_report
        return self.general_search and is_unsure

    @property
    def is_for_an_idea(self) -> bool:
        """Whether it only gathers a few related passages, as each role does for an idea."""
        return self.intent == "IDEA_ANALYSIS"

    @property
    def subject(self) -> str:
        """What the question is about, for telling a continued topic from a new one."""
        named = self.constraints.symbols or self.path_scope or self.keyword_hints
        return named[0].lower() if named else ""

    def mode_after(self, previous: RouterResult | None) -> ConversationMode:
        """The conversation_mode of a self-contained question that follows `previous`."""
        if previous is None:
            return "START"
        return "CONTINUE" if self.subject and self.subject == previous.subject else "SWITCH"


class Question(Contract):
    text: str
    current_file: str | None = None
    # The route of the conversation's previous turn.
    previous: RouterResult | None = None


class Router(Protocol):
    """What a team's own router implements. The same question must give the same result."""

    @property
    def version(self) -> str: ...

    def route(self, question: Question) -> RouterResult: ...
