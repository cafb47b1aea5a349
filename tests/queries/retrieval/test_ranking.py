"""What puts one passage before another."""

import random
from functools import partial

import pytest

from opora.layers.search.index import SearchIndex
from opora.layers.search.store import FILE_NAME
from opora.queries.contracts.evidence import RetrievalRequest
from opora.queries.contracts.routing import Question
from opora.queries.lockstep import in_lockstep
from opora.queries.retrieval.retriever import Retriever
from opora.queries.retrieval.settings import RetrievalSettings
from tests.support import Opora


def functions(*comments):
    return "\n\n".join(
        f"def step{number}():\n    # {comment}\n    return {number}\n"
        for number, comment in enumerate(comments)
    )


FILES = {
    "mill/a_once.py": functions("grind barley, grind barley"),
    "mill/b_often.py": functions("grind barley", "grind barley", "grind barley"),
    "mill/tickets.py": "TICKET_TTL_HOURS = 4\n",
    "mill/queue.py": "def call_next(ticket):\n    return ticket.number\n",
    "docs/wide.md": "# Wide\n" + ("padding " * 40 + "\n") * 40 + "The flume is ten feet long.\n",
    "mill/y_label.py": "loft = sweep(colour, font, border, margin)\n",
    "mill/z_timer.py": "loft = sweep(hourly, nightly, weekly, timer)\n",
    "pyproject.toml": '[project]\nversion = "0.1.0"\n\ndependencies = [\n  "barley>=2.1",\n]\n',
    "oats/pyproject.toml": (
        '[project]\nname = "porridge"\nversion = "0.1.0"\ndescription = "Rolls oats"\n'
        + "".join(f"key{n} = true\n" for n in range(70))
        + 'dependencies = [\n  "oats>=3.4",\n]\n'
    ),
    ".env.example": "# The mill\nGRAIN=barley\nMILLSTONE_SPEED=120\n",
    "mill/web.py": (
        "from flask import Flask\n\nfrom mill.queue import call_next\n\napp = Flask(__name__)\n"
        "def check(guest):\n    raise PermissionError(guest)\n\n\n"
        '@app.post("/turns")\n'
        "def take_turn(guest):\n    check(guest)\n    return call_next(guest)\n"
    ),
    "mill/h_base.py": "class Wheel:\n    def turn(self):\n        pass\n",
    "mill/i_wind.py": (
        "from mill.h_base import Wheel\n\n\n"
        "class Sail(Wheel):\n    def turn(self):\n"
        "        # reef the canvas in a gale\n        pass\n"
    ),
}


@pytest.fixture(scope="module")
def evidence(tmp_path_factory, router):
    root = tmp_path_factory.mktemp("mill")
    for path, text in FILES.items():
        (root / path).parent.mkdir(exist_ok=True)
        (root / path).write_text(text)
    opora = Opora(tmp_path_factory.mktemp("warehouse") / "opora.duckdb")
    opora("index", root)
    (file,) = opora.work.rglob(FILE_NAME)
    retriever = Retriever(SearchIndex(file.parent), RetrievalSettings())

    def find(text, current_file=None):
        route = router.route(Question(text=text, current_file=current_file))
        request = RetrievalRequest(question=text, route=route, current_file=current_file)
        return retriever.retrieve(request).evidence

    return find


def test_leading_passages_say_what_ranked_them_and_where_their_best_line_is(evidence):
    first, *_ = found = evidence("where do we grind barley")
    assert {item.path for item in found[:2]} == {"mill/b_often.py", "mill/a_once.py"}
    assert first.features["coverage"] == 1
    assert first.ranked_by.startswith("chance 0.")
    assert "grind barley" in first.text.split("\n")[first.best_line - first.start_line]


def test_neighbouring_passages_are_cited_as_one(evidence):
    (often,) = (item for item in evidence("where do we grind barley") if "often" in item.path)
    assert often.text.count("grind barley") == 3


def test_an_item_that_is_cut_short_keeps_its_best_line(evidence):
    text = evidence("what about the flume")[0].text
    assert "flume" in text
    assert len(text) > 3_000  # and fills up with what comes before it


def test_a_passage_about_the_same_thing_leads_one_that_only_shares_a_word(evidence):
    first, second = evidence("on what schedule do we sweep the loft")[:2]
    assert (first.path, second.path) == ("mill/z_timer.py", "mill/y_label.py")
    assert first.features["meaning"] > second.features.get("meaning", 0)


@pytest.mark.parametrize(("name", "line"), [("barley", '"barley>=2.1",'), ("oats", '"oats>=3.4",')])
def test_a_version_is_read_from_the_line_of_the_thing_asked_about(evidence, name, line):
    first = evidence(f"which version of {name} do we use?")[0]
    assert first.text.split("\n")[first.best_line - first.start_line].strip() == line


def test_a_setting_is_cited_by_its_name_and_line(evidence):
    first = evidence("what is the default millstone speed?")[0]
    assert (first.kind, first.title, first.best_line) == ("setting", "MILLSTONE_SPEED", 3)


def test_everyday_words_reach_the_codes_own_in_both_languages(evidence):
    for question in ("how long does a ticket live", "когда протухает тикет"):
        assert evidence(question)[0].path == "mill/tickets.py"


def test_among_namesakes_the_rest_of_a_long_question_chooses_what_leads(evidence):
    question = "explain `turn`: why reef the canvas in a gale"
    found = evidence(question)
    assert found[0].path == "mill/i_wind.py"
    assert [item.path for item in found if item.part == "definition"] == ["mill/h_base.py"]
    assert evidence(question, current_file="mill/h_base.py")[0].path == "mill/h_base.py"
    assert evidence("explain `turn`")[0].part == "definition"


def test_a_handler_s_calls_come_before_a_path_that_only_fails(evidence):
    hops = [item.detail for item in evidence("what happens on POST /turns?") if item.part == "hop"]
    assert hops[:2] == ["mill.web.check", "mill.queue.call_next"]
    assert hops[-1] == "raises: PermissionError"


def test_a_question_gets_the_same_numbers_alone_and_in_any_batch(index, retriever, router):
    chance, words = random.Random(0), index.vocabulary.listed(range(len(index.vocabulary)))
    openings = ("how do we", "what do the docs say about", "which tests cover")
    texts = [
        " ".join([chance.choice(openings), *chance.sample(words, chance.choice((1, 2, 5, 12, 30)))])
        for _ in range(80)
    ]

    def search(text):
        found = retriever.search(
            RetrievalRequest(question=text, route=router.route(Question(text=text)))
        )
        ranking = found.ranking
        return found.result(), ranking and (ranking.features.tobytes(), ranking.chances.tobytes())

    alone = list(map(search, texts))
    assert sum(bool(ranking) for _, ranking in alone) > 50
    assert list(in_lockstep(partial(search, text) for text in texts)) == alone
