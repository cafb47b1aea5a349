"""HTTP routes."""

import re

from opora.layers.search.records import EntrypointRecord
from opora.queries.audit.claims import Place, Ruling
from opora.queries.audit.codebase import Codebase, remembered
from opora.queries.audit.cues import cue, known
from opora.queries.audit.reading import Answer, Mention
from opora.queries.audit.statements import Statement
from opora.queries.audit.wording import before_list
from opora.queries.retrieval.lookup.routes import BY_BEGINNING, BY_PARAMETERS, segments

_ANY_METHOD = (None, "", "ANY", "ALL", "*", "HEAD", "WS", "WEBSOCKET")
_PREFIX = re.compile(r"api|v\d+|rest|\*")
_DECLARES = re.compile(
    r"(?i)rout|path|url|mapping|handle|group|mount|prefix|case |=="
    r"|\b(?:get|post|put|patch|delete|use)\b"
)
_AN_ID = re.compile(r"(?i)(?:id|pk|slug|key|token|code|hash)\b|<int:")
_A_CHOICE = re.compile(r"(?i)action|method|command|op\b")
_IN_CODE = ("source", "config", "example", "test", "generated")
_MAX_FILES = 50


def route(said: Statement, answer: Answer, code: Codebase) -> Ruling | None:
    term = said.subject.term
    ruling = route_ruling(code, term.value, term.method, said.noun == "address")
    if ruling is None or not ruling.is_false:
        return ruling
    shape = segments(term.value)
    if said.noun == "address":
        # The reader's host may have a proxy's prefix before the route, or be another program's.
        is_plausible = _is_in_a_known_area(code, shape) or ruling.place
        return ruling if len(shape) > 1 and is_plausible else None
    if any(f"/{shape[0]}'" in block.code.replace('"', "'") for block in answer.blocks):
        return Ruling("unchecked", "under a prefix that the answer's own code sets")
    if len(shape) == 1 and not term.method and not _is_called_a_route(said.subject):
        return Ruling("unchecked", "no such route; it may be a folder or a prefix")
    facts = {
        "in_a_known_area": _is_in_a_known_area(code, shape),
        "where_no_routes_are_read": not _areas(code),
    }
    return ruling._replace(grounds=facts)


def _is_called_a_route(mention: Mention) -> bool:
    words = mention.sentence.words
    if cue("<prefix>").search(words):
        return False
    may_be_a_folder = cue(r"\b(?:in|into|from|в|из|под) $").search(before_list(mention))
    return not may_be_a_folder or bool(cue("<nouns.route>|<running>|<request>").search(words))


def served_at(code: Codebase, url: str, method: str) -> Place | None:
    """Where exactly this route is declared, as against one whose parameter would take the URL."""
    shape = segments(url)
    literal = next((piece for piece in reversed(shape) if piece != "*"), "")
    for own in _fitting(code, url, shape) if literal else ():
        if (not method or _takes(own, method)) and literal in segments(own.route):
            return _place(code, own)
    if not literal or _is_in_a_known_area(code, shape):
        return None
    return _written(code, shape, method, ("source",), "" if shape[-1] == "*" else "/?[\"'`$?]")


@remembered
def route_ruling(code: Codebase, url: str, method: str, has_values: bool) -> Ruling | None:
    """`has_values` if it is an address to be called, in which any word may be a parameter's."""
    shape = segments(url)
    literals = [piece for piece in shape if piece != "*" and not piece.isdigit() and piece != "..."]
    if all(map(_PREFIX.fullmatch, literals)):
        return None
    fits = _fitting(code, url, shape, has_values)
    served = [own for own in fits if method in ("", "HEAD", "OPTIONS") or _takes(own, method)]
    if served:
        return Ruling("supported", _title(served[0]), _place(code, served[0]))
    if fits and all(own.route_complete or literals[-1] in segments(own.route) for own in fits):
        if not (place := _written(code, shape, method)):
            detail = f"it does not take {method}; there is {', '.join(map(_title, fits[:4]))}"
            return Ruling("invented", detail, _place(code, fits[0]))
        return Ruling("supported", "written in the code", place)
    if fits:
        return Ruling("unchecked", "the index has only a part of this route", _place(code, fits[0]))
    below = [number for number, fit in code.routes.match(url).items() if fit == BY_BEGINNING]
    if below and not method:
        own = code.routes.records[min(below)]
        return Ruling("supported", f"the start of {own.route}", _place(code, own))
    return _unmatched(code, url, method, "/".join(literals))


