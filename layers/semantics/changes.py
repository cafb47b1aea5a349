"""What an edit, addition or deletion invalidates."""

from collections import defaultdict
from functools import cache
from typing import Any

from opora.layers.semantics import keys
from opora.layers.semantics.definitions import tracked_name
from opora.layers.syntax.expressions import Defined, Result, last_name
from opora.layers.syntax.facts import (
    CLASS_KINDS,
    FUNCTION_KINDS,
    Binding,
    FileFacts,
    Scope,
)

Digests = dict[str, list[object]]


def changed_keys(path: str, old: FileFacts | None, new: FileFacts | None) -> set[str]:
    """Files that depended on one of these keys must be linked again. Moved lines change none."""
    changed = {keys.text_key(path)}
    if not (old and new and old.language == new.language):
        changed |= {keys.file_key(tail) for tail in keys.tails(path)}
        if any(facts and facts.scopes for facts in (old, new)):
            *folders, _ = path.split("/")
            changed |= {keys.listing_key("/".join(folders)), *map(keys.folder_key, folders)}
            changed.add(keys.name_key(path, ""))
    offered, now_offered = (set(facts.outline.offered if facts else ()) for facts in (old, new))
    changed |= {keys.outline_key("offered", name) for name in offered ^ now_offered}
    before, after = _digests(path, old), _digests(path, new)
    return changed | {key for key in before.keys() | after.keys() if before[key] != after[key]}


def _digests(path: str, facts: FileFacts | None) -> Digests:
    """For each key, everything that can be read under it, without lines and positions."""
    digests: Digests = defaultdict(list)
    shapes = _Shapes(facts.scopes if facts else [])
    for position, scope in enumerate(shapes.scopes):
        place = shapes.places[position]
        used = sorted((of, name) for of, names in scope.members_used().items() for name in names)
        for subject, name in used:
            digests[keys.uses_key(path, subject.rpartition(".")[2])].append(name)
        name_key = keys.name_key(path, tracked_name(shapes.scopes, position))
        digests[keys.scope_key(name_key)].append((place, shapes.header(scope), shapes.body(scope)))
        if position:
            own = digests[name_key]
            own.append((place, shapes.header(scope)))
        if scope.kind in FUNCTION_KINDS:
            body = [scope.bindings, scope.returns, scope.yields]
            own += shapes.of(body, scope), used
        else:
            listed = [variable.name.lower() for variable in scope.variables]
            for table in (scope.bindings, scope.fields):
                for name, bindings in table.items():
                    shape = place, name, table is scope.fields, shapes.of(bindings, scope)
                    digests[keys.name_key(path, name.lower())] += shape, name.lower() in listed
        if scope.kind in CLASS_KINDS:
            for name in (*scope.bindings, *scope.fields):
                digests[keys.outline_key("members", name)].append(place)
            for base in filter(None, map(last_name, scope.bases)):
                digests[keys.outline_key("bases", base)].append(place)
        for number, call in enumerate(scope.calls):
            if (call.arguments or call.keywords) and (called := last_name(call.callee)):
                site = place, shapes.of(Result(number), scope)
                digests[keys.outline_key("called", called)].append(site)
    return digests


class _Shapes:
    def __init__(self, scopes: list[Scope]) -> None:
        self.scopes = scopes
        self._calls: dict[tuple[int, int], object] = {}
        # Names, with an ordinal among namesakes, stand in for positions.
        self.places: list[tuple[str, int]] = []
        seen: dict[str, int] = defaultdict(int)
        for scope in scopes:
            outer = "" if scope.parent is None else self.places[scope.parent][0]
            name = f"{outer}.{scope.owner or ''}.{scope.name}"
            self.places.append((name, seen[name]))
            seen[name] += 1

    def header(self, scope: Scope) -> object:
        written = [scope.decorators, scope.bases, scope.parameters, scope.annotation]
        shape = self.of(written, self.scopes[scope.parent or 0])
        return scope.kind, scope.traits, scope.type_parameters, shape

    def body(self, scope: Scope) -> object:
        """Without the names that a module or class binds, which have keys of their own."""
        calls = list(map(Result, range(len(scope.calls))))
        uses = [scope.imports, calls, scope.reads, scope.implicit_calls, scope.stores, scope.raises]
        results = [scope.returns, scope.yields, scope.kind in FUNCTION_KINDS and scope.bindings]
        written = [(each.name, each.signature, each.doc) for each in scope.variables]
        shape = self.of([uses, results], scope)
        return scope.signature, scope.doc, scope.main_lines, written, shape

    def of(self, item: Any, scope: Scope) -> object:
        kind: Any = type(item)
        if kind is list:
            return [self.of(each, scope) for each in item]
        if kind is Result:
            if (key := (id(scope), item.call)) not in self._calls:
                self._calls[key] = self.of(scope.calls[item.call], scope)
            return self._calls[key]
        if kind is Defined:
            return self.places[item.scope]
        if kind is Binding:
            shape = self.of([item.value, item.annotation], self.scopes[item.scope])
            return self.places[item.scope], item.visible, shape
        if kind is dict:
            return {name: self.of(value, scope) for name, value in item.items()}
        if names := _fields_without_line(kind):
            return kind, [self.of(getattr(item, name), scope) for name in names]
        return item


@cache
def _fields_without_line(kind: type) -> tuple[str, ...]:
    return tuple(name for name in getattr(kind, "__struct_fields__", ()) if name != "line")
