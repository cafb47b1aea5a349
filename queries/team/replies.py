"""Answers that come from the registry alone: the roll call, and doubts about an addressee."""

from collections.abc import Iterable

from opora.queries.contracts.evidence import GateDecision, RetrievalResult, Verdict
from opora.queries.contracts.outcome import Finding
from opora.queries.contracts.routing import Language
from opora.queries.contracts.team import Addressee
from opora.queries.team.phrases import say
from opora.queries.team.registry import Registry
from opora.queries.team.settings import Agent


def roll_call_text(registry: Registry, language: Language, everyone: bool = False) -> str:
    ready = [agent for agent in registry.agents if agent.available]
    heading = say(language, "roll_call", ready=len(ready), all=len(registry.agents))
    listed = registry.agents if everyone else ready
    return "\n\n".join([heading, *(_introduction(registry, agent) for agent in listed)])


def roll_call(registry: Registry, language: Language) -> Finding:
    return _reply(roll_call_text(registry, language), "sufficient")


def introduce(registry: Registry, agent: Agent) -> Finding:
    return _reply(_introduction(registry, agent), "sufficient")


def await_question(registry: Registry, agent: Agent, language: Language) -> Finding:
    """The reply to a bare "спроси Елену"."""
    text = f"{_introduction(registry, agent)}\n\n{say(language, 'what_to_ask')}"
    return _reply(text, "partial", "question_missing")


def ask_which(registry: Registry, addressee: Addressee, language: Language) -> Finding:
    blocks = (
        say(language, "ambiguous_addressee", written=addressee.written),
        _list(registry, (registry.by_name[name] for name in addressee.agents)),
        say(language, "how_to_choose", name=addressee.agents[0]),
    )
    return _reply("\n\n".join(blocks), "partial", "ambiguous_addressee")


def report_unknown(registry: Registry, addressee: Addressee, language: Language) -> Finding:
    ready = [agent for agent in registry.by_name.values() if agent.available]
    text = say(language, "unknown_addressee", written=addressee.written)
    return _reply(f"{text}\n\n{_list(registry, ready)}", "insufficient", "unknown_addressee")


def _list(registry: Registry, agents: Iterable[Agent]) -> str:
    return "\n".join(
        f"- {registry.display_name(agent)} ({agent.role})"
        + (f": {agent.name}" if registry.human_name(agent) else "")
        for agent in agents
    )


def _introduction(registry: Registry, agent: Agent) -> str:
    fields = {
        "uid": agent.uid,
        "name": agent.name,
        "role": agent.role,
        "capabilities": ", ".join(agent.capabilities),
        "tools": ", ".join(agent.tools),
        "version": agent.version,
        "status": agent.status,
        "about": agent.about,
    }
    # A passport's text stays on its own line, so that it cannot pose as another agent's entry.
    lines = (f"  - {key}: {' '.join(value.split()) or '—'}" for key, value in fields.items())
    return "\n".join([f"- {registry.display_name(agent)} ({agent.role})", *lines])


def _reply(text: str, verdict: Verdict, *failure_reasons: str) -> Finding:
    support = float(verdict == "sufficient")
    gate = GateDecision(verdict=verdict, failure_reasons=failure_reasons, support=support)
    return Finding(retrieval=RetrievalResult(), gate=gate, answer=text)
