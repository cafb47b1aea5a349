"""What looking a mention up can give."""

from typing import NamedTuple

from opora.layers.documents.mentions import Mention


class Definition(NamedTuple):
    """A symbol of C1; for a file or an entrypoint, only the first two fields are filled."""

    symbol_id: str | None
    path: str
    name: str = ""
    qualified_name: str = ""
    kind: str = ""
    parent_id: str | None = None


class Missing(NamedTuple):
    """The mention looks like the project's own, and is not in the index. It may be stale."""

    word: str  # the part that was not found
    owner: Definition | None = None  # the module or class that should have had it
    is_certain: bool = False  # the markup or the spelling says that it is the project's


# One definition is a link, several are ambiguous, and none is not a mention of this code at all.
Lookup = list[Definition] | Missing

Suspect = tuple[Mention, Missing]
