"""The team's own answers, through a real replay over the sample repository."""

import json
from pathlib import Path

import jsonschema
import pytest

from tests.queries.llm.servers import Server, chat
from tests.support import Opora, write_log

FIXTURES = Path(__file__).parent / "fixtures"
SETTINGS = f"""
agents_file = {json.dumps(str(FIXTURES / "passports.yaml"))}

[display_names]
"agent.qa.001" = "Елена"
"agent.arch.001" = "Елена"
"agent.dev.001" = "Игорь"
"agent.ops.001" = "Павел"
"""
NOTES = "Хочу создать приложение для заметок с ИИ-помощником"
SERVICES = "Микросервисная архитектура на Go для обработки заказов"
LOG = {
    "TC-01": {"query": NOTES, "conversation_id": "notes"},
    "again": {"query": "Оцени эту идею ещё раз", "conversation_id": "notes"},
    "TC-02": {"query": "Идея для стартапа"},
    "TC-03": {"query": SERVICES},
    "back reference": {"query": "Что делает place_order и какие тесты на него есть?"},
    "half": {"query": "Explain OrderService and who calls frobnicate_all?"},
    "neither": {"query": "What does frobnicate_one do? Who calls frobnicate_all?"},
    "plain": {"query": "кто вызывает place_order?", "conversation_id": "pass"},
    "passed": {"query": "Спроси Игоря", "conversation_id": "pass"},
    "bare": {"query": "Спроси Игоря"},
    "asked": {"query": "Спроси у Игоря, кто вызывает place_order?", "expected_role": "developer"},
    "away": {"query": "Павел, кто вызывает place_order?", "expected_role": "devops"},
    "namesakes": {"query": "Спроси Елену, кто вызывает place_order?"},
    "stranger": {"query": "Спроси Василия, кто вызывает place_order?"},
    "roll call": {"query": "Оркестратор, объяви перекличку"},
    "miss": {"query": "open bookshop/app.py", "role": "QA"},
}


def replay(sample_warehouse, folder, ids, settings=SETTINGS):
    opora = Opora(folder / "opora.duckdb")
    sample_warehouse.copy_to(opora.db)
    (folder / "opora.toml").write_text(settings, "utf-8")
    log = write_log(folder / "log.jsonl", [{"id": name, **LOG[name]} for name in ids])
    opora("replay", log, "--run", "team", "--config", folder / "opora.toml")
    return opora


@pytest.fixture(scope="module")
def replayed(sample_warehouse, tmp_path_factory):
    return replay(sample_warehouse, tmp_path_factory.mktemp("team"), LOG)


def rows(opora, view, question):
    query = f"SELECT to_json(v) FROM {view} AS v WHERE run = 'team' AND query_id = ?"
    return [json.loads(row) for row in opora.column(query, question)]


def row(opora, view, question):
    (only,) = rows(opora, view, question)
    return only


def test_tc01_a_full_idea_is_shared_out_even_with_no_model(replayed):
    answer, analysis = (
        row(replayed, "results", "TC-01")["answer"],
        row(replayed, "analyses", "TC-01"),
    )
    assert len(answer.split()) < 500
    for heading in ("## Анализ идеи", "### Краткое резюме", "### Ключевые аспекты"):
        assert heading in answer
    assert "### Рекомендации\nДля рекомендаций нужна модель" in answer
    assert analysis["recommendations"] == []
    assert {"coordinator", "agent.ba.001", "agent.plan.001"} <= set(analysis["agents_involved"])


def test_tc02_an_incomplete_idea_gets_questions_and_no_recommendations(replayed):
    result, analysis = row(replayed, "results", "TC-02"), row(replayed, "analyses", "TC-02")
    assert result["answer"].count("?") == len(analysis["clarifying_questions"]) >= 2
    assert "Рекомендации" not in result["answer"]
    assert result["failure_reasons"] == ["incomplete_idea"]


def test_tc03_a_technical_idea_is_led_by_the_architect_and_shows_related_code(replayed):
    answer = row(replayed, "results", "TC-03")["answer"]
    assert all(word in answer for word in ("Микросервис", "Go", "заказ"))
    parts = {part["role"]: part for part in rows(replayed, "agent_parts", "TC-03")}
    assert (parts["architect"]["part"], parts["architect"]["agent"]) == (1, "agent.arch.001")
    assert any("orders.py" in place for place in parts["developer"]["evidence"])
    assert not any(place.startswith("tests/") for place in parts["developer"]["evidence"])


def test_with_a_model_only_complete_ideas_get_recommendations(sample_warehouse, tmp_path):
    report = (
        "## Анализ идеи\n### Краткое резюме\nИдею можно осуществить.\n\n"
        "### Ключевые аспекты\n1. Хранение\n\n### Рекомендации\n- Начать с прототипа"
    )
    server = Server(chat(report))
    provider = f'[[providers]]\nkind = "openai"\nmodel = "small"\nbase_url = "{server.url}"\n'
    try:
        opora = replay(sample_warehouse, tmp_path, ["TC-01", "TC-02", "TC-03"], provider)
    finally:
        server.stop()

    prompts = [request.json["messages"][-1]["content"] for request in server.requests]
    assert sorted((NOTES in text, SERVICES in text) for text in prompts) == [(0, 1), (1, 0)]
    assert row(opora, "analyses", "TC-02")["recommendations"] == []
    for case in ("TC-01", "TC-03"):
        assert row(opora, "analyses", case)["recommendations"] == ["Начать с прототипа"]
        answer = row(opora, "results", case)["answer"]
        assert "### Распределение задач" in answer and "нужна модель" not in answer


