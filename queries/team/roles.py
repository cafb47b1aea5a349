"""Which of the five roles a question belongs to."""

import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple, cast, get_args

from opora.data import DATA, read_toml
from opora.queries.contracts.routing import SubIntent
from opora.queries.contracts.team import Role, RoleSource
from opora.queries.team.cues import Keywords
from opora.queries.team.settings import TeamSettings

ROLES: tuple[Role, ...] = get_args(Role)
KEYWORD_WEIGHT = 1.0
# A question says what it wants at its start; a pasted log after that would only add noise.
MAX_SCORED_CHARS = 2_000

_Weights = tuple[tuple[Role, float], ...]


class RoleChoice(NamedTuple):
    role: Role
    source: RoleSource
    # In the order of ROLES.
    points: tuple[float, ...]

    @property
    def scores(self) -> dict[Role, float]:
        return dict(zip(ROLES, self.points, strict=True))


class RoleDetector:
    def __init__(self, settings: TeamSettings) -> None:
        self._settings = settings

    def detect(
        self, text: str, current_file: str | None = None, sub_intent: SubIntent | None = None
    ) -> RoleChoice:
        cues = self._keywords.find(text[:MAX_SCORED_CHARS])
        words = tuple((cast(Role, cue.signal), cue.weight) for cue in cues)
        return _weigh(words, _context_cues(current_file, sub_intent), self._settings.default_role)

    @cached_property
    def _keywords(self) -> Keywords:
        entries = [entry for role in ROLES for entry in _vocabulary(role)]
        for role, keywords in self._settings.role_keywords.items():
            entries += [(role, KEYWORD_WEIGHT, keyword) for keyword in keywords]
        return Keywords(entries)


@lru_cache(maxsize=8192)
def _weigh(words: _Weights, context: _Weights, default: Role) -> RoleChoice:
    """The role with the highest score. A tie goes to the earliest of ROLES."""
    scores = dict.fromkeys(ROLES, 0.0)
    for role, weight in words:
        scores[role] = round(scores[role] + weight, 2)
    from_words = max(ROLES, key=scores.__getitem__) if words else None
    for role, weight in context:
        scores[role] = round(scores[role] + weight, 2)
    best, points = max(ROLES, key=scores.__getitem__), tuple(scores.values())
    if not scores[best]:
        return RoleChoice(default, "default", points)
    return RoleChoice(best, "words" if best == from_words else "context", points)


@lru_cache(maxsize=1024)
def named_role(spelling: str) -> Role | None:
    """The role that a log or a passport means by "QA", "Business Analyst" or "разработчик"."""
    words = re.findall(r"[^\W_]+", spelling.lower())
    spellings: dict[Role, list[str]] = read_toml("team/roles")["spellings"]
    # A title such as "Senior QA" is known by any run of its words; the longest run decides.
    for length in range(min(len(words), 3), 0, -1):
        runs = {"".join(words[start : start + length]) for start in range(len(words) - length + 1)}
        for role, known in spellings.items():
            if not runs.isdisjoint(known):
                return role
    return None


def _vocabulary(role: Role) -> Iterator[tuple[Role, float, str]]:
    """Read a role's file: `[weight]` lines, each followed by cues with commas between them."""
    weight = KEYWORD_WEIGHT
    for line in (DATA / "team" / "roles" / f"{role}.txt").read_text("utf-8").splitlines():
        if line.startswith("["):
            weight = float(line.strip("[]"))
        elif line and not line.startswith("#"):
            yield from ((role, weight, cue) for cue in line.split(","))


@lru_cache(maxsize=4096)
def _context_cues(current_file: str | None, sub_intent: SubIntent | None) -> _Weights:
    data = read_toml("team/roles")
    cues = list(data["sub_intents"].get(sub_intent, {}).items())
    if current_file:
        path = "/" + current_file.replace("\\", "/").lower()
        kind = next((kind for kind in data["files"] if re.search(kind["pattern"], path)), None)
        if kind:
            cues.append((kind["role"], kind["weight"]))
    return tuple(cues)
