"""A traced flow, hop by hop."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from opora.queries.answers.entries import entry
from opora.queries.answers.markdown import cite, clip, code
from opora.queries.answers.phrases import Phrases
from opora.queries.answers.shapes import locate_target
from opora.queries.answers.sheet import Sheet
from opora.queries.contracts.evidence import Evidence


def trace_flow(sheet: Sheet) -> None:
    say = sheet.say
    for item in sheet.take("entrypoint"):
        sheet.write(say("flow_entry", entry=entry(item, say)))
    chains: dict[int, list[Evidence]] = {}
    for hop in sheet.take("hop"):
        chains.setdefault(hop.chain, []).append(hop)
    for hops in chains.values():
        is_path = all(hop.title == before.detail for before, hop in pairwise(hops))
        sheet.write("\n".join(_path(hops, say) if is_path else _tree(hops, say)))
    if chains and (rest := sheet.left_out("hop")):
        sheet.write(say("flow_cut", count=say.count(rest, "step")))
    locate_target(sheet)


def _path(hops: Sequence[Evidence], say: Phrases) -> Iterator[str]:
    start, end, length = code(hops[0].title), _end(hops[-1]), say.count(len(hops), "step")
    yield say("flow_path", start=start, end=end, count=length)
    for number, hop in enumerate(hops, 1):
        yield f"{number}. {code(hop.title)} {_step(hop, say)}"


def _tree(hops: Sequence[Evidence], say: Phrases) -> Iterator[str]:
    """Depth-first hops, each under the hop that led to its caller."""
    yield say("flow_tree", start=code(hops[0].title))
    callers: list[str] = []
    for hop in hops:
        while callers and callers[-1] != hop.title:
            callers.pop()
        yield f"{'  ' * len(callers)}- {_step(hop, say)}"
        callers.append(hop.detail)


def _step(hop: Evidence, say: Phrases) -> str:
    return f"{say.label('hops', hop.kind, '→')} {_end(hop)} ({cite(hop)})"


def _end(hop: Evidence) -> str:
    return code(clip(hop.detail))