def _unmatched(code: Codebase, url: str, method: str, as_a_folder: str) -> Ruling:
    """What else may serve a route that the index does not have."""
    shape = segments(url)
    is_read = _is_in_a_known_area(code, shape)
    # Where the index has read the routes, it knows better than a manual.
    place = _written(code, shape, method, _IN_CODE) if is_read else _written(code, shape, "")
    if place:
        return Ruling("supported", "written in the code", place)
    is_standard = (_area(shape) in known("standard_routes") and not is_read) or "pprof" in shape
    if is_standard or code.folder(as_a_folder):
        return Ruling("external", "a framework serves it")
    if place := _in_parts(code, shape, is_read):
        return Ruling("unchecked", "the index lacks it, but the code has its parts", place)
    for own in _fitting(code, url, shape, has_values=True) if shape[-1] != "*" else ():
        compared = re.compile(rf"== ?[\"']{re.escape(shape[-1])}[\"']")
        if next(code.matches(compared, code.sources_with(shape[-1])), None):
            return Ruling("supported", f"a case of {_title(own)}", _place(code, own))
    near = _nearest(code, shape)
    if near and near.route.endswith("…") and url.startswith(near.route[:-1]):
        return Ruling("unchecked", "the index has only the start of this route", _place(code, near))
    if near is None:
        return Ruling("invented", "no route matches")
    return Ruling("invented", f"no route matches; nearest: {_title(near)}", _place(code, near))


def _fitting(
    code: Codebase, url: str, shape: tuple[str, ...], has_values: bool = False
) -> list[EntrypointRecord]:
    """The routes that fit best; failing that, those that fit under a prefix which the code sets."""
    records = code.routes.records
    for dropped in range(min(len(shape), 3)):
        prefix = "/".join(shape[:dropped]) + "/"
        if dropped and (
            not re.fullmatch(r"api|v\d+|rest", shape[dropped - 1])
            or not _is_set(code, shape[dropped - 1])
            or any(route.startswith(prefix) for route in _http_routes(code)[1])
        ):
            break
        fits = code.routes.match("/" + "/".join(shape[dropped:]) if dropped else url)
        found = [
            records[number]
            for number, fit in sorted(fits.items(), key=lambda item: -item[1])
            if fit > BY_BEGINNING
            and not _is_a_fallback(code, shape[dropped:], records[number])
            and (
                has_values
                or fit != BY_PARAMETERS
                or not _takes_a_word(code, shape[dropped:], records[number])
            )
        ]
        if found:
            return found
    return []


@remembered
def _is_set(code: Codebase, prefix: str) -> bool:
    """Whether the code has it where a route starts, as against in another site's address."""
    pattern = re.compile(
        rf"(?i)(?:[\s\"'`=^}}](?:/api|/rest)?|:\d+)/{prefix}\b|[\"'`]{prefix}/?[\"'`]"
        + (r"|/v[{:<]" if prefix[1:].isdigit() else "")
    )
    found = dict.fromkeys((*code.files_with(prefix), *code.files_with("version")))
    files = (file for file in found if code.role(file) in ("source", "config"))
    return next(code.matches(pattern, files), None) is not None


def _is_a_fallback(code: Codebase, shape: tuple[str, ...], own: EntrypointRecord) -> bool:
    """/api/* answers for the routes that are missing, where others are declared below it."""
    *start, _ = own_shape = segments(own.route) or ("",)
    if own_shape[-1] != "*" or len(shape) <= len(own_shape):
        return False
    below = "/".join(shape[: len(start) + 1]) + "/"
    return any(route.startswith(below) for route in _http_routes(code)[1])


def _takes_a_word(code: Codebase, shape: tuple[str, ...], own: EntrypointRecord) -> bool:
    """/orders/export is not what /orders/{id} means, though it would be served by it."""
    parameters = [piece for piece in own.route.split("/") if piece][-len(shape) :]
    return any(
        re.fullmatch(r"(?!my|your)[a-z][a-z_.-]{3,}", given)
        and segments(f"/{parameter}") == ("*",)
        and (
            (
                _AN_ID.search(parameter)
                and (given.replace(".", "").isalpha() or _starts_with_a_verb(given))
            )
            # A route that chooses by a parameter has the choices in its file.
            or (_A_CHOICE.search(parameter) and not code.lines_with(own.file, given))
        )
        for given, parameter in zip(shape, parameters, strict=False)
    )


def _starts_with_a_verb(piece: str) -> bool:
    return re.split("[_-]", piece)[0] in known("verbs")


def _takes(own: EntrypointRecord, method: str) -> bool:
    return own.method in _ANY_METHOD or method in own.method


