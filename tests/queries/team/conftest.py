from pathlib import Path

import pytest

from opora.queries.team.settings import TeamSettings
from opora.queries.team.team import Team

DISPLAY_NAMES = {
    "agent.qa.001": "Елена",
    "agent.dev.001": "Игорь",
    "agent.dev.002": "Alexey",
    "agent.ba.001": "Мария Петрова",
    "agent.ba.002": "Мария",
    "agent.arch.001": "Александр",
    "agent.arch.002": "Александра",
    "agent.ops.001": "Павел",
    "team=payments": "Казначей",
}


@pytest.fixture(scope="session")
def team_settings():
    passports = Path(__file__).parent / "fixtures" / "passports.yaml"
    return TeamSettings(agents_file=passports, display_names=DISPLAY_NAMES)


@pytest.fixture(scope="session")
def team(team_settings):
    return Team(team_settings)
