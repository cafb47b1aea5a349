"""IntentRouterV2: reads a question, weighs its cues, and says what to retrieve."""

from dataclasses import replace
from functools import cached_property

from opora.layers.core.ids import digest
from opora.queries.contracts.routing import (
    Layer,
    Question,
    RouterResult,
    SubIntent,
)
from opora.queries.routing import conversation
from opora.queries.routing.constraints import constrain
from opora.queries.routing.conversation import Unsaid
from opora.queries.routing.decision import FALLBACK_CONFIDENCE, USUAL_SCORE, Decider, Decision
from opora.queries.routing.marking import Marker
from opora.queries.routing.parsing import Reader, Reading
from opora.queries.routing.plans import BY_CUES_ALONE, PLANS, TEAM_TALK
from opora.queries.routing.settings import RouterSettings
from opora.queries.routing.shapes import tidy_path
from opora.queries.routing.subject import Subject, find_subject
from opora.queries.routing.terms import TermFinder
from opora.queries.routing.tokenizer import Tokenizer
from opora.queries.text.cues import CueReader, read_classes
from opora.queries.text.glossary import Glossary
from opora.queries.text.lexicon import Lexicon, is_class
from opora.queries.text.matching import CueMatcher
from opora.queries.text.vocabulary import Vocabulary

NAME = "IntentRouterV2"
# What a [cues SIGNAL] section may speak for. docs/internals/router.md explains each.
SIGNALS = (
    *PLANS,
    *("negated", "not_a_cue", "plain_name", "cues_alone"),
    *("phrasing", "phrasing:", "about_tests"),
    *("possible_symbol", "main_symbol", "path", "folder", "slashed_path", "line"),
    *("flow_start", "flow_end", "http_method"),
    *("entrypoint:", "relation:", "fact:", "lacking:", "reads", "writes"),
    *("pronoun", "pronoun_with_name", "empty_pronoun"),
    *("ellipsis", "amendment", "new_topic", "current_file"),
)
# With no cue and nothing to look for, the route is a formality.
BLANK_CONFIDENCE = 0.2
INHERITED_CONFIDENCE = 0.7
CLOSE_CALL_CONFIDENCE = 0.7
PLAIN_CONFIDENCE = 0.95
TERMS_OF_A_LONG_QUESTION = 5
# A long report is never taken for one of these.
_NOT_OF_A_REPORT = set(BY_CUES_ALONE) - {"ANALYZE_IDEA"}
# The layers that show what has no test, no use or no mention in the documents.
_OF_THE_LACKING: tuple[Layer, ...] = ("C1", "C2", "C3", "C5", "D6")


