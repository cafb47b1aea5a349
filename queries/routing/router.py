"""IntentRouterV2: reads a question, weighs its cues, and says what to retrieve."""

from functools import cached_property

from opora.layers.ids import digest
from opora.queries.contracts.routing import Question, RouterResult
from opora.queries.routing import conversation
from opora.queries.routing.constraints import constrain
from opora.queries.routing.conversation import Unsaid
from opora.queries.routing.cues import CueReader
from opora.queries.routing.decision import Decision, decide
from opora.queries.routing.glossary import Glossary
from opora.queries.routing.lexicon import Lexicon, is_class, read_classes
from opora.queries.routing.matching import CueMatcher
from opora.queries.routing.plans import PLANS
from opora.queries.routing.reading import Reader, Reading
from opora.queries.routing.settings import RouterSettings
from opora.queries.routing.subject import Subject, find_subject
from opora.queries.routing.terms import TermFinder
from opora.queries.routing.tokens import SHAPES, Tokenizer
from opora.queries.routing.vocabulary import Vocabulary

NAME = "IntentRouterV2"
# What a [cues SIGNAL] section may speak for. docs/routing.md explains each.
SIGNALS = (
    *PLANS,
    *("negated", "phrasing", "about_tests", "possible_symbol", "main_symbol", "path", "line"),
    *("flow_start", "flow_end", "http_method", "reads", "writes"),
    *("entrypoint:", "relation:", "fact:"),
    *("pronoun", "empty_pronoun", "ellipsis", "new_topic", "current_file"),
)
# With nothing to look for, the sub-intent hardly matters.
NO_SUBJECT_CONFIDENCE = 0.2
INHERITED_CONFIDENCE = 0.7


class IntentRouterV2:
    def __init__(self, settings: RouterSettings | None = None) -> None:
        settings = settings or RouterSettings()
        self._thresholds = settings.thresholds
        self._vocabulary = Vocabulary(settings.vocabulary)
        self._glossary = Glossary(self._vocabulary)
        if settings.vocabulary:
            self._glossary.check()
        classes = read_classes(self._vocabulary)
        matcher = CueMatcher(CueReader(classes, SHAPES).read(self._vocabulary, SIGNALS))
        self._lexicon = Lexicon(classes, [mark for mark in matcher.marks if not is_class(mark)])
        tokenizer = Tokenizer(self._lexicon, self._correct_typo)
        self._reader = Reader(tokenizer, matcher, self._thresholds.long_question_words)
        self._terms = TermFinder(self._glossary, self._thresholds.max_terms)

    @cached_property
    def version(self) -> str:
        return f"{NAME}+{digest(self._vocabulary.digest(), self._thresholds.model_dump())[:12]}"

    def route(self, question: Question) -> RouterResult:
        reading = self._reader.read(question.text)
        decision = decide(reading.matches, self._thresholds)
        subject = find_subject(reading, decision.sub_intent, self._terms)
        if question.current_file and reading.matches.holds("current_file"):
            conversation.take_current_file(subject, question.current_file)
        unsaid = conversation.what_is_unsaid(reading, decision, subject)
        previous = question.previous
        if unsaid is not Unsaid.NOTHING and previous and conversation.can_be_followed(previous):
            return self._follow_up(reading, decision, subject, unsaid, previous)
        if unsaid is Unsaid.SUBJECT and question.current_file and subject.is_empty:
            conversation.take_current_file(subject, question.current_file)
        result = _result(reading, decision, subject, self_contained=unsaid is Unsaid.NOTHING)
        if previous is None:
            return result
        return result.model_copy(update={"conversation_mode": result.mode_after(previous)})

    def _follow_up(
        self,
        reading: Reading,
        decision: Decision,
        subject: Subject,
        unsaid: Unsaid,
        previous: RouterResult,
    ) -> RouterResult:
        reasons = (*decision.reasons, f"{unsaid.value} from the previous turn")
        is_vague = decision.sub_intent == "GENERAL_QA"
        repeats = unsaid is Unsaid.SUB_INTENT or (is_vague and reading.matches.holds("ellipsis"))
        if repeats:
            decision = Decision(previous.sub_intent, 0, INHERITED_CONFIDENCE, reasons)
            subject = find_subject(reading, previous.sub_intent, self._terms)
        if unsaid is Unsaid.SUBJECT:
            conversation.take_subject(subject, previous)
            if is_vague and not repeats and (subject.symbols or subject.paths):
                decision = Decision("EXPLAIN", 0, INHERITED_CONFIDENCE, reasons)
        result = _result(reading, decision._replace(reasons=reasons), subject, self_contained=False)
        update: dict[str, object] = {"conversation_mode": "CONTINUE"}
        if repeats:
            update["constraints"] = conversation.take_qualifiers(result.constraints, previous)
            update["layers"] = tuple(dict.fromkeys((*result.layers, *previous.layers)))
        return result.model_copy(update=update)

    def _correct_typo(self, word: str) -> str | None:
        if len(word) < self._thresholds.typo_min_letters or self._glossary.lists(word):
            return None
        return self._lexicon.corrected(word)


def _result(
    reading: Reading, decision: Decision, subject: Subject, self_contained: bool
) -> RouterResult:
    plan = PLANS[decision.sub_intent]
    constraints = constrain(reading, decision.sub_intent, subject)
    is_blank = decision.sub_intent == "GENERAL_QA" and not subject.terms and not subject.is_named
    return RouterResult(
        domain=plan.domain,
        intent=plan.intent,
        sub_intent=decision.sub_intent,
        layers=(*plan.layers, "C6") if constraints.fact_kinds else plan.layers,
        confidence=NO_SUBJECT_CONFIDENCE if is_blank else decision.confidence,
        keyword_hints=subject.keyword_hints,
        path_scope=subject.paths,
        constraints=constraints,
        language=reading.language,
        reasons=decision.reasons,
        self_contained=self_contained,
    )
