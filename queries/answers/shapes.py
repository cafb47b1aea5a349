"""How each sub-intent lays out the evidence that it is about."""

from collections.abc import Callable

from opora.queries.answers.markdown import cite, code, first_sentence, quote
from opora.queries.answers.sheet import Sheet
from opora.queries.contracts.routing import SubIntent

MAX_FILE_LINES = 80
MAX_DEFINITION_LINES = 40
MAX_EXCERPT_LINES = 20


def open_file(sheet: Sheet) -> None:
    for item in sheet.take("file")[:1]:
        sheet.write(cite(item))
        sheet.write_code(item, MAX_FILE_LINES)


def explain(sheet: Sheet) -> None:
    for item in sheet.take("definition"):
        kind = sheet.say.label("kinds", item.kind)
        sheet.write(sheet.say("definition", name=code(item.title), kind=kind, where=cite(item)))
        if item.detail:
            sheet.write(quote(first_sentence(item.detail)))
        sheet.write_code(item, MAX_DEFINITION_LINES)


def trace_flow(sheet: Sheet) -> None:
    for number, hop in enumerate(sheet.take("hop"), 1):
        sheet.write(f"{number}. {code(hop.title)} → {code(hop.detail)} ({cite(hop)})")


def general(sheet: Sheet) -> None:
    """Everything is listed by its part."""


SHAPES: dict[SubIntent, Callable[[Sheet], None]] = {
    "OPEN_FILE": open_file,
    "EXPLAIN": explain,
    "TRACE_FLOW": trace_flow,
}