def test_an_idea_may_point_at_an_earlier_one(replayed):
    analysis = row(replayed, "analyses", "again")
    assert (analysis["kind"], analysis["earlier_ideas"]) == ("idea", [NOTES])
    assert NOTES in analysis["summary"]


def test_a_later_part_leans_on_the_earlier_and_goes_to_its_own_agent(replayed):
    parts = sorted(rows(replayed, "agent_parts", "back reference"), key=lambda part: part["part"])
    assert [(part["agent"], part["sub_intent"]) for part in parts] == [
        ("agent.dev.001", "EXPLAIN"),
        ("agent.qa.001", "FIND_TESTS"),
    ]
    assert "place_order" in parts[1]["answer"]


@pytest.mark.parametrize(
    ("question", "verdict", "statuses"),
    [
        ("half", "partial", ["done", "no_evidence"]),
        ("neither", "insufficient", ["no_evidence"] * 2),
    ],
)
def test_the_verdict_is_no_better_than_the_parts_justify(replayed, question, verdict, statuses):
    result = row(replayed, "results", question)
    assert result["verdict"] == verdict
    assert "frobnicate_all" in result["missing"]
    assert sorted(part["status"] for part in rows(replayed, "agent_parts", question)) == statuses


@pytest.mark.parametrize("question", ["asked", "passed"])
def test_an_addressed_question_gets_the_same_answer_from_that_agent(replayed, question):
    result = row(replayed, "results", question)
    assert result["answer"] == row(replayed, "results", "plain")["answer"]
    assert result["selected_agent"] == "agent.dev.001"
    assert not any("игор" in hint.lower() for hint in result["keyword_hints"])


@pytest.mark.parametrize(
    ("question", "reasons", "said"),
    [
        ("namesakes", ["ambiguous_addressee"], ["Елена (qa_engineer)", "Елена (architect)"]),
        ("stranger", ["unknown_addressee"], ["Василия", "Игорь (developer)"]),
        ("bare", ["question_missing"], ["agent.dev.001", "О чём"]),
        ("away", [], ["Павел", "отвечает координатор", "create_order"]),
    ],
)
def test_trouble_with_an_addressee_is_said(replayed, question, reasons, said):
    result = row(replayed, "results", question)
    assert result["failure_reasons"] == reasons
    assert [words for words in said if words not in result["answer"]] == []


def test_the_roll_call_lists_the_ready_agents(replayed):
    result = row(replayed, "results", "roll call")
    assert (result["sub_intent"], result["verdict"]) == ("ROLL_CALL", "sufficient")
    assert "version: 1.10" in result["answer"]
    assert "agent.ops.001" not in result["answer"] and "CEO" not in result["answer"]


def test_every_result_exports_as_a_role_routing_result(replayed):
    schema = json.loads((FIXTURES / "role_routing_result.schema.json").read_text())
    exported = replayed.column("SELECT result FROM role_routing_results WHERE run = 'team'")
    assert len(exported) == len(LOG)
    for result in exported:
        jsonschema.validate(json.loads(result), schema)
    alternatives = row(replayed, "role_routing_results", "plain")["result"]["alternative_agents"]
    assert [other["agent_id"] for other in alternatives] == ["agent.dev.003", "agent.dev.002"]


def test_views_can_be_filtered_on_their_parsed_fields(replayed):
    query = "SELECT query_id FROM {} WHERE run = 'team' AND {}"
    assert replayed.column(query.format("analyses", "kind = 'incomplete_idea'")) == ["TC-02"]
    assert replayed.column(query.format("assignments", "role_source = 'log'")) == ["miss"]


@pytest.mark.parametrize(
    ("columns", "metric", "expected"),
    [
        ("role, from_log, of_questions", "traffic_by_role", ("qa_engineer", 1, len(LOG))),
        ("display_name, addressed", "traffic_by_agent", ("Игорь", 3)),
        ("selected_agent, sub_intent", "capability_misses", ("agent.qa.001", "OPEN_FILE")),
        ("fallback_reason, fallbacks", "agent_fallbacks", ("addressee_unavailable", 1)),
        ("expected_role, accuracy", "role_accuracy", ("developer", 1)),
        ("expected_role, role", "role_confusion", ("devops", "developer")),
        ("kind, reports", "coordinator_reports", ("several_parts", 3)),
        ("agent, parts", "parts_by_agent", ("agent.plan.001", 3)),
    ],
)
def test_metrics(replayed, columns, metric, expected):
    assert expected in replayed.rows(f"SELECT {columns} FROM {metric} WHERE run = 'team'")
