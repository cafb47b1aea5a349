"""How each sub-intent lays out the evidence that it is about."""

from itertools import takewhile

from opora.layers.code.c5_test_mappings.reliability import RELIABLE
from opora.queries.answers.entries import entry, named
from opora.queries.answers.excerpts import joined
from opora.queries.answers.markdown import cite, code, location, one_line, quote, true_end
from opora.queries.answers.sheet import MAX_SIDE_ENTRIES, Sheet
from opora.queries.contracts.evidence import Evidence, Part

MAX_FILE_LINES = 200
MAX_DEFINITION_LINES = 60
# Where a list of members or of other places follows, and says more than further lines would.
MAX_EXCERPT_LINES = 25
# The best matches are quoted, as long as each scores this share of the first.
MAX_EXCERPTS = 3
CLOSE_SHARE = 0.4
# Past the few that the gate vouches for, a match that scores less than this is noise.
LISTED_SHARE = 0.2
MAX_WEAK_TESTS = 5
_USE_NOUNS = {"calls": "call", "imports": "import", "inherits": "subclass", "overrides": "override"}
_NAME_ONLY = ("unresolved", "mention")


def open_file(sheet: Sheet) -> None:
    for stretch in joined(sheet.take("file")):
        _introduce(sheet, stretch)
        sheet.write_code(stretch, MAX_FILE_LINES)
    explain(sheet)


def explain(sheet: Sheet) -> None:
    definitions = list(map(sheet.take_continuation, sheet.take("definition")))
    definitions = definitions or joined(sheet.take("file"))
    is_brief = sheet.has("member") or len(definitions) > 2
    for item in definitions:
        _introduce(sheet, item)
        if item.detail:
            sheet.write(quote(item.detail))
        # The top of a long file is its imports; the list of what it contains says more.
        if not (item.part == "file" and is_brief and true_end(item) > MAX_DEFINITION_LINES):
            sheet.write_code(item, MAX_EXCERPT_LINES if is_brief else MAX_DEFINITION_LINES)
    if members := sheet.take("member"):
        sheet.write_list(sheet.say.label("parts", "member"), members, sheet.left_out("member"))
    if not definitions and sheet.bundle.sub_intent == "EXPLAIN":
        general(sheet)


def find_tests(sheet: Sheet) -> None:
    say, tests, left_out = sheet.say, sheet.take("test"), sheet.left_out("test")
    reliable = [test for test in tests if test.score >= RELIABLE]
    weak = [test for test in tests if test.score < RELIABLE]
    # The list is cut from its weak end.
    more_reliable = 0 if weak else left_out
    count, subject = say.count(len(reliable) + more_reliable, "test"), sheet.subject
    heading = say("tests_of", count=count, name=subject) if subject else say("tests", count=count)
    sheet.write_list(heading, reliable, more_reliable)
    sheet.write_list(say("weak_tests"), weak, left_out, MAX_WEAK_TESTS)
    locate_target(sheet)
    _best_matches(sheet, "match")


def find_usages(sheet: Sheet) -> None:
    say, uses, left_out = sheet.say, sheet.take("usage"), sheet.left_out("usage")
    _facts(sheet)
    certain = [use for use in uses if use.kind not in _NAME_ONLY]
    by_name = [use for use in uses if use.kind in _NAME_ONLY]
    more_certain = 0 if by_name else left_out
    kinds = sheet.bundle.constraints.relation_kinds
    is_one_kind = len(kinds) == 1 and all(use.kind == kinds[0] for use in certain)
    noun = _USE_NOUNS.get(kinds[0], "use") if is_one_kind else "use"
    count, subject = say.count(len(certain) + more_certain, noun), sheet.subject
    heading = say("uses_of", count=count, name=subject) if subject else say("uses", count=count)
    sheet.write_list(heading, certain, more_certain)
    if by_name:
        sheet.write_list(say(f"{by_name[0].kind}_uses"), by_name, left_out)
    locate_target(sheet)
    _best_matches(sheet, "match")


