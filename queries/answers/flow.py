"""A traced flow, hop by hop: numbered if it is one path, nested if it branches."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from opora.queries.answers.entries import effect, entry
from opora.queries.answers.markdown import cite, code
from opora.queries.answers.phrases import Phrases
from opora.queries.answers.shapes import locate_target
from opora.queries.answers.sheet import Sheet
from opora.queries.contracts.evidence import Evidence


class _Branch(NamedTuple):
    hop: Evidence
    onward: list["_Branch"]


def trace_flow(sheet: Sheet) -> None:
    say = sheet.say
    for item in sheet.take("entrypoint"):
        sheet.write(say("flow_entry", entry=entry(item, say)))
    trees = _trees(sheet.take("hop"))
    for start, branches in trees.items():
        if path := _only_path(branches):
            heading = say("flow_path", start=code(start), count=say.count(len(path), "step"))
            steps = [f"{n}. {code(hop.title)} {_step(hop, say)}" for n, hop in enumerate(path, 1)]
        else:
            heading, steps = say("flow_tree", start=code(start)), list(_nested(branches, say))
        sheet.write("\n".join([heading, *steps]))
    if trees and sheet.left_out("hop"):
        sheet.write(say("flow_cut"))
    locate_target(sheet)


def _trees(hops: Sequence[Evidence]) -> dict[str, list[_Branch]]:
    """By starting symbol. Paths that begin alike share those hops."""
    trees: dict[str, list[_Branch]] = {}
    trail: list[tuple[Evidence, _Branch]] = []
    for hop in hops:
        while trail and (trail[-1][0].chain, trail[-1][0].detail) != (hop.chain, hop.title):
            trail.pop()
        siblings = trail[-1][1].onward if trail else trees.setdefault(hop.title, [])
        branch = next((known for known in siblings if known.hop.detail == hop.detail), None)
        if branch is None:
            siblings.append(branch := _Branch(hop, []))
        trail.append((hop, branch))
    return trees


def _only_path(branches: list[_Branch]) -> list[Evidence]:
    path = []
    while len(branches) == 1:
        hop, branches = branches[0]
        path.append(hop)
    return [] if branches else path


def _nested(branches: list[_Branch], say: Phrases, indent: str = "") -> Iterator[str]:
    # Paths arrive best first; a reader expects the order of the code.
    for hop, onward in sorted(branches, key=lambda branch: branch.hop.start_line):
        yield f"{indent}- {_step(hop, say)}"
        yield from _nested(onward, say, indent + "  ")


def _step(hop: Evidence, say: Phrases) -> str:
    if hop.kind != "effect":
        return f"{say.label('hops', hop.kind, '→')} {code(hop.detail)} ({cite(hop)})"
    # C4 writes an effect as "raises: KeyError" or "sql_table write: orders".
    what, _, value = hop.detail.partition(": ")
    kind, _, access = what.partition(" ")
    return f"{effect(kind, access, value, say)} ({cite(hop)})"
