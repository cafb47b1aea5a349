"""The words of the answers that this package writes. They are data, under data/answers/company/."""

from collections.abc import Sequence
from datetime import datetime

from opora.data import read_toml
from opora.layers.warehouse.history import Snapshot
from opora.queries.answers.markdown import cite, code
from opora.queries.answers.phrases import phrases_for
from opora.queries.contracts.evidence import Evidence
from opora.queries.contracts.routing import Language

MAX_LISTED = 12


class Wording:
    def __init__(self, language: Language) -> None:
        self._sentences: dict[str, str] = read_toml(f"answers/company/{language}")
        self.phrases = phrases_for(language)

    def __call__(self, sentence: str, /, **blanks: object) -> str:
        return self._sentences[sentence].format_map(blanks)

    def names(self, names: Sequence[str], limit: int = MAX_LISTED) -> str:
        shown = ", ".join(map(code, names[:limit]))
        return self("and_more", names=shown, rest=len(names) - limit) if names[limit:] else shown

    def listing(self, heading: str, lines: Sequence[str], total: int = 0) -> str:
        """A heading over a list, which says how many it leaves out. Empty if there are no lines."""
        shown = [f"- {line}" for line in lines[:MAX_LISTED]]
        if rest := max(total, len(lines)) - len(shown):
            shown.append(self("list_cut", rest=rest))
        return "\n".join([heading, *shown]) if lines else ""


def blocks(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))


def titled(item: Evidence) -> str:
    return f"{code(item.title)} ({cite(item)})" if item.title else cite(item)


def day(time: datetime) -> str:
    return time.date().isoformat()


def state_name(snapshot: Snapshot) -> str:
    """Its ref, or else the start of its commit or id."""
    return snapshot.ref or (snapshot.commit or snapshot.snapshot_id)[:8]
