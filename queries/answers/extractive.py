"""The answer that needs no model: what is missing, then the evidence in its sub-intent's shape."""

from collections.abc import Callable

from opora.queries.answers import shapes
from opora.queries.answers.flow import trace_flow
from opora.queries.answers.phrases import phrases_for
from opora.queries.answers.sheet import Sheet
from opora.queries.answers.shortfalls import say_what_is_missing
from opora.queries.contracts.answers import AnswerSynthesisInput
from opora.queries.contracts.routing import SubIntent

SHAPES: dict[SubIntent, Callable[[Sheet], None]] = {
    "OPEN_FILE": shapes.open_file,
    "EXPLAIN": shapes.explain,
    "FIND_TESTS": shapes.find_tests,
    "FIND_ENTRYPOINTS": shapes.find_entrypoints,
    "FIND_USAGES": shapes.find_usages,
    "TRACE_FLOW": trace_flow,
    "FIND_DOCS": shapes.find_docs,
}


def extractive_answer(synthesis: AnswerSynthesisInput) -> str:
    """Markdown in the question's language, citing `path:first-last` for all that it shows."""
    bundle = synthesis.bundle
    sheet = Sheet(bundle, phrases_for(synthesis.language))
    say_what_is_missing(sheet)
    if bundle.gate.verdict == "insufficient":
        # Whatever else was found did not pass the gate, and would read as an answer.
        shapes.locate_target(sheet)
    else:
        shape = SHAPES.get(bundle.sub_intent, shapes.general)
        (shapes.lacking if bundle.constraints.lacking else shape)(sheet)
        sheet.list_the_rest()
    return sheet.text() or sheet.say("nothing_to_show")


def what_is_missing(synthesis: AnswerSynthesisInput) -> str:
    """The caveat that opens the extractive answer. Empty when there is none."""
    sheet = Sheet(synthesis.bundle, phrases_for(synthesis.language))
    say_what_is_missing(sheet)
    return sheet.text()
