"""1C:Enterprise: event handlers, services, jobs and exported procedures; OneScript's scripts."""

import re
from collections.abc import Iterator
from functools import cache

from opora.data import read_toml
from opora.layers.code.c3_entrypoints import joining
from opora.layers.code.c3_entrypoints.evaluation.codebase import Codebase
from opora.layers.code.c3_entrypoints.framework import Framework
from opora.layers.code.c3_entrypoints.graph import Handler, Place, Registration, standalone
from opora.layers.core import faults
from opora.layers.semantics.definitions import Definition, LoadedFile
from opora.layers.syntax.languages.bsl import layout, modules
from opora.layers.syntax.languages.bsl.definitions import EXTENSION

# Descriptions are read by pattern. The Designer's tags are EDT's but for their case.
_FORM_HANDLER = re.compile(
    r"<(?:Event|Action)\b[^>]*>(\w+)<|(?:</event>|<handler>)\s*<name>(\w+)<",
)
_SERVICE_PART = re.compile(r"(?i)<(rootURL|template|httpMethod|handler)>([^<]*)<")
_OPERATION = re.compile(r"(?i)<procedureName>(\w+)<")
_COMMON_PROCEDURE = re.compile(r"(?i)<(?:handler|methodName)>CommonModule\.(\w+)\.(\w+)<")
_TRIGGER = re.compile(r"(?:^|/)(EventSubscriptions|ScheduledJobs)/(\w+)(?:\.xml|/\w+\.mdo)$")
_TRIGGER_KINDS = {"EventSubscriptions": "event", "ScheduledJobs": "task"}


def _entrypoints(_framework: Framework, code: Codebase) -> Iterator[Registration]:
    languages = code.project.languages
    paths = sorted(path for path, language in languages.items() if language == "bsl")
    if not paths:
        return
    found = list(_triggered(code))
    files = [file for file in map(code.project.load, paths) if file and not file.is_test]
    for file in files:
        with faults.confined(file.path, faults.ENTRYPOINTS_NOT_READ):
            found += _in_module(code, file)
    yield from found
    served = {each.handler.definition for each in found if each.handler}
    for file in files:
        for procedure in file.definitions[1:]:
            if not procedure.scope.traits and procedure not in served:
                yield _entry("export", procedure.qualified_name, procedure)


def _entry(kind: str, route: str, target: Definition, method: str | None = None) -> Registration:
    at = Place(target.path, target.scope.line)
    return standalone(route, Handler(target), kind, "1c", at)._replace(method=method)


def _in_module(code: Codebase, file: LoadedFile) -> Iterator[Registration]:
    if file.path.endswith(".os"):
        if file.module.scope.calls and not modules.is_library_script(code.project.files, file.path):
            yield _entry("main", f"oscript {file.path}", file.module)._replace(framework="oscript")
        return
    place = layout.place_of(file.path)
    description = modules.description(code.project.files, place) if place else ""
    if place and place.kind == "HTTPServices":
        yield from _http_methods(file, description)
    handlers = _handler_names(file, place, description)
    for procedure in file.definitions[1:]:
        if procedure.name in handlers or EXTENSION.search(procedure.scope.signature):
            yield _entry("event", procedure.qualified_name, procedure)


def _handler_names(file: LoadedFile, place: layout.Place | None, description: str) -> set[str]:
    if place and place.kind == "CommonModules":
        return set()
    if place and place.kind == "WebServices":
        return {name.lower() for name in _OPERATION.findall(description)}
    if not (place.is_form if place else "/Form" in f"/{file.path}"):
        return set(_vocabulary("events"))
    if description:
        return {"".join(names).lower() for names in _FORM_HANDLER.findall(description)}
    return {each.name for each in file.definitions[1:] if _looks_like_form_handler(each)}


def _looks_like_form_handler(procedure: Definition) -> bool:
    parameters = procedure.scope.parameters
    takes_element = bool(parameters) and parameters[0].name in _vocabulary("form_parameters")
    is_called = any(
        getattr(call.callee, "id", None) == procedure.name
        for each in procedure.file.definitions
        for call in each.scope.calls
    )
    is_named_so = procedure.name.endswith(_vocabulary("form_events"))
    return procedure.name in _vocabulary("form_events") or (
        (takes_element or is_named_so) and not is_called
    )


def _http_methods(file: LoadedFile, description: str) -> Iterator[Registration]:
    procedures = {each.name: each for each in file.definitions[1:]}
    parts: dict[str, str] = {}
    for tag, text in _SERVICE_PART.findall(description):
        parts[tag.lower()] = text
        if tag.lower() == "handler":
            method = parts.pop("httpmethod", "GET").upper()  # EDT leaves the default out
            route = joining.url(["hs", parts.get("rooturl", ""), parts.get("template", "")])
            if handler := procedures.get(text.lower()):
                yield _entry("http", route, handler, None if method == "ANY" else method)


def _triggered(code: Codebase) -> Iterator[Registration]:
    """Subscriptions to events and scheduled jobs name a procedure of a common module."""
    files = code.project.files
    for path in sorted(code.project.languages):
        if not (trigger := _TRIGGER.search(path)):
            continue
        for module, name in _COMMON_PROCEDURE.findall(files.read(path)):
            namespace = modules.locate(files, path, module)
            file = code.project.load(namespace.paths[0]) if namespace and namespace.paths else None
            for procedure in file.definitions if file else ():
                if procedure.name == name.lower():
                    yield _entry(_TRIGGER_KINDS[trigger[1]], trigger[2], procedure)


@cache
def _vocabulary(name: str) -> tuple[str, ...]:
    return tuple(read_toml("onec")[name].lower().split())


ONEC = Framework("1c", "event", packages=(), languages=("bsl",), conventions=_entrypoints)
