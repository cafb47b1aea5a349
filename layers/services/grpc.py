"""Calls through gRPC stubs, known by how the stub was made or declared. No .proto is needed."""

import re
from collections.abc import Iterator

import polars as pl

from opora.layers.code.c3_entrypoints.evaluation.codebase import Codebase
from opora.layers.core import faults
from opora.layers.semantics.definitions import Definition, LoadedFile
from opora.layers.semantics.hierarchy import field_bindings
from opora.layers.semantics.names import visible_bindings
from opora.layers.semantics.values import Slot
from opora.layers.services.endpoints import Found
from opora.layers.services.sites import files_matching, holder_id, imports_any, spelling
from opora.layers.syntax import expressions as ex
from opora.layers.syntax.facts import Binding

MAX_STEPS = 6
# The generators' names for a stub and its maker, with the service's name as the first group.
_STUB_NAMES = {
    "python": r"(?:.*\.)?(\w+)Stub",
    "go": r"(?:.*\.)?(?:New)?(?!New)([A-Z]\w*)Client",
    "java": r"(?:.*\.)?(\w+)Grpc(?:Kt)?\.\w+Stub|(?:.*\.)?(\w+?)(?:Blocking|Future|Coroutine)?Stub",
    "csharp": r"(?:.*\.)?(\w+)Client",
    "javascript": r"(?:.*\.)?([A-Z]\w*?)(?:Promise)?Client",
}
_FAMILIES = {"kotlin": "java", "typescript": "javascript", "tsx": "javascript"}
_MAY_HAVE_A_STUB = r"Stub\b|[a-z]Client\b|grpc"
_GENERATED = re.compile(r"(?:_pb2(?:_grpc)?\.py|\.pb(?:\.\w+)?\.go|_pb\.[jt]s|Grpc\.(?:java|cs))$")
# A stub with other options is the same stub.
_SAME_STUB = re.compile(r"with[A-Z]\w+")
_WAYS_TO_CALL = ("future", "with_call")
_NOT_A_METHOD = re.compile(r"with[A-Z]|[cC]lose$|getChannel$|waitForReady$|_")


def find_stub_calls(code: Codebase) -> Iterator[Found]:
    if not imports_any(code.tables, r"grpc|proto(?:s|buf)?\b|pb\b|pb2"):
        return
    files = [f for f in files_matching(code, _MAY_HAVE_A_STUB) if not _GENERATED.search(f.path)]
    holders: set[str] = set()
    for file in files:
        with faults.confined(file.path, faults.NOT_LINKED):
            holders.update(_holders(file))
    if holders:
        used = rf"\b(?:{'|'.join(map(re.escape, sorted(holders)))})\b"
        files += [f for f in files_matching(code, used) if not _GENERATED.search(f.path)]
    for file in dict.fromkeys(files):
        for scope in file.definitions:
            with faults.confined(file.path, faults.NOT_LINKED):
                yield from _calls(code, scope, holders)


def served_methods(entrypoints: pl.DataFrame) -> Iterator[Found]:
    rows = entrypoints.filter(kind="grpc").select("route", "path", "line", "symbol_id")
    return (Found("grpc", "server", *row) for row in rows.iter_rows())


def _calls(code: Codebase, scope: Definition, holders: set[str]) -> Iterator[Found]:
    for call in scope.scope.calls:
        callee = call.callee
        if type(callee) is ex.Attribute and callee.name in _WAYS_TO_CALL:
            callee = callee.of
        if type(callee) is not ex.Attribute or _NOT_A_METHOD.match(callee.name):
            continue
        is_local = type(callee.of) is ex.Name and bool(callee.of.versions)
        if is_local or type(callee.of) is ex.Result or spelling(scope, callee.of) in holders:
            method = callee.name
            if scope.language.name == "csharp":
                method = method.removesuffix("Async")
            for service in dict.fromkeys(_services(code, scope, callee.of, MAX_STEPS)):
                name = f"{service}/{method[:1].upper()}{method[1:]}"
                yield Found("grpc", "client", name, scope.path, call.line, holder_id(scope))


