"""A git URL, with its credentials held apart from everything that is stored or shown."""

import re
from dataclasses import dataclass, field
from urllib.parse import unquote

_URL = re.compile(r"(?P<scheme>[A-Za-z][A-Za-z0-9+.-]*)://(?P<rest>.*)", re.DOTALL)
_SCP_STYLE = re.compile(r"(?:[^/@:\s]+@[^/@:\s]+|[\w-]+(?:\.[\w-]+)+):[^@]+")


@dataclass(frozen=True)
class Remote:
    url: str  # safe to store and to print
    user: str = field(default="", repr=False)
    password: str = field(default="", repr=False)

    @property
    def name(self) -> str:
        path = self.url.rstrip("/").removesuffix(".git").rstrip("/")
        return unquote(re.split("[/:]", path)[-1])

    @property
    def scheme(self) -> str:
        return self.url.partition("://")[0] if "://" in self.url else "ssh"


def parse_remote(source: str) -> Remote | None:
    """The remote that a source names, or None if it is written as a path."""
    url = _URL.fullmatch(source.strip())
    if url is None:
        return Remote(source) if _SCP_STYLE.fullmatch(source) else None
    scheme = url["scheme"].lower().removeprefix("git+")
    if scheme == "file":
        return Remote(f"file://{url['rest']}")
    login, place = _split_login(url["rest"])
    # Git has no use for a query or a fragment, and a token may hide in either.
    place = re.split("[?#]", place)[0].rstrip("/")
    user, _, password = login.partition(":")
    if scheme == "ssh":
        # Here the user is an account such as "git"; over HTTP it is often the token itself.
        return Remote(f"ssh://{user}@{place}" if user else f"ssh://{place}")
    return Remote(f"{scheme}://{place}", unquote(user), unquote(password))


def without_credentials(source: str) -> str:
    """A source as it may be stored or shown, even if it is a mistyped URL."""
    remote = parse_remote(source)
    return remote.url if remote else re.sub(r"[^/:@]+:[^/]+@", "", source)


def _split_login(rest: str) -> tuple[str, str]:
    authority = rest.partition("/")[0]
    at = authority.rfind("@")
    # People paste passwords unescaped, slashes and all. A path's own "@" starts a name: /@team.
    if ":" in authority and (last := re.match(".*[^/]@", rest, re.DOTALL)):
        at = last.end() - 1
    return rest[: max(at, 0)], rest[at + 1 :]
