"""Whether a statement that the code contradicts is the answer's fault, and if not, why not."""

from opora.queries.audit.claims import Ruling, Status
from opora.queries.audit.codebase import Codebase, holds
from opora.queries.audit.cues import cue, library_names
from opora.queries.audit.faults import MIN_CHANCE_OF_A_FAULT, chance_of_a_fault
from opora.queries.audit.reading import Answer, Mention
from opora.queries.audit.signs import signs_of, stance_behind
from opora.queries.audit.stance import stance_of
from opora.queries.audit.statements import Statement
from opora.queries.audit.wording import advises

# The others are of real things, which are so seldom proposed that no weights could be fitted.
WEIGHED = ("path", "symbol", "variable", "table", "column", "route", "command", "quote", "denial")
_REASONS = {
    "proposed": "proposed",
    "library": "a library's or a tool's",
    "absent": "said not to be there",
    "absent_there": "said not to be there",
    "example": "an example",
    "former": "said of an earlier version",
}


def excuse(said: Statement, ruling: Ruling, answer: Answer, code: Codebase) -> Ruling | None:
    """The ruling that takes the place of a false one, if any."""
    if said.kind == "lines":
        return None  # its check has weighed it
    if said.kind != "denial" and _is_of_the_past(said.subject):
        return Ruling("unchecked", _REASONS["former"])
    if said.kind not in WEIGHED:
        reason = _why_not_placed(said)
        return Ruling("unchecked", reason) if reason else None
    if said.kind != "denial" and _is_the_askers(said.subject):
        return Ruling("unchecked", "the asker's own")
    if (
        said.kind == "path"
        and said.text.endswith("/")
        and cue("<filled>").search(said.subject.before)
    ):
        return Ruling("unchecked", "made by a program")
    fault = chance_of_a_fault(signs_of(said, ruling, answer, code))
    if fault >= MIN_CHANCE_OF_A_FAULT:
        return None
    doubt = f"the chance that it is a false claim is {fault:.2f}"
    if said.kind == "denial":
        return Ruling(
            "unchecked", f"it exists, but may not be what is denied; {doubt}", ruling.place
        )
    stance = max(_REASONS, key=stance_behind(said, answer).__getitem__)
    stance = "library" if said.subject.term.last_name in library_names() else stance
    status: Status = "external" if stance == "library" and said.kind != "quote" else "unchecked"
    return Ruling(status, f"{_REASONS[stance]}; {doubt}")


def _is_of_the_past(mention: Mention) -> bool:
    """Too rare a wording for the weights to be sure of."""
    opening = mention.before[mention.clause[0] :]
    return bool(cue("(?<!is )(?<!are )<past>(?! обычного| чем)").search(opening))


def _is_the_askers(mention: Mention) -> bool:
    """To explain a class only because someone asked about it is to invent it all the same."""
    question = mention.sentence.question
    return holds(question, mention.term.value) and bool(
        "\n" in question or cue("<askers_own>").search(question.lower())
    )


def _why_not_placed(said: Statement) -> str | None:
    """Both things are real, so all that can be in doubt is whether the one is in the other now."""
    assert said.holder
    name, chances = said.subject, stance_of(said.subject)
    if chances["absent_there"] > chances["claimed"]:
        return _REASONS["absent_there"]
    first, last = sorted((name, said.holder), key=lambda mention: mention.start)
    is_together = first.sentence is last.sentence
    # Advice about something else may come first: "you can pass a path, § in § tells which".
    start = max(first.clause[0], first.before[:-3].rfind(", ")) if is_together else last.clause[0]
    words = cue("<seeing>|<altering>").sub("§", last.sentence.words[start : last.at])
    is_a_source = first is name and cue("<defined>").search(last.before[-25:])
    is_a_place = first is name and cue(r"\b(?:in|of|at|to|from|в|из) $").search(name.before)
    is_advice = advises(words) or cue(r"<proposal>|<making>|^\W*<order> ").search(words)
    return "proposed" if is_advice and not is_a_source and not is_a_place else None
