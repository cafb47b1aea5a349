"""What the team says, in each language (data/team/phrases.toml)."""

from opora.data import read_toml
from opora.queries.contracts.routing import Language


def say(language: Language, phrase: str, **values: object) -> str:
    template: str = read_toml("team/phrases")[phrase][language]
    return template.format(**values)
