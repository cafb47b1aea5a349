"""One end of a link between services. It depends on one snapshot alone, so it is never stale."""

from typing import Literal, NamedTuple

from opora.layers.core.table import Table

Kind = Literal["http", "grpc", "message", "package", "mention"]
Role = Literal["client", "server"]


class Endpoint(NamedTuple):
    kind: str  # http, grpc, message, package; mention for a document's word of another repository
    role: str  # client (caller, producer, importer) or server (handler, consumer, library)
    # A URL's path, `Service/Method`, a topic, or an importable name. In a path, `{}` is a
    # parameter, and a leading `…` a part that could not be worked out.
    name: str
    method: str  # an HTTP method, a broker or a package's ecosystem; empty for any
    host: str  # of a URL, or a message's exchange; empty if there is none, `…` if it is unknown
    hints: str  # a server's names; for a client, the words from which its address was made
    service: str
    symbol_id: str | None
    path: str
    line: int


ENDPOINTS = Table("service_endpoints", Endpoint)


class Found(NamedTuple):
    """An endpoint as its finder sees it; the layer adds the service."""

    kind: Kind
    role: Role
    name: str
    path: str
    line: int
    symbol_id: str | None = None
    method: str = ""
    host: str = ""
    hints: str = ""
