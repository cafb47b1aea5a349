import os
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime

import pytest

from opora.layers.core.errors import InputError
from opora.layers.sources.checkout import check_out, forget_source, require_source, source_name
from opora.layers.sources.scan import scan
from opora.layers.sources.settings import IndexSettings
from tests.layers.sources.repositories import commit, contents, kept, skip_reasons, write
from tests.support import git


@pytest.fixture
def shop(tmp_path):
    """A repository whose tag v1 is one commit behind main."""
    folder = tmp_path / "my shop"
    commit(folder, {"app.py": "one", "lib/общее.py": "same"})
    git(folder, "tag", "--annotate", "--message=First", "v1")
    commit(folder, {"app.py": "two", "new/a.py": "x"})
    return folder


@pytest.fixture
def mirrors(tmp_path):
    return tmp_path / "mirrors"


@pytest.fixture(params=["folder", "url", "bare"])
def source(request, shop):
    if request.param == "bare":
        git(shop.parent, "clone", "--quiet", "--bare", shop.name, "my shop.git")
        return f"{shop}.git"
    return shop.as_uri() if request.param == "url" else str(shop)


def app_text(checkout):
    return (checkout.root / "app.py").read_text()


def test_a_plain_folder_is_read_in_place(tmp_path, mirrors):
    folder = write(tmp_path / "a@b.c:d", {"app.py": "x"})
    checkout = check_out(f"{folder}/", None, mirrors)
    assert checkout == (folder, folder.name, str(folder), None, None, None, True, None, "")
    assert not mirrors.exists()


def test_a_commit_dated_beyond_the_calendar_is_read(shop, mirrors):
    git(shop, "commit", "--quiet", "--allow-empty", "--message=Late", when="@999999999999 +0000")
    assert check_out(str(shop), None, mirrors).committed_at.year == 2242


def test_a_source_is_named_and_checked_before_anything_is_fetched(source, tmp_path):
    require_source(source)
    assert source_name(source + "/") == "my shop"
    assert source_name(str(tmp_path / "absent")) == "absent"
    with pytest.raises(InputError, match="no such folder"):
        require_source(str(tmp_path / "absent"))


def test_the_present_state_has_its_commit_and_time(source, shop, mirrors):
    checkout = check_out(source, None, mirrors)
    assert (checkout.name, app_text(checkout), checkout.is_tip) == ("my shop", "two", True)
    assert checkout.commit == git(shop, "rev-parse", "HEAD")
    assert checkout.committed_at == datetime(2026, 3, 1, 12)


def test_any_ref_can_be_read_and_only_the_newest_is_the_tip(source, shop, mirrors):
    first = git(shop, "rev-parse", "HEAD~1")
    for ref in ("v1", "refs/tags/v1", "HEAD~1", "main^", first[:8]):
        old = check_out(source, ref, mirrors)
        assert (app_text(old), old.commit, old.is_tip) == ("one", first, False)
    assert check_out(source, "main", mirrors).is_tip
    assert app_text(old) == "one"


def test_an_unknown_ref_is_refused_with_the_known_ones(source, mirrors):
    for ref in ("v9", "--all", "^main", "v1..main", "main:app.py", "0" * 40):
        with pytest.raises(InputError, match=r"(?s)no branch, tag or commit.*v1"):
            check_out(source, ref, mirrors)


def test_the_users_repository_is_not_touched_and_its_programs_are_not_run(shop, mirrors):
    commit(shop, {".gitattributes": "* filter=spy", ".gitignore": "app.py"})
    spy = f"#!/bin/sh\ntouch '{shop}/ran'\n"
    for hook in ("post-checkout", "reference-transaction", "post-index-change"):
        (write(shop, {f".git/hooks/{hook}": spy}) / ".git/hooks" / hook).chmod(0o755)
    for key in ("core.fsmonitor", "filter.spy.smudge", "filter.spy.clean"):
        git(shop, "config", key, f"touch '{shop}/ran'")
    write(shop, {"app.py": "uncommitted"})
    before = contents(shop)
    for source, ref in [(str(shop), None), (str(shop), "main"), (shop.as_uri(), None)]:
        assert "app.py" in kept(check_out(source, ref, mirrors).root)
    assert contents(shop) == before


def test_a_subfolder_has_the_history_of_its_repository(shop, mirrors):
    assert kept(check_out(str(shop / "lib"), "v1", mirrors).root) == ["общее.py"]
    with pytest.raises(InputError, match="does not exist at 'v1'"):
        check_out(str(shop / "new"), "v1", mirrors)


def test_a_linked_work_tree_is_under_git(shop, mirrors):
    git(shop, "worktree", "add", "--quiet", "--detach", "../linked", "v1")
    linked = str(shop.parent / "linked")
    assert kept(check_out(linked, None, mirrors).root) == ["app.py", "lib/общее.py"]
    assert app_text(check_out(linked, "main", mirrors)) == "two"


