"""What retrieval is asked for, what it finds, and what the gate makes of that."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from msgspec import field, structs

from opora.queries.contracts.base import Record
from opora.queries.contracts.routing import Layer, RouterResult

Verdict = Literal["sufficient", "partial", "insufficient"]
# The part that an item plays in an answer. docs/internals/retrieval.md gives its fields.
Part = Literal[
    "file",
    "definition",
    "member",
    "candidate",
    "usage",
    "callee",
    "test",
    "entrypoint",
    "hop",
    "fact",
    "doc",
    "match",
]
TargetKind = Literal["symbol", "path", "url", "fact", "phrase"]
# "mentioned": the repository has the name in its text, but defines nothing by it.
TargetStatus = Literal["found", "mentioned", "ambiguous", "misspelt", "absent"]
FailureReason = Literal[
    "router_low_confidence",
    "target_symbol_not_found",
    "path_scope_empty",
    "layer_c1_empty",
    "layer_c2_empty",
    "test_mapping_not_found",
    "insufficient_code_evidence",
    "target_not_named",
    "target_misspelt",
    "target_ambiguous",
    "target_not_defined",
    "file_not_indexed",
    "phrase_not_found",
    "test_mapping_weak",
    "uses_unresolved",
    "entrypoint_not_found",
    "flow_not_found",
    "fact_not_found",
    "docs_not_found",
    "terms_not_covered",
    "subject_not_attested",
    "unlikely_to_answer",
    "files_not_analysed",
    "router_not_read",
    "not_a_question",
    "none_lacking",
    "lines_not_found",
    "no_lines_chosen",
]
# Of questions across repositories, and about their history. queries/company words these.
CompanyReason = Literal[
    "repository_ambiguous", "owners_not_found", "history_not_found", "target_removed"
]


class RetrievalRequest(Record, frozen=True, kw_only=True):
    question: str
    route: RouterResult
    current_file: str | None = None
    # What a model says that the code would call the subject.
    search_terms: tuple[str, ...] = ()


@dataclass(slots=True, kw_only=True)
class Evidence:
    """A plain record: a replay makes a dozen for each question, all from the index's own rows."""

    layer: Layer
    part: Part
    path: str
    start_line: int
    end_line: int
    text: str  # exactly those lines of the file
    score: float  # 0 to 1
    symbol_id: str | None = None
    title: str = ""  # a qualified name, "POST /orders", or a section's headings
    kind: str = ""  # the kind column of the item's own layer
    detail: str = ""  # a definition's doc, a fact's value, a test mapping's reason, a hop's callee
    ranked_by: str = ""  # why it stands where it does
    signature: str = ""  # of a definition, member or candidate
    omitted_lines: int = 0  # after end_line, of the definition, section or file
    chain: int = 0  # hops with the same number are one path, in order
    best_line: int = 0  # of a ranked passage: the line that has most of the question
    # Empty for the repository that was asked, and its snapshot.
    repo: str = ""
    snapshot_id: str = ""
    # That the ranker scored, by name, less the zeros. Short decimals take a quarter of the room.
    features: dict[str, float] | None = None


class Target(Record, frozen=True, kw_only=True):
    """Something that the question names, and what the index has under that name."""

    asked: str
    kind: TargetKind
    status: TargetStatus
    # The match; or the candidates of an ambiguous name; or the suggestions for a misspelt one.
    matches: tuple[str, ...] = ()
    # How one of several namesakes was chosen; or why a file that exists has no text.
    note: str = ""
    # False for a name in passing: without it the question can still be answered in part.
    essential: bool = True


class LayerHits(Record, frozen=True, kw_only=True):
    layer: Layer
    hits: int  # before the list of evidence was cut to its limit


class Attestation(Record, frozen=True, kw_only=True):
    """Four signs, each from 0 to 1, that a subject's words do not stand together by chance."""

    titles: float  # how much of the subject the first passages have in their names and headings
    agreement: float  # how much of it the best passages cover, taken together
    association: float  # how much more often than by chance its words meet in the repository
    specificity: float  # how many of its words the best passage has: few can be an accident

    def __iter__(self) -> Iterator[tuple[str, float]]:
        return iter(structs.asdict(self).items())

    @property
    def strength(self) -> float:
        return round((self.titles + self.agreement + self.association + self.specificity) / 4, 3)


class RetrievalResult(Record, frozen=True, kw_only=True):
    targets: tuple[Target, ...] = ()
    evidence: tuple[Evidence, ...] = ()  # best first
    layers: tuple[LayerHits, ...] = ()  # every layer that was read, empty ones too
    totals: dict[Part, int] = field(default_factory=dict)  # of each part, before the cut
    # For a subject given in words: the share of it that the best evidence covers, and the rest.
    coverage: float | None = None
    uncovered_terms: tuple[str, ...] = ()
    unknown_terms: tuple[str, ...] = ()  # of the rest, those that are nowhere in the repository
    attestation: Attestation | None = None
    # Whether the answer is passages ranked for a subject in words, rather than what was looked up.
    is_ranked: bool = False
    # Features for the gate's estimate, and the chance of each kind of answer being wanted.
    signs: dict[str, float] = field(default_factory=dict)
    kinds: dict[str, float] = field(default_factory=dict)
    answerable_odds: float = 0.0  # log-odds, from the question's wording alone
    # Where more of the answer may lie: files that a fault cost, and frameworks with no rules here.
    unread_files: tuple[str, ...] = ()
    unread_frameworks: tuple[str, ...] = ()
    # Set where this is from a general search beside the question's own route: that search's.
    general_route: RouterResult | None = None

    @property
    def searched_generally(self) -> bool:
        return self.general_route is not None


class GateCheck(Record, frozen=True, kw_only=True):
    name: str
    passed: bool
    detail: str = ""


class GateDecision(Record, frozen=True, kw_only=True):
    verdict: Verdict
    failure_reasons: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()  # the names, paths or terms that were not found
    checks: tuple[GateCheck, ...] = ()
    # The figure, 0 to 1, that the gate held against its threshold; 0 or 1 where it has none.
    support: float = 0.0
    attestation: float | None = None  # its strength, for a subject in words
    # The estimated chance that the leading evidence answers the question, whatever the verdict.
    p_right: float | None = None
    # What the weightiest features add to its log-odds.
    factors: dict[str, float] = field(default_factory=dict)
    # Whether `sufficient_p_right` applies; and if so, whether in place of `sufficient_coverage`.
    is_estimated: bool = False
    is_ranked: bool = False
