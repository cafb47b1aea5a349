import pytest
from hypothesis import given
from hypothesis import strategies as st

from opora.queries.contracts.routing import RouterResult
from opora.queries.routing.loading import load_router
from opora.queries.routing.plans import PLANS
from opora.queries.routing.settings import RouterSettings, Thresholds
from opora.queries.tuning.router import EXAMPLES, labelled_questions
from tests.queries.routing.support import FIXTURES, ask, cases, fields

QUESTION_FILES = sorted(EXAMPLES.glob("*.txt"))
QUESTIONS = [text for path in QUESTION_FILES for text, _ in labelled_questions(path)]
MISROUTED = (FIXTURES / "misrouted.txt").read_text("utf-8").splitlines()[1:]
TURNS = [turn for case in cases("conversations") for turn in case["turns"]]
CUE_WORDS = "who calls tests for open line от до не тесты а его кто пишет в def GET"
SHAPES = "a.py /x a_b A.b() -> :: -- --x ` \" ' « ( ) . , ? \\ / 40 ² a.py:0 http:// ё _ @ \0"
FRAMES = ['File "a.py", line 3, in f', "at f (a.js:1:2)"]
PIECES = [*CUE_WORDS.split(), *SHAPES.split(), *FRAMES, "\n", " ", " ", " "]


@pytest.mark.parametrize("path", QUESTION_FILES, ids=lambda path: path.stem)
def test_examples_get_their_sub_intent(router, path):
    expected = {text: label for text, label in labelled_questions(path) if text not in MISROUTED}
    assert {text: ask(router, text).sub_intent for text in expected} == expected


def test_wording_decides_what_the_cues_leave_in_doubt_and_says_so(router):
    text = "whereabouts would the suite notice a bug in charge_card"
    cues_alone = load_router(RouterSettings(thresholds=Thresholds(settled_lead=0)))
    route = ask(router, text)
    assert ask(cues_alone, text).sub_intent != "FIND_TESTS" == route.sub_intent
    assert "wording: CHECKED" in route.reasons[0]
    assert route.confidence <= 0.6


@pytest.mark.parametrize(
    "text",
    [
        "What is the idea behind the platform that lets a team build an app from a proposal?",
        "How would the system behave if we want to create a service object before agents start?",
        "Which agents are available to the scheduler when the team of workers is being resized?",
        "Why does the code introduce a roll call of workers before the leader hands out any tasks?",
        "What is the concept that a routine which must evaluate the proposal of a peer relies on?",
        "Почему перекличка узлов в кластере проводится до выбора лидера, а не после его выбора?",
    ],
)
def test_long_question_about_the_code_is_no_talk_with_the_team(router, text):
    assert ask(router, text).intent == "CODE_QA"


@pytest.mark.parametrize("case", cases("constraints"), ids=lambda case: case["question"][:60])
def test_route_holds_what_the_question_says(router, case):
    wanted = dict(case)
    route = ask(router, wanted.pop("question"), current_file=wanted.pop("current_file", None))
    assert fields(route, wanted) == wanted


@pytest.mark.parametrize("case", cases("conversations"), ids=lambda case: " / ".join(case["turns"]))
def test_follow_up_takes_what_it_leaves_unsaid(router, case):
    wanted, route = dict(case), None
    for turn in wanted.pop("turns"):
        route = ask(router, turn, previous=route)
    assert fields(route, wanted) == wanted


@given(st.sampled_from(QUESTIONS + TURNS), st.sampled_from(TURNS + QUESTIONS))
def test_self_contained_question_ignores_the_turn_before(router, text, earlier):
    alone, previous = ask(router, text), ask(router, earlier)
    after = ask(router, text, previous=previous)
    assert after.self_contained == alone.self_contained
    if alone.self_contained:
        assert after == alone.model_copy(update={"conversation_mode": alone.mode_after(previous)})


@given(st.text() | st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_any_text_gets_a_route_that_can_be_stored(router, text):
    route = ask(router, text, previous=ask(router, "explain Cart.total"))
    assert RouterResult.model_validate_json(route.model_dump_json()) == route


@pytest.mark.parametrize("filler", ["lorem ipsum ", "x", '"', "a/", "at f (a.js:1:", "ы_"])
def test_question_is_found_after_a_huge_paste(router, filler):
    route = ask(router, f"{filler * (100_000 // len(filler))}\nwho calls charge_card?")
    assert (route.sub_intent, route.constraints.symbols[0]) == ("FIND_USAGES", "charge_card")


def test_every_sub_intent_has_example_questions():
    labels = {label for path in QUESTION_FILES for _, label in labelled_questions(path)}
    assert labels == set(PLANS)


def test_confidence_grows_with_the_strength_of_the_cues(router):
    texts = ("???", "are refunds rounded", "charge_card", "who calls charge_card")
    confidences = [ask(router, text).confidence for text in texts]
    assert confidences == sorted(set(confidences))


def test_reasons_name_the_cue_and_the_runner_up(router):
    strongest, *_, contest = ask(router, "who calls charge_card").reasons
    assert strongest.startswith("+8 WHO")
    assert contest.endswith("for EXPLAIN")


@pytest.mark.parametrize(
    ("text", "url"),
    [
        ("which table holds carts / baskets", None),
        ("why does the 8:05 export come out empty", None),
        ("which handler serves / in the shop", "/"),
        ("show the GET / handler", "/"),
        ("what serves 127.0.0.1:8000/cart", "/cart"),
    ],
)
def test_only_a_url_is_taken_for_one(router, text, url):
    assert ask(router, text).constraints.url == url


def test_a_question_about_what_runs_the_tests_asks_for_no_test(router):
    assert ask(router, "is there a smoke test anywhere in the pipeline").sub_intent == "GENERAL_QA"
    assert ask(router, "is there a test for run_pipeline").sub_intent == "FIND_TESTS"
