"""Chooses the entrypoints that a question means: by their URL, or by kind, place and words."""

import re
from collections.abc import Sequence

import numpy as np

from opora.layers.search.store import Floats, Ints
from opora.queries.retrieval.cite import related
from opora.queries.retrieval.lookup.routes import BY_BEGINNING, segments
from opora.queries.retrieval.lookup.titles import title_terms
from opora.queries.retrieval.rank.concepts import Concept
from opora.queries.retrieval.rank.coverage import Coverage, Scale, credit_in, unknown_words
from opora.queries.retrieval.search import Search

# A word in a handler's code says less about the entrypoint than one in its route or name.
_BODY_CREDIT = 0.5
# Entrypoints are listed if they match the subject at least this well beside the best one.
_KEPT_SHARE = 0.75
_ENUMERATION = re.compile(r"\s(?:and|or|и|или)\s", re.IGNORECASE)
# People who ask for one of these kinds count the others too.
_KINDRED = {
    "cli": ("script", "main"),
    "script": ("cli", "main"),
    "main": ("script", "container"),
    "task": ("flow", "dag"),
}
# What is said of any entrypoint of a kind, and so does not pick one out.
_OF_ANY_PROGRAM = "binary execute executable install launch package pip shell terminal"
_SAID_OF_ANY = {
    "http": "address expose listen path serve server verb",
    "cli": "executable shell terminal",
    "script": f"{_OF_ANY_PROGRAM} path python",
    "main": f"{_OF_ANY_PROGRAM} python",
    "task": "background",
}


def eligible(search: Search, numbers: Sequence[int] | Ints, even_tests: bool) -> list[int]:
    """Those in scope with the method asked for. Routes that tests declare are a last resort."""
    entrypoints, methods = search.index.entrypoints, search.asked.http_methods
    files = entrypoints.column("file")
    rows = search.allowed(np.asarray(numbers, np.int32), files)
    if methods:
        rows = entrypoints.having("kind", ("http",), rows)
        rows = entrypoints.having("method", (*methods, ""), rows)
    if search.asked.tests != "prefer":
        own = rows[~search.repository.files_with_role("test")[files[rows]]]
        rows = own if len(own) or not even_tests else rows
    return list(rows.tolist())


def at_url(search: Search, url: str) -> list[int]:
    routes = search.repository.routes
    fits = routes.match(url)
    found = eligible(search, list(fits), even_tests=True)
    best = max((fits[number] for number in found), default=0)
    # "/orders" may ask for what lies below it, but "POST /orders" asks for one thing.
    is_exact_question = search.asked.http_methods or search.route.sub_intent == "TRACE_FLOW"
    if not found or (best == BY_BEGINNING and is_exact_question):
        near = sorted(fits, key=lambda number: -fits[number]) or routes.suggest(url)
        titles = [related.entrypoint_title(search, number) for number in near[:3]]
        search.record_target(url, "url", "misspelt" if near else "absent", titles)
        return []
    found = _likeliest(search, url, [number for number in found if fits[number] == best])
    search.record_target(
        url, "url", "found", [related.entrypoint_title(search, n) for n in found[:8]]
    )
    return found


def _likeliest(search: Search, url: str, numbers: list[int]) -> list[int]:
    """Of equal routes: in a folder named like the missing prefix, no example, for that method."""
    records, asked = search.repository.routes.records, set(segments(url))

    def merit(number: int) -> tuple[int, bool, bool]:
        record = records[number]
        file = search.index.file(record.file)
        prefix = 0 if record.route_complete else len(asked.intersection(file.path.split("/")))
        return prefix, file.role != "example", record.method in search.asked.http_methods

    best = max(map(merit, numbers))
    return [number for number in numbers if merit(number) == best]


