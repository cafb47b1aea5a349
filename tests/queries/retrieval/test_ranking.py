"""What puts one passage before another."""

import pytest

from opora.layers.search.index import SearchIndex
from opora.layers.search.store import FILE_NAME
from opora.queries.contracts.evidence import RetrievalRequest
from opora.queries.contracts.routing import Question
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
    "mill/c_wider.py": "class SpareCopperKettleLid:\n    pass\n",
    "mill/d_exact.py": "class CopperKettle:\n    # spare lid\n    pass\n",
    "mill/e_phrasing.py": functions("seldom"),
    "mill/f_phrasing.py": functions("seldom"),
    "mill/g_topic.py": functions("sluice", "sluice"),
    "mill/h_base.py": "class Wheel:\n    def turn(self):\n        pass\n",
    "mill/i_wind.py": (
        "from mill.h_base import Wheel\n\n\n"
        "class Sail(Wheel):\n    def turn(self):\n"
        "        # reef the canvas in a gale\n        pass\n"
    ),
    "mill/j_loft.py": functions("hoist sacks"),
    "docs/loft.md": "# Hoist sacks\n\nBy rope.\n",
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


def test_the_file_that_keeps_to_a_subject_leads_and_another_follows(evidence):
    paths = [item.path for item in evidence("where do we grind barley")]
    assert paths[:2] == ["mill/b_often.py", "mill/a_once.py"]


def test_a_name_that_the_question_spells_out_in_full_leads(evidence):
    assert evidence("where is the kettle made of copper")[0].path == "mill/d_exact.py"


def test_a_word_that_recurs_in_its_file_outweighs_one_as_rare_that_is_scattered(evidence):
    scores = {item.path: item.score for item in reversed(evidence("seldom sluice"))}
    assert scores["mill/g_topic.py"] == 1
    assert scores["mill/e_phrasing.py"] < 0.75


def test_a_document_gives_way_when_the_question_is_about_internals(evidence):
    assert evidence("why hoist sacks")[0].path == "docs/loft.md"
    assert evidence("why implement a hoist for sacks")[0].path == "mill/j_loft.py"


def test_among_namesakes_the_rest_of_a_long_question_chooses_what_leads(evidence):
    question = "explain `turn`: why reef the canvas in a gale"
    found = evidence(question)
    assert found[0].path == "mill/i_wind.py"
    assert [item.path for item in found if item.part == "definition"] == ["mill/h_base.py"]
    assert evidence(question, current_file="mill/h_base.py")[0].path == "mill/h_base.py"
    assert evidence("explain `turn`")[0].part == "definition"
