"""One reading of one call to a framework. It gives rules the arguments, handler and owner."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from functools import cached_property

from opora.layers.code.c3_entrypoints import joining
from opora.layers.code.c3_entrypoints.evaluation import calls, collections
from opora.layers.code.c3_entrypoints.evaluation.evaluator import Reading
from opora.layers.code.c3_entrypoints.evaluation.values import (
    ABSENT,
    UNKNOWN,
    Activation,
    Arg,
    Function,
    Invocation,
    Made,
    Member,
    Value,
    as_text,
    is_null,
)
from opora.layers.code.c3_entrypoints.framework import Framework, Owner
from opora.layers.code.c3_entrypoints.graph import (
    ROOT,
    UNKNOWN_OWNER,
    Handler,
    Mount,
    Node,
    Place,
    Registration,
)
from opora.layers.code.c3_entrypoints.handlers import handler_in
from opora.layers.code.c3_entrypoints.mains import python_command
from opora.layers.semantics.definitions import Definition
from opora.layers.semantics.hierarchy import lineage, member
from opora.layers.semantics.values import External
from opora.layers.syntax.expressions import Attribute, Result, last_name

_APPLICATIONS = ("app", "application")


class Site:
    def __init__(self, reading: Reading, framework: Framework, call: Invocation) -> None:
        self.reading, self.framework, self.call = reading, framework, call
        # The scanner sets these before it hands the site to a rule.
        self.verb = ""
        self.receiver: Value = None

    @property
    def scope(self) -> Definition:
        return self.call.caller.scope

    def argument(self, wanted: Arg | None, call: Invocation | None = None) -> Value:
        return calls.argument(self.reading, call or self.call, wanted) if wanted else ABSENT

    def text(self, wanted: Arg | None, call: Invocation | None = None) -> str | None:
        """One of the strings passed. None if there is none, as when a function is in its place."""
        value = self.one_of(self.argument(wanted, call), (wanted, call))
        is_absent = is_null(value) or isinstance(value, Function | Definition)
        return None if is_absent else as_text(value)

    def spelling(
        self, name: str | None, aliases: Arg | None, call: Invocation | None = None
    ) -> str | None:
        """The name or one of its aliases."""
        has_aliases = not is_null(self.argument(aliases, call))
        if has_aliases and self.reading.pick((call, "alias"), (False, True)):
            alias = self.text(aliases, call)
            return alias if alias and UNKNOWN not in alias else name
        return name

    def one_of(self, value: Value, purpose: Hashable) -> Value:
        return collections.element(self.reading, value, (self.call, purpose))

    def result(self) -> Made:
        """The object that the call makes."""
        return Made(self.reading.evaluate(self.call.caller, self.call.written.callee), self.call)

    def target(self, wanted: Arg | None) -> Value:
        """What the call decorates, or else its argument."""
        self.begin_handler()
        if self.call.position < 0:
            return self.argument(Arg(0))
        is_applied = self.call.position in self.reading.code.applications(self.scope)
        if not is_applied and not is_null(given := self.argument(wanted)):
            return given
        applied = calls.application(self.reading, self.call)
        return self.argument(Arg(0), applied) if applied else ABSENT

    def handler(self, value: Value) -> Handler | None:
        handler = handler_in(self.reading, value)
        if handler and self._is_passed_as_method(handler.definition):
            self.reading.asked.clear()  # it is named here, whichever caller passed the object
        _ = self.place  # settled now, before other arguments lead further up the callers
        return handler

    def _is_passed_as_method(self, handler: Definition) -> bool:
        """Whether the call passes `something.handler`, as it is or through a wrapper."""
        written = [*self.call.written.arguments, *self.call.written.keywords.values()]
        for each in written:
            if type(each) is Result:
                written += self.scope.scope.calls[each.call].arguments
        return any(type(each) is Attribute and each.name == handler.name for each in written)

    def begin_handler(self) -> None:
        """From here on, the callers whose arguments get read decide the `place`."""
        self.reading.asked.clear()

    @cached_property
    def place(self) -> Place:
        """Where the handler is named: at the call of a helper, if there is one."""
        trail = calls.trail(self.reading, self.call)
        call = next((each for each in trail if each.caller not in self.reading.asked), trail[-1])
        return Place(call.caller.scope.path, call.written.line)

    def registration(
        self,
        owner: Node,
        text: str,
        handler: Handler | None,
        method: str | None = None,
        kind: str | None = None,
    ) -> Registration:
        framework = self.framework
        kind = kind or framework.kind
        join = framework.join if kind == "http" else joining.words
        return Registration(owner, text, method, handler, kind, framework.name, self.place, join)

    def mount(self, parent: Node, child: Node, text: str | None, replaces: bool = False) -> Mount:
        return Mount(parent, child, text, replaces, self.scope.file.is_test)

    def may_be_unknown_owner(self) -> bool:
        """Whether an untraced receiver is likely an owner, for its file imports the framework."""
        modules = (each.module for each in self.scope.file.module.scope.imports)
        return self.receiver is None and any(map(self.framework.package_pattern.match, modules))

    def owner(self) -> Node:
        """What the method is called on."""
        return self.node(self.receiver) or self.unknown_owner()

    def unknown_owner(self) -> Node:
        """For a receiver that could not be traced. One that is called `app` is taken for a root."""
        callee = self.call.written.callee
        is_application = type(callee) is Attribute and last_name(callee.of) in _APPLICATIONS
        return ROOT._replace(is_assumed=True) if is_application else UNKNOWN_OWNER

    def made_node(self, call: Invocation, prefix: str = "", is_root: bool = False) -> Node:
        """The owner that a call makes."""
        first, *trail = _steps(self.reading, call)
        return Node(first, tuple(trail), prefix, is_root, call.caller.scope.file.is_test)

    def branch_node(self, call: Invocation, prefix: Arg | None) -> Node:
        text = self.text(prefix, call) or ""
        return self.made_node(call)._replace(turn="" if UNKNOWN in text else text)

    def callback_node(self, value: Value) -> Node | None:
        """The owner that a function is passed when the framework calls it."""
        if type(value) is not Function:
            return None
        return self._received_node(value.definition)

    def _received_node(self, function: Definition) -> Node:
        """An inline callback is another one for each caller of the function around it."""
        around = function
        while "anonymous" in around.scope.traits:
            around = around.outer
        caller = around is not function and calls.caller_of(self.reading, Activation(around))
        trail = _steps(self.reading, caller.call) if caller else []
        return Node(function, tuple(trail), in_test=function.file.is_test)

    def calls_after(self) -> Iterator[Invocation]:
        """In a chain such as `a.b().c().d()`."""
        at, position = self.call.caller, self.call.position
        for later, call in enumerate(at.scope.scope.calls[position:], position):
            if type(call.callee) is Attribute and call.callee.of == Result(position):
                position = later
                yield Invocation(at, later)

    def calls_before(self) -> Iterator[Invocation]:
        """Those that made the receiver, the latest first, in this chain or in earlier ones."""
        value = self.receiver
        while type(value) is Made and value.call and type(value.maker) is Member:
            yield value.call
            value = value.maker.of

    def node(self, value: Value) -> Node | None:
        """The owner that a value is, if it is one of this framework's."""
        framework = self.framework
        value = calls.unwrap_super(value)
        if framework.other_owner and (other := framework.other_owner(self, value)):
            return other
        inner = value.maker if type(value) is Made else value
        if type(inner) is Member and inner.name in framework.same_owner.split():
            return self.node(inner.of)
        if type(value) is not Made:
            return None
        if type(inner) is Member:
            rules = framework.rules_by_verb.get(inner.name, ())
            branch = next((rule for rule in rules if getattr(rule, "makes_owner", False)), None)
            prefix = getattr(branch, "prefix", None)
            return self.branch_node(value.call, prefix) if branch and value.call else None
        if inner is None and (plugin := value.received_by):
            first = next(each for each in plugin.scope.parameters if each.kind != "receiver")
            is_tentative = first.name != framework.name
            return self._received_node(plugin)._replace(is_tentative=is_tentative)
        owner = framework.owners.get(self.library_name(inner) or "")
        return self._owner_node(value, owner) if owner else None

    def library_name(self, value: Value) -> str | None:
        """The framework's name for a function, or for a class or its nearest base that has one."""
        if type(value) is External:
            return self.framework.own_name(value.name)
        for each in lineage(self.reading.project, value) if type(value) is Definition else ():
            dotted = each.name if isinstance(each, External) else each.qualified_name
            if (name := self.framework.own_name(dotted)) in self.framework.library_names:
                return name
        return None

    def _owner_node(self, made: Made, owner: Owner) -> Node:
        prefix = self.option(made, owner.prefix) or ""
        if made.call:
            prefix = self.spelling(prefix, owner.aliases, made.call) or ""
        if type(cls := made.maker) is Definition:
            # Its methods know it only as `self`, so the class is what the two views share.
            trail = _steps(self.reading, made.call) if made.call else []
            in_test = (made.call.caller.scope if made.call else cls).file.is_test
            return Node(cls, tuple(trail), prefix, owner.is_root, in_test)
        if made.call:
            node = self.made_node(made.call, prefix, owner.is_root)
            if self.framework.kind != "cli":
                return node._replace(family=self.framework.name if owner.may_be_mounted else "")
            program = python_command(made.call.caller.scope.file) or ""
            return node._replace(program=program, may_be_subcommand=owner.may_be_subcommand)
        node = Node((self.scope, made.maker), in_test=self.scope.file.is_test)
        node = self._received_node(made.received_by) if made.received_by else node
        is_assumed = self.framework.kind == "http"
        return node._replace(prefix=prefix, is_root=owner.is_root, is_assumed=is_assumed)

    def option(self, made: Made, wanted: Arg | None) -> str | None:
        """A string that an object was made with, by its subclass's constructor if that has one."""
        if wanted is None:
            return None
        if inherited := self._base_constructor_call(made):
            found = self.text(wanted, inherited)
            if found is not None:
                return found
            wanted = Arg(None, wanted.keywords)
        return self.text(wanted, made.call) if made.call else None

    def _base_constructor_call(self, made: Made) -> Invocation | None:
        """The `super().__init__(...)` in the constructor of the object's class."""
        cls = made.maker
        if type(cls) is not Definition:
            return None
        found = (
            Invocation(Activation(own, made.call, None, made), position)
            for name in cls.language.constructors
            for own in member(self.reading.project, cls, name)
            if type(own) is Definition
            for position, call in enumerate(own.scope.calls)
            if last_name(call.callee) == name
        )
        return next(found, None)


def _steps(reading: Reading, call: Invocation) -> list[Hashable]:
    return [(each.caller.scope, each.position) for each in calls.trail(reading, call)]
