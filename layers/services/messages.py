"""Producers and consumers of topics, queues and tasks."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Literal, NamedTuple

from opora.layers.code.c3_entrypoints.evaluation import calls, collections
from opora.layers.code.c3_entrypoints.evaluation.choices import Choices, each_reading
from opora.layers.code.c3_entrypoints.evaluation.codebase import Codebase, calls_in
from opora.layers.code.c3_entrypoints.evaluation.values import (
    ABSENT,
    UNKNOWN,
    Activation,
    Arg,
    Function,
    Made,
    Value,
)
from opora.layers.core.reads import among, read
from opora.layers.semantics.definitions import Definition
from opora.layers.semantics.values import External
from opora.layers.services.endpoints import Found, Role
from opora.layers.services.sites import (
    Site,
    Traced,
    files_matching,
    holder_id,
    imports_any,
    read_site,
)
from opora.layers.syntax.expressions import Attribute, Derived, Expr, Result, last_name


class Rule(NamedTuple):
    verbs: str
    action: Literal["send", "receive", "bind"]
    name: Arg  # the topic, queue, routing key or task
    exchange: Arg | None = None
    queue: Arg | None = None  # that a binding feeds
    handler: Arg | None = None
    languages: str = ""  # where libraries give one verb their own orders of arguments


class Broker(NamedTuple):
    name: str
    libraries: str  # a pattern; the broker is looked for only where such a name is imported
    # A verb as common as `send` counts only on the library's own object, or on one named so.
    common_verbs: str
    receivers: str
    rules: tuple[Rule, ...]


_TOPIC = Arg(0, "topic topics")
_QUEUE = Arg(0, "queue queues name")
_EXCHANGE = Arg(0, "exchange")
_JS = "javascript typescript tsx"

KAFKA = Broker(
    "kafka",
    libraries="kafka|sarama",
    common_verbs="send produce Produce ProduceAsync subscribe Subscribe Consume",
    receivers="kafka|producer|consumer|template",
    rules=(
        Rule("send send_and_wait produce Produce ProduceAsync ProducerRecord", "send", _TOPIC),
        Rule("KafkaConsumer AIOKafkaConsumer KafkaListener", "receive", _TOPIC),
        Rule("subscribe Subscribe SubscribeTopics ConsumePartition", "receive", _TOPIC),
        Rule("Consume", "receive", Arg(1), languages="go"),
    ),
)
RABBITMQ = Broker(
    "rabbitmq",
    libraries="pika|amqp|rabbit",
    common_verbs="publish Publish consume Consume",
    receivers="^ch$|chan|rabbit|amqp|exchange",
    rules=(
        Rule(
            "basic_publish basicPublish BasicPublish Publish convertAndSend",
            "send",
            Arg(1, "routing_key routingKey"),
            _EXCHANGE,
        ),
        Rule("publish", "send", Arg(1), _EXCHANGE, languages=_JS),
        Rule("publish", "send", Arg(1, "routing_key"), languages="python"),
        Rule("PublishWithContext", "send", Arg(2), Arg(1)),
        Rule("sendToQueue", "send", _QUEUE),
        Rule(
            "basic_consume basicConsume BasicConsume consume Consume RabbitListener",
            "receive",
            _QUEUE,
            handler=Arg(1, "on_message_callback"),
        ),
        Rule(
            "queue_bind queueBind bindQueue",
            "bind",
            Arg(2, "routing_key"),
            Arg(1, "exchange"),
            _QUEUE,
        ),
        Rule("QueueBind", "bind", Arg(1), Arg(2), _QUEUE, languages="go"),
    ),
)
CELERY = Broker(
    "celery",
    libraries="celery",
    common_verbs="signature",
    receivers="celery|app",
    rules=(Rule("send_task signature", "send", Arg(0, "name")),),
)
# Go's Kafka libraries take the topic in a field of one of these.
_GO_CONSUMERS = ("ReaderConfig",)
_GO_PRODUCERS = ("Writer", "WriterConfig", "Message", "ProducerMessage", "TopicPartition", "Record")
BROKERS = (KAFKA, RABBITMQ, CELERY)
_QUEUEING = ("delay", "apply_async", "delay_on_commit", "s", "si")
_LISTS = ("of", "asList", "singletonList", "singleton", "listOf")
# Spring fills these in from its settings: `${orders.topic:orders}`.
_PLACEHOLDER = re.compile(r"\$\{([\w.-]+)(?::([^}]*))?\}")


def find_messages(code: Codebase) -> Iterator[Found]:
    for broker in BROKERS:
        if imports_any(code.tables, broker.libraries):
            yield from _of_broker(code, broker)
            if broker is CELERY:
                yield from _tasks(code)
            elif broker is KAFKA:
                yield from _topics_in_fields(code)


def _of_broker(code: Codebase, broker: Broker) -> Iterator[Found]:
    verbs = {verb for rule in broker.rules for verb in rule.verbs.split()}
    for file in files_matching(code, rf"\b(?:{'|'.join(sorted(verbs))})\s*[({{<]"):
        consumers: list[Found] = []
        bindings: list[Found] = []
        for caller in calls_in(file, lambda callee, _: last_name(callee) in verbs):
            for rule in broker.rules:
                is_its_language = not rule.languages or file.language.name in rule.languages.split()
                if is_its_language and last_name(caller.callee) in rule.verbs.split():
                    found = read_site(code, caller, partial(_read, broker, rule))
                    if rule.action == "send":
                        yield from found
                    else:
                        (bindings if rule.action == "bind" else consumers).extend(found)
        yield from (each for each in consumers if each.name != UNKNOWN)
        # A binding is served by whatever consumes its queue. The broker may name that queue.
        for binding in bindings:
            fed = [each for each in consumers if each.name == binding.hints] or [binding]
            yield from (
                each._replace(name=binding.name, host=binding.host, hints="") for each in fed
            )


def _read(broker: Broker, rule: Rule, site: Site) -> Iterator[Found]:
    if site.verb in broker.common_verbs.split() and not (
        re.search(broker.libraries, site.library_name, re.I)
        or re.search(broker.receivers, site.receiver_name, re.I)
    ):
        return

    def text(wanted: Arg | None) -> str:
        value = site.one_of(site.argument(wanted)) if wanted else ABSENT
        return "" if value is ABSENT else _name(site, value)

    name, exchange = text(rule.name), text(rule.exchange)
    if site.verb == "convertAndSend" and len(site.written.arguments) == 2:
        name, exchange = exchange, ""
    if exchange == UNKNOWN or not (name or exchange):
        return
    if rule.action == "send" and (name != UNKNOWN or exchange):
        place = site.place_of(name)
        yield Found("message", "client", name, *place, method=broker.name, host=exchange)
    elif rule.action != "send":
        handler = _handler(site, rule)
        path, line, symbol_id = site.place_of(name)
        symbol_id = holder_id(handler) if handler and handler.path == path else symbol_id
        queue = text(rule.queue)
        yield Found("message", "server", name, path, line, symbol_id, broker.name, exchange, queue)


def _name(site: Site, value: Value) -> str:
    if type(value) is Made and value.call and last_name(value.call.written.callee) in _LISTS:
        value = site.one_of(calls.argument(site.reading, value.call, Arg(0)))
    if not isinstance(value, str) or UNKNOWN in value:
        return UNKNOWN
    return _PLACEHOLDER.sub(lambda hole: hole[2] or hole[0], value)


def _handler(site: Site, rule: Rule) -> Definition | None:
    """The function that is passed, or that the call annotates."""
    for inner in site.scope.file.definitions:
        if inner.parent is site.scope and Result(site.call.position) in inner.scope.decorators:
            return inner
    given = site.argument(rule.handler) if rule.handler else None
    return given.definition if type(given) is Function else None


def _topics_in_fields(code: Codebase) -> Iterator[Found]:
    def topics(scope: Definition, written: Expr, choices: Choices) -> Iterator[str]:
        reading = Traced(code, choices)
        value = collections.element(reading, reading.evaluate(Activation(scope), written), scope)
        if isinstance(value, str) and UNKNOWN not in value:
            yield value

    for file in files_matching(code, r"\b(?:Topic|GroupTopics):"):
        for scope, store in ((s, each) for s in file.definitions for each in s.scope.stores):
            field = store.target
            made = getattr(field.of, "of", None) if type(field.of) is Derived else None
            is_topic = last_name(field) in ("Topic", "GroupTopics") and type(made) is Attribute
            if is_topic and last_name(made) in (*_GO_CONSUMERS, *_GO_PRODUCERS):
                role: Role = "server" if last_name(made) in _GO_CONSUMERS else "client"
                place = file.path, field.line, holder_id(scope)
                for name in each_reading(partial(topics, scope, store.value)):
                    yield Found("message", role, name, *place, method=KAFKA.name)


def _tasks(code: Codebase) -> Iterator[Found]:
    """Celery's tasks are in C3. `task.delay()` sends one, whether or not it is defined here."""
    columns, is_task = ("route", "path", "line", "symbol_id"), among("framework", [CELERY.name])
    rows = read(code.tables, "c3_entrypoints", *columns, where=is_task).rows()
    yield from (Found("message", "server", *row, method=CELERY.name) for row in rows)  # type: ignore[misc]
    names = {symbol_id: route for route, _, _, symbol_id in rows}

    def sent(site: Site) -> Iterator[Found]:
        task = site.reading.evaluate(site.at, site.receiver)
        name = names.get(task.definition.symbol_id) if type(task) is Function else None
        if name := task.name if type(task) is External else name:
            yield Found("message", "client", name, *site.place_of(""), method=CELERY.name)

    for file in files_matching(code, rf"\.(?:{'|'.join(_QUEUEING)})\("):
        for caller in calls_in(file, lambda callee, _: last_name(callee) in _QUEUEING):
            yield from read_site(code, caller, sent) if file.language.name == "python" else ()
