"""Label selectors: `team=payments,level!=junior`, or `labels.role=writer AND labels.lang=ru`."""

import re

from opora.queries.team.roles import named_role
from opora.queries.team.settings import Agent

_CONDITION = r"([\w./-]{1,100})\s?(!=|==?)\s?(\w+(?:[.-]\w+)*)"
SELECTOR = re.compile(rf"{_CONDITION}(?:(?:\s*,\s*|\s+(?:AND|and|и)\s+){_CONDITION}){{0,20}}")


def matches(agent: Agent, selector: str) -> bool:
    return all(
        _has(agent, key, value) != (operator == "!=")
        for key, operator, value in re.findall(_CONDITION, selector)
    )


def _has(agent: Agent, key: str, value: str) -> bool:
    key = key.removeprefix("metadata.").removeprefix("labels.")
    if key == "role" and (named_role(value) or value.lower()) == agent.role:
        return True
    built_in = {"name": (agent.name,), "uid": (agent.uid,), "capability": agent.capabilities}
    values = (agent.labels.get(key, ""), *built_in.get(key, ()))
    return value.lower() in map(str.lower, values)
