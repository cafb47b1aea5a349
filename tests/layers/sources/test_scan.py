import os
import subprocess

import pytest

from opora.layers.core.errors import InputError
from opora.layers.sources.file_kinds import MAX_FOLDER_DEPTH
from opora.layers.sources.scan import scan
from opora.layers.sources.settings import IndexSettings
from tests.layers.sources.repositories import commit, kept, skip_reasons, write
from tests.support import git


def test_odd_names_are_listed_in_order(tmp_path):
    names = ["-rf.py", "a b/c d.py", "line\nbreak.py", "отчёт/Модуль.bsl"]
    assert kept(write(tmp_path, dict.fromkeys(reversed(names), "x"))) == names


def test_a_name_that_is_not_utf8_is_recorded_in_a_storable_form(tmp_path):
    write(tmp_path, {os.fsdecode(b"\xff.py"): "x", os.fsdecode(b"\xfe/a.py"): "x"})
    assert skip_reasons(tmp_path) == {r"\xfe": "undecodable_name", r"\xff.py": "undecodable_name"}


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        (".env", {".env": "secret_file"}),
        (".env.production", {".env.production": "secret_file"}),
        (".env.example", {".env.example": None}),
        ("keys/id_rsa", {"keys/id_rsa": "secret_file"}),
        ("server.PEM", {"server.PEM": "secret_file"}),
        ("secrets.py", {"secrets.py": None}),
        ("bin/env", {"bin/env": None}),
        ("logo.png", {"logo.png": "binary"}),
        ("app.min.js", {"app.min.js": "minified"}),
        ("web/node_modules/a/b.js", {"web/node_modules": "dependencies"}),
        ("any-name/pyvenv.cfg", {"any-name": "dependencies"}),
        ("venv/__init__.py", {"venv/__init__.py": None}),
        ("opora.duckdb", {}),
        ("opora.duckdb.wal", {}),
        ("opora.duckdb.work/cache/a.py", {}),
        ("__pycache__/a.pyc", {}),
    ],
)
def test_defaults(tmp_path, path, expected):
    assert skip_reasons(write(tmp_path, {path: "x"})) == expected


def test_links_and_pipes_are_recorded_and_never_followed(tmp_path):
    write(tmp_path, {"outside/a.py": "x", "outside/rules": "*", "repo/b.py": "x"})
    links = {"loop": ".", "self": "self", "out": "../outside", ".gitignore": "../outside/rules"}
    for name, target in links.items():
        (tmp_path / "repo" / name).symlink_to(target)
    os.mkfifo(tmp_path / "repo/.oporaignore")
    others = {"b.py": None, ".oporaignore": "special_file"}
    assert skip_reasons(tmp_path / "repo") == dict.fromkeys(links, "symlink") | others


def test_a_file_over_the_limit_is_skipped(tmp_path):
    write(tmp_path, {"fits": "x" * 10, "over": "x" * 11})
    assert skip_reasons(tmp_path, max_file_bytes=10) == {"fits": None, "over": "too_large"}


def test_thousands_of_nested_folders_are_cut_off(tmp_path):
    subprocess.run(["mkdir", "-p", "d/" * 1500], cwd=tmp_path, check=True)
    try:
        assert skip_reasons(tmp_path) == {"d/" * MAX_FOLDER_DEPTH + "d": "too_deep"}
    finally:
        subprocess.run(["rm", "-r", "d"], cwd=tmp_path, check=True)


@pytest.mark.skipif(os.geteuid() == 0, reason="root can read any folder")
def test_an_unreadable_folder_is_recorded(tmp_path):
    (tmp_path / "closed").mkdir(mode=0)
    assert skip_reasons(tmp_path) == {"closed": "unreadable"}


def test_a_vanished_root_is_not_taken_for_an_empty_repository(tmp_path):
    with pytest.raises(InputError):
        scan(tmp_path / "unmounted", IndexSettings())


