"""Questions that name the repository that they are put to, or ask what it is."""

import pytest

from opora.flows import Assistant
from tests.support import Opora, write_files

ZORBA = {
    "README.md": """
        <p align="center"><img src="logo.png" alt="The logo of Zorba, in blue and white"></p>

        # Zorba

        [![Build status of the main branch](https://ci.example.com/b.svg)](https://ci.example.com)
        [![Cover](https://example.com/c.svg)](https://example.com) [![Licence][badge]][licence]

        ```sh
        pip install zorba and then run it as you like
        ```

        > [!WARNING]
        > The old address of this repository will stop working.

        **Zorba** is a shortener of [links](https://example.com/links) that counts
        how often each is followed.

        ## Settings

        Zorba reads the name of the Zorba site from `ZORBA_SITE`.
    """,
    "web.py": '''
        from flask import Flask

        app = Flask("web")

        @app.post("/links/<id>/ban")
        def ban_link(id):
            """Ban a link, so that nobody can follow it."""
    ''',
}


@pytest.fixture(scope="module")
def ask_zorba(tmp_path_factory):
    folder = tmp_path_factory.mktemp("itself")
    opora = Opora(folder / "opora.duckdb")
    opora("index", write_files(folder / "zorba-2.1", ZORBA))
    with Assistant(opora.db) as assistant:
        yield assistant.ask


@pytest.mark.parametrize(
    "question",
    ["what is Zorba?", "what does this project do?", "что такое zorba", "о чём этот проект?"],
)
def test_a_repository_is_introduced_by_the_first_prose_of_its_readme(ask_zorba, question):
    reply = ask_zorba(question)
    (cited,) = reply.evidence
    assert (reply.verdict, cited.start_line, cited.end_line) == ("sufficient", 15, 16)
    assert "> Zorba is a shortener of links that counts how often each" in reply.answer


@pytest.mark.parametrize("question", ["what is a project?", "describe the services"])
def test_a_thing_in_it_is_not_the_whole(ask_zorba, question):
    assert "as it describes itself" not in ask_zorba(question).answer


def test_with_no_readme_it_says_so(ask):
    reply = ask("what is the billing service?")
    assert (reply.repo, reply.verdict, reply.evidence) == ("billing", "insufficient", ())
    assert "no README" in reply.answer


@pytest.mark.parametrize(
    ("named", "unnamed"),
    [
        ("which endpoints does zorba have?", "which endpoints do we have?"),
        ("как забанить ссылку в Zorba", "как забанить ссылку"),
    ],
)
def test_its_name_is_no_word_to_search_for(ask_zorba, named, unnamed):
    assert ask_zorba(named).evidence == ask_zorba(unnamed).evidence
    assert ask_zorba(named).evidence[0].path == "web.py"


def test_its_name_stays_where_it_is_part_of_the_subject(ask_zorba):
    assert "ZORBA_SITE" in ask_zorba("where is ZORBA_SITE documented?").answer
