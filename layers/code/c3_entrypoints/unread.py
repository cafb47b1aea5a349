"""The frameworks that a repository imports and whose entrypoints are not read.

Answers and `status` use it, so it imports nothing of the indexer.
"""

import re
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from opora.data import read_toml


class UnreadFramework(NamedTuple):
    name: str
    kind: str  # of the entrypoints that are missing from C3: http, cli or task
    pattern: str  # for the `target_name` of its imports in C2; DuckDB's regexp_matches reads it too


@cache
def known_unread() -> tuple[UnreadFramework, ...]:
    return tuple(
        UnreadFramework(name, kind, _pattern(modules.split()))
        for kind, frameworks in read_toml("unread_frameworks").items()
        for name, modules in frameworks.items()
    )


def unread_frameworks(imported: Iterable[str]) -> list[UnreadFramework]:
    """`imported` has the `target_name` of C2's imports that have no `target_id`.

    >>> [each.name for each in unread_frameworks(["os", "tornado.web.Application", "flask"])]
    ['Tornado']
    """
    names = "\n".join(set(imported))
    return [each for each in known_unread() if re.search(each.pattern, names, re.MULTILINE)]


def _pattern(modules: list[str]) -> str:
    escaped = "|".join(module.replace(".", r"\.") for module in modules)
    return rf"^(?:{escaped})(?:$|[./:\\])"
