"""A repository's recent commits and its tags, without anybody's e-mail address."""

import re
from collections.abc import Collection
from datetime import datetime
from typing import NamedTuple

from opora.layers.core.masking import mask_secrets
from opora.layers.sources.decoding import storable
from opora.layers.sources.git import Git, commit_time

# These bound the work of one index, however long the history. Later ones add what is new.
MAX_COMMITS = 1_000
MAX_TAGS = 1_000
# A commit that touches more is recorded by its folders.
MAX_PATHS = 500
MAX_SUBJECT_CHARS = 200

_ADDRESS = re.compile(r"<?[\w.+=%-]+@(?:[\w-]+\.)+[^\W\d_][\w-]+>?")
_START = "\x1e"
# A repository's own settings must neither run a program nor change what is printed.
_LOG = (
    *("log", "--no-show-signature", "--no-notes", "--no-ext-diff", "--no-color", "--no-renames"),
    *("--no-mailmap", "--no-walk=unsorted", "--root", "--name-only", "-z", "--encoding=UTF-8"),
    "--format=%x1e%H%x00%P%x00%ct%x00%an%x00%s",
)


class CommitRecord(NamedTuple):
    repo: str
    commit: str
    parents: tuple[str, ...]
    committed_at: datetime  # naive UTC
    author: str
    subject: str
    # A folder ends in a slash. Empty for a merge; null where a shallow clone cannot tell.
    paths: tuple[str, ...] | None


class Tag(NamedTuple):
    repo: str
    tag: str
    commit: str
    committed_at: datetime


def read_tags(git: Git, repo: str) -> list[Tag]:
    """The newest tags. A starred field is that of the commit behind an annotated tag."""
    fields = "%(refname:strip=2) %(*objectname) %(*committerdate:unix)"
    listing = git.run(
        "for-each-ref",
        f"--count={MAX_TAGS}",
        "--sort=-creatordate",
        f"--format={fields} %(objectname) %(committerdate:unix)",
        "refs/tags",
    )
    rows = (line.split(" ") for line in listing.split("\n") if line)
    return [
        Tag(repo, storable(name), peeled or own, commit_time(peeled_time or own_time))
        for name, peeled, peeled_time, own, own_time in rows
        if peeled_time or own_time
    ]


def read_commits(
    git: Git, prefix: str, repo: str, tips: Collection[str], known: Collection[str]
) -> list[CommitRecord]:
    """The latest commits behind the tips, but for the known ones. Paths count from `prefix`."""
    # A release is often tagged on a short branch of its own, which no tip leads to.
    walks = [*([tip] for tip in tips), ["--tags", "--not", *tips]]
    listings = (git.run("rev-list", f"--max-count={MAX_COMMITS}", *walk, "--") for walk in walks)
    recent = dict.fromkeys(commit for listing in listings for commit in listing.split())
    wanted = [commit for commit in recent if commit not in known]
    if not wanted:
        return []
    is_shallow = git.run("rev-parse", "--is-shallow-repository").strip() == "true"
    listing = git.run(*_LOG, "--no-relative", *wanted, "--")
    records = []
    for entry in re.split(f"(?:^|\0){_START}(?=[0-9a-f]{{40,64}}\0)", listing)[1:]:
        commit, parents, seconds, author, subject, *names = storable(entry).split("\0")
        paths = [name.removeprefix("\n") for name in names]
        paths = [path.removeprefix(prefix) for path in paths if path and path.startswith(prefix)]
        subject = mask_secrets(_ADDRESS.sub("[address]", subject[: 2 * MAX_SUBJECT_CHARS]))
        records.append(
            CommitRecord(
                repo,
                commit,
                tuple(parents.split()),
                commit_time(seconds),
                author.partition("@")[0].strip(),
                subject[:MAX_SUBJECT_CHARS],
                None if is_shallow and not parents else _bounded(paths),
            )
        )
    return records


def _bounded(paths: list[str]) -> tuple[str, ...]:
    depth = max((path.count("/") for path in paths), default=0)
    while len(paths) > MAX_PATHS and depth:
        cut = (
            "/".join(path.split("/")[:depth]) + "/" * (path.count("/") >= depth) for path in paths
        )
        paths, depth = list(dict.fromkeys(cut)), depth - 1
    return tuple(paths)
