"""The coordinator's report when a model writes it."""

import pytest

from opora.queries.answers.merging import merge_for_coordinator
from opora.queries.answers.settings import AnswerSettings
from opora.queries.contracts.answers import Contribution
from opora.queries.contracts.outcome import Query
from opora.queries.routing.plans import routed
from opora.queries.team.settings import TeamSettings
from opora.queries.team.team import Team
from tests.queries.answers.builders import finding, item, synthesis
from tests.queries.llm.servers import chat, error, yandex

NOTES = "Хочу создать приложение для заметок с ИИ-помощником"
SERVICES = "Микросервисная архитектура на Go для обработки заказов"
REPORT = """## Анализ идеи
### Краткое резюме
Микросервисы на Go будут обрабатывать заказы.
Оформление уже есть в `shop/orders.py:42`.

### Ключевые аспекты
1. Границы сервисов
2. Очередь заказов

### Рекомендации
- Начать с сервиса OrderService
- Оставить `Cart.total` в монолите"""


def coordinated(text, sub_intent="ANALYZE_IDEA", earlier_ideas=()):
    team, route = Team(TeamSettings()), routed(sub_intent, confidence=1, language="ru")
    asked, addressed = Query(text=text, earlier_ideas=earlier_ideas), team.address(text)

    def investigate(text, previous=None, route=None, answered=True):
        return route or routed("EXPLAIN", confidence=1), finding(question=text, language="ru")

    assignment = team.assign(asked, addressed, route)
    return team.respond(asked, addressed, route, assignment, investigate)


def test_prompt_holds_the_idea_the_earlier_ones_and_each_agents_part(serve, chain_of):
    server, idea = serve(yandex(REPORT)), coordinated(NOTES, earlier_ideas=(SERVICES,))
    chain_of(server.as_provider("yandex")).answer([idea])

    system, user = (message["text"] for message in server.requests[0].json["messages"])
    assert "## Анализ идеи\n### Краткое резюме" in system
    assert NOTES in user and SERVICES in user and "def total(self):" in user
    assert all(f"{part.agent} ({part.role})" in user for part in idea.analysis.parts)


def test_report_is_read_back_into_the_analysis(serve, chain_of):
    before = coordinated(SERVICES)
    (after,) = chain_of(serve(yandex(REPORT)).as_provider("yandex")).answer([before])

    assert after.analysis.summary.startswith("Микросервисы на Go будут обрабатывать заказы. Офор")
    assert after.analysis.key_aspects == ("Границы сервисов", "Очередь заказов")
    assert len(after.analysis.recommendations) == 2
    assert after.analysis.parts == before.analysis.parts
    assert "- Оставить `Cart.total` в монолите" in after.answer
    assert len(after.answer.split()) < 500
    assert (after.reply.structure_kept, after.reply.answer_source) == (True, "yandex")


def test_idea_may_propose_a_name_but_it_is_flagged(serve, chain_of):
    (after,) = chain_of(serve(chat(REPORT)).as_provider()).answer([coordinated(SERVICES)])
    assert (after.reply.shown, after.reply.grounded) == (True, False)
    assert after.answer.endswith("Нет в найденных данных: `OrderService`.")


def test_report_on_existing_code_may_not_propose_names(serve, chain_of):
    parts = coordinated("Что делает Cart.total? Где тесты на checkout?", "EXPLAIN")
    (after,) = chain_of(serve(chat(REPORT)).as_provider()).answer([parts])
    assert (after.analysis.kind, after.reply.shown) == ("several_parts", False)


@pytest.mark.parametrize(
    "response",
    [chat(REPORT.partition("### Рекомендации")[0]), chat(REPORT.replace(":42", ":7")), error(503)],
)
def test_broken_report_leaves_the_coordinators_own(serve, chain_of, response):
    before = coordinated(SERVICES)
    (after,) = chain_of(serve(response).as_provider()).answer([before])
    assert (after.analysis, after.answer) == (before.analysis, before.answer)


def test_incomplete_idea_reaches_no_model(serve, chain_of):
    server = serve(chat(REPORT))
    (after,) = chain_of(server.as_provider()).answer([coordinated("Идея для стартапа")])
    assert (after.analysis.recommendations, server.requests) == ((), [])


def test_agents_share_one_budget():
    def part(agent, verdict="sufficient"):
        evidence = tuple(item("match", f"{agent}.py", 500 * n + 1, "x = 1\n" * 400) for n in (0, 1))
        bundle = synthesis(evidence=evidence, verdict=verdict).bundle
        return Contribution(agent=agent, role="developer", task="look", bundle=bundle)

    parts = [part("a"), part("b"), part("c"), part("refused", "insufficient")]
    settings = AnswerSettings(context_budget_chars=2000)
    bundle = merge_for_coordinator("idea", "en", parts, (), settings).bundle

    assert len(bundle.fast_context + bundle.deep_context) <= 2000
    assert all(f"--- {agent}.py:1-" in bundle.deep_context for agent in "abc")
    assert "refused.py" not in bundle.fast_context + bundle.deep_context
