"""Whether --as-of answers from snapshots that the code had long left behind."""

from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from functools import cache

from opora.layers.core.workspace import Workspace
from opora.layers.warehouse.archive import Archive
from opora.layers.warehouse.history import History, Snapshot
from opora.queries.company.wording import day, state_name

# A nightly or weekly index is never so far behind.
MAX_LAG = timedelta(days=14)


def stale_snapshots(
    workspace: Workspace,
    history: History,
    spans: Iterable[tuple[str | None, str | None, datetime, int]],
) -> Iterator[str]:
    """A warning for each snapshot that is much older than a commit made before its questions.

    A span is a repository and a snapshot, when it was last asked about, and by how many questions.
    One with no repository stands for all, as they were then.
    """
    archive = Archive(workspace, history)

    @cache
    def commit_times(repo: str) -> list[datetime]:
        tagged = [tag.committed_at for tag in archive.tags(repo)]
        return tagged + [commit.committed_at for commit in archive.commits(repo)]

    questions: Counter[Snapshot] = Counter()
    missed: dict[Snapshot, datetime] = {}
    for asked_of, snapshot_id, asked_at, count in spans:
        for repo in [asked_of] if asked_of else history.heads:
            own = [s for s in history.snapshots if s.repo == repo and s.current_from <= asked_at]
            own = [s for s in own if snapshot_id in (None, s.snapshot_id)]
            used = max(own, key=lambda snapshot: snapshot.current_from, default=None)
            latest = max((time for time in commit_times(repo) if time <= asked_at), default=None)
            if used and latest and latest - used.current_from > MAX_LAG:
                questions[used] += count
                missed[used] = max(latest, missed.get(used, latest))
    for used, latest in sorted(missed.items(), key=lambda each: (each[0].repo, each[1])):
        yield (
            f"{used.repo}: up to {questions[used]:,} questions are answered from "
            f"{state_name(used)} ({day(used.current_from)}), which is "
            f"{(latest - used.current_from).days} days older than a commit of {day(latest)}. "
            "Index a later ref with --ref."
        )