def about_subject(search: Search) -> list[int]:
    entrypoints, kinds = search.index.entrypoints, _kinds_asked(search)
    everything = np.arange(len(entrypoints.column("line")), dtype=np.int32)
    if kinds:
        kindred = [other for kind in kinds for other in _KINDRED.get(kind, ())]
        everything = entrypoints.having("kind", (*kinds, *kindred), everything)
    numbers = eligible(search, everything, even_tests=search.scope is not None)
    numbers = _in_folder_named(search, numbers)
    said = [*search.asked.http_methods, *kinds, *(_SAID_OF_ANY.get(kind, "") for kind in kinds)]
    concepts = [c for c in search.concepts if c.distinctive and not _is_among(c, " ".join(said))]
    if concepts and numbers:
        numbers = _matching(search, numbers, concepts)
    records, file = search.repository.routes.records, search.index.file

    def sort_key(number: int) -> tuple[bool, ...]:
        record = records[number]
        # A library exports far more than it has other entrypoints, which would be crowded out.
        is_filler = record.kind == "export" and not concepts
        # With no subject, what the package declares to be its programs says the most.
        is_declared = record.kind == "script" and not concepts
        is_example = file(record.file).role == "example"
        return is_filler, is_example, not is_declared, record.kind not in kinds

    return sorted(numbers, key=sort_key)


def _kinds_asked(search: Search) -> tuple[str, ...]:
    if kinds := search.asked.entrypoint_kinds:
        return kinds
    is_program = any(_is_among(concept, _OF_ANY_PROGRAM) for concept in search.concepts)
    return ("script", "main") if is_program else ()


def _is_among(concept: Concept, words: str) -> bool:
    """Whether the concept is one of these English words."""
    # A Russian word's own form comes before its likeliest translation.
    forms = concept.forms[: 1 if concept.word.isascii() else 2]
    return any(len(form) == 1 and form[0] in title_terms(words) for form in forms)


def _in_folder_named(search: Search, numbers: list[int]) -> list[int]:
    """ "In the tutorial", "of the admin example": any word may name a folder."""
    routes = search.repository.routes
    for concept in sorted(search.concepts, key=lambda concept: -concept.rarity):
        folders = [routes.by_folder.get(form[0], set()) for form in concept.forms if len(form) == 1]
        if not concept.distinctive and (inside := set().union(*folders).intersection(numbers)):
            numbers = [number for number in numbers if number in inside]
    return numbers


def _matching(search: Search, numbers: list[int], concepts: list[Concept]) -> list[int]:
    credits = _credits(search, numbers, concepts)
    rarities = np.array([concept.rarity for concept in concepts], np.float32)
    scores = (credits * rarities[:, None]).sum(axis=0)
    is_kept = (scores >= _KEPT_SHARE * scores.max()) & (scores > 0)
    covered = credits[:, scores.argmax()]
    if _ENUMERATION.search(search.question):
        # "Login and logout" are two entrypoints, which cover the words between them.
        is_kept |= (credits == 1).any(axis=0) & (scores >= scores.max() / 3)
        covered = credits[:, is_kept].max(axis=1, initial=0)
    kept = np.flatnonzero(is_kept)
    kept = kept[np.argsort(-scores[kept], kind="stable")]
    lacking = tuple(c.word for c, credit in zip(concepts, covered, strict=True) if credit < 1)
    share = Scale(concepts).share(covered.tolist())
    search.coverage = Coverage(share, lacking, unknown_words(concepts))
    return [numbers[place] for place in kept.tolist()]


def _credits(search: Search, numbers: list[int], concepts: list[Concept]) -> Floats:
    routes = search.repository.routes
    passages = routes.passages[numbers]
    credits = np.zeros((len(concepts), len(numbers)), np.float32)
    for row, concept in zip(credits, concepts, strict=True):
        if not concept.is_absent:
            # The rest of the handler's file earns nothing: it belongs to other entrypoints.
            row += credit_in(concept.passages, passages) * _BODY_CREDIT
        named: set[int] = set()
        for form in concept.forms:
            named |= set.intersection(*map(routes.with_term, form))
        row[[number in named for number in numbers]] = 1
    return credits
