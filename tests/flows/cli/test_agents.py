import json
from pathlib import Path

SETTINGS = """
[[agents]]
uid = "550e8400"
name = "agent.qa.001"
role = "qa_engineer"
capabilities = ["FIND_TESTS", "EXPLAIN"]

[[agents]]
name = "agent.ops.001"
role = "devops"
available = false

[display_names]
"agent.qa.001" = "Елена"
"agent.qa.01" = "Игорь"
"""


def test_the_default_team_answers_with_no_warehouse(opora):
    assert "agent.developer.001 (developer)" in opora("agents").out
    assert not opora.db.exists()


def test_the_roll_call_introduces_the_ready_agents(opora):
    Path("opora.toml").write_text(SETTINGS, "utf-8")
    done = opora("agents")
    assert "- Елена (qa_engineer)\n  - uid: 550e8400\n  - name: agent.qa.001" in done.out
    assert "agent.ops.001" not in done.out
    assert '"agent.qa.01", which matches no agent' in done.err


def test_all_as_json(opora):
    Path("opora.toml").write_text(SETTINGS, "utf-8")
    agents = json.loads(opora("agents", "--all", "--json").out)
    assert [agent["status"] for agent in agents] == ["Ready", "NotReady"]


def test_a_missing_passport_file_is_wrong_input(opora):
    Path("opora.toml").write_text('agents_file = "passports.yaml"')
    assert "passports.yaml: cannot be read" in opora("agents", exit_code=2).err
