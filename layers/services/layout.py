"""Which folders of a repository are services, and what they are called."""

import re
from collections.abc import Iterable

_MANIFEST = re.compile(
    r"(?:^|/)(?:Dockerfile|package\.json|go\.mod|pyproject\.toml|setup\.py|requirements\.txt"
    r"|pom\.xml|build\.gradle(?:\.kts)?|[^/]+\.csproj|Cargo\.toml|Gemfile|composer\.json)$"
)
# In a monorepo with one manifest for all, these hold a service in each of their folders.
_IN_A_COLLECTION = re.compile(r"(?:services|microservices|apps)/[^/]+(?=/)")
# They lie inside a service, and do not name it.
_INNER_FOLDERS = frozenset(
    {"src", "source", "main", "docker", ".docker", ".devcontainer", "test", "tests", "doc", "docs"}
)
_ROLE_SUFFIX = re.compile(r"(?<=...)(?:microservice|service|svc|server|api|app)$")


class Layout:
    def __init__(self, repo: str, paths: Iterable[str]) -> None:
        self.repo = repo
        self.folders: set[str] = set()
        for path in paths:
            if _MANIFEST.search(path):
                parts = path.split("/")[:-1]
                while parts and parts[-1] in _INNER_FOLDERS:
                    parts.pop()
                self.folders.add("/".join(parts))
            elif member := _IN_A_COLLECTION.match(path):
                self.folders.add(member[0])
        self.folders.discard("")

    def folder_of(self, path: str) -> str:
        """The folder of a file's service; empty for the repository's root."""
        while path and path not in self.folders:
            path = path.rpartition("/")[0]
        return path

    def service_of(self, path: str) -> str:
        return self.folder_of(path).rpartition("/")[2] or self.repo


def squashed(text: str) -> str:
    """
    >>> squashed("Shopping_Assistant-API")
    'shoppingassistantapi'
    """
    return re.sub(r"[\W_]+", "", text.lower())


def short_name(name: str) -> str:
    """What is the same in all the ways of writing a service's name.

    >>> [short_name(name) for name in ("orders-service", "OrderSvc", "orders", "api")]
    ['order', 'order', 'order', 'api']
    """
    short = _ROLE_SUFFIX.sub("", squashed(name))
    return short.removesuffix("s") if len(short) > 3 else short
