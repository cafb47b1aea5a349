"""What the team says, in each language (data/team/phrases.toml)."""

import re

from opora.data import read_toml
from opora.queries.contracts.routing import Language

_CYRILLIC = re.compile("[а-яё]", re.IGNORECASE)


def language_of(text: str) -> Language:
    """Russian if there is any: an address may be the only Russian in a question."""
    return "ru" if _CYRILLIC.search(text) else "en"


def say(language: Language, phrase: str, **values: object) -> str:
    template: str = read_toml("team/phrases")[phrase][language]
    return template.format(**values)
