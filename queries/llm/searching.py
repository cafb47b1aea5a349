"""The prompts with which a model writes searches and picks lines, and how replies are read."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from opora.data import read_toml
from opora.queries.contracts.evidence import Evidence
from opora.queries.llm.prompts import Prompt, prompt_over_data

MAX_SEARCHES = 3
MAX_TERMS = 16
# As many as an answer leads with.
MAX_SPANS = 3
MAX_LINE_CHARS = 300

Terms = tuple[str, ...]

_NONE = re.compile(r"\W*NONE\b", re.IGNORECASE)
_ITEM_MARK = re.compile(r"^\s*(?:[-*•]|\d[.)])\s+")
_TERM = re.compile(r"[.\w][\w./-]{0,60}")
_SEARCH_AGAIN = re.compile(r"^\W*SEARCH\W*:(.*)", re.MULTILINE)
_SPAN = re.compile(r"(?P<path>.+?)[`*]*: ?L?(?P<first>\d{1,9})(?: ?[-–] ?L?(?P<last>\d{1,9}))?")


class Choice(NamedTuple):
    """Spans that answer; or other terms to try; or neither, if nothing answers."""

    spans: tuple[tuple[str, int, int], ...] = ()
    terms: Terms = ()


def terms_prompt(question: str, found: Sequence[Evidence]) -> Prompt:
    wording = read_toml("prompts/search")
    # They show the repository's languages and its way of naming things.
    paths = "\n".join(dict.fromkeys(item.path for item in found))
    task = wording["terms"].format(searches=MAX_SEARCHES)
    return prompt_over_data(task, wording["labels"]["found_so_far"], paths, question)


def read_searches(reply: str) -> list[Terms] | None:
    """Empty if the model sees nothing to search for; None if the reply cannot be read."""
    if _NONE.fullmatch(reply.rstrip(".`*\n ")):
        return []
    lines = (line for line in reply.splitlines() if not line.rstrip().endswith(":"))
    searches = [_terms(line) for line in lines if not line.startswith("```")]
    return [terms for terms in searches if terms][:MAX_SEARCHES] or None


def lines_prompt(question: str, candidates: Sequence[Evidence], may_search: bool) -> Prompt:
    wording = read_toml("prompts/search")
    task = wording["lines"].format(spans=MAX_SPANS)
    task += f"\n{wording['search_again']}" if may_search else ""
    excerpts = "\n\n".join(map(excerpt, candidates))
    return prompt_over_data(task, wording["labels"]["excerpts"], excerpts, question)


def excerpt(item: Evidence) -> str:
    lines = enumerate(item.text.split("\n"), item.start_line)
    shown = (f"{number} {line.strip()[:MAX_LINE_CHARS]}" for number, line in lines if line.strip())
    return "\n".join([f"== {item.path}", *shown])


def read_choice(reply: str) -> Choice | None:
    """None if the reply cannot be read."""
    if again := _SEARCH_AGAIN.search(reply):
        return Choice(terms=_terms(again[1]))
    if _NONE.match(reply):
        return Choice()
    matches = (_SPAN.match(_ITEM_MARK.sub("", line)) for line in reply.splitlines())
    spans = dict.fromkeys(
        (span["path"].strip("`*= "), int(span["first"]), int(span["last"] or span["first"]))
        for span in matches
        if span
    )
    return Choice(tuple(spans)[:MAX_SPANS]) if spans else None


def _terms(line: str) -> Terms:
    return tuple(dict.fromkeys(_TERM.findall(_ITEM_MARK.sub("", line))))[:MAX_TERMS]
