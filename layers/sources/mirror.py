"""A bare copy of a remote repository, brought up to date on each index."""

import re
import shutil
from contextlib import suppress
from pathlib import Path

from opora.layers.core.errors import InputError, OporaError, TransientError
from opora.layers.core.masking import MASK, mask_secrets
from opora.layers.core.workspace import delete
from opora.layers.sources.git import Git, GitError
from opora.layers.sources.remote import Remote

PROTOCOLS = ("https", "http", "ssh", "git", "file")
STALL_LIMIT_S = 60

_BRANCHES_AND_TAGS = ("+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*")
_MIRROR = "mirror.git"
_REMOTE_HEAD = "refs/opora/head"
_CREDENTIAL_HELPER = (
    r"""!f() { printf 'username=%s\npassword=%s\n' "$OPORA_GIT_USER" "$OPORA_GIT_PASSWORD"; }; f"""
)
_ABSENT_REF = re.compile("couldn't find remote ref|not our ref|unadvertised object")
_OTHER_HASH = re.compile(r"mismatched algorithms: client \w+; server (sha1|sha256)")
_DAMAGE = re.compile(
    r"not a git repository: .*mirror\.git|bad (object|config)|corrupt|is empty|too small|broken"
    r"|packed-refs|unable to (read|resolve)|did not send all necessary objects|unresolved delta"
    r"|does not match index|invalid (object|sha1 pointer)|cannot lock ref"
)
# Failures that asking again will not clear.
_REFUSAL = re.compile(
    "Authentication failed|could not read (Username|Password)|Permission denied|error: 40[134]"
    "|repository.* not found|does not appear to be a git repository|is this a git repository"
    "|Host key verification failed|strange (host|path)name|not exported|SSL certificate problem"
    "|certificate verification failed",
    re.IGNORECASE,
)


def update_mirror(remote: Remote, ref: str | None, folder: Path) -> Git:
    """Fetch the remote into `folder`, whose lock the caller holds."""
    _check(remote)
    try:
        try:
            return _update(_open_mirror(folder), remote, ref)
        except GitError as error:
            hashed_with = _OTHER_HASH.search(error.what)
            if not hashed_with and not _DAMAGE.search(error.what):
                raise
        # A mirror is only a copy: one that is damaged, or hashes another way, is made anew.
        discard_mirror(folder)
        return _update(_open_mirror(folder, hashed_with[1] if hashed_with else "sha1"), remote, ref)
    except GitError as error:
        raise _explained(error, remote) from None


def discard_mirror(folder: Path) -> None:
    delete(folder / _MIRROR)


def _update(git_dir: Path, remote: Remote, ref: str | None) -> Git:
    git = _connected(git_dir, remote)
    has_head = _fetch(git, *_BRANCHES_AND_TAGS, f"+HEAD:{_REMOTE_HEAD}")
    if not has_head:
        _fetch(git, *_BRANCHES_AND_TAGS)
    if ref:
        _fetch_unlisted(git, ref)
    git.run("symbolic-ref", "HEAD", _REMOTE_HEAD if has_head else "refs/opora/none")
    return Git(git_dir)


def _check(remote: Remote) -> None:
    if remote.scheme not in PROTOCOLS:
        raise InputError("not a git URL.", f"Use one of: {', '.join(PROTOCOLS)}.", remote.url)
    if remote.url.startswith("-") or not (remote.url + remote.user + remote.password).isprintable():
        raise InputError("not a git URL.", "Check it for stray characters.", repr(remote.url))


def _open_mirror(folder: Path, object_format: str = "sha1") -> Path:
    git_dir = folder / _MIRROR
    if not git_dir.exists():
        unfinished = folder / "mirror.new"
        shutil.rmtree(unfinished, ignore_errors=True)
        Git(unfinished).run(
            "init", "--quiet", "--bare", "--template=", f"--object-format={object_format}"
        )
        unfinished.rename(git_dir)
    # What a killed fetch leaves behind would block the next one, or fill the disk.
    for pattern in ("*.lock", "refs/**/*.lock", "objects/*.lock", "objects/pack/tmp_*"):
        for leftover in git_dir.glob(pattern):
            leftover.unlink(missing_ok=True)
    return git_dir


def _connected(git_dir: Path, remote: Remote) -> Git:
    config = [
        ("remote.origin.url", remote.url),
        ("http.lowSpeedLimit", "1"),
        ("http.lowSpeedTime", str(STALL_LIMIT_S)),
    ]
    environment = {"GIT_ALLOW_PROTOCOL": ":".join(PROTOCOLS)}
    if remote.user or remote.password:
        site = "/".join(remote.url.split("/")[:3])
        # The empty helper turns off the user's own, which would save the password. Ours answers
        # for this site alone, so a redirect elsewhere gets nothing.
        config += [("credential.helper", ""), (f"credential.{site}.helper", _CREDENTIAL_HELPER)]
        environment |= {"OPORA_GIT_USER": remote.user, "OPORA_GIT_PASSWORD": remote.password}
    return Git(git_dir, tuple(config), environment)


def _fetch(git: Git, *refspecs: str) -> bool:
    """False if the remote answered, but has no such ref."""
    options = ("--quiet", "--prune", "--no-write-fetch-head", "--update-head-ok")
    try:
        git.run("fetch", *options, "--update-shallow", "--", "origin", *refspecs)
    except GitError as error:
        if not _ABSENT_REF.search(error.what):
            raise
        return False
    return True


def _fetch_unlisted(git: Git, ref: str) -> None:
    """Fetch what no branch or tag reaches, such as a pull request's head."""
    if re.fullmatch(r"refs/(?!heads/|tags/)[\w-]+(/[\w-]+)*", ref):
        if not _fetch(git, f"+{ref}:{ref}"):
            git.run("update-ref", "-d", ref)
    elif re.fullmatch("[0-9a-f]{40}|[0-9a-f]{64}", ref) and git.commit(ref) is None:
        with suppress(GitError):
            _fetch(git, f"+{ref}:refs/opora/commits/{ref}")


def _explained(error: GitError, remote: Remote) -> OporaError:
    words = mask_secrets(error.what)
    if secret := remote.password or remote.user:
        words = words.replace(secret, MASK)
    what = "git could not fetch it: " + " ".join(words.split())[:400]
    if re.search("dubious ownership|unsafe repository", error.what):
        next_step = "Index the folder by its path, or add it to git's safe.directory."
        return InputError("git refuses a repository that another user owns.", next_step, remote.url)
    if "No space left" in error.what:
        return OporaError("the disk is full.", "Free some space, then try again.", remote.url)
    if _REFUSAL.search(error.what):
        return InputError(what, "Check the URL and its credentials.", remote.url)
    return TransientError(what, "Check the URL and the network, then try again.", remote.url)
