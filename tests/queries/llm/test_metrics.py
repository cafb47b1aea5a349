"""The view and metrics over stored replies."""

import duckdb
import pytest

from opora.layers.warehouse import schema
from opora.queries.analytics.metrics import query_views
from tests.queries.answers.builders import finding
from tests.queries.llm.servers import GOOD, chat, error, questions, yandex


@pytest.fixture
def rows(serve, chain_of):
    """A run of four prompts: answered, invented, answered by the fallback, failed. One recurs."""
    first = serve(yandex(), yandex("It calls `refund`."), error(400, "too long"))
    chain = chain_of(first.as_provider("yandex"), serve(chat(), chat("")).as_provider())
    asked = [*questions(4), *questions(1), finding(verdict="insufficient")]
    findings = [chain.answer([one])[0] for one in asked]

    with duckdb.connect() as db:
        schema.create(db)
        schema.refresh_views(db, query_views())
        db.execute("INSERT INTO internal.texts VALUES (99, 'An answer, which is not JSON.')")
        for number, result in enumerate(findings):
            _store(db, number, result.reply)
        yield lambda query: db.sql(query).fetchall()


def _store(db, number, reply):
    db.execute(
        "INSERT INTO internal.log_rows (run, position, outcome_id) VALUES ('run', $1, $1)", [number]
    )
    db.execute(
        "INSERT INTO internal.outcomes (outcome_id, reply_id) VALUES (?, ?)",
        [number, number if reply else None],
    )
    if reply:
        db.execute("INSERT INTO internal.texts VALUES (?, ?)", [number, reply.model_dump_json()])


def test_requests_keep_both_answers_and_the_error(rows):
    columns = "model_answer, extractive_answer, shown, unknown_identifiers, retry_suggestion"
    good, invented, _, failed, _ = rows(f"SELECT {columns} FROM model_requests ORDER BY position")
    assert good == (GOOD, finding().answer, True, [], None)
    assert invented == ("It calls `refund`.", finding().answer, False, ["refund"], None)
    assert failed[0] is None and "retry" in failed[-1]


def test_metrics_count_each_prompt_once(rows):
    counts = "questions, requests_total, requests_success, requests_fallback, requests_failed"
    assert rows(f"SELECT {counts} FROM model_metrics") == [(5, 4, 3, 1, 1)]
    quality = "structure_kept_share, grounded_share, confidence_score, paid_tokens"
    assert rows(f"SELECT {quality} FROM model_metrics") == [(0.667, 0.667, 0.667, 2 * (355 + 340))]
    timing = "p95_response_time >= average_response_time AND average_response_time > 0"
    assert rows(f"SELECT {timing} FROM model_metrics") == [(True,)]


def test_quality_and_failures_are_told_by_provider(rows):
    assert rows("SELECT provider, replies, grounded_share FROM model_quality") == [
        ("openai", 1, 1.0),
        ("yandex", 2, 0.5),
    ]
    assert rows("SELECT provider, fault, requests, requests_total FROM model_failures") == [
        ("yandex", "bad_request", 2, 4),
        ("openai", "empty", 1, 4),
    ]
