import os
import shutil
import socket
import subprocess
import sys
import threading
from base64 import b64encode
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import quote

import pytest

from opora.layers.core.errors import InputError, TransientError
from opora.layers.sources.checkout import check_out
from opora.layers.sources.git import GitError
from opora.layers.sources.remote import parse_remote, without_credentials
from tests.layers.sources.repositories import commit, contents, write
from tests.support import git

PASSWORD = "s3cret $(word)/'@"
LOGIN = "deploy:" + quote(PASSWORD, safe="")


class GitOverHttp(BaseHTTPRequestHandler):
    """Git's own HTTP backend, behind a password."""

    def do_GET(self):
        expected = "Basic " + b64encode(f"deploy:{PASSWORD}".encode()).decode()
        if self.headers["Authorization"] != expected:
            self.send_response(401)
            self.send_header("WWW-Authenticate", 'Basic realm="git"')
            self.end_headers()
            return
        if self.command == "POST" and not self.server.may_answer.is_set():
            self.server.is_stalled.set()
            self.server.may_answer.wait()
            return
        self.send_response(200)
        self.flush_headers()
        self.wfile.write(self.ask_git())

    def do_POST(self):
        self.do_GET()

    def ask_git(self):
        path, _, query = self.path.partition("?")
        request = {
            "PATH": os.environ["PATH"],
            "GIT_PROJECT_ROOT": str(self.server.root),
            "GIT_HTTP_EXPORT_ALL": "1",
            "REQUEST_METHOD": self.command,
            "PATH_INFO": path,
            "QUERY_STRING": query,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
        }
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        return subprocess.check_output(["git", "http-backend"], input=body, env=request)

    def log_message(self, *_):
        """Keeps the tests' output quiet."""


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), GitOverHttp) as server:
        server.root, server.place = tmp_path / "served", f"127.0.0.1:{server.server_port}/shop"
        server.may_answer, server.is_stalled = threading.Event(), threading.Event()
        server.may_answer.set()
        commit(server.root / "shop", {"app.py": "one"})
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.may_answer.set()
        server.shutdown()


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        ("https://me:pw@example.com/team/shop.git", "https://example.com/team/shop.git"),
        ("https://token@example.com:8443/shop/", "https://example.com:8443/shop"),
        ("https://me@corp.com:p@w@example.com/shop", "https://example.com/shop"),
        ("https://me:p/w#1@example.com/shop", "https://example.com/shop"),
        ("https://me:12/34@example.com/shop", "https://example.com/shop"),
        ("git+https://example.com/shop?private_token=pw", "https://example.com/shop"),
        ("https://example.com/@team/shop", "https://example.com/@team/shop"),
        ("ssh://git:pw@example.com:22/shop.git", "ssh://git@example.com:22/shop.git"),
        ("git@example.com:shop.git", "git@example.com:shop.git"),
    ],
)
def test_a_url_is_shown_without_its_credentials(source, shown):
    assert without_credentials(source) == shown
    assert parse_remote(source).name == "shop"


def test_a_mistyped_url_is_reported_without_its_credentials(tmp_path):
    with pytest.raises(InputError) as error:
        check_out("https:/me:s3cret@example.com/shop", None, tmp_path)
    assert "s3cret" not in str(error.value)


def test_credentials_are_used_but_reach_no_file_and_no_command_line(server, tmp_path, monkeypatch):
    home = write(tmp_path / "home", {".gitconfig": "[credential]\nhelper = store\n"})
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("GIT_TRACE", str(home / "command-lines"))
    checkout = check_out(f"http://{LOGIN}@{server.place}", None, home / "mirrors")
    assert (checkout.root / "app.py").read_text() == "one"
    assert checkout.source == f"http://{server.place}"
    assert "fetch" in (home / "command-lines").read_text()
    assert "s3cret" not in repr((checkout, contents(home)))


@pytest.mark.parametrize("login", ["", "deploy:wr0ng@", "wr0ng@"])
def test_a_refused_login_is_an_input_error_and_asks_nothing(server, tmp_path, monkeypatch, login):
    prompt = write(tmp_path, {"prompt": '#!/bin/sh\ntouch "$0.shown"\n'}) / "prompt"
    prompt.chmod(0o755)
    monkeypatch.delenv("GIT_ASKPASS", raising=False)
    monkeypatch.setenv("SSH_ASKPASS", str(prompt))
    with pytest.raises(InputError, match="credentials") as error:
        check_out(f"http://{login}{server.place}", None, tmp_path / "mirrors")
    assert "wr0ng" not in repr(error.value)
    assert not (tmp_path / "prompt.shown").exists()


