import pytest

from opora.queries.contracts.outcome import Query
from opora.queries.routing.plans import routed
from opora.queries.team.roles import ROLES
from opora.queries.team.settings import Agent, TeamSettings
from opora.queries.team.team import Team


def assign(team, text, sub_intent="EXPLAIN", **context):
    return team.assign(Query(text=text, **context), team.address(text), routed(sub_intent))


def test_the_best_agent_is_selected_and_the_rest_are_alternatives(team):
    chosen = assign(team, "напиши функцию")
    assert (chosen.role, chosen.selected_agent) == ("developer", "agent.dev.001")
    assert chosen.priority_score == 1.8
    assert [(other.agent_id, other.priority_score) for other in chosen.alternative_agents] == [
        ("agent.dev.002", 1.5),
        ("agent.dev.003", 0.8),
    ]


def test_a_role_in_the_log_wins(team):
    assignment = assign(team, "напиши функцию", role="Архитектор", current_file="Module.bsl")
    assert (assignment.role, assignment.role_source) == ("architect", "log")


def test_an_unknown_role_in_the_log_is_recorded_and_the_role_detected(team):
    assignment = assign(team, "напиши тесты", role="user")
    assert (assignment.role, assignment.unknown_log_role) == ("qa_engineer", "user")


def test_the_addressee_lends_its_role_only_when_nothing_else_speaks(team):
    assert assign(team, "Спроси Елену про Cart").role_source == "addressee"
    assignment = assign(team, "Спроси Елену, как задеплоить")
    assert (assignment.role, assignment.selected_agent) == ("devops", "agent.qa.001")


def test_a_selector_gives_its_best_agent(team):
    text = "ask team=payments about Cart"
    assert assign(team, text, "FIND_TESTS").selected_agent == "agent.qa.001"
    assert assign(team, text, "FIND_USAGES").selected_agent == "agent.dev.001"


def test_a_missing_capability_is_recorded(team):
    assert assign(team, "напиши функцию", "TRACE_FLOW").capability_missed
    assert not assign(team, "напиши функцию").capability_missed


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("как задеплоить", "no_available_agent"),
        ("Спроси Павла про Cart", "addressee_unavailable"),
        ("Спроси Марию про Cart", "ambiguous_addressee"),
        ("Спроси Василия про Cart", "unknown_addressee"),
    ],
)
def test_the_coordinator_takes_over_with_a_reason(team, text, reason):
    assignment = assign(team, text)
    assert (assignment.selected_agent, assignment.fallback_reason) == ("coordinator", reason)


def test_a_role_with_no_agents():
    team = Team(TeamSettings(agents=(Agent(name="a", role="qa"),)))
    assert assign(team, "как задеплоить").fallback_reason == "no_agent_for_role"


@pytest.mark.parametrize("role", ROLES)
def test_the_default_team_serves_every_role(role):
    assignment = assign(Team(TeamSettings()), "what is Cart?", role=role)
    assert (assignment.selected_by, assignment.priority_score) == ("priority", 1.8)