def _holders(file: LoadedFile) -> Iterator[str]:
    """The names of the variables, fields and functions that may hold or return a stub."""
    for definition in file.definitions:
        scope = definition.scope
        for name, bindings in (*scope.bindings.items(), *scope.fields.items()):
            for binding in bindings:
                # An inner function may assign to a variable of the one around it.
                at = file.definitions[binding.scope]
                is_passed = type(binding.value) is ex.Name and name in scope.fields
                is_declared = is_passed or _named(at, binding.annotation)
                if _made(at, binding.value) or (is_declared and not definition.is_function):
                    yield name


def _named(scope: Definition, written: ex.Expr) -> str | None:
    """The service, if this is the name of a stub's type or maker."""
    while type(written) is ex.Derived:
        written = written.of
    language = scope.language.name
    pattern = _STUB_NAMES.get(_FAMILIES.get(language, language))
    name = ex.dotted_name(written) or ex.last_name(written) or ""
    match = re.fullmatch(pattern, name) if pattern else None
    return match and next(filter(None, match.groups()))


def _made(scope: Definition, written: ex.Expr) -> str | None:
    """The service, if this is a call that makes a stub."""
    if type(written) is not ex.Result:
        return None
    call = scope.scope.calls[written.call]
    name, arguments = ex.last_name(call.callee) or "", call.arguments
    if _SAME_STUB.fullmatch(name):
        return _made(scope, getattr(call.callee, "of", None))
    if name == "getService" and arguments and type(arguments[0]) is ex.Text:  # NestJS
        return arguments[0].value
    # Node makes a class of each service as it loads a .proto.
    has_credentials = len(arguments) > 1 and re.search(
        "(?i)cred|createInsecure|createSsl", spelling(scope, arguments[1])
    )
    return _named(scope, call.callee) or (name if has_credentials and name[:1].isupper() else None)


def _services(code: Codebase, scope: Definition, written: ex.Expr, steps: int) -> Iterator[str]:
    if not steps:
        return
    if service := _made(scope, written):
        yield service
    elif isinstance(written, ex.Derived | ex.Choice):
        for option in written.options if isinstance(written, ex.Choice) else [written.of]:
            yield from _services(code, scope, option, steps - 1)
    elif type(written) is ex.Result:
        yield from _returned(code, scope, scope.scope.calls[written.call].callee, steps)
    elif type(written) is ex.Argument:
        yield from _passed(code, scope, written.position, steps)
    else:
        for owner, binding in _bindings(code, scope, written):
            at = owner.file.definitions[binding.scope]
            if service := _named(at, binding.annotation):
                yield service
            else:
                yield from _services(code, at, binding.value, steps - 1)


def _returned(code: Codebase, scope: Definition, callee: ex.Expr, steps: int) -> Iterator[str]:
    if type(callee) is ex.Attribute and _SAME_STUB.fullmatch(callee.name):
        yield from _services(code, scope, callee.of, steps - 1)
    for function in code.project.declarations(scope, callee):
        if type(function) is Definition and function.is_function:
            yield from filter(None, [_named(function, function.scope.annotation)])
            for returned in function.scope.returns:
                yield from _services(code, function, returned, steps - 1)


def _passed(code: Codebase, function: Definition, position: int, steps: int) -> Iterator[str]:
    parameters = function.scope.parameters
    parameter, place = parameters[position], position - (parameters[0].kind == "receiver")
    if service := _named(function, parameter.annotation):
        yield service
    elif not parameter.annotation and re.search("(?i)stub|client", parameter.name):
        for caller in code.callers(function):
            call = caller.call.written
            given = call.keywords.get(parameter.name) or (*call.arguments[place:], None)[0]
            yield from _services(code, caller.call.caller.scope, given, steps - 1)


def _bindings(
    code: Codebase, scope: Definition, written: ex.Expr
) -> Iterator[tuple[Definition, Binding]]:
    if type(written) is ex.Name and written.versions:
        own = scope.scope.bindings[written.id]
        yield from ((scope, own[version]) for version in written.versions)
        return
    for slot in code.project.declarations(scope, written):
        if type(slot) is Slot:
            for lookup in (visible_bindings, field_bindings):
                yield from ((slot.owner, b) for b in lookup(code.project, slot.owner, slot.name))
