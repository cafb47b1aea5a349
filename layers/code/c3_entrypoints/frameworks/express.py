"""Express."""

from collections.abc import Iterator
from dataclasses import dataclass

from opora.layers.code.c3_entrypoints import joining
from opora.layers.code.c3_entrypoints.evaluation import collections
from opora.layers.code.c3_entrypoints.evaluation.values import (
    Arg,
    Items,
    Made,
    Member,
    Plain,
    Value,
)
from opora.layers.code.c3_entrypoints.framework import Framework, Owner
from opora.layers.code.c3_entrypoints.graph import Finding
from opora.layers.code.c3_entrypoints.rules import HTTP_VERBS, Branch
from opora.layers.code.c3_entrypoints.site import Site
from opora.layers.syntax.expressions import last_name

JAVASCRIPT = ("javascript", "typescript", "tsx")
_VERBS = f"{HTTP_VERBS} all"
_RECEIVERS = ("app", "router")


@dataclass(frozen=True)
class Verb:
    """`router.get(path, ...middleware, handler)`, or `router.route(path).get(handler)`."""

    verbs: str = _VERBS
    on_owner: bool = True

    def read(self, site: Site) -> Iterator[Finding]:
        has_path = not _is_single_route(site.receiver)
        # With one argument, `app.get("port")` reads a setting.
        if len(site.call.written.arguments) < (2 if has_path else 1) or not _is_owner(site):
            return
        last = site.target(Arg(-1))
        last = collections.nth(site.reading, last, -1) if type(last) is Items else last
        handler = site.handler(last)
        text = _path(site) if has_path else ""
        if text is not None and not isinstance(last, str | Plain):
            method = None if site.verb == "all" else site.verb.upper()
            owner = site.node(site.receiver) or site.unknown_owner()
            yield site.registration(owner, text, handler, method)


@dataclass(frozen=True)
class Use:
    """`app.use(path, ...middleware, router)`, where the path may be left out."""

    verbs: str = "use"
    on_owner: bool = True

    def read(self, site: Site) -> Iterator[Finding]:
        count = len(site.call.written.arguments)
        if not count or not _is_owner(site):
            return
        place = site.reading.pick((site.call, "router"), range(count))
        given = site.one_of(site.argument(Arg(place)), "router")
        if site.node(given):
            first = site.one_of(site.argument(Arg(0)), (Arg(0), None))
            is_path = place > 0 and (first is None or isinstance(first, str))
            text = site.text(Arg(0)) if is_path else None
            if child := site.node(given):
                yield site.mount(site.node(site.receiver) or site.unknown_owner(), child, text)


def _is_owner(site: Site) -> bool:
    written = getattr(site.call.written.callee, "of", None)
    is_guessed = site.receiver is None and last_name(written) in _RECEIVERS
    return is_guessed or site.node(site.receiver) is not None


def _is_single_route(receiver: Value) -> bool:
    while type(receiver) is Made and type(receiver.maker) is Member:
        if receiver.maker.name == "route":
            return True
        receiver = receiver.maker.of
    return False


def _path(site: Site) -> str | None:
    first = site.argument(Arg(0))
    if type(first) is Plain and first.text.startswith("/"):  # a regular expression
        return first.text[1:].rpartition("/")[0].replace("\\/", "/").strip("^$")
    return site.text(Arg(0))


EXPRESS = Framework(
    name="express",
    kind="http",
    packages=("express", "express-promise-router"),
    languages=JAVASCRIPT,
    owners={
        **dict.fromkeys(("express", "Express", "Application"), Owner(is_root=True)),
        **dict.fromkeys(("Router", "express-promise-router"), Owner()),
    },
    same_owner=f"{_VERBS} use set disable enable",
    rules=(Verb(), Use(), Branch("route", Arg(0))),
    join=joining.trimmed_url,
)
