"""The answer that needs no model: what is missing, then the evidence in its sub-intent's shape."""

from opora.queries.answers.phrases import phrases_for
from opora.queries.answers.shapes import SHAPES, general
from opora.queries.answers.sheet import Sheet
from opora.queries.answers.shortfalls import say_what_is_missing
from opora.queries.contracts.answers import AnswerSynthesisInput


def extractive_answer(synthesis: AnswerSynthesisInput) -> str:
    """Markdown in the question's language, citing `path:first-last` for all that it shows."""
    bundle = synthesis.bundle
    sheet = Sheet(bundle, phrases_for(synthesis.language))
    if bundle.gate.verdict != "sufficient":
        say_what_is_missing(sheet)
    if bundle.gate.verdict != "insufficient":
        SHAPES.get(bundle.sub_intent, general)(sheet)
        sheet.list_the_rest()
    return sheet.text()
