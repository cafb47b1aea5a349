import tomllib
from pathlib import Path

import pytest

from opora.queries.team.cues import Keywords
from opora.queries.team.roles import RoleDetector, named_role
from opora.queries.team.settings import TeamSettings

CASES = tomllib.loads((Path(__file__).parent / "fixtures/roles.toml").read_text("utf-8"))
detect = RoleDetector(TeamSettings()).detect


@pytest.mark.parametrize(
    ("question", "role"), [(question, role) for role in CASES for question in CASES[role]]
)
def test_words_choose_the_role(question, role):
    assert detect(question)[:2] == (role, "words")


@pytest.mark.parametrize("question", ["Где ТЗ?", "где тз", "Что в ТЗ-шке"])
def test_an_abbreviation_matches_in_any_letter_case(question):
    assert detect(question).role == "business_analyst"


@pytest.mark.parametrize("question", ["Где мой багаж?", "the latest contest", "протест", ""])
def test_part_of_a_word_is_no_cue_and_no_cue_is_a_recorded_default(question):
    choice = detect(question)
    assert choice[:2] == ("developer", "default")
    assert not any(choice.scores.values())


def test_a_loose_word_decides_only_when_no_keyword_does():
    assert detect("что с туннелем?").role == "devops"
    assert detect("напиши функцию для туннеля").role == "developer"


def test_a_bsl_file_adds_two_for_the_developer():
    question = "Где тут баг?"
    assert detect(question).role == "qa_engineer"
    choice = detect(question, current_file=r"src\Продажи\Module.BSL")
    assert (choice.role, choice.source, choice.scores["developer"]) == ("developer", "context", 2)


def test_enough_words_outweigh_a_bsl_file():
    assert detect("Напиши тесты vanessa на регресс", "Module.bsl").role == "qa_engineer"


def test_the_sub_intent_and_other_files_speak_when_words_do_not():
    assert detect("а на это?", sub_intent="FIND_TESTS").role == "qa_engineer"
    assert detect("что здесь не так?", "deploy/Dockerfile").role == "devops"


def test_a_team_adds_its_own_words_and_default():
    settings = TeamSettings(default_role="architect", role_keywords={"devops": ("шаттл", " ")})
    detector = RoleDetector(settings)
    assert detector.detect("что с шаттлом?").role == "devops"
    assert detector.detect("что с ним?")[:2] == ("architect", "default")


@pytest.mark.parametrize(
    ("spelling", "role"),
    [
        ("QA", "qa_engineer"),
        ("UserRole.QA_ENGINEER", "qa_engineer"),
        ("Бизнес-аналитик", "business_analyst"),
        ("Senior Backend Developer", "developer"),
        ("Dev Ops", "devops"),
        ("user", None),
    ],
)
def test_usual_spellings_of_a_role(spelling, role):
    assert named_role(spelling) == role


def test_cue_notation():
    written = {"gap": "write|add .. test", "prefix": "депло*", "exact": "=поды", "bare": "баг"}
    keywords = Keywords((signal, 1, keyword) for signal, keyword in written.items())

    def found(text):
        return sorted(cue.signal for cue in keywords.find(text))

    assert found("Add a few quick tests, add tests") == ["gap"]
    assert found("add one more rather long slow test") == []
    assert found("деплоим поды под нагрузкой") == ["exact", "prefix"]
    assert (found("два бага"), found("багаж деплой_скрипт")) == (["bare"], [])
