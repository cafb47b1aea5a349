"""Taking a plain reply to the team's own question: "which Елена?", or "what is the idea?"."""

import re
from collections.abc import Sequence

from opora.data import read_toml
from opora.queries.contracts.routing import RouterResult
from opora.queries.team.cues import words_of
from opora.queries.team.names import NameIndex
from opora.queries.team.registry import SHORT_UID_CHARS, Registry
from opora.queries.team.roles import named_role
from opora.queries.team.splitting import is_question


def chosen_agent(reply: str, namesakes: Sequence[str], registry: Registry) -> str | None:
    """The one that a reply picks by role, surname, label, name, uid or place in the list."""
    choosing = read_toml("team/addressing")["choosing"]
    padding = choosing["padding"].split()
    words = [
        word for word in words_of(re.sub(r"(?<=\w)-(?=\w)", "_", reply)) if word not in padding
    ]
    traits = {name: _traits(name, registry) for name in namesakes}
    for name, ordinal in zip(namesakes, choosing["places"], strict=False):
        traits[name] += ordinal.split()
    traits[namesakes[-1]] += choosing["last"].split()
    index = NameIndex((trait, name) for name in namesakes for trait in traits[name])
    fitting = set(namesakes)
    for word in words:
        role = named_role(word)
        bearers = [name for name in namesakes if registry.by_name[name].role == role]
        fitting &= {*bearers, *index.find(word)}
    return fitting.pop() if len(fitting) == 1 else None


def _traits(name: str, registry: Registry) -> list[str]:
    agent = registry.by_name[name]
    titles = read_toml("team/names")["titles"].get(agent.role, [])
    written = [name, agent.uid, agent.uid[:SHORT_UID_CHARS], agent.role, *agent.labels.values()]
    whole = [text.lower().replace("-", "_") for text in (*written, *titles)]
    parts = " ".join([registry.display_name(agent), agent.role.replace("_", " "), *titles])
    return [*whole, *parts.split()]


def describes_an_idea(reply: str, route: RouterResult) -> bool:
    """Whether a message says more of an idea, rather than asks or orders something else."""
    names_code = route.constraints.symbols or route.path_scope
    if route.sub_intent in ("ANALYZE_IDEA", "CHATTER", "ROLL_CALL") or is_question(reply):
        return False
    return route.sub_intent == "GENERAL_QA" or not names_code
