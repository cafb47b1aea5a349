import json
from itertools import permutations

import pytest

from opora.layers.core.errors import InputError
from opora.queries.team.registry import Registry, priority
from opora.queries.team.settings import Agent, TeamSettings


def registry_of(*agents, **settings):
    return Registry(TeamSettings(agents=agents, **settings))


@pytest.mark.parametrize(
    ("capabilities", "available", "load", "expected"),
    [
        (("EXPLAIN",), True, 0.79, 1.8),
        (("explain",), True, 0.8, 1.5),
        (("*",), False, 0, 1.3),
        (("FIND_TESTS",), True, 0, 0.8),
        ((), False, 1, 0),
    ],
)
def test_priority(capabilities, available, load, expected):
    agent = Agent(name="a", role="qa", capabilities=capabilities, available=available, load=load)
    assert priority(agent, "EXPLAIN") == expected


def test_an_available_agent_beats_a_better_one_that_is_not():
    away = Agent(name="away", role="devops", capabilities=("EXPLAIN",), available=False)
    here = Agent(name="here", role="devops")
    selection = registry_of(away, here).select_for_role("devops", "EXPLAIN")
    assert [selection.agent.name, *(other.name for other in selection.others)] == ["here", "away"]


def test_ties_do_not_depend_on_the_order_of_the_settings():
    loads = {"a": 0.5, "b": 0.1, "c": 0.1}
    for order in permutations(Agent(name=name, role="devops", load=loads[name]) for name in loads):
        assert registry_of(*order).select_for_role("devops", "EXPLAIN").agent.name == "b"


def test_a_registry_may_bring_its_own_coordinator():
    registry = registry_of(Agent(name="lead", role="coordinator"))
    assert registry.select_for_role("devops", "EXPLAIN").agent.name == "lead"


def test_passports_of_both_shapes(team):
    roster = {agent["name"]: agent for agent in team.roster()}
    assert roster["agent.qa.001"] == {
        "display_name": "Елена",
        "name": "agent.qa.001",
        "role": "qa_engineer",
        "uid": "550e8400-e29b-41d4-a716-446655440000",
        "capabilities": ["FIND_TESTS", "EXPLAIN"],
        "available": True,
        "load": 0.2,
        "labels": {"role": "qa_engineer", "team": "payments"},
        "tools": ["pytest"],
        "version": "1.10",
        "status": "Running",
        "about": "Ищу тесты",
    }
    flat = roster["agent.dev.001"]
    assert (flat["uid"], flat["role"], flat["status"]) == ("0123", "developer", "Ready")
    assert roster["agent.ops.001"]["status"] == "NotReady"


def test_a_folder_of_json_passports(tmp_path):
    passport = {"metadata": {"uid": 7, "name": "a"}, "spec": {"role": "qa"}, "status": {}}
    (tmp_path / "a.json").write_text(json.dumps(passport), "utf-8-sig")
    (tmp_path / "b.json").write_text('[{"name": "b", "role": "qa", "status": "Pending"}]')
    agents = registry_of(agents_file=tmp_path).agents
    assert [(agent.name, agent.available) for agent in agents] == [("a", True), ("b", False)]


@pytest.mark.parametrize(
    ("name", "content", "complaint"),
    [
        ("p.yaml", None, "cannot be read"),
        ("p.yaml", "", "no passports"),
        ("p.yaml", "a: [", "not valid YAML"),
        ("p.json", "{", "not valid JSON"),
        ("p.yaml", "- just text", "passport 1: is not a mapping"),
        ("p.yaml", "- {name: a, role: qa}\n- {name: b}", "passport 2: role"),
        ("p.yaml", "role: qa", "a name or a uid"),
        ("p.yaml", "{name: a, role: qa, load: high}", "load"),
        ("p.yaml", "[{name: a, role: qa}, {name: a, role: qa}]", 'the name "a"'),
    ],
)
def test_bad_passports_are_refused_with_the_reason(tmp_path, name, content, complaint):
    if content is not None:
        (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=complaint):
        registry_of(agents_file=tmp_path / name)


@pytest.mark.parametrize(
    ("settings", "shown"),
    [
        ({}, "agent.1"),
        ({"trust_display_names": ("agent.2",)}, "agent.1"),
        ({"trust_display_names": ("agent.1",)}, "CEO"),
        ({"trust_display_names": True}, "CEO"),
        ({"trust_display_names": True, "display_names": {"agent.1": "Елена"}}, "Елена"),
    ],
)
def test_an_agents_own_name_is_shown_only_if_trusted(settings, shown):
    registry = registry_of(Agent(name="agent.1", role="qa", display_name="CEO"), **settings)
    introduction = registry.introduction(registry.agents[0])
    assert introduction["display_name"] == shown
    assert ("CEO" in json.dumps(introduction)) == (shown == "CEO")


def test_a_nameless_agent_is_shown_by_its_short_uid():
    registry = registry_of(Agent(uid="550e8400-e29b", role="qa"))
    assert registry.display_name(registry.agents[0]) == "550e8400"
