"""Langfuse and LangSmith: the question is the input of a trace's root."""

import re
from collections.abc import Iterator
from typing import Any

from opora.queries.logs.exports.export import Export, Memory
from opora.queries.logs.exports.messages import Asked, Passed, Turn, question_in
from opora.queries.logs.values import Record, as_record, as_text, first, others


def _langfuse_turns(trace: Record, memory: Memory) -> Iterator[Turn]:
    if first(trace, "parent_observation_id", "parentObservationId"):
        yield Passed("step inside a trace", trace)
        return
    times = ("timestamp", "start_time", "startTime")
    fields = {
        "query": question_in(trace["input"], memory.log.columns),
        "timestamp": _in_utc(first(trace, *times)),
    }
    yield Asked(fields, others(trace, "input", *times))


def _langsmith_turns(run: Record, memory: Memory) -> Iterator[Turn]:
    if run.get("parent_run_id"):
        yield Passed("step inside a trace", run)
        return
    extra = as_record(run.get("extra"))
    metadata = as_record(extra.get("metadata")) | as_record(run.get("metadata"))
    thread = first(metadata, "thread_id", "session_id", "conversation_id") or run.get("thread_id")
    fields = {
        "query": question_in(run["inputs"], memory.log.columns),
        "timestamp": _in_utc(run.get("start_time")),
        # The run's own session_id is its project, so this is set even when it is empty.
        "conversation_id": thread or "",
        "user": first(metadata, "user_id", "user"),
    }
    yield Asked(fields, others(run, "inputs", "start_time"))


def _in_utc(moment: Any) -> str | None:
    """Both tools write UTC without saying so, whatever zone the user's other logs are in."""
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
)
LANGSMITH = Export(
    ({"inputs", "run_type"}, {"inputs", "parent_run_id"}, {"inputs", "start_time"}),
    _langsmith_turns,
)
