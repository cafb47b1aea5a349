"""Links between services, looked up from either end."""

from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

from opora.layers.services.layout import squashed
from opora.layers.warehouse.archive import Link


class Links:
    def __init__(self, links: Iterable[Link]) -> None:
        self.all = list(links)
        self._to: dict[tuple[str, str], list[Link]] = defaultdict(list)
        self._from: dict[tuple[str, str], list[Link]] = defaultdict(list)
        self._into: dict[str, list[Link]] = defaultdict(list)
        self._named: dict[str, list[Link]] = defaultdict(list)
        self._importers: dict[str, dict[str, dict[str, list[Link]]]] = defaultdict(dict)
        for link in self.all:
            self._into[link.target_repo].append(link)
            if link.kind == "package":
                files = self._importers[link.target_repo].setdefault(link.repo, {})
                files.setdefault(link.path, []).append(link)
            if link.target_symbol_id:
                self._to[link.target_repo, link.target_symbol_id].append(link)
            if link.symbol_id:
                self._from[link.repo, link.symbol_id].append(link)
            for name in _names(link):
                self._named[name].append(link)

    def to(self, repo: str, symbol_id: str) -> list[Link]:
        return self._to.get((repo, symbol_id), [])

    def out_of(self, repo: str, symbol_id: str) -> list[Link]:
        return self._from.get((repo, symbol_id), [])

    def into(self, repo: str) -> list[Link]:
        return self._into.get(repo, [])

    def importers(self, repo: str) -> dict[str, dict[str, list[Link]]]:
        """The imports of its packages, by repository and file."""
        return self._importers.get(repo, {})

    def named(self, name: str) -> list[Link]:
        """By a gRPC service, method or both, or by a topic or task, however it is spelt."""
        return self._named.get(squashed(name), [])

    def at_url(self, url: str, methods: Iterable[str]) -> list[Link]:
        """Those that lead to the route, which may be given with values or without its prefix."""
        asked, wanted = _segments(url), set(methods)
        fitting = [
            (fit, link)
            for link in self.all
            if link.kind == "http"
            and (not wanted or link.name.partition(" ")[0] in {*wanted, "ANY"})
            and (fit := _fit(asked, _segments(link.name.partition(" ")[2])))
        ]
        best = max((fit for fit, _ in fitting), default=None)
        return [link for fit, link in fitting if fit == best]


def _names(link: Link) -> set[str]:
    if link.kind not in ("grpc", "message"):
        return set()
    return {squashed(name) for name in (link.name, *link.name.split("/"))} - {""}


@lru_cache(1 << 14)
def _segments(url: str) -> list[str]:
    parts = filter(None, url.partition("?")[0].lower().lstrip("…").split("/"))
    return ["{}" if part[0] in "{:<[$*" else part for part in parts]


def _fit(asked: list[str], route: list[str]) -> tuple[bool, int] | None:
    """If the URL ends the route: whether it is all of it, and how many fixed parts they share."""
    pairs = list(zip(asked[::-1], route[::-1], strict=False))
    same = sum(one == other != "{}" for one, other in pairs)
    if len(pairs) < len(asked) or any(other not in (one, "{}") for one, other in pairs):
        return None
    return (len(asked) == len(route), same) if same or asked == route else None
