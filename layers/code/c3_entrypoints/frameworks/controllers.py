"""NestJS, Spring and JAX-RS, where annotations of a class and of its methods make a route."""

from collections.abc import Iterator
from dataclasses import dataclass

from opora.layers.code.c3_entrypoints import joining
from opora.layers.code.c3_entrypoints.evaluation import collections
from opora.layers.code.c3_entrypoints.evaluation.values import (
    ABSENT,
    UNKNOWN,
    Activation,
    Arg,
    Function,
    Invocation,
    Items,
    as_text,
    is_null,
)
from opora.layers.code.c3_entrypoints.framework import Framework
from opora.layers.code.c3_entrypoints.frameworks.node import JAVASCRIPT
from opora.layers.code.c3_entrypoints.graph import ROOT, Finding, Handler, Node
from opora.layers.code.c3_entrypoints.rules import Command, method_of
from opora.layers.code.c3_entrypoints.site import Site
from opora.layers.code.c3_entrypoints.views import HTTP_METHODS
from opora.layers.semantics.definitions import Definition
from opora.layers.semantics.hierarchy import descendants, overridden, own_member, project_lineage
from opora.layers.semantics.project import Project
from opora.layers.syntax.expressions import Collection, Result, last_name

_PATH = Arg(0, "value path template")
# Their mappings describe the requests that they send.
_CLIENTS = "FeignClient HttpExchange RegisterRestClient"
MAX_HEIRS = 200


@dataclass(frozen=True)
class RequestMapping:
    """A method's annotation is a route of each controller that has the method or inherits it."""

    verbs: str
    prefixes: str  # the annotations that give a class its prefix
    marks: str  # those that make a class a controller
    paths: str = ""  # those that give a method its path, where the verb does not
    on_owner: bool = False

    def read(self, site: Site) -> Iterator[Finding]:
        target = site.target(None)
        if type(target) is not Function or not target.definition.outer.is_class:
            return
        project, method = site.reading.project, target.definition
        family = [method.outer, *descendants(project, method.outer, MAX_HEIRS)]
        served = [each for each in family if self.is_controller(project, each)]
        if not served and any(annotations(each, _CLIENTS) for each in family):
            return
        controller = site.reading.pick((site.call, "controller"), served or family[:1])
        handler = _implementation(project, controller, method)
        if handler is not method and annotations(handler, self.verbs):
            return  # it has mappings of its own
        prefix = self.prefix_of(site, controller)
        # With no controller in sight, some other project implements it under a prefix of its own.
        is_open = not served and (is_abstract(controller) or prefix is None)
        if (route := self.route(site, controller, method, prefix)) is not None:
            text = joining.url([UNKNOWN, route]) if is_open else route
            yield site.registration(application(site), text, Handler(handler), _method(site))

    def is_controller(self, project: Project, cls: Definition) -> bool:
        lineage = project_lineage(project, cls)
        return not is_abstract(cls) and any(annotations(each, self.marks) for each in lineage)

    def prefix_of(self, site: Site, controller: Definition) -> str | None:
        """That of the nearest of its classes and interfaces to have one."""
        lineage = project_lineage(site.reading.project, controller)
        written = (annotations(each, self.prefixes) for each in lineage)
        return path_in(site, next(filter(None, written), []))

    def route(
        self, site: Site, controller: Definition, method: Definition, prefix: str | None
    ) -> str | None:
        path = path_in(site, annotations(method, self.paths) or [site.call])
        return joining.url([prefix or "", path or ""])


@dataclass(frozen=True)
class GlobalPrefix:
    verbs: str
    on_owner: bool

    def read(self, site: Site) -> Iterator[Finding]:
        yield site.mount(ROOT, application(site), site.text(_PATH))


def application(site: Site) -> Node:
    """What all controllers are mounted on. Each folder that has a `src` is one application."""
    key = site.framework.name, f"/{site.scope.path}".partition("/src/")[0]
    return Node(key, is_root=True)


def annotations(definition: Definition, names: str) -> list[Invocation]:
    """Its annotations of these names. One without arguments has a negative position."""
    outer, wanted = definition.outer, names.split()
    return [
        Invocation(Activation(outer), each.call if type(each) is Result else ~definition.position)
        for each in definition.scope.decorators
        if last_name(outer.scope.callee_of(each)) in wanted
    ]


def path_in(site: Site, written: list[Invocation]) -> str | None:
    """One of the paths that some annotations give. None if they give none."""
    call = site.reading.pick((site.call, *written), written) if written else None
    given = site.argument(_PATH, call) if call and call.position >= 0 else ABSENT
    if type(given) is Items and given.is_mapping:  # @Controller({ path: "orders" })
        given = collections.item(site.reading, given, "path", ABSENT)
    one = site.one_of(given, ("path", call))
    return None if is_null(one) else as_text(one)


def is_abstract(cls: Definition) -> bool:
    return cls.scope.kind == "interface" or "abstract" in cls.scope.signature.split()


def _implementation(project: Project, controller: Definition, method: Definition) -> Definition:
    found = (
        each
        for cls in project_lineage(project, controller)
        for each in own_member(project, cls, method.name)
        if type(each) is Definition and (each is method or method in overridden(project, each))
    )
    return next(found, method)


def _method(site: Site) -> str | None:
    if stated := site.call.written.keywords.get("method"):
        # By spelling, for under wildcard imports `RequestMethod.PUT` is declared nowhere.
        options = stated.items if type(stated) is Collection and stated.items else [stated]
        return method_of(last_name(site.reading.pick((site.call, "method"), options)) or "")
    return method_of(site.verb)


def _method_name(method: Definition) -> str:
    return f"{method.outer.name}.{method.name}"


NESTJS = Framework(
    name="nestjs",
    kind="http",
    packages=("@nestjs",),
    languages=JAVASCRIPT,
    rules=(
        RequestMapping(
            "Get Post Put Patch Delete Head Options All Sse", "Controller", "Controller"
        ),
        GlobalPrefix("setGlobalPrefix", on_owner=True),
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
    languages=("java", "kotlin"),
    rules=(
        RequestMapping(
            "RequestMapping GetMapping PostMapping PutMapping PatchMapping DeleteMapping",
            prefixes="RequestMapping",
            marks="RestController Controller RequestMapping RepositoryRestController",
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

JAX_RS = Framework(
    name="jax-rs",
    kind="http",
    packages=("javax.ws.rs", "jakarta.ws.rs"),
    languages=("java", "kotlin"),
    rules=(
        RequestMapping(" ".join(HTTP_METHODS), prefixes="Path", marks="Path", paths="Path"),
        GlobalPrefix("ApplicationPath", on_owner=False),
    ),
    join=joining.trimmed_url,
)
