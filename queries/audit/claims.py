"""A checked statement."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Literal, NamedTuple

Kind = Literal[
    "path",
    "symbol",
    "member",  # of a class or module
    "location",  # "X is in file Y"
    "lines",
    "quote",
    "route",
    "command",
    "variable",
    "table",
    "column",
    "denial",  # "there is no X"
    "answer",  # one that is too long to be read, or the rest of one
]
Status = Literal["supported", "invented", "misplaced", "outdated", "external", "unchecked"]
FALSE = ("invented", "misplaced", "outdated")
# Too little to confirm a name, and too much to call it invented; but it may be outdated.
ONLY_IN_PROSE = "only in comments or documents"


class Place(NamedTuple):
    path: str
    line: int | None = None


class Ruling(NamedTuple):
    """What one snapshot says of a statement, and where it says so."""

    status: Status
    detail: str
    place: Place | None = None
    grounds: Mapping[str, float] = MappingProxyType({})  # facts by which its strength is weighed

    @property
    def is_false(self) -> bool:
        return self.status in FALSE


class Claim(NamedTuple):
    kind: Kind
    text: str  # as the answer has it
    status: Status
    # What confirms or contradicts it; for an invented name, the nearest real one.
    repo: str | None
    path: str | None
    line: int | None
    detail: str

    @property
    def is_false(self) -> bool:
        return self.status in FALSE
