"""HTTP routes."""

import re

from opora.layers.search.records import EntrypointRecord
from opora.queries.audit.claims import Place, Ruling
from opora.queries.audit.codebase import Codebase, remembered
from opora.queries.audit.cues import known
from opora.queries.audit.reading import Answer
from opora.queries.audit.statements import Statement
from opora.queries.retrieval.lookup.routes import BY_BEGINNING, BY_PARAMETERS, segments

_ANY_METHOD = (None, "", "ANY", "ALL", "*", "HEAD", "WS", "WEBSOCKET")


def route(said: Statement, answer: Answer, code: Codebase) -> Ruling | None:
    term = said.subject.term
    ruling = route_ruling(code, term.value, term.method)
    is_doubtful = not term.method and (not said.subject.is_marked or len(segments(term.value)) < 2)
    if ruling and ruling.is_false and is_doubtful and "endpoint" not in said.subject.sentence.words:
        return Ruling("unchecked", "no such route, but it may be a folder or a prefix")
    return ruling


@remembered
def route_ruling(code: Codebase, url: str, method: str) -> Ruling | None:
    shape = segments(url)
    literals = [piece for piece in shape if piece != "*" and not piece.isdigit() and piece != "..."]
    if not literals:
        return None
    fits = _fitting(code, url, shape)
    served = [own for own in fits if method in ("", "HEAD", "OPTIONS") or _takes(own, method)]
    if served:
        return Ruling("supported", _title(served[0]), _place(code, served[0]))
    if fits and all(own.route_complete for own in fits):
        detail = f"it does not take {method}; there is {', '.join(map(_title, fits[:4]))}"
        return Ruling("invented", detail, _place(code, fits[0]))
    if fits:
        return Ruling("unchecked", "the index has only a part of this route", _place(code, fits[0]))
    if not method and (below := code.routes.match(url)):
        own = code.routes.records[min(below)]
        return Ruling("supported", f"the start of {own.route}", _place(code, own))
    if place := _written(code, shape):
        return Ruling("supported", "written in the code", place)
    if known("standard_routes").intersection(literals[:2]) or code.folder("/".join(literals)):
        return Ruling("external", "a framework serves it")
    near = _nearest(code, shape)
    if not (near and near[1]) and all(_is_a_piece(code, piece) for piece in literals):
        return Ruling("unchecked", "the index has no routes like it, but the code has its words")
    if near is None:
        return Ruling("invented", "no route matches")
    return Ruling(
        "invented", f"no route matches; nearest: {_title(near[0])}", _place(code, near[0])
    )


def _fitting(code: Codebase, url: str, shape: tuple[str, ...]) -> list[EntrypointRecord]:
    """The routes that fit best; failing that, those that fit under a prefix which the code sets."""
    records = code.routes.records
    for dropped in range(min(len(shape), 3)):
        prefix = "/".join(shape[:dropped]) + "/"
        if dropped and (
            not re.fullmatch(r"api|v\d+|rest", shape[dropped - 1])
            or any(route.startswith(prefix) for route in _http_routes(code)[1])
        ):
            break
        fits = code.routes.match("/" + "/".join(shape[dropped:]) if dropped else url)
        found = [
            records[number]
            for number, fit in sorted(fits.items(), key=lambda item: -item[1])
            if fit > BY_BEGINNING
            and not (fit == BY_PARAMETERS and _takes_a_word(shape[dropped:], records[number]))
        ]
        if found:
            return found
    return []


def _takes_a_word(shape: tuple[str, ...], own: EntrypointRecord) -> bool:
    """/orders/export is not what /orders/{id} means, though it would be served by it."""
    parameters = [piece for piece in own.route.split("/") if piece][-len(shape) :]
    return any(
        given.isalpha()
        and len(given) > 3
        and re.search(r"(?i)(?:id|pk)\b|<int:", parameter)
        and segments(f"/{parameter}") == ("*",)
        for given, parameter in zip(shape, parameters, strict=False)
    )


def _takes(own: EntrypointRecord, method: str) -> bool:
    return own.method in _ANY_METHOD or method in own.method


def _written(code: Codebase, shape: tuple[str, ...]) -> Place | None:
    """A page of a front end, or a route of a framework that the index cannot read."""
    pieces = [r"[^/\s]+" if p == "*" or p.isdigit() else re.escape(p) for p in shape]
    while pieces and pieces[-1] == r"[^/\s]+":
        pieces.pop()
    pattern = re.compile(
        rf"(?i)(?:/|[\"'`^]{'' if len(pieces) > 1 else '/'}){'/'.join(pieces)}(?![\w-])"
    )
    words = " ".join(piece for piece in shape if piece != "*" and not piece.isdigit())
    return next(code.matches(pattern, code.files_with(words)), None)


def _is_a_piece(code: Codebase, piece: str) -> bool:
    quoted = re.compile(rf"(?i)[/\"'`^]{re.escape(piece)}[/\"'`$?]")
    return bool(code.folder(piece) or next(code.matches(quoted, code.files_with(piece)), None))


def _nearest(code: Codebase, shape: tuple[str, ...]) -> tuple[EntrypointRecord, bool] | None:
    """The likest route, and whether the index has read the part of the API that it would be in."""
    from rapidfuzz import fuzz, process

    records, routes = _http_routes(code)
    best = process.extractOne("/".join(shape), routes, scorer=fuzz.ratio, score_cutoff=50)
    if best is None:
        return None
    area = next((p for p in shape if not re.fullmatch(r"api|v\d+|rest|\*", p)), "")
    return records[best[2]], any(area in route.split("/")[:3] for route in routes)


@remembered
def _http_routes(code: Codebase) -> tuple[list[EntrypointRecord], list[str]]:
    records = [own for own in code.routes.records if own.kind == "http"]
    return records, ["/".join(segments(own.route)) for own in records]


def _title(own: EntrypointRecord) -> str:
    return f"{own.method or ''} {own.route}".strip()


def _place(code: Codebase, own: EntrypointRecord) -> Place:
    return Place(code.path(own.file), own.line)
