"""The team's data files, and what it says in each language."""

import tomllib
from functools import cache
from typing import Any

from opora.data import DATA
from opora.queries.contracts.routing import Language


@cache
def team_data(name: str) -> dict[str, Any]:
    return tomllib.loads((DATA / "team" / f"{name}.toml").read_text("utf-8"))


def say(language: Language, phrase: str, **values: object) -> str:
    template: str = team_data("phrases")[phrase][language]
    return template.format(**values)
