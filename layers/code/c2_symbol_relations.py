"""C2: every site where one symbol refers to another."""

from collections.abc import Iterable
from typing import NamedTuple

from opora.layers.languages.expressions import (
    Attribute,
    Expr,
    Imported,
    Name,
    Result,
    Subscript,
    last_name,
)
from opora.layers.languages.facts import Call, Import
from opora.layers.linking import members
from opora.layers.linking.calling import unbind
from opora.layers.linking.definitions import Definition
from opora.layers.linking.hierarchy import classes_named, overridden
from opora.layers.linking.names import imported, locate, look_up
from opora.layers.linking.project import Project
from opora.layers.linking.targets import call_targets
from opora.layers.linking.values import (
    Declaration,
    External,
    Instance,
    Module,
    Slot,
    Super,
    Value,
    Values,
)
from opora.layers.table import Table


class Relation(NamedTuple):
    kind: str  # calls, imports, inherits, overrides, decorates, references
    source_id: str
    target_id: str | None
    target_name: str
    path: str
    line: int
    resolved_by: str | None
    conditions: int = 0  # for a call: the branches, loops and early returns that it depends on


C2 = Table("c2_symbol_relations", Relation)


def relate_file(project: Project, path: str) -> list[Relation]:
    file = project.load(path)
    rows: list[Relation] = []
    for definition in file.definitions if file else ():
        try:
            _ScopeRelations(project, definition, rows).add_all()
        except RecursionError:
            continue  # absurdly nested code: the scope keeps the rows that it has so far
    return sorted(dict.fromkeys(rows), key=lambda row: row.line)