def test_an_unreachable_remote_is_transient(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with socket.socket() as never_listening:
        never_listening.bind(("127.0.0.1", 0))
        url = f"http://{LOGIN}@127.0.0.1:{never_listening.getsockname()[1]}/certificates"
        with pytest.raises(TransientError) as error:
            check_out(url, None, tmp_path)
    assert "s3cret" not in repr(error.value)


def test_a_run_killed_while_fetching_does_not_block_the_next(server, tmp_path):
    url, mirrors = f"http://{LOGIN}@{server.place}", tmp_path / "mirrors"
    script = (
        "from opora.layers.sources.checkout import Path, check_out\n"
        f"check_out({url!r}, None, Path({str(mirrors)!r}))"
    )
    server.may_answer.clear()
    with subprocess.Popen([sys.executable, "-c", script]) as process:
        was_fetching = server.is_stalled.wait(60)
        process.kill()
    server.may_answer.set()
    assert was_fetching
    assert (check_out(url, None, mirrors).root / "app.py").read_text() == "one"


def program(folder, name, script):
    path = write(folder, {name: f"#!/bin/sh\n{script}\n"}) / name
    path.chmod(0o755)
    return path


def test_a_ci_server_lends_its_credentials_by_askpass(server, tmp_path, monkeypatch):
    script = 'case "$1" in User*) echo deploy;; *) echo "$LENT";; esac'
    monkeypatch.setenv("GIT_ASKPASS", str(program(tmp_path, "askpass", script)))
    monkeypatch.setenv("LENT", PASSWORD)
    assert check_out(f"http://{server.place}", None, tmp_path / "mirrors").commit


def test_a_remote_that_hashes_with_sha256(tmp_path):
    git(tmp_path, "init", "--object-format=sha256", "shop")
    first = commit(tmp_path / "shop", {"app.py": "one"})
    second = commit(tmp_path / "shop", {"app.py": "two"})
    url = (tmp_path / "shop").as_uri()
    assert check_out(url, None, tmp_path / "mirrors").commit == second
    assert (check_out(url, first, tmp_path / "mirrors").root / "app.py").read_text() == "one"


def test_a_remote_of_another_owner_is_no_network_fault(tmp_path, monkeypatch):
    commit(tmp_path / "shop", {"app.py": "one"})
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_SYSTEM", os.devnull)
    with pytest.raises(InputError, match=r"safe\.directory"):
        check_out((tmp_path / "shop").as_uri(), None, tmp_path / "mirrors")


def test_a_git_that_would_ignore_our_settings_is_never_run(tmp_path, monkeypatch):
    commit(tmp_path / "shop", {"app.py": "one"})
    old = program(tmp_path / "bin", "git", 'echo "git version 2.30.2"; echo "$1" >> "$0.asked"')
    monkeypatch.setenv("PATH", str(old.parent))
    with pytest.raises(GitError, match=r"2\.31 or later"):
        check_out((tmp_path / "shop").as_uri(), None, tmp_path / "mirrors")
    assert check_out(str(tmp_path / "shop"), None, tmp_path / "mirrors").commit is None
    assert old.with_suffix(".asked").read_text() == "--version\n"


@pytest.mark.parametrize(
    "harm", [os.unlink, lambda file: os.truncate(file, 5)], ids=["lost", "torn"]
)
def test_whatever_is_damaged_in_a_mirror_or_an_export_is_made_again(tmp_path, harm):
    commit(tmp_path / "shop", {"app.py": "one, two and three"})
    url, whole = (tmp_path / "shop").as_uri(), tmp_path / "whole"
    check_out(url, None, whole)
    for number, file in enumerate(path for path in whole.glob("*/**/*") if path.is_file()):
        mirrors = shutil.copytree(whole, tmp_path / str(number))
        (mirrors / file.relative_to(whole)).chmod(0o644)
        harm(mirrors / file.relative_to(whole))
        root = check_out(url, None, mirrors).root
        assert (root / "app.py").read_text() == "one, two and three", file