def _written(
    code: Codebase,
    shape: tuple[str, ...],
    method: str,
    roles: tuple[str, ...] = (*_IN_CODE, "document"),
    end: str = r"(?![\w-]|\.\w)",
) -> Place | None:
    """A page of a front end, or a route of a framework that the index cannot read.

    With a method, a line that has the route must have the method as well.
    """
    pieces = [r"[^/\s]+" if p == "*" or p.isdigit() else re.escape(p) for p in shape]
    while pieces and pieces[-1] == r"[^/\s]+":
        pieces.pop()
    start = r"(?:/|[\"'`^])" if len(pieces) > 1 else r"(?:[\"'`^ (}>]|://[\w.:-]+)/"
    lead = rf"{method}.{{0,80}}?" if method else ""
    pattern = re.compile(rf"(?i){lead}{start}{'/'.join(pieces)}{end}")
    words = " ".join(piece for piece in shape if piece != "*" and not piece.isdigit())
    files = (file for file in code.files_with(words) if code.role(file) in roles)
    return next(code.matches(pattern, files), None)


def _in_parts(code: Codebase, shape: tuple[str, ...], is_read: bool) -> Place | None:
    """Routers are nested, so a route may be written as several strings, or as folders.

    Its last word must then be a route's in a file that knows of the word before it. Where the
    index has read the router, it must also be one that the index has not read.
    """
    *earlier, last = [p for p in shape if not _PREFIX.fullmatch(p) and not p.isdigit()] or [""]
    if not last or not all(code.folder(p) or code.files_with(p) for p in earlier):
        return None
    if not is_read and (place := _in_a_table_of_routes(code, (*earlier, last))):
        return place
    if not all(_is_set(code, p) for p in shape if p != "*" and _PREFIX.fullmatch(p)):
        return None
    before = earlier[-1] if earlier else ""
    for file in [*code.folder(last), *code.with_any_suffix(last)][:_MAX_FILES]:
        path = code.path(file).lower()
        if re.search(r"\b(?:app|pages|routes|api)/", path) and f"/{before}" in path and not is_read:
            return Place(code.path(file))
    piece = re.escape(last)
    declared = re.compile(
        rf"(?i)[\"'`^](?:[A-Z]+ )?(?:[\w:{{}}<>/-]*/{piece}|{piece}(?=/|[\"']\s*[,)]))[/\"'`$?]"
    )
    known_places = {(own.file, own.line) for own in _http_routes(code)[0]}
    mounted = re.compile(rf"(?i)[\"'`^/]{re.escape(before)}[\"'`/]")
    languages = {code.index.file(file).language for file, _ in known_places}
    for file in code.files_with(last)[:_MAX_FILES]:
        text, own = code.text(file), code.index.file(file)
        if own.role != "source" or (is_read and own.language not in languages):
            continue
        if before not in own.path.lower() and not mounted.search(text):
            continue
        for found in declared.finditer(text):
            line = text.count("\n", 0, found.start()) + 1
            words = [piece for piece in segments("/" + found[0][1:-1].split()[-1]) if piece != "*"]
            is_a_route = _DECLARES.search(code.index.text(file, line, line))
            if is_a_route and set(words) <= set(shape) and (file, line) not in known_places:
                return Place(code.path(file), line)
    return None


def _in_a_table_of_routes(code: Codebase, words: tuple[str, ...]) -> Place | None:
    """A framework that the index cannot read may make a route of bare words."""
    for file in code.files_with(" ".join(words)):
        is_a_table = re.search(r"(?:^|/)(?:routes|urls)\.[\w.]+$", code.path(file))
        if is_a_table and all(code.code_lines(file, word) for word in words):
            return Place(code.path(file), code.code_lines(file, words[-1])[0])
    return None


def _area(shape: tuple[str, ...]) -> str:
    return next((piece for piece in shape if not _PREFIX.fullmatch(piece)), "")


def _is_in_a_known_area(code: Codebase, shape: tuple[str, ...]) -> bool:
    """Whether the index has read the part of the API that a route would be in."""
    return _area(shape) in _areas(code)


@remembered
def _areas(code: Codebase) -> frozenset[str]:
    return frozenset(piece for route in _http_routes(code)[1] for piece in route.split("/")[:3])


def _nearest(code: Codebase, shape: tuple[str, ...]) -> EntrypointRecord | None:
    from rapidfuzz import fuzz, process

    records, routes = _http_routes(code)
    best = process.extractOne("/".join(shape), routes, scorer=fuzz.ratio, score_cutoff=60)
    return records[best[2]] if best else None


@remembered
def _http_routes(code: Codebase) -> tuple[list[EntrypointRecord], list[str]]:
    records = [own for own in code.routes.records if own.kind == "http"]
    records = [own for own in records if code.role(own.file) != "test"]
    return records, ["/".join(segments(own.route)) for own in records]


def _title(own: EntrypointRecord) -> str:
    return f"{own.method or ''} {own.route}".strip()


def _place(code: Codebase, own: EntrypointRecord) -> Place:
    return Place(code.path(own.file), own.line)
