"""FIND_ENTRYPOINTS: those that have the kind, method, URL, place or subject asked for."""

from opora.queries.retrieval.cite import related
from opora.queries.retrieval.cite.entrypoints import about_subject, at_url, eligible
from opora.queries.retrieval.resolve.places import find_places
from opora.queries.retrieval.resolve.subjects import family_of, find_name
from opora.queries.retrieval.search import Search


def find_entrypoints(search: Search) -> None:
    find_places(search)
    if not search.reads("C3"):
        return
    # A list of routes is one line for each, so it may be longer than other lists.
    limit = 2 * search.settings.max_items
    if search.asked.url:
        entrypoints, why = at_url(search, search.asked.url), "has the URL"
    else:
        of_handler, why = _of_handler(search), "matches the kind and subject asked for"
        entrypoints = about_subject(search) if of_handler is None else of_handler
    related.cite_entrypoints(search, entrypoints, limit, 1, why)


def _of_handler(search: Search) -> list[int] | None:
    """The entrypoints that a named function or class handles, if it handles any."""
    for name in search.asked.symbols[:1]:
        subject = find_name(search, name)
        if subject.status in ("absent", "misspelt"):
            return []
        if subject.exists:
            graph = search.repository.graph
            inside = [
                s for symbol in family_of(search, subject) for s in graph.with_members(symbol)
            ]
            if found := eligible(search, search.index.entrypoints_of.of_all(inside), True):
                return found
        # The name is then one more word of the subject, such as a package or a command.
        search.targets.pop()
    return None
