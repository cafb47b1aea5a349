"""Keeps what git knows of each repository in step with its source.

Commits are no part of a snapshot, whose id comes from its content: a commit or a tag may be made
with no file changed since the last index.
"""

import logging
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import msgspec

from opora.layers.core.ids import digest
from opora.layers.sources.commits import CommitRecord, Tag, read_commits, read_tags
from opora.layers.sources.git import Git, GitError

if TYPE_CHECKING:
    from opora.layers.warehouse.connections import Connection

log = logging.getLogger(__name__)


class CommitStamp(NamedTuple):
    """Of the commit and the tags that were last read. An equal stamp leaves nothing to store."""

    repo: str
    stamp: str


COMMIT_TABLES: dict[str, type] = {
    "commits": CommitRecord,
    "tags": Tag,
    "commit_stamps": CommitStamp,
}


class CommitLog:
    """The history behind a checkout. Its `stamp` is empty for a folder that is not under git."""

    def __init__(self, repo: str, git: Git | None, prefix: str, commit: str | None) -> None:
        self._repo, self._git, self._prefix = repo, git, prefix
        self._tips: list[str] = []
        self._tags: list[Tag] = []
        self.stamp = ""
        if git and commit:
            # With the source's own head, --as-of can tell how far behind an older ref is.
            self._tips = sorted({commit, git.object_id("HEAD^{commit}") or commit})
            try:
                self._tags = read_tags(git, repo)
            except GitError as error:
                log.warning("%s: its tags were not read: %s", repo, error.what)
            self.stamp = digest(prefix, *self._tips, *self._tags)

    def store(self, db: "Connection") -> None:
        """Add the commits that the warehouse lacks, and replace the tags."""
        if not self._git or not self.stamp:
            return
        query = "SELECT commit FROM internal.commits WHERE repo = ? AND paths IS NOT NULL"
        known = {commit for (commit,) in db.execute(query, [self._repo]).fetchall()}
        try:
            commits = read_commits(self._git, self._prefix, self._repo, self._tips, known)
        except GitError as error:
            log.warning("%s: its commits were not read: %s", self._repo, error.what)
            return
        db.execute("DELETE FROM internal.commits WHERE repo = ? AND paths IS NULL", [self._repo])
        for table in ("tags", "commit_stamps"):
            db.execute(f"DELETE FROM internal.{table} WHERE repo = ?", [self._repo])
        _insert(db, "commits", commits)
        _insert(db, "tags", self._tags)
        _insert(db, "commit_stamps", [CommitStamp(self._repo, self.stamp)])


def stored_stamps(db: "Connection") -> dict[str, str]:
    return dict(db.execute("SELECT repo, stamp FROM internal.commit_stamps ORDER BY 1").fetchall())


def forget_commits(db: "Connection", repo: str) -> None:
    for table in COMMIT_TABLES:
        db.execute(f"DELETE FROM internal.{table} WHERE repo = ?", [repo])


def _insert(db: "Connection", table: str, rows: Sequence[Any]) -> None:
    """As one JSON text: DuckDB converts Python's own values a hundred times slower."""
    from opora.layers.warehouse.columns import columns_of

    if rows:
        shape = msgspec.json.encode([columns_of(COMMIT_TABLES[table])]).decode()
        text = msgspec.json.encode([row._asdict() for row in rows]).decode()
        rows_of_text = f"SELECT unnest(from_json(?, '{shape}'), max_depth := 2)"
        db.execute(f"INSERT INTO internal.{table} BY NAME {rows_of_text}", [text])
