import tomllib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from opora.queries.team.names import NameIndex
from opora.queries.team.settings import Agent, TeamSettings
from opora.queries.team.team import Team

CASES = tomllib.loads((Path(__file__).parent / "fixtures/addressing.toml").read_text("utf-8"))


@pytest.mark.parametrize(("message", "agents", "question"), CASES["reached"])
def test_an_address_reaches_its_agents_and_leaves_the_question(team, message, agents, question):
    text, addressee = team.address(message)
    assert addressee is not None
    assert (addressee.status, " ".join(addressee.agents), text) == ("found", agents, question)


@pytest.mark.parametrize(
    ("message", "status"),
    [(message, status) for status in ("ambiguous", "unknown") for message in CASES[status]],
)
def test_namesakes_and_strangers_are_told_apart(team, message, status):
    addressee = team.address(message).addressee
    assert addressee is not None
    assert addressee.status == status


@pytest.mark.parametrize("message", CASES["ordinary"])
def test_an_ordinary_question_is_left_alone(team, message):
    assert team.address(message) == (message, None)


@pytest.mark.parametrize(
    "forms",
    [
        "Елена Елены Елене Елену Еленой Elena Yelena",
        "Игорь Игоря Игорю Игорем Игоре Igor",
        "Андрей Андрея Андрею Андреем Андрее Andrey Andrei",
        "Дмитрий Дмитрия Дмитрию Дмитрием Дмитрии Dmitry Dmitriy",
        "Наталья Натальи Наталье Наталью Натальей Natalya Natalia",
        "Юлия Юлии Юлию Юлией Yulia Julia",
        "Илья Ильи Илье Илью Ильёй Ilya",
        "Павел Павла Павлу Павлом Павле Pavel",
        "Пётр Петра Петру Петром Петре Pyotr",
        "Любовь Любови Любовью Lyubov",
        "Михаил Михаила Михаилу Михаилом Mikhail",
        "Ксения Ксении Ксению Xenia",
    ],
)
def test_a_name_is_known_in_every_case_and_both_alphabets(forms):
    words = forms.split()
    for name in (words[0], words[-1]):
        index = NameIndex([(name, "bearer")])
        assert [word for word in words if not index.find(word)] == []


def test_a_display_name_survives_a_new_uid():
    for uid in ("before", "after"):
        agent = Agent(uid=uid, name="agent.qa.001", role="qa_engineer")
        team = Team(TeamSettings(agents=(agent,), display_names={agent.name: "Елена"}))
        assert team.address("спроси Елену").addressee.agents == ("agent.qa.001",)


WORDS = ["спроси", "у", "Елену", "ask", "@", "Игорю", "a=b", ",", "?", "(", ")", ":", " ", "\n"]


@given(st.lists(st.sampled_from(WORDS) | st.text(max_size=4)).map(" ".join))
def test_addressing_only_ever_removes_words(team, message):
    remaining = iter(message)
    assert all(letter in remaining for letter in team.address(message).text if letter.isalnum())
