"""OpenTelemetry spans, as OTLP JSON or as Phoenix exports them: one question for each trace.

The root is often a web request that says nothing of the question, and a trace's spans come in any
order, over any number of records. So a trace is held until its root arrives, or the file ends.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from opora.queries.logs.exports.export import Asked, Export, Memory, Passed, Replied, Turn
from opora.queries.logs.exports.messages import answer_in, question_in
from opora.queries.logs.exports.traces import STEP, in_utc
from opora.queries.logs.values import Record, as_record, as_records, embedded, first, others
from opora.queries.logs.vocabulary import vocabulary

MAX_KEY_DEPTH = 8


class Span(NamedTuple):
    trace_id: str
    is_root: bool
    start: str
    attributes: Record  # under their dotted names
    extra: Record


@dataclass
class _Trace:
    line: int
    asked: tuple[str, str] | None = None  # the earliest question, after its time
    answered: tuple[str, str] | None = None  # the latest answer
    facts: Record = field(default_factory=dict)


class Traces:
    """The traces that a file has held so far."""

    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self._open: dict[str, _Trace] = {}
        self._closed: set[str] = set()
        memory.held_back.append(self._without_roots())

    def turns(self, span: Span, record: Record) -> Iterator[Turn]:
        names = vocabulary().spans
        if span.trace_id in self._closed:
            yield Passed(STEP, record)
            if model := first(span.attributes, *names["model"]):
                yield Replied(f"trace/{span.trace_id}", model=str(model))
            return
        trace = self._open.setdefault(span.trace_id, _Trace(self._memory.line))
        self._note(span, trace)
        if span.is_root and trace.asked:
            self._closed.add(span.trace_id)
            yield self._asked(span.trace_id, self._open.pop(span.trace_id), span.extra)
        else:
            yield Passed(STEP, record)

    def _note(self, span: Span, trace: _Trace) -> None:
        names, columns = vocabulary().spans, self._memory.columns
        for name in "conversation_id", "user", "model":
            trace.facts[name] = first(span.attributes, *names[name]) or trace.facts.get(name)
        # The input of any other step is a search's or a tool's.
        if not (span.is_root or _calls_a_model(span)):
            return
        question = question_in(_attribute(span.attributes, names["query"]), columns)
        if question and (span.is_root or not trace.asked or span.start < trace.asked[0]):
            trace.asked = span.start, question
        answer = answer_in(_attribute(span.attributes, names["logged_answer"]), columns)
        if answer and (span.is_root or not trace.answered or span.start >= trace.answered[0]):
            trace.answered = span.start, answer

    def _asked(self, trace_id: str, trace: _Trace, extra: Record) -> Asked:
        start, question = trace.asked or ("", "")
        fields = trace.facts | {
            "query": question,
            "id": trace_id,
            "timestamp": in_utc(start),
            "logged_answer": trace.answered and trace.answered[1],
            "message": f"trace/{trace_id}",
        }
        return Asked(fields, extra | {"model": fields.pop("model")})

    def _without_roots(self) -> Iterator[Turn]:
        for trace_id, trace in self._open.items():
            if trace.asked:
                yield self._asked(trace_id, trace, {})._replace(line=trace.line)


def _calls_a_model(span: Span) -> bool:
    kind = first(span.attributes, "openinference.span.kind") or span.extra.get("span_kind")
    if kind:
        return kind in ("LLM", "AGENT", "CHAIN")
    return span.attributes.get("gen_ai.operation.name") not in ("execute_tool", "embeddings")


def _attribute(attributes: Record, names: list[str]) -> Any:
    """The first that is there: whole, or as messages spread over `name.0.role` and the like."""
    for name in names:
        value = attributes.get(name)
        if value not in (None, ""):
            items = embedded(value)
            is_dotted = isinstance(items, list) and any(
                "message.role" in r for r in as_records(items)
            )
            return [_without_prefix(item) for item in as_records(items)] if is_dotted else value
        messages: dict[int, Record] = {}
        for key in attributes:
            number, _, rest = key.removeprefix(f"{name}.").partition(".")
            if key.startswith(f"{name}.") and number.isdecimal() and len(number) < 6:
                messages.setdefault(int(number), {})[rest] = attributes[key]
        if messages:
            return [_without_prefix(messages[number]) for number in sorted(messages)]
    return None


def _without_prefix(message: Record) -> Record:
    return {key.removeprefix("message."): value for key, value in message.items()}


def _otlp_turns(batch: Record, memory: Memory) -> Iterator[Turn]:
    spans = [
        span
        for resource in as_records(first(batch, "resourceSpans", "batches"))
        for scope in as_records(first(resource, "scopeSpans", "instrumentationLibrarySpans"))
        for span in as_records(scope.get("spans"))
    ]
    if not spans:
        yield Passed("trace without spans", batch)
    # Roots last, so that each finds what its steps know.
    for span in sorted(spans, key=lambda span: not span.get("parentSpanId")):
        attributes = _otlp_pairs(span.get("attributes"))
        for event in as_records(span.get("events")):
            attributes = _otlp_pairs(event.get("attributes")) | attributes
        start, extra = str(span.get("startTimeUnixNano") or ""), {"span": span.get("name")}
        read = Span(
            str(span.get("traceId")), not span.get("parentSpanId"), start, attributes, extra
        )
        yield from memory.of(Traces).turns(read, span)


def _otlp_pairs(pairs: Any) -> Record:
    return {str(pair.get("key")): _otlp_value(pair.get("value")) for pair in as_records(pairs)}


def _otlp_value(value: Any) -> Any:
    match value:
        case {"kvlistValue": {"values": pairs}}:
            return _otlp_pairs(pairs)
        case {"arrayValue": {"values": list(items)}}:
            return list(map(_otlp_value, items))
    return next(iter(as_record(value).values()), None)


def _phoenix_turns(row: Record, memory: Memory) -> Iterator[Turn]:
    flat = _flattened(row)
    attributes = {key.removeprefix("attributes."): value for key, value in flat.items()}
    trace_id = str(first(flat, "context.trace_id", "context.span_id"))
    extra = others(row, "start_time", "attributes", "attributes.input.value")
    start = in_utc(row.get("start_time")) or ""
    span = Span(trace_id, not row.get("parent_id"), start, attributes, extra)
    return memory.of(Traces).turns(span, row)


def _flattened(record: Record, prefix: str = "") -> Record:
    flat: Record = {}
    for key, value in record.items():
        is_group = isinstance(value, dict) and prefix.count(".") < MAX_KEY_DEPTH
        flat |= _flattened(value, f"{prefix}{key}.") if is_group else {f"{prefix}{key}": value}
    return flat


OTLP = Export(
    # Grafana Tempo keeps the protocol's older names.
    ({"resourceSpans"}, {"batches"}),
    _otlp_turns,
    lambda batch: (
        "resourceSpans" in batch or any("resource" in r for r in as_records(batch["batches"]))
    ),
)
PHOENIX = Export(
    ({"context.span_id"}, {"context.trace_id"}, {"context", "attributes", "start_time"}),
    _phoenix_turns,
    input_key="attributes",
)
