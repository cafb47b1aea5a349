"""Retrieval follows the route that it is given, whichever router made it."""

import pytest
from hypothesis import given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st

from opora.queries.contracts.evidence import RetrievalRequest
from opora.queries.contracts.routing import Frame, RetrievalConstraints, Term
from opora.queries.gate.decision import decide
from opora.queries.gate.settings import GateSettings
from opora.queries.routing.plans import PLANS, routed
from tests.support import Opora, write_files

BACKOFF = (Term(word="gateway"), Term(word="backoff"))


@pytest.fixture(scope="session")
def retrieve(retriever):
    def with_route(sub_intent, path_scope=(), keyword_hints=(), **constraints):
        route = routed(
            sub_intent,
            path_scope=path_scope,
            keyword_hints=keyword_hints,
            constraints=RetrievalConstraints(**constraints),
        )
        return retriever.retrieve(RetrievalRequest(question="", route=route))

    return with_route


def paths(found):
    return list(dict.fromkeys(item.path for item in found.evidence))


@pytest.mark.parametrize(
    ("tests", "expected"),
    [
        ("demote", ["src/depot/carriers.py", "tests/test_gateway.py"]),
        ("prefer", ["tests/test_gateway.py", "src/depot/carriers.py"]),
        ("exclude", ["src/depot/carriers.py"]),
    ],
)
def test_tests_stand_where_the_route_puts_them(retrieve, tests, expected):
    terms = (Term(word="exponential"), Term(word="backoff"))
    assert paths(retrieve("GENERAL_QA", terms=terms, tests=tests)) == expected


@pytest.mark.parametrize(
    "scope", ["tests", "tests/", "test_*.py", "/ci/work/tests/test_gateway.py"]
)
def test_search_keeps_to_the_scope(retrieve, scope):
    assert paths(retrieve("GENERAL_QA", (scope,), terms=BACKOFF)) == ["tests/test_gateway.py"]


def test_a_scope_that_matches_nothing_is_not_widened(retrieve):
    assert not retrieve("GENERAL_QA", ("drones/",), terms=BACKOFF).evidence


def test_a_router_may_give_hints_alone(retrieve):
    found = retrieve("GENERAL_QA", keyword_hints=("tariffs",))
    assert paths(found)[0] == "src/depot/billing/report.py"


def test_a_guessed_spelling_meets_the_repositorys_word(retrieve):
    found = retrieve("GENERAL_QA", terms=(Term(word="баркод", spellings=("barkode",)),))
    assert paths(found) == ["src/depot/web.py"]


def test_empty_layers_are_reported(retrieve):
    found = retrieve("EXPLAIN", symbols=("shred_labels",))
    hits = {read.layer: read.hits for read in found.layers}
    assert (hits["C1"], hits["C2"], hits["C3"]) == (1, 0, 0)


def test_a_failed_look_up_counts_as_an_empty_layer(retrieve):
    found = retrieve("FIND_USAGES", symbols=("launch_drone",))
    assert [(read.layer, read.hits) for read in found.layers] == [("C1", 0)]


def test_a_step_is_cited_without_the_next_one(retrieve):
    found = retrieve("FIND_DOCS", terms=(Term(word="restoring"), Term(word="backup")))
    assert [
        item.text[:2] for item in found.evidence if "\n" not in item.text and item.layer == "D4"
    ] == ["1.", "2.", "3."]


def test_a_traceback_is_explained_at_its_first_frame_in_the_repository(retrieve):
    frames = (
        Frame(path="requests/api.py", line=59, function="request"),
        Frame(path="/srv/depot/carriers.py", line=400, function="call_courier"),
    )
    found = retrieve("EXPLAIN", ("requests/api.py",), symbols=("request",), line=59, frames=frames)
    assert found.evidence[0].title == "depot.carriers.call_courier"


def test_a_method_may_look_like_a_file(retrieve):
    assert retrieve("EXPLAIN", ("Parcel.check",)).evidence[0].title.endswith("Parcel.check")


def test_a_file_opens_near_the_name_given(retrieve):
    (piece,) = retrieve("OPEN_FILE", ("parcels.py",), symbols=("shred_labels",)).evidence
    assert "def shred_labels" in piece.text
    assert "class Parcel" not in piece.text


def test_a_line_alone_names_the_definition_around_it(retrieve):
    assert retrieve("EXPLAIN", ("parcels.py",), line=18).evidence[0].title.endswith("Parcel.check")


odd_text = st.text("aA_.:/\\*(<{ -я\n", max_size=8)
names = st.sampled_from(["check", "Parcel", "web", "report.py", "src/", "/parcels"]) | odd_text
few_names = st.lists(names, max_size=2).map(tuple)


@hypothesis_settings(max_examples=300)
@given(
    sub_intent=st.sampled_from(list(PLANS)),
    scope=few_names,
    constraints=st.builds(
        RetrievalConstraints,
        symbols=few_names,
        possible_symbols=few_names,
        phrases=few_names,
        terms=st.lists(st.builds(Term, word=names, alternatives=few_names), max_size=2).map(tuple),
        line=st.none() | st.integers(-1, 10**12),
        url=st.none() | names,
        flow_end=st.none() | names,
    ),
)
def test_any_route_gets_a_verdict_that_its_evidence_bears_out(
    retriever, sub_intent, scope, constraints
):
    route = routed(sub_intent, path_scope=scope, constraints=constraints)
    found = retriever.retrieve(RetrievalRequest(question="", route=route))
    gate = decide(route, found, GateSettings())
    assert bool(gate.failure_reasons) == (gate.verdict != "sufficient")
    assert found.evidence or gate.verdict != "sufficient" or sub_intent == "ROLL_CALL"


def test_exported_procedures_come_after_other_entrypoints(tmp_path):
    files = {
        "CommonModules/Склад/Ext/Module.bsl": "Процедура Принять() Экспорт\nКонецПроцедуры\n",
        "Documents/Заказ/Ext/ObjectModule.bsl": "Процедура ПередЗаписью(Отказ)\nКонецПроцедуры\n",
    }
    write_files(tmp_path / "trade", files)
    opora = Opora(tmp_path / "opora.duckdb")
    opora("index", tmp_path / "trade")
    answer = opora("ask", "какие есть точки входа").out
    assert answer.index("Обработчики событий:") < answer.index("Экспортные процедуры:")


def test_absent_name_or_path_shows_its_layer_read_and_empty(retrieve):
    no_name = retrieve("FIND_USAGES", symbols=("launch_drone",))
    no_path = retrieve("OPEN_FILE", path_scope=("drones.py",))
    read = [(hits.layer, hits.hits) for found in (no_name, no_path) for hits in found.layers]
    assert read == [("C1", 0), ("C0", 0)]