def test_nested_ignore_files_work_outside_git(tmp_path):
    files = ["a.log", "keep.log", "build/keep.log", "sub/b.log", "sub/c.py", "c.py", "черновик"]
    write(tmp_path, dict.fromkeys(files, "x"))
    write(tmp_path, {".gitignore": "\ufeff*.log\r\n!keep.log\r\nbuild/\r\n.gitignore\r\nчерновик"})
    write(tmp_path, {"sub/.gitignore": "!b.log\n/c.py\n".encode("utf-16")})
    assert list(skip_reasons(tmp_path)) == ["c.py", "keep.log", "sub/b.log"]


def test_a_tracked_file_is_not_ignored(tmp_path):
    commit(tmp_path, {".gitignore": "build/\n*.log\n", "build/x/tool.py": "x", "old.log": "x"})
    write(tmp_path, dict.fromkeys(["build/x/out.py", "new.log", "new.py", "mine.py"], "x"))
    write(tmp_path, {".git/info/exclude": "mine.py"})
    assert kept(tmp_path) == [".gitignore", "build/x/tool.py", "new.py", "old.log"]


def test_oporaignore_excludes_even_tracked_files(tmp_path):
    commit(tmp_path, {".oporaignore": "vendor/", "vendor/a.py": "x"})
    assert skip_reasons(tmp_path) == {".oporaignore": None, "vendor": "excluded"}


def test_a_folder_of_a_repository_inherits_its_ignore_rules(tmp_path):
    commit(tmp_path, {".gitignore": "/apps/shop/out\n*.log", "apps/shop/tracked.log": "x"})
    shop = write(tmp_path / "apps/shop", {"out/a.py": "x", "a.log": "x", "new.py": "x"})
    assert kept(shop) == ["new.py", "tracked.log"]


def test_a_folder_that_merely_lies_in_a_repository_does_not(tmp_path):
    commit(tmp_path, {".gitignore": "*"})
    assert kept(write(tmp_path / "downloads/shop", {"a.py": "x"})) == ["a.py"]


def test_a_submodule_is_read_by_its_own_rules_or_recorded(tmp_path):
    library = commit(tmp_path / "present", {"a.py": "x"})
    commit(tmp_path, {".gitignore": "*.txt"})
    git(tmp_path, "update-index", "--add", "--cacheinfo", f"160000,{library},absent")
    (tmp_path / "absent").mkdir()
    write(tmp_path, {"present/notes.txt": "x"})
    assert kept(tmp_path) == [".gitignore", "present/a.py", "present/notes.txt"]
    assert skip_reasons(tmp_path)["absent"] == "submodule"


def test_include_and_exclude(tmp_path):
    files = ["README.md", "setup.py", "src/a.py", "src/a.csv", "src/old/b.py"]
    write(tmp_path, dict.fromkeys(files, "x"))
    assert skip_reasons(tmp_path, include=["./src", "*.md", "!*.csv"], exclude=["old/"]) == {
        "README.md": None,
        "setup.py": "not_included",
        "src/a.csv": "not_included",
        "src/a.py": None,
        "src/old": "excluded",
    }


def test_a_default_exclusion_can_be_taken_back(tmp_path):
    write(tmp_path, {"node_modules/a.js": "x"})
    assert kept(tmp_path, exclude=["!node_modules"]) == ["node_modules/a.js"]


def test_the_stamp_catches_a_same_size_edit_with_its_mtime_restored(tmp_path):
    file = write(tmp_path, {"a.py": "x = 1"}) / "a.py"
    status, before = file.stat(), scan(tmp_path, IndexSettings())
    assert scan(tmp_path, IndexSettings()) == before
    while file.stat().st_ctime_ns == status.st_ctime_ns:  # until the kernel's clock ticks
        file.write_text("x = 2")
        os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert scan(tmp_path, IndexSettings()) != before
