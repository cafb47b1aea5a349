"""One item of evidence as one line of a list."""

from opora.queries.answers.markdown import cite, clip, code, first_line, first_sentence
from opora.queries.answers.phrases import Phrases
from opora.queries.contracts.evidence import Evidence


def entry(item: Evidence, say: Phrases) -> str:
    return _ENTRIES.get(item.part, _named)(item, say)


def _named(item: Evidence, say: Phrases) -> str:
    line = f"{code(item.title)} ({cite(item)})" if item.title else cite(item)
    return f"{line}: {first_sentence(item.detail)}" if item.detail else line


def _site(item: Evidence, say: Phrases) -> str:
    return f"{code(item.title)} ({cite(item)}): {code(first_line(item.text))}"


def _entrypoint(item: Evidence, say: Phrases) -> str:
    handler = f" → {code(item.detail)}" if item.detail else ""
    return f"{code(item.title)}{handler} ({cite(item)})"


def _fact(item: Evidence, say: Phrases) -> str:
    return f"{say.label('facts', item.kind)} {code(clip(item.detail))} ({cite(item)})"


_ENTRIES = {"usage": _site, "entrypoint": _entrypoint, "fact": _fact}
