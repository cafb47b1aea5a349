"""The three jobs that a command or a flow can run."""

import logging
import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from opora.flows.engines.local import Engine
from opora.flows.index import IndexSummary, index_repository
from opora.flows.settings import Settings
from opora.flows.steps.last_ends import note_end
from opora.flows.steps.requests import IndexRequest, ReplayRequest
from opora.layers.core.errors import InputError, OporaError, TransientError
from opora.layers.core.workspace import Workspace
from opora.layers.sources.checkout import require_source, source_name
from opora.layers.warehouse.history import read_history

log = logging.getLogger(__name__)

# This much of a log is likely to fill a shard. A worker for each is started while the log is read.
LOG_BYTES_PER_WORKER = 250_000


def index_all(
    requests: Sequence[IndexRequest],
    workspace: Workspace,
    settings: Settings,
    engine: Engine,
    rebuild: bool = False,
) -> list[IndexSummary]:
    """Index each repository. One that fails does not stop the others, and is named at the end."""

    def index_one(request: IndexRequest) -> IndexSummary | OporaError:
        name = request.name or source_name(request.source)
        try:
            summary = index_repository(request, workspace, settings.index, engine, rebuild)
        except Exception as error:
            note_end(workspace, "repository", name, error)
            if len(requests) == 1 or os.environ.get("OPORA_DEBUG"):
                raise
            if isinstance(error, OporaError):
                return error
            problem = f"unexpected {type(error).__name__}: {error}"
            return OporaError(problem, "Index it alone to learn more.", where=name)
        note_end(workspace, "repository", summary.repo)
        log.info("%s", summary)
        return summary

    results = engine.each(index_one, requests)
    failures = {
        request.name or source_name(request.source): result
        for request, result in zip(requests, results, strict=True)
        if isinstance(result, OporaError)
    }
    if failures:
        may_clear = any(isinstance(error, TransientError) for error in failures.values())
        raise (TransientError if may_clear else OporaError)(
            f"{len(failures)} of {len(requests)} repositories failed: {', '.join(failures)}",
            "\n".join(map(str, failures.values())),
        )
    return [result for result in results if isinstance(result, IndexSummary)]


def replay(
    request: ReplayRequest, workspace: Workspace, settings: Settings, engine: Engine
) -> str | None:
    """Replay a log, and return the run's name if one was published."""
    # Before the log is read, which may take minutes.
    history = engine.run("open", partial(read_history, workspace, or_empty=request.route_only))
    if request.repo is not None:
        history.choose(request.repo)
    if request.route_only or not settings.providers:
        engine.prepare("opora.queries.replay.answering", request.log_bytes // LOG_BYTES_PER_WORKER)
    from opora.flows.replay import prepared_replay

    with prepared_replay(request, workspace, settings, engine) as prepared:
        return prepared.finish()


def index_and_replay(
    sources: Sequence[IndexRequest],
    request: ReplayRequest,
    workspace: Workspace,
    settings: Settings,
    engine: Engine,
) -> str | None:
    """The log is about the first source. It is read first, so that a bad one changes nothing."""
    from opora.flows.replay import prepared_replay

    with prepared_replay(request, workspace, settings, engine) as prepared:
        indexed, *_ = index_all(sources, workspace, settings, engine)
        prepared.request = replace(request, repo=indexed.repo)
        prepared.watch.lap("index")
        return prepared.finish()


def allowing_shrink(settings: Settings) -> Settings:
    index = settings.index.model_copy(update={"allow_shrink": True})
    return settings.model_copy(update={"index": index})


def named_sources(
    sources: Sequence[str], name: str | None, ref: str | None, coverage: Path | None
) -> list[IndexRequest]:
    """Sources that were typed. A slip in any of them is refused before the first is indexed."""
    if len(sources) > 1 and (name or coverage):
        raise InputError("--name and --coverage fit one SOURCE", "Index the sources one by one.")
    for source in sources:
        require_source(source)
    commonest, uses = Counter(map(source_name, sources)).most_common(1)[0]
    if uses > 1:
        raise InputError(
            f"{uses} sources would be named {commonest!r}", "Index them one by one, with --name."
        )
    return [IndexRequest(source, name, ref, coverage and coverage.absolute()) for source in sources]


def configured_repositories(settings: Settings, names: Sequence[str] = ()) -> list[IndexRequest]:
    """The [[repositories]] of the settings: all, or the named ones."""
    known = {
        entry.name or source_name(entry.source): IndexRequest(**dict(entry))
        for entry in settings.repositories
    }
    if len(known) < len(settings.repositories):
        raise InputError("two [[repositories]] have the same name", "Give each a `name`.")
    if not known:
        raise InputError(
            "there is nothing to index",
            "Name a folder or a git URL, or list [[repositories]] in opora.toml.",
        )
    if unknown := [name for name in names if name not in known]:
        raise InputError(
            f"[[repositories]] has none named {unknown[0]!r}", f"It has: {', '.join(known)}."
        )
    return [known[name] for name in names or known]
