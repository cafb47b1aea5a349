import pytest

from opora.queries.contracts.outcome import Query
from opora.queries.contracts.routing import Question
from opora.queries.routing.loading import load_router
from opora.queries.routing.settings import RouterSettings
from opora.queries.team.settings import TeamSettings
from opora.queries.team.team import Team
from tests.support import write_log

TEAM = Team(
    TeamSettings(
        agents=[
            {"name": "agent.writer.001", "role": "writer", "labels": {"team": "docs"}},
            {"name": "agent.critic.001", "role": "critic", "uid": "550e8400-e29b"},
            {"name": "agent.qa.001", "role": "qa_engineer"},
        ],
        display_names={
            "agent.writer.001": "Елена Петрова",
            "agent.critic.001": "Елена Смирнова",
            "agent.qa.001": "Игорь",
        },
    )
)
ROUTER = load_router(RouterSettings())
WHICH = "Спроси Елену, где тесты на оплату?"
VAGUE = "Идея для стартапа"


def route(text):
    return ROUTER.route(Question(text=text))


def after(previous, message):
    question = TEAM.address(previous).text
    ideas = (question,) if route(question).sub_intent == "ANALYZE_IDEA" else ()
    return TEAM.address(TEAM.complete(message, previous, route, question, ideas))


@pytest.mark.parametrize(
    ("reply", "agent"),
    [
        *[(reply, "critic") for reply in ("critic", "критика", "Елена (critic)", "Смирнову")],
        *[(reply, "critic") for reply in ("agent.critic.001", "550e8400", "the first one")],
        *[(reply, "writer") for reply in ("I mean the writer.", "вторую", "docs")],
    ],
)
def test_a_reply_chooses_among_namesakes_and_the_question_goes_on(reply, agent):
    text, addressee = after(WHICH, reply)
    assert (text, addressee.agents) == ("где тесты на оплату?", (f"agent.{agent}.001",))


@pytest.mark.parametrize("message", ["Елена", "what does the critic module do?", "спасибо", ""])
def test_any_other_message_chooses_nobody(message):
    assert after(WHICH, message) == TEAM.address(message)


def test_an_agent_that_asked_for_the_question_gets_it():
    assert after("Спроси Игоря", "где тесты?").addressee.agents == ("agent.qa.001",)
    assert after("Спроси Игоря, где код?", "где тесты?").addressee is None


@pytest.mark.parametrize(
    "reply",
    ["Доставка лекарств пожилым людям по подписке", "Students who lose their lecture notes"],
)
def test_a_plain_reply_goes_on_with_a_vague_idea(reply):
    text = after(VAGUE, reply).text
    assert reply in text and route(text).sub_intent == "ANALYZE_IDEA"


@pytest.mark.parametrize(
    "message", ["кто вызывает place_order?", "открой app.py", "как это работает"]
)
def test_a_question_after_a_vague_idea_stays_a_question(message):
    assert after(VAGUE, message).text == message


@pytest.mark.parametrize(
    ("order", "role"),
    [
        ("исправь код place_order", "developer"),
        ("напиши тесты для place_order", "qa_engineer"),
        ("add a healthcheck to the Dockerfile", "devops"),
    ],
)
def test_an_order_to_change_code_keeps_its_role_and_has_a_capable_agent(order, role):
    team = Team(TeamSettings())
    ordered = route(order).model_copy(update={"sub_intent": "CHANGE_CODE"})
    assignment = team.assign(Query(text=order), team.address(order), ordered)
    assert (assignment.role, assignment.capability_missed) == (role, False)


def test_replies_are_followed_in_a_replay(sample, tmp_path):
    names = '"agent.qa.001" = "Елена"\n"agent.architect.001" = "Елена"'
    (tmp_path / "opora.toml").write_text(f"[display_names]\n{names}", "utf-8")
    turns = ["Спроси Елену, кто вызывает place_order?", "архитектора", VAGUE, "Книги по подписке"]
    log = write_log(tmp_path / "log.jsonl", [{"query": t, "conversation_id": "c"} for t in turns])
    sample("replay", log, "--run", "a")
    columns = "query, sub_intent, selected_agent, verdict <> 'insufficient'"
    assert sample.rows(f"SELECT {columns} FROM results WHERE run = 'a' ORDER BY position")[
        1::2
    ] == [
        ("архитектора", "FIND_USAGES", "agent.architect.001", True),
        ("Книги по подписке", "ANALYZE_IDEA", "coordinator", True),
    ]
