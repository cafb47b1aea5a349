"""A file as the layers see it: decoded, masked, with line feeds for line ends."""

from dataclasses import dataclass
from functools import cached_property


@dataclass(frozen=True)
class SourceFile:
    repo: str
    path: str
    text: str

    @cached_property
    def lines(self) -> list[str]:
        # Not splitlines(): it also breaks at form feeds and U+2028, which editors do not.
        return self.text.removesuffix("\n").split("\n") if self.text else []
