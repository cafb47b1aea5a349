import pytest
from hypothesis import given
from hypothesis import strategies as st

from opora.layers.sources.patterns import Patterns
from tests.layers.sources.repositories import kept, write
from tests.support import git

FILES = ["a/a/a.b", "a/a/b/a", "a/b", "a/ab", "ab/a/b", "b/a", "b/b/b", "a.b", "a ", "!a", "#a"]
NAMES = ["a", "b", "*", "**", "?", "a*", "*b", "*.b", "*a*", "[ab]", "[!a]", "[a-b]?", "[", r"\!a"]
NAMES += ["#a", r"\#a", r"a\ ", "a ", "[[:alpha:]]", "[]a]", "[b-a]", "[^/]"]
LINES = st.builds(
    lambda start, names, end: start + "/".join(names) + end,
    st.sampled_from(["", "", "!", "/", "!/"]),
    st.lists(st.sampled_from(NAMES), min_size=1, max_size=4),
    st.sampled_from(["", "", "/"]),
)


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    folder = write(tmp_path_factory.mktemp("ignoring"), dict.fromkeys(FILES, "x"))
    git(folder, "init", "--quiet", "--template=")
    return folder


@given(top=st.lists(LINES, max_size=4), nested=st.lists(LINES, max_size=2))
def test_the_same_files_are_ignored_as_by_git(repository, top, nested):
    write(repository, {".gitignore": "\n".join(top), "a/.gitignore": "\n".join(nested)})
    by_git = git(repository, "ls-files", "-z", "--others", "--exclude-standard").split("\0")[:-1]
    assert kept(repository) == sorted(by_git)


@given(st.text(r"ab/*?[]!^-\: ", max_size=12))
def test_any_line_is_a_pattern_and_its_negation_takes_it_back(line):
    assert not Patterns([line, "!" + line]).verdict("a/b")


def test_many_stars_do_not_backtrack_for_ever():
    patterns = Patterns(["*a" * 30 + "*b", "**/a/" * 30 + "b"])
    assert patterns.verdict("a/" * 100 + "a" * 200) is None
