"""Checks that every place and name in a reply is one that the evidence holds."""

import re
from functools import cache
from typing import NamedTuple

from opora.data import DATA
from opora.queries.answers.markdown import span
from opora.queries.contracts.answers import AnswerSynthesisInput

# Without a folder or a line, only these make "name.suffix" a file and not an attribute.
_SUFFIXES = "py|pyi|js|jsx|ts|tsx|go|java|kt|rs|cs|cpp|php|rb|bsl|sql|md|rst|txt|toml|ya?ml|ini|cfg"
_LINES = r"L?\d{1,9}(?:[ ]?[-–—‑][ ]?L?\d{1,9})?"
_PLACE = r"""(?<![\w./\\@+-])
    (?P<path>{known}|[\w./\\@+-]*(?:\.[A-Za-z]\w*|Dockerfile|Makefile))(?![\w/\\-]|\.\w)
    (?:
        (?::|\#(?=L))(?P<lines>{lines}(?:,[ ]?{lines}(?=[,.;)\]`]|$))*)
      | `?[ ,(:]+(?:(?:at|on|в|на)[ ])?(?:lines?|строк\w*|стр\.)[ ]?(?P<worded>{lines})
    )?"""
_USUAL_PATH = re.compile(r"[\w./@+-]*\.[A-Za-z]\w*")
_FILE_NAME = re.compile(rf"\.(?:{_SUFFIXES})$|\w[/\\].*\.[a-z]{{1,5}}$")
_WEB_ADDRESS = re.compile(r"\bhttps?://[^\s`)>\]]+")
_FENCED = re.compile(r"^ *(`{3,}|~{3,})[^\n]*\n(.*?)(?:^ *\1|\Z)", re.DOTALL | re.MULTILINE)
_INLINE = re.compile(r"(`+)([^`\n]+)\1")
_WORD = re.compile(r"(?<!\w)[^\W\d]\w*")
_NAME = re.compile(rf"{_WORD.pattern}(?:\.[^\W\d]\w*)*")
# Outside backticks a word counts as a name only if prose would not have it.
_SPELT_AS_CODE = re.compile(
    r"""[^\W_]_+[^\W_]                          # snake_case
      | [a-zа-я]{2}[A-ZА-Я][a-zа-я]{2}          # camelCase, but not PostgreSQL
      | [A-Z]{2}[A-Z][a-z]{3}                   # HTTPClient, but not URLs or OAuth
    """,
    re.VERBOSE,
)
_CALL = re.compile(r"\((?!e?s\))")  # not "item(s)"


class Grounding(NamedTuple):
    known_citations: int
    known_identifiers: int
    unknown_citations: tuple[str, ...]
    unknown_identifiers: tuple[str, ...]

    @property
    def verified_share(self) -> float | None:
        """None for a reply that names nothing, and so cannot be checked."""
        known = self.known_citations + self.known_identifiers
        named = known + len(self.unknown_citations) + len(self.unknown_identifiers)
        return known / named if named else None


def check_grounding(reply: str, synthesis: AnswerSynthesisInput) -> Grounding:
    known = _Known(synthesis)
    citations = {url: url in known.text for url in _web_addresses(reply)}

    def take_citation(place: re.Match[str]) -> str:
        path, lines = place["path"], place["lines"] or place["worded"]
        if not lines and (not _FILE_NAME.search(path) or _is_common(path)):
            return place[0]
        citations.update(known.check_place(path.replace("\\", "/").removeprefix("./"), lines))
        return " ` " if "`" in place[0] else " "

    rest = known.place_pattern().sub(take_citation, _WEB_ADDRESS.sub(" ", reply))
    names = {name: known.has_name(name) for name in _names(rest) if not _is_common(name)}
    return Grounding(
        known_citations=sum(citations.values()),
        known_identifiers=sum(names.values()),
        unknown_citations=tuple(place for place, is_known in citations.items() if not is_known),
        unknown_identifiers=tuple(name for name, is_known in names.items() if not is_known),
    )


class _Known:
    """What the model was shown."""

    def __init__(self, synthesis: AnswerSynthesisInput) -> None:
        bundle = synthesis.bundle
        asked = (synthesis.question, *synthesis.earlier_ideas)
        agents = (f"{part.agent} {part.role} {part.task}" for part in synthesis.contributions)
        self.text = "\n".join([bundle.fast_context, bundle.deep_context, *asked, *agents])
        self._words = set(_WORD.findall(self.text))
        self._lines: dict[str, set[int]] = {}
        for item in bundle.evidence:
            lines = range(item.start_line, item.end_line + 1)
            self._lines.setdefault(item.path, set()).update(lines)

    def place_pattern(self) -> re.Pattern[str]:
        """Finds anything written like a path, and the evidence's paths however they are written."""
        unusual = [re.escape(path) for path in self._lines if not _USUAL_PATH.fullmatch(path)]
        known = "|".join(unusual) or "(?!)"
        return re.compile(_PLACE.format(known=known, lines=_LINES), re.VERBOSE | re.MULTILINE)

    def has_name(self, name: str) -> bool:
        # Underscores round a name may be Markdown's emphasis.
        return any(self._words.issuperset(way.split(".")) for way in (name, name.strip("_")))

    def check_place(self, path: str, lines: str | None) -> dict[str, bool]:
        """A path may leave out its leading folders, but every line must be in the evidence."""
        files_meant = [held for at, held in self._lines.items() if f"/{at}".endswith(f"/{path}")]
        if not lines:
            return {path: bool(files_meant) or self._quotes(path)}
        checked = {}
        for stretch in lines.split(","):
            numbers = [int(number) for number in re.findall(r"\d+", stretch)]
            first, last = min(numbers), max(numbers)
            place = span(path, first, last)
            is_held = any(held.issuperset(range(first, last + 1)) for held in files_meant)
            # A host and its port look like a place, and so does a line of a pasted traceback.
            checked[place] = is_held or (not files_meant and self._quotes(place))
        return checked

    def _quotes(self, text: str) -> bool:
        return re.search(rf"(?<![\w-]){re.escape(text)}(?![\w-])", self.text) is not None


def _web_addresses(reply: str) -> list[str]:
    return [address.rstrip(".,;:") for address in _WEB_ADDRESS.findall(reply)]


def _names(reply: str) -> list[str]:
    """All names in backticks; elsewhere, those that are spelt or called as code."""
    reply = _FENCED.sub(lambda block: block[2].replace("`", " "), reply)
    names = [name for inline in _INLINE.finditer(reply) for name in _NAME.findall(inline[2])]
    prose = _INLINE.sub(" ", reply)
    for name in _NAME.finditer(prose):
        if _SPELT_AS_CODE.search(name[0]) or _CALL.match(prose, name.end()):
            names.append(name[0])
    return names


def _is_common(name: str) -> bool:
    return name.lower() in _common_names()


@cache
def _common_names() -> frozenset[str]:
    listing = (DATA / "prompts" / "common_names.txt").read_text(encoding="utf-8")
    return frozenset(re.sub(r"(?m)^#.*", "", listing).lower().split())
