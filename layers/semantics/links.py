"""What one written name, call or import is linked to, and on what ground."""

from typing import NamedTuple

from opora.layers.semantics import members
from opora.layers.semantics.calling import unbind
from opora.layers.semantics.definitions import Definition
from opora.layers.semantics.frame import Frame
from opora.layers.semantics.hierarchy import classes_named, overridden, resolve, with_arity
from opora.layers.semantics.languages.go_interfaces import implements
from opora.layers.semantics.languages.java_properties import getters
from opora.layers.semantics.names import bindings_of, imported, locate, look_up
from opora.layers.semantics.project import Project
from opora.layers.semantics.values import (
    GUESSES,
    Declaration,
    External,
    Instance,
    Module,
    Slot,
    Super,
    Value,
    Values,
)
from opora.layers.syntax.expressions import (
    Attribute,
    Defined,
    Expr,
    Imported,
    Name,
    Result,
    Subscript,
    last_name,
)
from opora.layers.syntax.facts import Import
from opora.layers.syntax.type_syntax import generic_head

# With more unrelated candidates than this, the call is as good as unknown.
MAX_TARGETS = 3


class Link(NamedTuple):
    kind: str
    target_id: str | None
    target_name: str
    resolved_by: str | None


def link_to(kind: str, target: Definition, resolved_by: str) -> Link:
    return Link(kind, target.symbol_id, target.qualified_name, resolved_by)


def import_links(project: Project, scope: Definition, statement: Import) -> list[Link]:
    file, name = scope.file, statement.module
    if name.startswith(".") and (module := locate(project, file, name)):
        place = next(iter(module.namespace.paths), f"{module.namespace.place}.")
        name = file.language.module_name(place)
    if statement.name:
        name = f"{name.removesuffix('.')}.{statement.name}"
    found = imported(project, file, Imported(statement.module, statement.name))
    symbols = [symbol for each in found if (symbol := _symbol(project, each))]
    links = [Link("imports", symbol_id, name, "import") for symbol_id, _ in symbols]
    if file.language.exports and statement.name == file.language.exports.default:
        name = next((each.name for each in found if type(each) is External), name)
    return links or [Link("imports", None, name, None)]


def base_links(frame: Frame, base: Expr) -> list[Link]:
    written = generic_head(base)
    if type(written) is Imported and written.module.startswith("<"):
        return []  # a type spelt with syntax, as in Go's `type Users []User`
    classes = classes_named(frame.project, frame.scope, base)
    targets = [each for each in classes if type(each) is Definition]
    return _links("inherits", frame, written, targets, tuple(classes))


def decorator_links(frame: Frame, decorator: Expr) -> list[Link]:
    values = tuple(with_arity(frame.evaluate(decorator), 0))
    return _links("decorates", frame, decorator, call_targets(frame, values), values)


def override_links(project: Project, source: Definition) -> list[Link]:
    """The nearest method in each line of inheritance, and interfaces that are merely fitted."""
    links = []
    hidden: set[Definition] = set()
    for base in overridden(project, source) if source.scope.kind == "method" else ():
        if base not in hidden:
            links.append(link_to("overrides", base, "inheritance"))
            hidden.update(overridden(project, base))
    if source.language.structural_interfaces:
        kind = "inherits" if source.is_class else "overrides"
        links += [link_to(kind, each, "shape") for each in implements(project, source)]
    return links


def call_links(frame: Frame, position: int) -> list[Link]:
    callee = frame.scope.scope.calls[position].callee
    values = frame.callees(position)
    targets = call_targets(frame, values)
    links = _links("calls", frame, callee, targets, values)
    is_variable = not targets or targets[0].name != last_name(callee)
    if is_variable and (type(callee) is Name or type(callee) is Attribute):
        links += read_links(frame, callee, only_variables=True)
    return links


def protocol_links(frame: Frame, protocol: str, subject: Expr) -> list[Link]:
    return [
        link_to("calls", method, "protocol")
        for value in frame.evaluate(subject)
        for method in members.protocol_methods(frame.project, value, protocol)
    ]


def read_links(frame: Frame, read: Name | Attribute, only_variables: bool = False) -> list[Link]:
    project = frame.project
    found: list[tuple[Declaration, str | None]]
    if isinstance(read, Name):
        found = [(each, None) for each in look_up(project, frame.scope, read)]
    else:
        found = [
            (each, _basis(receiver))
            for receiver in frame.receivers(read)
            for each in members.declarations(project, receiver, read.name)
        ]
    links = []
    if isinstance(read, Attribute) and not only_variables:
        called = getters(frame, frame.receivers(read), read.name)
        links += [link_to("calls", getter, "property") for getter, _ in called]
    for declaration, how in found:
        home = declaration.owner if type(declaration) is Slot else declaration
        if type(home) is not Definition or (only_variables and home is declaration):
            continue
        if home is declaration and "property" in home.scope.traits:
            how = "property"
        if symbol := _symbol(project, declaration):
            links.append(Link("references", *symbol, how or _nearness(frame, home)))
    return links


