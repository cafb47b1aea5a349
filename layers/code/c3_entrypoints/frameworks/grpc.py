"""gRPC servers. A route is `Service/Method`, and its handler is the method that serves it.

Generated code is often left out of a repository, and the .proto file may be in another, so a
server is known by the names that the generators give to base classes and registering functions.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from opora.layers.code.c3_entrypoints.evaluation import calls, collections
from opora.layers.code.c3_entrypoints.evaluation.choices import Choices, each_reading
from opora.layers.code.c3_entrypoints.evaluation.codebase import USES, Caller, Codebase, calls_in
from opora.layers.code.c3_entrypoints.evaluation.evaluator import Reading
from opora.layers.code.c3_entrypoints.evaluation.values import (
    Arg,
    Function,
    Items,
    Made,
    Pair,
)
from opora.layers.code.c3_entrypoints.framework import Framework
from opora.layers.code.c3_entrypoints.frameworks.node import JAVASCRIPT
from opora.layers.code.c3_entrypoints.graph import ROOT, Finding, Handler, Place, standalone
from opora.layers.code.c3_entrypoints.handlers import handler_in
from opora.layers.code.c3_entrypoints.site import Site
from opora.layers.core import faults
from opora.layers.core.reads import matches
from opora.layers.semantics.definitions import Definition, LoadedFile
from opora.layers.semantics.hierarchy import descendants, member, project_lineage
from opora.layers.semantics.languages.go_interfaces import own_method_names
from opora.layers.syntax.expressions import Attribute, Expr, Imported, last_name

_BASE = re.compile(
    r"(?:^|\.)(?:(?P<python>\w+)Servicer|Unimplemented(?P<go>\w+)Server"
    r"|(?P<jvm>\w+?)(?:Coroutine)?ImplBase|(?P<csharp>\w+)\.(?P=csharp)Base)$"
)
# What its bases may be called where they are written. The full name decides.
_BASE_ENDING = r"(?:Servicer|Server|Base)$"
_REGISTERS = r"(?:Register(\w+)Server|add_(\w+)Servicer_to_server|addService)$"
_GENERATED = re.compile(r"(?:_pb2_grpc\.pyi?|\.pb\.go|Grpc(?:Kt)?\.(?:java|kt|cs))$")
# With no .proto file at hand, a method's signature shows that it serves a call.
_SIGNATURES = {
    "python": r"def [A-Za-z]\w*\(self, [^,]+(?:, [^,]+)*, _*(?:unused_)?(?:context|ctx)\b",
    "go": r"\) [A-Z]\w*\("
    r"(?:(?:\w+ )?context\.Context, (?:\w+ )?\*[\w.]+\) \(\*|.*Server\b.*\) error)",
    "java": r"StreamObserver<",
    "kotlin": r"\boverride\b",
    "csharp": r"\bServerCallContext\b",
}
_HEALTH = ("Check", "Watch")
MAX_HEIRS = 20


def _servers(_framework: Framework, code: Codebase) -> Iterator[Finding]:
    for file in _files(code, ["inherits"], _BASE_ENDING):
        with faults.confined(file.path, faults.ENTRYPOINTS_NOT_READ):
            yield from _heirs_of_generated(code, file)
    for file in _files(code, USES, _REGISTERS):
        for caller in calls_in(file, lambda f, _: bool(re.match(_REGISTERS, last_name(f) or ""))):
            with faults.confined(file.path, faults.ENTRYPOINTS_NOT_READ):
                yield from each_reading(partial(_registered, code, caller))


def _files(code: Codebase, kinds: Sequence[str], pattern: str) -> Iterator[LoadedFile]:
    paths = code.paths_that(kinds, matches("target_name", pattern))
    written = (path for path in paths if not _GENERATED.search(path))
    return filter(None, map(code.project.load, written))


def _heirs_of_generated(code: Codebase, file: LoadedFile) -> Iterator[Finding]:
    for cls in file.definitions:
        for service in _services_of(code, cls):
            for each in (cls, *descendants(code.project, cls, MAX_HEIRS)):
                yield from _served_by(code, service, each)


def _services_of(code: Codebase, cls: Definition) -> Iterator[str]:
    for base in cls.scope.bases:
        found = _BASE.search(_spelt(base))
        service = found[found.lastgroup or 0] if found else ""
        # Any Java class may be called `SomethingImplBase`, but this one is within `SomethingGrpc`.
        if found and (not found["jvm"] or f"{service}Grpc" in code.project.files.read(cls.path)):
            yield service


def _spelt(base: Expr) -> str:
    if type(base) is Attribute:
        return f"{_spelt(base.of)}.{base.name}"
    return f"{base.module}.{base.name}" if type(base) is Imported else last_name(base) or ""


def _registered(code: Codebase, caller: Caller, choices: Choices) -> Iterator[Finding]:
    reading, call = Reading(code, choices), caller.call
    named = re.match(_REGISTERS, last_name(caller.callee) or "")
    if not named or len(call.written.arguments) != 2:
        return
    server = calls.argument(reading, call, Arg(0 if named[2] else 1))
    service = named[1] or named[2] or _described_service(code, caller)
    if service and type(server) is Made and type(server.maker) is Definition:
        yield from _served_by(code, service, server.maker)
    elif service and type(server) is Items and server.is_mapping:
        entry = collections.element(reading, server, call, "items")
        if type(entry) is Pair and isinstance(entry.key, str):
            place = Place(call.caller.scope.path, caller.line)
            yield _entry(code, service, entry.key, handler_in(reading, entry.value), place)


def _described_service(code: Codebase, caller: Caller) -> str | None:
    """In Node: `Orders` for `shop.Orders.service`, and for the generated `OrdersService`."""
    written = caller.call.written.arguments[0]
    if caller.call.caller.scope.language.name not in JAVASCRIPT:
        return None
    name = last_name(written) or ""
    if name == "service":
        return last_name(getattr(written, "of", None))
    stem = name.removesuffix("Service")
    return None if stem == name else name if code.methods_of_service(name) else stem


def _served_by(code: Codebase, service: str, cls: Definition) -> Iterator[Finding]:
    project = code.project
    declared = code.methods_of_service(service) or (_HEALTH if service == "Health" else ())
    keys = set(map(_key, declared))
    signature = _SIGNATURES.get(cls.language.name, r"^(?!constructor|private|_)")
    for ancestor in project_lineage(project, cls):
        detached = own_method_names(project, ancestor) if cls.language.name == "go" else ()
        for name in dict.fromkeys((*ancestor.scope.bindings, *detached)):
            for method in member(project, cls, name):
                if type(method) is not Definition or _GENERATED.search(method.path):
                    continue
                looks_so = name not in _HEALTH and re.search(signature, method.scope.signature)
                is_hidden = cls.language.name == "go" and name[0].islower()
                if (
                    method.is_function
                    and not is_hidden
                    and (_key(name) in keys if keys else looks_so)
                ):
                    place = Place(method.path, method.scope.line)
                    yield _entry(code, service, name, Handler(method), place)


def _entry(code: Codebase, service: str, name: str, handler: Handler | None, at: Place) -> Finding:
    return standalone(_route(code, service, name), handler, "grpc", "grpc", at)


def _route(code: Codebase, service: str, name: str) -> str:
    declared = (each for each in code.methods_of_service(service) if _key(each) == _key(name))
    return f"{service}/{next(declared, name[:1].upper() + name[1:])}"


def _key(name: str) -> str:
    return name.lower().replace("_", "")


@dataclass(frozen=True)
class GrpcMethod:
    """NestJS's `@GrpcMethod("Orders", "Place")`, by default named as the class and method."""

    verbs: str = "GrpcMethod GrpcStreamMethod GrpcStreamCall"
    on_owner: bool = False

    def read(self, site: Site) -> Iterator[Finding]:
        if type(target := site.target(None)) is Function:
            method = target.definition
            service, name = site.text(Arg(0)) or method.outer.name, site.text(Arg(1)) or method.name
            route = _route(site.reading.code, service, name)
            yield site.registration(ROOT, route, Handler(method))


GRPC = Framework("grpc", "grpc", (), (*_SIGNATURES, *JAVASCRIPT), conventions=_servers)
NESTJS_GRPC = Framework("grpc", "grpc", ("@nestjs/microservices",), JAVASCRIPT, (GrpcMethod(),))