def test_a_ref_lists_what_the_folder_does(shop, mirrors):
    (shop / "link").symlink_to("..")
    commit(shop / "vendored", {"a.py": "x"})
    commit(
        shop, {".gitignore": "*.py", ".env": "A=1", os.fsdecode(b"\xff"): "", "d/" * 250 + "a": ""}
    )
    in_folder = skip_reasons(shop)
    del in_folder["vendored/a.py"]
    exported = check_out(str(shop), "main", mirrors).root
    assert skip_reasons(exported) == in_folder | {"vendored": "submodule"}


def test_paths_that_cannot_be_written_are_recorded(shop, mirrors):
    blob, tree = git(shop, "rev-parse", "HEAD:app.py", "HEAD:new").split()
    entries = f"040000 tree {tree}\t..\n100644 blob {blob}\t{'n' * 300}\n100644 blob {blob}\tok\n"
    odd = git(shop, "commit-tree", "-m", "Odd", git(shop, "mktree", stdin=entries))
    root = check_out(str(shop), odd, mirrors).root
    assert skip_reasons(root) == {"../a.py": "unreadable", "n" * 300: "unreadable", "ok": None}
    assert not (root.parent / "a.py").exists()


def test_a_file_keeps_its_stamp_from_commit_to_commit(shop, mirrors):
    old, new = (
        scan(check_out(str(shop), r, mirrors).root, IndexSettings()) for r in ("v1", "main")
    )
    assert [entry.path for entry in new if entry in old] == ["lib/общее.py"]


def test_a_mirror_follows_rewrites_and_deletions(shop, mirrors):
    check_out(shop.as_uri(), "v1", mirrors)
    git(shop, "reset", "--quiet", "--hard", "v1")
    git(shop, "tag", "--delete", "v1")
    git(shop, "branch", "--move", "main/next")
    commit(shop, {"app.py": "rewritten"})
    assert app_text(check_out(shop.as_uri(), None, mirrors)) == "rewritten"
    assert check_out(shop.as_uri(), "origin/main/next", mirrors).is_tip
    with pytest.raises(InputError):
        check_out(shop.as_uri(), "v1", mirrors)


def test_a_pull_requests_ref_is_fetched_on_demand(shop, mirrors):
    git(shop, "update-ref", "refs/pull/7/head", commit(shop, {"app.py": "proposed"}))
    git(shop, "reset", "--quiet", "--hard", "HEAD~1")
    assert app_text(check_out(shop.as_uri(), "refs/pull/7/head", mirrors)) == "proposed"


def test_a_default_branch_that_was_never_pushed_gives_way_to_main(source, shop, mirrors):
    for repository in shop.parent.glob("my shop*"):
        git(repository, "symbolic-ref", "HEAD", "refs/heads/master")
    assert app_text(check_out(source, None, mirrors)) == "two"


def test_concurrent_checkouts_each_get_their_own_ref(shop, mirrors):
    with ThreadPoolExecutor(4) as pool:
        found = pool.map(lambda ref: check_out(shop.as_uri(), ref, mirrors), ["v1", "main"] * 2)
    assert [app_text(checkout) for checkout in found] == ["one", "two"] * 2


def test_what_a_killed_run_left_is_cleared(shop, mirrors):
    exports = check_out(shop.as_uri(), None, mirrors).root.parents[1]
    write(exports, {"unfinished/files/app.py": "half"})
    write(exports.parent / "mirror.git", {"refs/heads/main.lock": "", "HEAD.lock": ""})
    commit(shop, {"app.py": "three"})
    assert app_text(check_out(shop.as_uri(), None, mirrors)) == "three"
    assert not (exports / "unfinished").exists()


def test_unused_exports_and_forgotten_sources_give_their_space_back(shop, mirrors):
    old = check_out(shop.as_uri(), "v1", mirrors)
    os.utime(old.root.parent, (0, 0))
    new = check_out(shop.as_uri(), None, mirrors)
    assert not old.root.exists()
    assert (new.root / "lib/общее.py").read_text() == "same"
    forget_source(new.source, mirrors)
    assert not any(contents(mirrors).values())


@pytest.mark.parametrize(
    ("source", "ref", "message"),
    [
        ("absent", None, "absent: no such folder"),
        ("", None, "no such folder"),
        ("plain/a.py", None, "a file, not a folder"),
        ("plain", "main", "not under git"),
        ("file://{cwd}/absent", None, "could not fetch"),
        ("s3://bucket/shop", None, "not a git URL"),
        ("--upload-pack=x", None, "no such folder"),
        ("-v@localhost:shop", None, "not a git URL"),
    ],
)
def test_a_wrong_source_is_an_input_error(tmp_path, mirrors, monkeypatch, source, ref, message):
    monkeypatch.chdir(write(tmp_path, {"plain/a.py": "x"}))
    with pytest.raises(InputError, match=message):
        check_out(source.format(cwd=tmp_path), ref, mirrors)