def find_entrypoints(sheet: Sheet) -> None:
    say, found, left_out = sheet.say, sheet.take("entrypoint"), sheet.left_out("entrypoint")
    if len(found) == 1 and not left_out:
        sheet.write(say("one_entrypoint", entry=entry(found[0], say)))
        explain(sheet)
        return
    by_kind: dict[str, list[Evidence]] = {}
    for item in found:
        by_kind.setdefault(item.kind, []).append(item)
    if found:
        sheet.write(say("entrypoints", count=say.count(len(found) + left_out, "entrypoint")))
    for kind, items in by_kind.items():
        sheet.write_list(say.label("entrypoints", kind, f"{kind}:"), items)
    if found and left_out:
        sheet.write(say("entrypoints_cut", rest=left_out))


def find_docs(sheet: Sheet) -> None:
    say, docs = sheet.say, sheet.take("doc")
    steps = [item for item in docs if item.layer == "D4"]
    stated = [item for item in docs if item.layer in ("D2", "D3")]
    sections = [item for item in docs if item.layer not in ("D2", "D3", "D4")]
    if sections:
        sheet.write_best_lines(sections[:1])
        sheet.write(say("best_section", name=named(sections[0])))
        sheet.write_excerpt(sections[0], MAX_DEFINITION_LINES)
    for workflow in dict.fromkeys(step.title for step in steps):
        lines = [f"{one_line(s.detail)} ({cite(s)})" for s in steps if s.title == workflow]
        sheet.write("\n".join([say("workflow", name=one_line(workflow)), *lines]))
    sheet.write_list(say("stated"), stated, limit=MAX_SIDE_ENTRIES)
    sheet.write_list(say("more_sections"), sections[1:], limit=MAX_SIDE_ENTRIES)
    locate_target(sheet)


def general(sheet: Sheet) -> None:
    _facts(sheet)
    if sheet.has("definition"):
        explain(sheet)
    else:
        _best_matches(sheet, "match", "doc")


def lacking(sheet: Sheet) -> None:
    nouns: dict[Part, str] = {"entrypoint": "entrypoint", "member": "definition"}
    for part, noun in nouns.items():
        items, left_out = sheet.take(part), sheet.left_out(part)
        count = sheet.say.count(len(items) + left_out, noun)
        heading = sheet.say(f"lacking_{sheet.bundle.constraints.lacking}", count=count)
        sheet.write_list(heading, items, left_out)


def locate_target(sheet: Sheet) -> None:
    """Say where the thing asked about is, when the question was not about its own code."""
    for item in sheet.take("definition"):
        _introduce(sheet, item)


def _introduce(sheet: Sheet, item: Evidence) -> None:
    say = sheet.say
    if item.part != "file":
        name, kind = code(item.title), say.label("kinds", item.kind)
        sheet.write(say("definition", name=name, kind=kind, where=cite(item)))
    elif item.text.strip():
        where = code(location(item))
        sheet.write(say("file", where=where, size=say.count(true_end(item), "line")))
    else:
        sheet.write(say("empty_file", path=code(item.path)))


def _facts(sheet: Sheet) -> None:
    if facts := sheet.take("fact"):
        left_out = sheet.left_out("fact")
        heading = sheet.say("facts", count=sheet.say.count(len(facts) + left_out, "place"))
        sheet.write_list(heading, facts, left_out)


def _best_matches(sheet: Sheet, *parts: Part) -> None:
    matches = sheet.take_in_order(*parts)
    leading = matches[:MAX_EXCERPTS]
    if "doc" in parts:
        # The gate vouches for these together, so the first one's line alone would claim too much.
        sheet.write_best_lines([i for i in leading if i.score >= LISTED_SHARE * leading[0].score])
    close = list(takewhile(lambda item: item.score >= CLOSE_SHARE * leading[0].score, leading))
    for item in close:
        sheet.write(sheet.say("best_match" if item is close[0] else "next_match", name=named(item)))
        sheet.write_excerpt(item, MAX_EXCERPT_LINES)
    others = [
        item
        for place, item in enumerate(matches[len(close) :], len(close))
        if place < MAX_EXCERPTS or item.score >= LISTED_SHARE * matches[0].score
    ]
    sheet.write_list(sheet.say.label("parts", "match"), others)
