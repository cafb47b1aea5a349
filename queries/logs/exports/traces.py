"""Langfuse and LangSmith: the question is the input of a trace's root, the answer its output."""

import re
from collections.abc import Iterator
from typing import Any

from opora.queries.logs.columns import Columns, plain
from opora.queries.logs.exports.export import Asked, Export, Memory, Passed, Replied, Turn
from opora.queries.logs.exports.messages import answer_in, model_in, question_in
from opora.queries.logs.values import Record, as_record, as_records, as_text, first, others

STEP = "step inside a trace"
_TIMES = ("timestamp", "start_time", "startTime")


def _step(step: Record, trace_id: Any) -> Iterator[Turn]:
    yield Passed(STEP, step)
    if trace_id and (model := model_in(step)):
        yield Replied(f"trace/{trace_id}", model=model)


def _langfuse_turns(trace: Record, memory: Memory) -> Iterator[Turn]:
    trace_id = first(trace, "trace_id", "traceId", "id")
    if first(trace, "parent_observation_id", "parentObservationId"):
        yield from _step(trace, trace_id)
        return
    columns, steps = memory.columns, as_records(trace.get("observations"))
    calls = [step for step in steps if step.get("type") == "GENERATION"]
    calls.sort(key=lambda call: str(first(call, *_TIMES)))
    # Many frameworks leave the root empty. Then the first call to a model has the question.
    questions = (question_in(step.get("input"), columns) for step in (trace, *calls))
    answers = (answer_in(step.get("output"), columns) for step in (trace, *reversed(calls)))
    scores = (_score_of_a_user(score, columns) for score in as_records(trace.get("scores")))
    fields = {
        "query": next(filter(None, questions), None),
        "logged_answer": next(filter(None, answers), None),
        "feedback": next((score for score in scores if score is not None), None),
        "timestamp": in_utc(first(trace, *_TIMES)),
        "message": f"trace/{trace_id}",
    }
    model = model_in(trace, *reversed(calls), trace.get("output"), trace.get("input"))
    yield Asked(fields, others(trace, "input", "observations", *_TIMES) | {"model": model})
    yield from (Passed(STEP, step) for step in steps)


def _downloaded_turns(download: Record, memory: Memory) -> Iterator[Turn]:
    trace = as_record(download["trace"]) | {"observations": download["observations"]}
    return _langfuse_turns(trace, memory)


def _score_turns(score: Record, memory: Memory) -> Iterator[Turn]:
    yield Passed("score of a trace", score)
    if (rating := _score_of_a_user(score, memory.columns)) is not None:
        yield Replied(f"trace/{first(score, 'trace_id', 'traceId')}", feedback=rating)


def _score_of_a_user(score: Record, columns: Columns) -> Any:
    """Most scores are a judging model's, such as toxicity, and are no feedback."""
    if score.get("source") == "EVAL" or not _names_feedback(str(score.get("name")), columns):
        return None
    return first(score, "stringValue", "string_value", "value")


def _names_feedback(name: str, columns: Columns) -> bool:
    is_known = columns.fields_among([name]) == {"feedback"}
    return is_known or bool(re.search("feedback|thumb|^user", plain(name)))


def _langsmith_turns(run: Record, memory: Memory) -> Iterator[Turn]:
    if run.get("parent_run_id"):
        yield from _step(run, first(run, "trace_id", "parent_run_id"))
        return
    extra, columns = as_record(run.get("extra")), memory.columns
    metadata = as_record(extra.get("metadata")) | as_record(run.get("metadata"))
    thread = first(metadata, "thread_id", "session_id", "conversation_id") or run.get("thread_id")
    scores = as_record(run.get("feedback_stats")).items()
    fields = {
        "query": question_in(run["inputs"], columns),
        "logged_answer": answer_in(run.get("outputs"), columns),
        "feedback": next((stats for name, stats in scores if _names_feedback(name, columns)), None),
        "timestamp": in_utc(run.get("start_time")),
        # The run's own session_id is its project, and an empty text keeps it from being read.
        "conversation_id": thread or "",
        "user": first(metadata, "user_id", "user"),
        "message": f"trace/{first(run, 'trace_id', 'id')}",
    }
    model = model_in(run, run.get("outputs"), run["inputs"])
    yield Asked(fields, others(run, "inputs", "start_time") | {"model": model})


def in_utc(moment: Any) -> str | None:
    """Tracing tools write UTC without saying so, whatever zone the user's other logs are in."""
    text = as_text(moment)
    return f"{text}Z" if text and re.fullmatch(r"[\d-]{10}[T ][\d:.]+", text) else text


LANGFUSE = Export(
    (
        {"input", "parent_observation_id"},
        {"input", "parentObservationId"},
        {"input", "sessionId"},
        {"input", "userId"},
        {"input", "output", "timestamp", "project_id"},
    ),
    _langfuse_turns,
    input_key="input",
)
LANGFUSE_DOWNLOAD = Export(({"trace", "observations"},), _downloaded_turns)
LANGFUSE_SCORE = Export(
    ({"trace_id", "name", "value", "source"}, {"traceId", "name", "value", "source"}), _score_turns
)
LANGSMITH = Export(
    ({"inputs", "run_type"}, {"inputs", "parent_run_id"}, {"inputs", "start_time"}),
    _langsmith_turns,
    input_key="inputs",
)
