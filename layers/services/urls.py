"""URLs and routes in the one form in which they are compared."""

import re
from ipaddress import ip_address
from typing import NamedTuple

from opora.layers.code.c3_entrypoints.evaluation.values import UNKNOWN

PUBLIC = "*"  # stands for any host on the internet
_ABSOLUTE = re.compile(rf"(?:[a-zA-Z]*{UNKNOWN}?:)?//(?:[^/@]*@)?([^/]*)(.*)", re.DOTALL)
_PRIVATE_ENDINGS = frozenset(
    "local localhost localdomain internal intranet svc lan corp consul cluster default test"  # noqa: SIM905
    " docker home private prod production staging".split()
)
_PLACEHOLDER = re.compile(r"\$?\{\{.*?\}\}|\$\{[^}]*\}")
_PARAMETER = re.compile(rf"[{{:<\[(*%{UNKNOWN}]")
_PARAMETER_NAME = re.compile(r"(?:<\w+:|\(\?P<|[{:<\[*])[\[.*]*(\w+)")
# What follows a word with no slash is a query string: `/orders${query}`.
_WITH_QUERY = re.compile(rf"([\w.-]*[^\W_]){UNKNOWN}+")


class Address(NamedTuple):
    host: str  # empty for a relative URL, `…` if it is not known, PUBLIC
    path: str


def parse_url(url: str) -> Address | None:
    """None for a text that is no URL, or of which nothing is known.

    >>> parse_url("http://orders:8080/orders/…/items?page=…")
    Address(host='orders', path='/orders/{}/items')
    >>> parse_url("…/orders…")
    Address(host='…', path='…/orders')
    >>> parse_url("https://api.stripe.com/v1/charges").host == PUBLIC
    True
    """
    url = re.split(r"[?#]", _PLACEHOLDER.sub(UNKNOWN, url.strip()))[0]
    if absolute := _ABSOLUTE.fullmatch(url):
        host, path = _host(absolute[1]), absolute[2] or "/"
    else:
        host, path = UNKNOWN if url.startswith(UNKNOWN) else "", url.lstrip(UNKNOWN)
    if not path or re.search(r"\s|^\w+:", path):
        return None
    segments = [segment for segment in path.split("/") if segment not in ("", ".")]
    if segments and (word := _WITH_QUERY.fullmatch(segments[-1])):
        segments[-1] = word[1]
    path = "/".join("{}" if _is_filled_in(segment) else segment for segment in segments)
    return Address(host, f"{UNKNOWN if host == UNKNOWN else ''}/{path}")


def route_path(route: str) -> str:
    """A route in any framework's spelling, with each parameter as `{name}`.

    >>> route_path("…/users/<int:id>/files/:name/[...rest]/")
    '…/users/{id}/files/{name}/{rest}'
    """

    def plain(segment: str) -> str:
        if not _is_filled_in(segment):
            return segment
        return "{" + (name[1] if (name := _PARAMETER_NAME.search(segment)) else "") + "}"

    segments = filter(None, route.lstrip(UNKNOWN).split("/"))
    return f"{UNKNOWN if route.startswith(UNKNOWN) else ''}/{'/'.join(map(plain, segments))}"


def _is_filled_in(segment: str) -> bool:
    # A colon within a word is a custom method, as in `orders:cancel`.
    return bool(_PARAMETER.search(re.sub(r"(?<=\w):(?=\w)", "", segment)))


def _host(authority: str) -> str:
    name = re.sub(r":[^:\]]*$", "", authority).strip("[]").lower()
    try:
        return PUBLIC if ip_address(name).is_global else "localhost"
    except ValueError:
        first, *others = name.split(".")
    if others and others[-1] not in _PRIVATE_ENDINGS and others[-1].isalpha():
        return PUBLIC
    return UNKNOWN if not first or _PARAMETER.search(first) else first
