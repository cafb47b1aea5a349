"""The routes that a router of the Django REST framework makes of a view set."""

from collections.abc import Iterator
from dataclasses import dataclass

from opora.layers.code.c3_entrypoints import joining
from opora.layers.code.c3_entrypoints.evaluation import attributes, collections
from opora.layers.code.c3_entrypoints.evaluation.values import (
    Activation,
    Arg,
    Invocation,
    Items,
    Made,
    Member,
    Pair,
    Plain,
    Value,
)
from opora.layers.code.c3_entrypoints.framework import Framework, Owner
from opora.layers.code.c3_entrypoints.graph import Finding, Handler
from opora.layers.code.c3_entrypoints.rules import http_method
from opora.layers.code.c3_entrypoints.site import Site
from opora.layers.code.c3_entrypoints.views import Served
from opora.layers.semantics.definitions import Definition
from opora.layers.semantics.hierarchy import lineage, member
from opora.layers.semantics.values import External
from opora.layers.syntax.expressions import Result, last_name

_ROUTERS = ("SimpleRouter", "DefaultRouter", "NestedSimpleRouter", "NestedDefaultRouter")
# Each standard action: its method, whether it is about one object, and the bases that bring it.
_ACTIONS = {
    "list": ("GET", False, "ListModelMixin ReadOnlyModelViewSet ModelViewSet"),
    "create": ("POST", False, "CreateModelMixin ModelViewSet"),
    "retrieve": ("GET", True, "RetrieveModelMixin ReadOnlyModelViewSet ModelViewSet"),
    "update": ("PUT", True, "UpdateModelMixin ModelViewSet"),
    "partial_update": ("PATCH", True, "UpdateModelMixin ModelViewSet"),
    "destroy": ("DELETE", True, "DestroyModelMixin ModelViewSet"),
}
_FALSE = Plain("False")

# The method, whether it is about one object, the last part of the URL, and the class's method.
Action = tuple[str | None, bool, str, str]


@dataclass(frozen=True)
class ViewSets:
    verbs: str = "register"
    on_owner: bool = True

    def read(self, site: Site) -> Iterator[Finding]:
        if not site.node(site.receiver):
            return
        handler = site.handler(site.target(Arg(1, "viewset")))
        prefix = site.text(Arg(0, "prefix"))
        if not handler or not handler.definition.is_class or prefix is None:
            return
        cls = handler.definition
        actions = [*_standard_actions(site, cls), *_extra_action(site, cls)]
        key, slash = _lookup(site, cls), _trailing_slash(site)
        owner = site.owner()
        for method, is_detail, last, name in actions:
            text = "/".join(filter(None, (prefix, f"<{key}>" if is_detail else "", last)))
            yield site.registration(owner, text and text + slash, Handler(cls, name), method)


def _standard_actions(site: Site, cls: Definition) -> Iterator[Action]:
    project = site.reading.project
    bases = {
        each.name.rpartition(".")[2] for each in lineage(project, cls) if type(each) is External
    }
    for name, (method, is_detail, mixins) in _ACTIONS.items():
        if member(project, cls, name) or not bases.isdisjoint(mixins.split()):
            yield method, is_detail, "", name


def _extra_action(site: Site, cls: Definition) -> Iterator[Action]:
    """One of the methods that are marked with `@action`."""
    marked = [
        (method, Invocation(Activation(owner), decorator.call))
        for owner in lineage(site.reading.project, cls)
        if type(owner) is Definition
        for method in owner.file.definitions
        if method.parent is owner
        for decorator in method.scope.decorators
        if type(decorator) is Result and last_name(owner.scope.callee_of(decorator)) == "action"
    ]
    if marked:
        method, call = site.reading.pick((site.call, "action"), marked)
        is_detail = site.argument(Arg(1, "detail"), call) != _FALSE
        last = site.text(Arg(2, "url_path"), call) or method.name
        yield http_method(site.text(Arg(0, "methods"), call) or "GET"), is_detail, last, method.name


def _lookup(site: Site, cls: Definition) -> str:
    names = ("lookup_url_kwarg", "lookup_field")
    values = (attributes.attribute(site.reading, cls, name) for name in names)
    return next((each for each in values if isinstance(each, str)), "pk")


def _trailing_slash(site: Site) -> str:
    call = site.receiver.call if type(site.receiver) is Made else None
    return "" if call and site.argument(Arg(None, "trailing_slash"), call) == _FALSE else "/"


def view_set_actions(site: Site, view: Value) -> list[Served]:
    """One entry of `ViewSet.as_view({"get": "list"})`."""
    call = view.call if type(view) is Made and type(view.maker) is Member else None
    actions = site.argument(Arg(0, "actions"), call) if call else None
    if type(actions) is Items and actions.is_mapping:
        pair = collections.element(site.reading, actions, (site.call, "actions"), "items")
        if type(pair) is Pair and isinstance(pair.key, str) and isinstance(pair.value, str):
            return [(http_method(pair.key), pair.value)]
    return []


REST_FRAMEWORK = Framework(
    name="rest_framework",
    kind="http",
    packages=("rest_framework", "rest_framework_nested"),
    owners=dict.fromkeys(_ROUTERS, Owner()),
    same_owner="urls get_urls",
    rules=(ViewSets(),),
    join=joining.pattern,
)
