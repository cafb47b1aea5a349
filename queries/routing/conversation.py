"""Follow-ups: what a question leaves unsaid, and takes from the turn before or the open file."""

from enum import Enum

from opora.queries.contracts.routing import RetrievalConstraints, RouterResult
from opora.queries.routing.decision import Decision
from opora.queries.routing.reading import Reading
from opora.queries.routing.shapes import tidy_path
from opora.queries.routing.subject import Subject

# These neither need a subject from an earlier turn, nor leave one for a later turn.
_STANDALONE = ("ROLL_CALL", "ANALYZE_IDEA")
# A cue of this weight asks for something in so many words; a bare name is lighter.
EXPLICIT_WEIGHT = 4
_QUALIFIERS = ("http_methods", "entrypoint_kinds", "relation_kinds", "fact_kinds", "fact_access")


class Unsaid(Enum):
    NOTHING = "nothing"
    SUBJECT = "subject"  # "а тесты на него?"
    SUB_INTENT = "sub-intent"  # "а для Cart?"


def what_is_unsaid(reading: Reading, decision: Decision, subject: Subject) -> Unsaid:
    """Judged from the question alone, which is what lets a route promise to be self-contained."""
    matches = reading.matches
    if decision.sub_intent in _STANDALONE or matches.holds("new_topic"):
        return Unsaid.NOTHING
    if not subject.is_named and _points_back(reading):
        return Unsaid.SUBJECT
    if subject.is_empty:
        # Asking for the endpoints needs no subject, and "thanks" has no use for one.
        is_small_talk = decision.sub_intent == "GENERAL_QA" and not _has_words(reading)
        is_whole = decision.sub_intent == "FIND_ENTRYPOINTS" and not matches.holds("ellipsis")
        return Unsaid.NOTHING if is_small_talk or is_whole else Unsaid.SUBJECT
    is_explicit = decision.score >= EXPLICIT_WEIGHT and not subject.paths
    if matches.holds("ellipsis") and not is_explicit:
        return Unsaid.SUB_INTENT
    return Unsaid.NOTHING


def _has_words(reading: Reading) -> bool:
    return any(token.kind != "sign" for token in reading.tokens)


def _points_back(reading: Reading) -> bool:
    """Whether a pronoun comes before any word that it could stand for."""
    matches = reading.matches
    pronouns = set(matches.captured("pronoun")) - set(matches.captured("empty_pronoun"))
    if not pronouns:
        return False
    before = reading.tokens[: min(pronouns)]
    clause_starts = [at for at, token in enumerate(before) if token.kind == "sign"]
    earlier_clauses = before[: clause_starts[-1]]
    words = [t for t in before if "WORD" in t.marks and "EVERYDAY" not in t.marks]
    return len(words) < 3 and not any(token in earlier_clauses for token in words)


def can_be_followed(previous: RouterResult) -> bool:
    return previous.sub_intent not in _STANDALONE


def take_subject(subject: Subject, previous: RouterResult) -> None:
    earlier = previous.constraints
    subject.symbols, subject.paths, subject.url = earlier.symbols, previous.path_scope, earlier.url
    subject.line = subject.line or earlier.line
    subject.frames = earlier.frames
    subject.possible_symbols = earlier.possible_symbols or subject.possible_symbols
    subject.phrases = subject.phrases or earlier.phrases
    # Beside a name, the earlier words were a remark on it; without one, they were the subject.
    names = {name.lower() for name in (*earlier.symbols, *earlier.possible_symbols)}
    kept = [t for t in earlier.terms if not subject.is_named or t.word.lower() in names]
    subject.terms = tuple({term.word: term for term in (*kept, *subject.terms)}.values())


def take_qualifiers(own: RetrievalConstraints, previous: RouterResult) -> RetrievalConstraints:
    """After "who writes to orders?", the question "and users?" is about writes too."""
    earlier = previous.constraints
    unset = [field for field in _QUALIFIERS if not getattr(own, field)]
    return own.model_copy(update={field: getattr(earlier, field) for field in unset})


def take_current_file(subject: Subject, current_file: str) -> None:
    subject.paths = subject.paths or (tidy_path(current_file.strip()),)
