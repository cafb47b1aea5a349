"""D4: the steps of documented procedures."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from opora.layers.core.table import Table
from opora.layers.documents.commands import commands_in, is_inline_command
from opora.layers.documents.d1_document_catalog import CataloguedDocument
from opora.layers.documents.outline import CODE_SPAN, Block, Outline, one_line
from opora.layers.documents.sentences import sentences, statement
from opora.layers.documents.vocabulary import pattern, words

# "Locally:" before a block is a caption; a longer sentence must say that a step follows.
MAX_CAPTION_WORDS = 3

_CLAUSE_OPENING = re.compile(r"(?:^|[,.:] )(?:(?:then|now|first|next|also|затем|сначала),? )?(\w+)")
_TABS = ("tab", "group-tab", "tab-item")


class WorkflowStep(NamedTuple):
    workflow: str
    step: int  # from 1
    text: str
    command: str | None
    path: str
    line: int


D4 = Table("d4_doc_workflows", WorkflowStep)


class _Step(NamedTuple):
    text: str
    command: str | None
    line: int


def list_steps(document: CataloguedDocument, outline: Outline) -> list[WorkflowStep]:
    if document.kind == "changelog":
        return []
    rows: list[WorkflowStep] = []
    names: Counter[str] = Counter()
    for headings, steps in sorted(_procedures(outline), key=lambda found: found[1][0].line):
        name = headings[-1] if headings else document.title
        names[name] += 1
        name = name if names[name] == 1 else f"{name} ({names[name]})"
        rows += [
            WorkflowStep(name, number, statement(step.text), step.command, document.path, step.line)
            for number, step in enumerate(steps, 1)
        ]
    return rows


def _procedures(outline: Outline) -> Iterator[tuple[tuple[str, ...], list[_Step]]]:
    headed: dict[tuple[str, ...], list[_Step]] = {}
    for headings, group in groupby(outline.blocks, key=lambda block: block.headings):
        section = list(group)
        if headings and pattern("workflows.step_heading").match(headings[-1]):
            step = _Step(headings[-1], _commands_of(section), section[0].line)
            headed.setdefault(headings[:-1], []).append(step)
            continue
        listed = [
            _listed_steps(items) for items in _numbered_lists(section) if _is_procedure(items)
        ]
        for steps in listed or [_command_steps(section)]:
            if steps:
                yield headings, steps
    yield from ((headings, steps) for headings, steps in headed.items() if len(steps) > 1)


def _numbered_lists(section: list[Block]) -> list[list[Block]]:
    lists: list[list[Block]] = []
    for item in section:
        if item.kind != "item" or not item.number or any(b.number for b in item.ancestors()):
            continue
        # A list goes on past a code block that was not indented, if its numbers do.
        if lists and (lists[-1][-1].following is item or item.number == len(lists[-1]) + 1):
            lists[-1].append(item)
        else:
            lists.append([item])
    return [items for items in lists if len(items) > 1]


def _is_procedure(items: list[Block]) -> bool:
    """Numbers alone do not make one: they also list reasons, options and rules."""
    lead_in = _lead_in(items[0])
    context = f"{lead_in} {' '.join(items[0].headings[-1:])}"
    if pattern("workflows.not_steps").search(context):
        return False
    if pattern("workflows.announces_steps").search(context):
        return True
    steps = _listed_steps(items)
    actions = sum(_is_instruction(step.text) + bool(step.command) for step in steps)
    return 2 * actions > len(steps)


def _is_instruction(text: str) -> bool:
    openings = _CLAUSE_OPENING.findall(text.lower())[:2]
    verbs, ending = words("workflows.verbs"), pattern("workflows.verb_endings")
    return any(word in verbs or ending.search(word) for word in openings)


def _listed_steps(items: list[Block]) -> list[_Step]:
    steps = []
    for item in items:
        blocks = list(_descendants(item))
        if item.following and item.following.kind == "code":
            blocks.append(item.following)
        text = next((block.text for block in blocks if block.text), "")
        steps.append(_Step(text, _commands_of(blocks), item.line))
    return steps


def _descendants(block: Block) -> Iterator[Block]:
    waiting = block.children[::-1]
    while waiting:
        yield (child := waiting.pop())
        waiting += child.children[::-1]


def _commands_of(blocks: list[Block]) -> str | None:
    """What a step tells the reader to run: its first example, else a command in its prose."""
    for block in blocks:
        if block.kind == "code" and (commands := commands_in(block)):
            return "\n".join(command.text for command in commands)
    prose = next((one_line(block.text) for block in blocks if block.kind == "paragraph"), "")
    spans = CODE_SPAN.findall(prose)
    told_to_run = pattern("workflows.run_this").search(prose)
    return next(filter(is_inline_command, spans), told_to_run[1] if told_to_run else None)


def _command_steps(section: list[Block]) -> list[_Step]:
    """The commands of a section that walks the reader through a task."""
    steps: list[_Step] = []
    in_sequence = False
    for code in section:
        if code.kind != "code" or _is_an_aside(code) or not (commands := commands_in(code)):
            continue
        lead_in = _lead_in(code)
        comes_next = bool(pattern("workflows.sequence").search(lead_in))
        goes_on = (
            comes_next or len(lead_in.split()) <= MAX_CAPTION_WORDS or _is_instruction(lead_in)
        )
        if pattern("workflows.aside").search(lead_in) or (steps and not goes_on):
            continue
        in_sequence |= comes_next and bool(steps)
        for line, command, comment in commands:
            if all(command != step.command for step in steps):
                steps.append(_Step(comment or lead_in or command, command, line))
    is_task = pattern("workflows.task_heading").search(" ".join(section[0].headings[-1:]))
    return steps if is_task or in_sequence else []


def _is_an_aside(code: Block) -> bool:
    """In a note, an option's description, or a tab that repeats the first for another system."""
    return any(
        outer.kind == "object"
        or outer.label in words("workflows.aside_notes")
        or (outer.label in _TABS and outer.preceding and outer.preceding.label in _TABS)
        for outer in code.ancestors()
    )


def _lead_in(block: Block) -> str:
    """The sentence that introduces a block: the last instruction above it, else the last one."""
    before = next((b.preceding for b in (block, *block.ancestors()) if b.preceding), None)
    if before is None or before.kind != "paragraph":
        return ""
    last, *earlier = [one_line(sentence) for _, sentence in sentences(before.text)][::-1]
    return last if last.endswith(":") else next(filter(_is_instruction, [last, *earlier]), last)