class IntentRouterV2:
    def __init__(self, settings: RouterSettings | None = None) -> None:
        settings = settings or RouterSettings()
        self._thresholds = settings.thresholds
        self._vocabulary = Vocabulary(settings.vocabulary)
        glossary = Glossary(self._vocabulary)
        if settings.vocabulary:
            glossary.check()
        classes = read_classes(self._vocabulary)
        matcher = CueMatcher(CueReader(classes).read(self._vocabulary, SIGNALS))
        lexicon = Lexicon(classes, [mark for mark in matcher.marks if not is_class(mark)])
        tokenizer = Tokenizer(lexicon, Marker(lexicon, glossary, self._thresholds.typo_min_letters))
        self.reader = Reader(tokenizer, matcher, self._thresholds)
        self.decider = Decider(self._thresholds, settings.weights)
        self._terms = TermFinder(glossary, self._thresholds.max_terms)

    @cached_property
    def version(self) -> str:
        weights = self.decider.weights.text
        rules = digest(self._vocabulary.digest(), weights, self._thresholds.model_dump())
        return f"{NAME}+{rules[:12]}"

    def route(self, question: Question) -> RouterResult:
        reading = self.reader.read(question.text)
        decision, subject = self._decide(reading)
        had_no_subject = subject.is_empty
        if reading.matches.holds("current_file"):
            subject = _in_file(subject, question.current_file)
        unsaid = conversation.what_is_unsaid(reading, decision, subject)
        previous = question.previous
        if decision.sub_intent == "CHATTER":
            return conversation.route_chatter(previous, reading, decision)
        if previous and (follow_up := self._follow_up(previous, reading, decision, unsaid)):
            return follow_up
        if unsaid is Unsaid.SUBJECT and subject.is_empty:
            subject = _in_file(subject, question.current_file)
        if had_no_subject and subject.paths and decision.sub_intent == "GENERAL_QA":
            decision = Decision(
                "EXPLAIN", 0, FALLBACK_CONFIDENCE, ("no subject but the open file",)
            )
        route = _route(reading, decision, subject, self_contained=unsaid is Unsaid.NOTHING)
        if previous:
            return route.model_copy(update={"conversation_mode": route.mode_after(previous)})
        return route

    def route_as(self, sub_intent: SubIntent, text: str) -> RouterResult:
        """The route of a text whose sub-intent was decided elsewhere."""
        reading = self.reader.read(text)
        subject = find_subject(reading, sub_intent, self._terms)
        return _route(reading, Decision(sub_intent, 0, 1, ()), subject, self_contained=False)

    def _decide(self, reading: Reading) -> tuple[Decision, Subject]:
        decision = self.decider.decide(reading)
        if reading.is_report and decision.sub_intent in _NOT_OF_A_REPORT:
            # A report's title reads like an order, and its text has a phrase of any kind.
            decision = Decision("GENERAL_QA", 0, FALLBACK_CONFIDENCE, ("a long report",))
        subject = find_subject(reading, decision.sub_intent, self._terms)
        is_vague = subject.is_empty and decision.sub_intent == "GENERAL_QA"
        points_elsewhere = reading.matches.holds("current_file") or reading.matches.holds("pronoun")
        if not (is_vague or points_elsewhere):
            return decision, subject
        # Weights are learnt on questions that say what they are about, and "this file" does not.
        by_cues = self.decider.weigh(reading).decision
        if by_cues == decision:
            return decision, subject
        its_subject = find_subject(reading, by_cues.sub_intent, self._terms)
        return (by_cues, its_subject) if its_subject.is_empty else (decision, subject)

    def _follow_up(
        self, previous: RouterResult, reading: Reading, own: Decision, unsaid: Unsaid
    ) -> RouterResult | None:
        sub_intent = conversation.sub_intent_after(previous, reading, own.sub_intent, unsaid)
        if sub_intent is None:
            return None
        confidence = own.confidence if sub_intent == own.sub_intent else INHERITED_CONFIDENCE
        reasons = (*own.reasons, f"{unsaid.value} from the previous turn")
        subject = find_subject(reading, sub_intent, self._terms)
        if sub_intent == "TRACE_FLOW" and unsaid is Unsaid.SUBJECT and subject.symbols:
            subject = replace(subject, symbols=(), flow_end=subject.symbols[-1])
        subject = conversation.subject_after(previous, subject, unsaid)
        route = _route(reading, Decision(sub_intent, 0, confidence, reasons), subject, False)
        update: dict[str, object] = {"conversation_mode": "CONTINUE"}
        if unsaid is Unsaid.SUB_INTENT:
            update["constraints"] = conversation.with_qualifiers(route.constraints, previous)
            update["layers"] = tuple(dict.fromkeys((*route.layers, *previous.layers)))
        return route.model_copy(update=update)


def _in_file(subject: Subject, current_file: str | None) -> Subject:
    path = tidy_path((current_file or "").strip())
    return replace(subject, paths=(path,)) if path and not subject.paths else subject


def _may_be_misread(reading: Reading, decision: Decision, subject: Subject) -> bool:
    """A stray word can choose a route: in a long text, a close call, or a question with no name."""
    if decision.sub_intent in ("GENERAL_QA", "CHANGE_CODE", *TEAM_TALK):
        return False
    if reading.is_report:
        return True
    if decision.sub_intent in ("FIND_TESTS", "FIND_DOCS") and _is_plain(decision, subject):
        return False  # code is no answer to a plain request for tests or documents
    says_more = sum([term.distinctive for term in subject.terms]) >= TERMS_OF_A_LONG_QUESTION
    is_close_call = len(subject.terms) > 2 and decision.confidence <= CLOSE_CALL_CONFIDENCE
    is_in_words = not (subject.is_named or subject.is_empty)
    return not reading.traceback.frames and (says_more or is_in_words or is_close_call)


def _is_plain(decision: Decision, subject: Subject) -> bool:
    """A clear call; or a usual way of asking, with one word of subject that stands as a name."""
    is_one_name = len(subject.terms) == 1 and bool(subject.possible_symbols)
    return decision.confidence > PLAIN_CONFIDENCE or (is_one_name and decision.score >= USUAL_SCORE)


def _route(
    reading: Reading, decision: Decision, subject: Subject, self_contained: bool
) -> RouterResult:
    plan = PLANS[decision.sub_intent]
    constraints = constrain(reading, decision.sub_intent, subject)
    further = _OF_THE_LACKING if constraints.lacking else ("C6",) if constraints.fact_kinds else ()
    has_aim = subject.terms or subject.is_named or constraints.lacking
    is_blank = decision.sub_intent == "GENERAL_QA" and not has_aim
    return RouterResult(
        domain=plan.domain,
        intent=plan.intent,
        sub_intent=decision.sub_intent,
        layers=tuple(dict.fromkeys((*plan.layers, *further))),
        confidence=BLANK_CONFIDENCE if is_blank else decision.confidence,
        keyword_hints=subject.keyword_hints,
        path_scope=subject.paths,
        constraints=constraints,
        language=reading.language,
        reasons=decision.reasons,
        self_contained=self_contained,
        general_search=not constraints.lacking and _may_be_misread(reading, decision, subject),
    )