class _ScopeRelations:
    def __init__(self, project: Project, source: Definition, rows: list[Relation]) -> None:
        self._project, self._source, self._rows = project, source, rows
        self._frame = project.frame(source)
        self._conditions = 0

    def add_all(self) -> None:
        scope = self._source.scope
        for each in scope.imports:
            self._import(each)
        for base in scope.bases:
            self._base(base)
        for decorator in scope.decorators:
            self._decorator(decorator)
        if scope.kind == "method":
            self._overrides()
        self._implemented()
        for position, call in enumerate(scope.calls):
            self._conditions = call.conditions
            self._call(position, call)
        self._conditions = 0
        for read in scope.reads:
            if isinstance(read, Subscript):
                self._implicit_call("item", read.of, read.line)
            else:
                self._reference(read)
        for store in scope.stores:
            if isinstance(store.target, Subscript):
                self._implicit_call("set_item", store.target.of, store.target.line)
            else:
                self._reference(store.target)
        for implicit in scope.implicit_calls:
            self._implicit_call(implicit.protocol, implicit.value, implicit.line)
        if self._source.file.is_test:
            self._fixtures()

    def _add(
        self, kind: str, target_id: str | None, name: str, line: int, how: str | None = None
    ) -> None:
        source_id, path = self._source.symbol_id, self._source.path
        row = Relation(kind, source_id, target_id, name, path, line, how, self._conditions)
        self._rows.append(row)

    def _import(self, statement: Import) -> None:
        project, file = self._project, self._source.file
        name = statement.module
        if name.startswith(".") and (module := locate(project, file, name)):
            place = next(iter(module.namespace.paths), f"{module.namespace.place}.")
            name = file.language.module_name(place)
        if statement.name:
            name = f"{name.removesuffix('.')}.{statement.name}"
        found = imported(project, file, Imported(statement.module, statement.name))
        symbols = [symbol for each in found if (symbol := _symbol(project, each))]
        for symbol_id, _ in symbols:
            self._add("imports", symbol_id, name, statement.line, "import")
        if not symbols:
            outside = (each.name for each in found if type(each) is External)
            is_default = file.language.exports and statement.name == file.language.exports.default
            self._add("imports", None, next(outside, name) if is_default else name, statement.line)

    def _base(self, base: Expr) -> None:
        outer = self._source.outer
        classes = classes_named(self._project, outer, base)
        written = base.of if type(base) is Subscript else base
        if type(written) is Imported and written.module.startswith("<"):
            return  # a type spelt with syntax, as in Go's `type Users []User`
        line = written.line if isinstance(written, Name | Attribute) else self._source.scope.line
        targets = [each for each in classes if type(each) is Definition]
        self._add_targets("inherits", targets, tuple(classes), outer, written, line)

    def _decorator(self, decorator: Expr) -> None:
        outer = self._source.outer
        call = outer.scope.calls[decorator.call] if type(decorator) is Result else None
        written = call.callee if call else decorator
        frame = self._project.frame(outer)
        values = frame.evaluate(written)
        line = written.line if isinstance(written, Name | Attribute) else self._source.scope.line
        self._add_targets("decorates", call_targets(frame, values), values, outer, written, line)

    def _overrides(self) -> None:
        """One row for each line of inheritance, to the nearest method in it."""
        hidden: set[Definition] = set()
        for base in overridden(self._project, self._source):
            if base not in hidden:
                line = self._source.scope.line
                self._add("overrides", base.symbol_id, base.qualified_name, line, "inheritance")
                hidden.update(overridden(self._project, base))

    def _implemented(self) -> None:
        source, find = self._source, self._source.language.implements
        kind = "inherits" if source.is_class else "overrides"
        for each in find(self._project, source) if find else ():
            self._add(kind, each.symbol_id, each.qualified_name, source.scope.line, "shape")

    def _call(self, position: int, call: Call) -> None:
        callee = call.callee
        values = self._frame.callees(position)
        targets = call_targets(self._frame, values)
        self._add_targets("calls", targets, values, self._source, callee, call.line)
        # Calling a variable uses the variable, too.
        is_variable = not targets or targets[0].name != last_name(callee)
        if is_variable and (type(callee) is Name or type(callee) is Attribute):
            self._reference(callee, only_variables=True)

    def _implicit_call(self, protocol: str, subject: Expr, line: int) -> None:
        for value in self._frame.evaluate(subject):
            for method in members.protocol_methods(self._project, value, protocol):
                self._add("calls", method.symbol_id, method.qualified_name, line, "protocol")

    def _fixtures(self) -> None:
        function, find = self._source, self._source.language.injected
        for parameter in function.scope.parameters:
            if find and (provider := find(self._project, function, parameter.name)):
                target = provider.symbol_id, provider.qualified_name
                self._add("references", *target, function.scope.line, "injection")

    def _add_targets(
        self,
        kind: str,
        targets: list[Definition],
        values: Values,
        scope: Definition,
        written: Expr,
        line: int,
    ) -> None:
        for target in targets:
            how = self._how(scope, written, target)
            self._add(kind, target.symbol_id, target.qualified_name, line, how)
        if not targets:
            self._add(kind, None, _outside_name(values) or _spelling(scope, written), line)

    def _how(self, scope: Definition, written: Expr, target: Definition) -> str:
        if type(written) is Attribute:
            frame = self._frame if scope is self._source else self._project.frame(scope)
            if receivers := frame.receivers(written):
                return _basis(receivers[0])
        elif type(written) is Name and target in look_up(self._project, scope, written):
            return "scope" if target.file is scope.file else "import"
        return "value"

    def _reference(self, read: Name | Attribute, only_variables: bool = False) -> None:
        project = self._project
        found: Iterable[tuple[Declaration, str | None]]
        if type(read) is Attribute:
            found = [
                (each, _basis(receiver))
                for receiver in self._frame.receivers(read)
                for each in members.declarations(project, receiver, read.name)
            ]
        elif type(read) is Name:
            found = [(each, None) for each in look_up(project, self._source, read)]
        for declaration, how in found:
            if type(declaration) is Module or (only_variables and type(declaration) is not Slot):
                continue
            if type(declaration) is Definition and "property" in declaration.scope.traits:
                how = "property"
            if symbol := _symbol(project, declaration):
                home = declaration.owner if type(declaration) is Slot else declaration
                is_here = type(home) is Definition and home.file is self._source.file
                self._add(
                    "references", *symbol, read.line, how or ("scope" if is_here else "import")
                )


def _symbol(project: Project, declaration: Declaration) -> tuple[str, str] | None:
    """The id and qualified name, if it is in C1."""
    if type(declaration) is Module:
        files = (project.load(path) for path in declaration.namespace.paths)
        return next((_symbol(project, file.module) for file in files if file), None)
    if type(declaration) is Slot:
        return declaration.owner.variable(declaration.name)
    if type(declaration) is Definition and "anonymous" not in declaration.scope.traits:
        return declaration.symbol_id, declaration.qualified_name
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
