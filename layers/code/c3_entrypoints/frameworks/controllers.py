"""NestJS and Spring, where a class's decorator gives the prefix of its methods' routes."""

from collections.abc import Iterator
from dataclasses import dataclass

from opora.layers.code.c3_entrypoints import joining
from opora.layers.code.c3_entrypoints.evaluation import collections
from opora.layers.code.c3_entrypoints.evaluation.values import (
    ABSENT,
    Arg,
    Function,
    Items,
    as_text,
    is_null,
)
from opora.layers.code.c3_entrypoints.framework import Framework
from opora.layers.code.c3_entrypoints.frameworks.express import JAVASCRIPT
from opora.layers.code.c3_entrypoints.graph import ROOT, Finding, Handler, Node
from opora.layers.code.c3_entrypoints.rules import Command
from opora.layers.code.c3_entrypoints.site import Site
from opora.layers.code.c3_entrypoints.views import HTTP_METHODS
from opora.layers.semantics.definitions import Definition
from opora.layers.syntax.expressions import Collection, Result, last_name

_PATH = Arg(0, "value path")
# Their mappings describe the requests that they send.
_CLIENTS = ("FeignClient", "HttpExchange")


@dataclass(frozen=True)
class RequestMapping:
    """On a class it mounts the class. On a method it is a route of the class."""

    verbs: str
    on_owner: bool = False

    def read(self, site: Site) -> Iterator[Finding]:
        target = site.target(None)
        if type(target) is Definition:
            yield site.mount(_application(site), _controller(target), _path(site))
        elif type(target) is Function and not _is_client(cls := target.definition.outer):
            handler = site.handler(target) or Handler(target.definition)
            yield site.registration(_controller(cls), _path(site), handler, _method(site))


@dataclass(frozen=True)
class GlobalPrefix:
    verbs: str = "setGlobalPrefix"
    on_owner: bool = True

    def read(self, site: Site) -> Iterator[Finding]:
        yield site.mount(ROOT, _application(site), site.text(Arg(0)))


def _application(site: Site) -> Node:
    """What all controllers are mounted on. Applications of one repository part at `src`."""
    return Node((site.framework.name, f"/{site.scope.path}".partition("/src/")[0]), is_root=True)


def _controller(cls: Definition) -> Node:
    return Node(cls, is_root=True, in_test=cls.file.is_test)


def _is_client(cls: Definition) -> bool:
    calls = cls.outer.scope.calls
    written = (calls[e.call].callee if type(e) is Result else e for e in cls.scope.decorators)
    return any(last_name(each) in _CLIENTS for each in written)


def _path(site: Site) -> str:
    given = site.argument(_PATH) if site.call.position >= 0 else ABSENT
    if type(given) is Items and given.is_mapping:  # @Controller({ path: "orders" })
        given = collections.item(site.reading, given, "path", ABSENT)
    one = site.one_of(given, "path")
    return "" if is_null(one) else as_text(one)


def _method(site: Site) -> str | None:
    name = site.verb.removesuffix("Mapping").replace("Sse", "Get").upper()
    if stated := site.call.written.keywords.get("method"):
        # By spelling, for under wildcard imports `RequestMethod.PUT` is declared nowhere.
        options = stated.items if type(stated) is Collection and stated.items else [stated]
        name = last_name(site.reading.pick((site.call, "method"), options)) or ""
    return name if name in HTTP_METHODS else None


def _method_name(method: Definition) -> str:
    return f"{method.outer.name}.{method.name}"


NESTJS = Framework(
    name="nestjs",
    kind="http",
    packages=("@nestjs",),
    languages=JAVASCRIPT,
    rules=(
        RequestMapping("Controller Get Post Put Patch Delete Head Options All Sse"),
        GlobalPrefix(),
        Command("Cron Interval", default_name=_method_name, on_owner=False, kind="task"),
        Command(
            "MessagePattern EventPattern OnEvent SubscribeMessage",
            Arg(0),
            default_name=_method_name,
            on_owner=False,
            kind="event",
        ),
    ),
    join=joining.trimmed_url,
)

SPRING = Framework(
    name="spring",
    kind="http",
    packages=("org.springframework",),
    languages=("java",),
    rules=(
        RequestMapping(
            "RequestMapping GetMapping PostMapping PutMapping PatchMapping DeleteMapping"
        ),
        Command("Scheduled", default_name=_method_name, on_owner=False, kind="task"),
        Command(
            "EventListener KafkaListener RabbitListener JmsListener",
            Arg(None, "topics queues destination"),
            default_name=_method_name,
            on_owner=False,
            kind="event",
        ),
    ),
)
