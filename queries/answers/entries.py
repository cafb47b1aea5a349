"""One item of evidence as one line of a list."""

from collections.abc import Callable

from opora.queries.answers.markdown import cite, clip, code, first_line, first_sentence, one_line
from opora.queries.answers.phrases import Phrases
from opora.queries.contracts.evidence import Evidence, Part


def entry(item: Evidence, say: Phrases) -> str:
    return _ENTRIES.get(item.part, _definition)(item, say)


def named(item: Evidence) -> str:
    """The item's name with its place; the place alone, if that says it all."""
    if not item.title or item.title == item.path:
        return cite(item)
    name = one_line(item.title) if item.part == "doc" else code(item.title)
    return f"{name} ({cite(item)})"


def effect(kind: str, access: str, value: str, say: Phrases) -> str:
    """A code fact as what its symbol does: "writes to the table `orders`"."""
    does = say.label("facts", f"{kind}_{access}", say.label("facts", kind))
    return f"{does} {code(clip(value))}" if value else does.removesuffix(":")


def _definition(item: Evidence, say: Phrases) -> str:
    return f"{named(item)}: {first_sentence(item.detail)}" if item.detail else named(item)


def _member(item: Evidence, say: Phrases) -> str:
    name = clip(item.signature) if item.signature else item.title
    line = f"{code(name)} ({cite(item)})"
    return f"{line}: {first_sentence(item.detail)}" if item.detail else line


def _usage(item: Evidence, say: Phrases) -> str:
    manner = say.label("uses", item.kind)
    return f"{named(item)}{manner and ', '}{manner}: {code(first_line(item.text))}"


def _callee(item: Evidence, say: Phrases) -> str:
    manner = say.label("callees", item.kind, "")
    return f"{code(item.detail)} ({cite(item)}){manner and ', '}{manner}"


def _test(item: Evidence, say: Phrases) -> str:
    return (
        f"{named(item)}: {say.label('test_reasons', item.detail)}" if item.detail else named(item)
    )


def _entrypoint(item: Evidence, say: Phrases) -> str:
    handler = f" → {code(item.detail)}" if item.detail and item.detail != item.title else ""
    return f"{code(item.title)}{handler} ({cite(item)})"


def _fact(item: Evidence, say: Phrases) -> str:
    value, _, access = item.detail.removesuffix(")").rpartition(" (")
    if access not in ("read", "write"):
        value, access = item.detail, ""
    return f"{code(item.title or item.path)} {effect(item.kind, access, value, say)} ({cite(item)})"


def _doc(item: Evidence, say: Phrases) -> str:
    if item.detail and item.layer == "D5":
        return f"{named(item)} → {code(item.detail)}"
    # A mention's detail is only the name that was asked about.
    if item.detail and item.layer not in ("D0", "D6"):
        return f"{named(item)}: {one_line(item.detail)}"
    return named(item)


_ENTRIES: dict[Part, Callable[[Evidence, Phrases], str]] = {
    "member": _member,
    "usage": _usage,
    "callee": _callee,
    "test": _test,
    "entrypoint": _entrypoint,
    "fact": _fact,
    "doc": _doc,
}
