"""All of a warehouse's repositories, as they are now or were at some moment."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import cache, cached_property, lru_cache, partial
from typing import NamedTuple

from opora.layers.build.search_folders import ready_search_folder
from opora.layers.core.errors import InputError
from opora.layers.core.words import fold
from opora.layers.core.workspace import Workspace
from opora.layers.search.index import SearchIndex
from opora.layers.sources.commits import CommitRecord
from opora.layers.warehouse.archive import Archive, FormerSymbol
from opora.layers.warehouse.history import History, Snapshot
from opora.queries.company.fit import Fit
from opora.queries.company.links import Links
from opora.queries.company.member import Member
from opora.queries.company.names import Names
from opora.queries.settings import QuerySettings

# A moment is a time at which questions are asked. Few need be kept open: --as-of takes them in
# order, and an assistant mostly asks about now.
MAX_KEPT_MOMENTS = 4
MIN_COMMIT_DIGITS = 7
# How many earlier snapshots are searched for a name that is gone.
MAX_EARLIER_SNAPSHOTS = 30


class Earlier(NamedTuple):
    """A turn of the conversation, with the repository that it was given, if any."""

    text: str
    repo: str | None = None


class Scope(NamedTuple):
    """Where a question is asked: of one repository among the others, or of them all."""

    repositories: Repositories
    repo: str | None = None
    earlier: tuple[Earlier, ...] = ()

    @property
    def snapshot_id(self) -> str | None:
        return self.repo and self.repositories.snapshot_ids[self.repo]


class Repositories:
    """One snapshot of each repository, and what is known of them together."""

    def __init__(
        self, members: Iterable[Member], history: History, archive: Archive, settings: QuerySettings
    ) -> None:
        self.members = {member.repo: member for member in members}
        self.snapshot_ids = {repo: member.snapshot_id for repo, member in self.members.items()}
        self.history, self.archive, self._aliases = history, archive, settings.aliases
        self.commits, self.tags = cache(self._commits), cache(archive.tags)
        self.former_symbols = cache(self._former_symbols)

    @cached_property
    def fit(self) -> Fit:
        return Fit(list(self.members.values()))

    @cached_property
    def names(self) -> Names:
        return Names(self.members.values(), self._aliases)

    @cached_property
    def links(self) -> Links:
        return Links(self.archive.links(self.snapshot_ids.values()))

    @cached_property
    def doc_links(self) -> Links:
        return Links(self.archive.doc_links(self.snapshot_ids.values()))

    def timeline(self, repo: str) -> list[Snapshot]:
        """The repository's snapshots in the order of time, up to the one in use."""
        own = _in_order(self.history, repo)
        return own[: own.index(self.members[repo].snapshot) + 1]

    def _commits(self, repo: str) -> dict[str, CommitRecord]:
        """By id, newest first."""
        return {record.commit: record for record in self.archive.commits(repo)}

    def _former_symbols(self, repo: str) -> dict[str, list[FormerSymbol]]:
        """By name, in lower case."""
        now, found = self.snapshot_ids[repo], defaultdict(list)
        # A snapshot that was current more than once counts at its last time.
        latest_first = dict.fromkeys(s.snapshot_id for s in reversed(self.timeline(repo)))
        if earlier := [each for each in reversed(latest_first) if each != now]:
            for former in self.archive.former_symbols(now, earlier[-MAX_EARLIER_SNAPSHOTS:]):
                found[fold(former.name)].append(former)
        return found


class Company:
    """Gives each question its `Scope`. Keep one for many: it opens the warehouse only briefly."""

    def __init__(self, workspace: Workspace, history: History, settings: QuerySettings) -> None:
        self._workspace, self._history, self._settings = workspace, history, settings
        self._archive = Archive(workspace, history)
        self._members: dict[Snapshot, Member] = {}  # those of the latest moment
        self._together = lru_cache(MAX_KEPT_MOMENTS)(self._gather)
        self._at_moment = lru_cache(MAX_KEPT_MOMENTS)(self._at)

    def updated(self, history: History) -> Company:
        """The company after an index. What is open and still of use stays open."""
        company = Company(self._workspace, history, self._settings)
        company._members = self._members
        return company

    def scope(
        self,
        repo: str | None = None,
        *,
        moment: datetime | None = None,
        ref: str | None = None,
        earlier: Sequence[Earlier] = (),
    ) -> Scope:
        if repo is not None or len(self._history.heads) < 2:
            repo = self._history.choose(repo)
        if not ref:
            return Scope(self._at_moment(moment), repo, tuple(earlier))
        repos = [repo] if repo else self._history.heads
        found = {each: snapshot for each in repos if (snapshot := self._at_ref(each, ref))}
        if not found:
            raise self._unknown_ref(ref, repos)
        chosen = (found.get(m.repo, m.snapshot) for m in self._at_moment(moment).members.values())
        only = next(iter(found)) if len(found) == 1 else None
        return Scope(self._together(tuple(chosen)), only, tuple(earlier))

    def _at(self, moment: datetime | None) -> Repositories:
        """As they were then, or now. A first snapshot also stands for the time before it."""

        def current(repo: str) -> Snapshot:
            own = _in_order(self._history, repo)
            if moment is None:
                return self._history.head(repo) or own[-1]
            return next((s for s in reversed(own) if s.current_from <= moment), own[0])

        return self._together(tuple(map(current, self._history.heads)))

    def _gather(self, snapshots: tuple[Snapshot, ...]) -> Repositories:
        self._members = {s: self._members.get(s) or self._member(s) for s in snapshots}
        return Repositories(self._members.values(), self._history, self._archive, self._settings)

    def _member(self, snapshot: Snapshot) -> Member:
        return Member(snapshot, partial(_open, self._workspace, snapshot), self._settings.retrieval)

    def _at_ref(self, repo: str, ref: str) -> Snapshot | None:
        """By the ref that it was indexed at, by its commit, or by a tag on that commit."""
        own = _in_order(self._history, repo)[::-1]
        if named := next((s for s in own if ref in (s.ref, s.snapshot_id)), None):
            return named
        commit = next((t.commit for t in self._archive.tags(repo) if t.tag == ref), ref.lower())
        if len(commit) < MIN_COMMIT_DIGITS:
            return None
        at_commit = [s for s in own if (s.commit or "").startswith(commit)]
        # A folder that was indexed in place may have had changes on top of its commit.
        return min(at_commit, key=lambda s: (s.ref is None, s.indexed_at), default=None)

    def _unknown_ref(self, ref: str, repos: Iterable[str]) -> InputError:
        wanted = set(repos)
        refs = dict.fromkeys(s.ref for s in self._history.snapshots if s.ref and s.repo in wanted)
        known = f" Indexed so far: {', '.join(list(refs)[-10:])}." if refs else ""
        return InputError(
            f"no snapshot was indexed at {ref!r}", f"Run `opora index SOURCE --ref {ref}`.{known}"
        )


def _in_order(history: History, repo: str) -> list[Snapshot]:
    return sorted((s for s in history.snapshots if s.repo == repo), key=lambda s: s.current_from)


def _open(workspace: Workspace, snapshot: Snapshot) -> SearchIndex:
    return SearchIndex(ready_search_folder(workspace, snapshot.repo, snapshot.snapshot_id))
