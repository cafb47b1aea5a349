"""Settles what a router, which sees no index, has to leave open."""

import re

from opora.queries.contracts.evidence import RetrievalRequest
from opora.queries.contracts.routing import RouterResult, Term
from opora.queries.retrieval.repository import Repository

_CHOICE = re.compile(r"[a-z]+(?:/[a-z]+)+")


def in_this_repository(request: RetrievalRequest, repository: Repository) -> RetrievalRequest:
    if request.route.constraints.is_report and request.route.sub_intent == "GENERAL_QA":
        # The paths in a report are where its writer was, and the cause may be anywhere.
        return request.model_copy(update={"route": _changed(request.route, ())})
    route = _names_for_paths(_at_own_frame(request.route, repository), repository)
    route = _words_for_paths(route, repository)
    return request if route is request.route else request.model_copy(update={"route": route})


def _at_own_frame(route: RouterResult, repository: Repository) -> RouterResult:
    """A traceback passes through libraries too. Its subject is the first frame that is ours."""
    frames = route.constraints.frames
    own = next((frame for frame in frames if repository.paths.find(frame.path).files), None)
    if own is None or own is frames[0]:
        return route
    others = [name for name in route.constraints.symbols if name != frames[0].function]
    symbols = tuple(filter(None, (own.function, *others)))
    return _changed(route, (own.path,), line=own.line, symbols=symbols)


def _names_for_paths(route: RouterResult, repository: Repository) -> RouterResult:
    """`Response.json` looks like a file, until there is no such file and there is such a method."""
    names = [
        path
        for path in route.path_scope
        if "." in path.strip(".")
        and "/" not in path
        and not repository.paths.find(path).files
        and repository.names.find(path)
    ]
    if not names:
        return route
    paths = tuple(path for path in route.path_scope if path not in names)
    return _changed(route, paths, symbols=(*names, *route.constraints.symbols))


def _words_for_paths(route: RouterResult, repository: Repository) -> RouterResult:
    """ "login/logout/signup" looks like a folder, until nothing here starts that way."""
    choices = [
        path
        for path in route.path_scope
        if _CHOICE.fullmatch(path)
        and not repository.paths.find(path).files
        and not repository.paths.find(path.partition("/")[0]).folders
    ]
    if not choices or route.sub_intent == "OPEN_FILE":
        return route
    paths = tuple(path for path in route.path_scope if path not in choices)
    words = [Term(word=word) for choice in choices for word in choice.split("/")]
    return _changed(route, paths, terms=(*route.constraints.terms, *words))


def _changed(route: RouterResult, path_scope: tuple[str, ...], **fields: object) -> RouterResult:
    constraints = route.constraints.model_copy(update=fields)
    return route.model_copy(update={"path_scope": path_scope, "constraints": constraints})
