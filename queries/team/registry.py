"""The agents, what they are called, and their priority for a question."""

from collections.abc import Iterable
from typing import NamedTuple

from opora.data import read_toml
from opora.layers.core.errors import InputError
from opora.layers.core.ids import digest
from opora.queries.contracts.routing import SubIntent
from opora.queries.contracts.team import FallbackReason
from opora.queries.team.passports import is_ready_phase, read_passports
from opora.queries.team.roles import named_role
from opora.queries.team.selectors import SELECTOR, matches
from opora.queries.team.settings import Agent, TeamSettings

CAPABILITY_PRIORITY = 1.0
AVAILABILITY_PRIORITY = 0.5
SPARE_LOAD_PRIORITY = 0.3
BUSY_LOAD = 0.8
SHORT_UID_CHARS = 8
COORDINATOR = "coordinator"


class Selection(NamedTuple):
    agent: Agent
    others: tuple[Agent, ...]  # highest priority first
    fallback_reason: FallbackReason | None = None


def is_capable(agent: Agent, sub_intent: SubIntent) -> bool:
    return any(capability.upper() in (sub_intent, "*") for capability in agent.capabilities)


def priority(agent: Agent, sub_intent: SubIntent) -> float:
    score = (
        CAPABILITY_PRIORITY * is_capable(agent, sub_intent)
        + AVAILABILITY_PRIORITY * agent.available
        + SPARE_LOAD_PRIORITY * (agent.load < BUSY_LOAD)
    )
    return round(score, 1)


class Registry:
    def __init__(self, settings: TeamSettings) -> None:
        self._settings = settings
        listed = list(settings.agents)
        if settings.agents_file:
            listed += read_passports(settings.agents_file)
        self.agents = tuple(map(_completed, listed or _default_agents()))
        _refuse_repeats(self.agents)
        self._nameless = {agent.uid for agent in listed if not agent.name}
        coordinators = [agent for agent in self.agents if COORDINATOR in (agent.role, agent.name)]
        ready = [agent for agent in _ranked(coordinators, "ANALYZE_IDEA") if agent.available]
        # Somebody must be there to fall back on, so the built-in coordinator never goes away.
        self.coordinator = ready[0] if ready else _completed(_default_agents()[-1])
        self.by_name = {agent.name: agent for agent in (*self.agents, self.coordinator)}

    def with_role(self, role: str) -> list[Agent]:
        return [agent for agent in self.by_name.values() if agent.role == role]

    def matching(self, selector: str) -> tuple[str, ...]:
        return tuple(agent.name for agent in self.agents if matches(agent, selector))

    def select(
        self, agents: Iterable[Agent], sub_intent: SubIntent, if_none_ready: FallbackReason
    ) -> Selection:
        """The best available of these agents; or the coordinator, with the reason."""
        ranked = _ranked(agents, sub_intent)
        for agent in ranked:
            if agent.available:
                return Selection(agent, tuple(other for other in ranked if other is not agent))
        reason = if_none_ready if ranked else "no_agent_for_role"
        return Selection(self.coordinator, tuple(ranked), reason)

    def select_for_role(self, role: str, sub_intent: SubIntent) -> Selection:
        return self.select(self.with_role(role), sub_intent, "no_available_agent")

    def human_name(self, agent: Agent) -> str:
        """The operator's name for the agent, else its own if that is trusted, else nothing."""
        trusted = self._settings.trust_display_names
        allowed = trusted if isinstance(trusted, bool) else agent.name in trusted
        given = self._settings.display_names.get(agent.name, "")
        return " ".join((given.strip() or (agent.display_name if allowed else "")).split())

    def display_name(self, agent: Agent) -> str:
        fallback = agent.uid[:SHORT_UID_CHARS] if agent.uid in self._nameless else agent.name
        return self.human_name(agent) or fallback

    def group_names(self) -> list[tuple[str, tuple[str, ...]]]:
        """The display names that the operator gave to selectors, each with its agents."""
        table = self._settings.display_names
        return [(table[key], self.matching(key)) for key in table if SELECTOR.fullmatch(key)]

    def unused_display_names(self) -> list[str]:
        return [
            key
            for key in self._settings.display_names
            if key not in self.by_name and not (SELECTOR.fullmatch(key) and self.matching(key))
        ]

    def introduction(self, agent: Agent) -> dict[str, object]:
        # The agent's own display name is left out: an untrusted one must not be shown anywhere.
        fields = agent.model_dump(mode="json", exclude={"display_name"})
        return {"display_name": self.display_name(agent), **fields}


def _default_agents() -> list[Agent]:
    return [Agent.model_validate(fields) for fields in read_toml("team/agents")["agents"]]


def _ranked(agents: Iterable[Agent], sub_intent: SubIntent) -> list[Agent]:
    """By priority; then by load and name, so that the order of the settings never matters."""
    return sorted(agents, key=lambda agent: (-priority(agent, sub_intent), agent.load, agent.name))


def _completed(agent: Agent) -> Agent:
    """The agent with a name and a uid, its role spelt our way, and one opinion on being ready."""
    ready_phase = is_ready_phase(agent.status)
    available = agent.available and ready_phase
    status = "NotReady" if ready_phase and not available else agent.status or "Ready"
    return agent.model_copy(
        update={
            "name": agent.name or agent.uid,
            "uid": agent.uid or digest("agent", agent.name),
            "role": named_role(agent.role) or agent.role.lower(),
            "available": available,
            "status": status,
            "labels": {key: value for key, value in agent.labels.items() if key != "displayName"},
        }
    )


def _refuse_repeats(agents: tuple[Agent, ...]) -> None:
    for field in ("name", "uid"):
        seen: set[str] = set()
        for agent in agents:
            value = getattr(agent, field)
            if value.lower() in seen:
                raise InputError(
                    f'two agents have the {field} "{value}"',
                    f"Give each its own {field}; only display names may repeat.",
                    "agents",
                )
            seen.add(value.lower())
