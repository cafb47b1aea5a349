"""From a source and a ref to a folder that can be scanned."""

import fcntl
import logging
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from opora.layers.core.errors import InputError, OporaError
from opora.layers.core.ids import digest
from opora.layers.sources.decoding import storable
from opora.layers.sources.export import export_tree
from opora.layers.sources.git import Commit, Git, GitError, find_git, is_bare_repository
from opora.layers.sources.mirror import discard_mirror, update_mirror
from opora.layers.sources.remote import Remote, parse_remote, without_credentials
from opora.layers.sources.work_tree import WorkTree, find_work_tree

log = logging.getLogger(__name__)


class Checkout(NamedTuple):
    root: Path
    name: str
    source: str  # an absolute path, or a URL without its credentials
    ref: str | None
    commit: str | None
    committed_at: datetime | None  # naive UTC
    is_tip: bool  # false for a ref that is not where the source's HEAD stands
    git: Git | None = None
    prefix: str = ""  # the folder's path from the top of its repository


def check_out(source: str, ref: str | None, mirrors: Path) -> Checkout:
    """A folder is read in place. A URL, or any ref, is written out under `mirrors`."""
    if remote := _remote_of(source):
        return _check_out_remote(remote, ref or None, mirrors)
    return _check_out_folder(_existing_folder(source), ref or None, mirrors)


def source_name(source: str) -> str:
    """What a repository is called by default. Needs neither the network nor the folder."""
    remote = _remote_of(source)
    return remote.name if remote else _folder_name(_absolute(without_credentials(source)))


def require_source(source: str) -> None:
    """Refuse a path that is not a readable folder. Only fetching can tell about a URL."""
    if _remote_of(source) is None:
        _existing_folder(source)


def forget_source(source: str, mirrors: Path) -> None:
    """Delete the mirror and the exports of a `Checkout.source`."""
    if (mirrors / digest(source)).exists():
        with _locked_folder(source, mirrors) as folder:
            discarded = folder.with_suffix(".discarded")
            shutil.rmtree(discarded, ignore_errors=True)
            shutil.rmtree(folder.rename(discarded))


def _remote_of(source: str) -> Remote | None:
    return None if os.path.lexists(source) else parse_remote(source)


def _check_out_remote(remote: Remote, ref: str | None, mirrors: Path) -> Checkout:
    find_git()
    with _locked_folder(remote.url, mirrors) as folder:
        try:
            return _fetch_and_export(remote, ref, folder)
        except GitError:
            # Fetching looks only at what is new, so older damage shows when the files are read.
            discard_mirror(folder)
            return _fetch_and_export(remote, ref, folder)


def _fetch_and_export(remote: Remote, ref: str | None, folder: Path) -> Checkout:
    git = update_mirror(remote, ref, folder)
    if ref and ref.startswith("origin/") and git.object_id(ref) is None:
        ref = ref.removeprefix("origin/")
    return _export(git, "", remote.name, remote.url, ref, folder)


def _check_out_folder(path: Path, ref: str | None, mirrors: Path) -> Checkout:
    source, name = storable(str(path)), _folder_name(path)
    if is_bare_repository(path):
        git, prefix = Git(path), ""
    else:
        work_tree = find_work_tree(path)
        if ref is None:
            return _in_place(Checkout(path, name, source, None, None, None, is_tip=True), work_tree)
        if work_tree is None:
            raise InputError(f"not under git, so it has no ref {ref!r}.", "Omit the ref.", source)
        git, prefix = work_tree.git, work_tree.prefix
    with _locked_folder(source, mirrors) as folder:
        return _export(git, prefix, name, source, ref, folder)


def _in_place(checkout: Checkout, work_tree: WorkTree | None) -> Checkout:
    if work_tree is None:
        return checkout
    try:
        find_git()
    except GitError as error:
        log.warning("%s is read as a folder without git: %s", checkout.source, error)
        return checkout
    commit, committed_at = work_tree.git.commit("HEAD") or (None, None)
    return checkout._replace(
        commit=commit, committed_at=committed_at, git=work_tree.git, prefix=work_tree.prefix
    )


def _export(
    git: Git, prefix: str, name: str, source: str, ref: str | None, folder: Path
) -> Checkout:
    head = git.commit("HEAD") or _likely_head(git)
    commit = git.commit(ref) if ref else head
    if commit is None:
        what = f"no branch, tag or commit {ref!r}." if ref else "no commit on its default branch."
        raise InputError(what, _suggest_refs(git), source)
    tree_id = git.object_id(f"{commit.id}:{prefix}")
    if tree_id is None and not prefix:
        raise GitError(f"git does not have the files of {commit.id}.", "Run `git fsck`.", source)
    if tree_id is None:
        raise InputError(f"this folder does not exist at {ref!r}.", "Try a later ref.", source)
    root = export_tree(git, tree_id, folder / "exports")
    is_tip = head in (None, commit)
    return Checkout(root, name, source, ref, *commit, is_tip, git, prefix)


def _likely_head(git: Git) -> Commit | None:
    """A server's HEAD may name `master` when only `main` was ever pushed."""
    branches = git.run("for-each-ref", "--format=%(refname)", "refs/heads").split()
    usual = [name for name in branches if name in ("refs/heads/main", "refs/heads/master")]
    candidates = usual or branches
    return git.commit(candidates[0]) if len(candidates) == 1 else None


def _suggest_refs(git: Git) -> str:
    newest = ("--count=8", "--sort=-creatordate", "--format=%(refname:short)")
    names = git.run("for-each-ref", *newest, "refs/heads", "refs/tags").split()
    return f"Try --ref with one of: {', '.join(names)}." if names else "Commit something first."


def _existing_folder(source: str) -> Path:
    shown = storable(without_credentials(source)) or "''"
    try:
        path = _absolute(source)
        os.scandir(source and path).close()
    except NotADirectoryError:
        raise InputError("a file, not a folder.", "Give the folder that holds it.", shown) from None
    except PermissionError:
        raise InputError("cannot be read.", "Check its permissions.", shown) from None
    except (OSError, ValueError):
        raise InputError("no such folder.", "Give a folder or a git URL.", shown) from None
    return path


def _absolute(source: str) -> Path:
    # Unlike Path's own methods, these do not raise for a link loop or an unknown ~user.
    return Path(os.path.realpath(os.path.expanduser(source)))  # noqa: PTH111


def _folder_name(path: Path) -> str:
    return storable(path.name.removesuffix(".git") or path.parent.name or "root")


@contextmanager
def _locked_folder(source: str, mirrors: Path) -> Iterator[Path]:
    """A source's own folder, for one process at a time. The lock dies with its process."""
    folder = mirrors.absolute() / digest(source)
    try:
        mirrors.mkdir(parents=True, exist_ok=True)
        with folder.with_suffix(".lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            folder.mkdir(exist_ok=True)
            yield folder
    except OSError as error:
        what = f"cannot keep a copy of {source} here: {error.strerror}."
        raise OporaError(what, "Check the free space and the permissions.", mirrors) from None