def call_targets(frame: Frame, callees: Values) -> list[Definition]:
    found: list[Definition] = []
    for callee in callees:
        function, receiver = unbind(callee)
        if type(function) is Definition:
            # Where the class is only a guess, the first declaration stands for all overrides.
            is_guess = type(receiver) is Instance and receiver.basis in GUESSES
            ancestors = overridden(frame.project, function) if is_guess else ()
            found.append(ancestors[-1] if ancestors else function)
        else:
            found += members.protocol_methods(frame.project, callee, "call")
    for each in found:
        if "anonymous" in each.scope.traits:
            return []  # it has no symbol, and the one around it is not what is called
    if len(found) < 2:
        return found
    found = _generalised(frame.project, list(dict.fromkeys(found)))
    language = frame.scope.language
    # A compiler settles on one overload, so of several all but one are surely wrong.
    limit = 1 if language.checks_members and language.overloads else MAX_TARGETS
    return found if len(found) <= limit else []


def _generalised(project: Project, methods: list[Definition]) -> list[Definition]:
    """Overrides of one method give way to that method, which stands for them all."""
    chains: list[list[Definition]] = []
    for method in methods:
        chain = [method, *overridden(project, method)] if method.is_function else [method]
        for position, other in enumerate(chains):
            if shared := [each for each in other if each in chain]:
                chains[position] = shared
                break
        else:
            chains.append(chain)
    return [chain[0] for chain in chains]


def _links(
    kind: str, frame: Frame, written: Expr, targets: list[Definition], values: Values
) -> list[Link]:
    if not targets:
        return [Link(kind, None, _outside_name(values) or _spelling(frame.scope, written), None)]
    return [link_to(kind, target, _ground(frame, written, target)) for target in targets]


def _ground(frame: Frame, written: Expr, target: Definition) -> str:
    if type(written) is Attribute and "extension" in target.scope.traits:
        return "extension"
    if type(written) is Attribute and (receivers := frame.receivers(written)):
        return _basis(receivers[0])
    if type(written) is Name and target in look_up(frame.project, frame.scope, written):
        return _nearness(frame, target)
    return "value"


def _nearness(frame: Frame, target: Definition) -> str:
    return "scope" if target.file is frame.scope.file else "import"


def _symbol(project: Project, declaration: Declaration) -> tuple[str, str] | None:
    """The id and qualified name, if it is in C1."""
    if type(declaration) is Module:
        files = (project.load(path) for path in declaration.namespace.paths)
        return next((_symbol(project, file.module) for file in files if file), None)
    if type(declaration) is Slot:
        return declaration.owner.variable(declaration.name) or _accessed(project, declaration)
    if type(declaration) is Definition and "anonymous" not in declaration.scope.traits:
        return declaration.symbol_id, declaration.qualified_name
    return None


def _accessed(project: Project, accessor: Slot) -> tuple[str, str] | None:
    """A generated getter or setter has no symbol, and is bound to the field that it serves."""
    for binding in bindings_of(project, accessor.owner, accessor.name):
        if type(binding.value) is Attribute and type(binding.value.of) is Defined:
            for field in resolve(project, accessor.owner, binding.value):
                if type(field) is Slot:
                    return field.owner.variable(field.name)
    return None


def _basis(receiver: Value) -> str:
    if type(receiver) is Instance:
        return receiver.basis
    return {Module: "import", Super: "super", Definition: "class"}.get(type(receiver), "value")


def _outside_name(values: Values) -> str | None:
    names = {each.name if type(each) is External else None for each, _ in map(unbind, values)}
    return names.pop() if len(names) == 1 else None


def _spelling(scope: Definition, written: Expr, depth: int = 0) -> str:
    """An unresolved target as it is written, without arguments: `load().items`."""
    if depth > 4:
        return "…"
    if type(written) is Attribute:
        return f"{_spelling(scope, written.of, depth + 1)}.{written.name}"
    if type(written) is Result:
        return f"{_spelling(scope, scope.scope.calls[written.call].callee, depth + 1)}()"
    if type(written) is Subscript:
        return f"{_spelling(scope, written.of, depth + 1)}[]"
    return written.id if type(written) is Name else "…"
