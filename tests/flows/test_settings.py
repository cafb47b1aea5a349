"""Reading opora.toml: the places that it names, and its faults."""

import pytest

from opora.flows.settings import load_settings
from opora.layers.core.errors import InputError
from tests.support import write_files


@pytest.mark.parametrize(
    ("source", "is_url"),
    [
        ("https://git.example.com/shop.git", True),
        ("git@git.example.com:team/shop.git", True),
        ("git.example.com:team/shop.git", True),
        ("checkouts/shop", False),
    ],
)
def test_a_source_is_a_url_or_lies_beside_the_settings(tmp_path, source, is_url):
    file = tmp_path / "opora.toml"
    file.write_text(f'[[repositories]]\nsource = "{source}"\n')
    (repository,) = load_settings(file).repositories
    assert repository.source == (source if is_url else str(tmp_path.resolve() / source))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[index\n", "line 1"),
        ("[index]\nexclued = []\n", "index.exclued is not a setting (did you mean exclude?)"),
        ("[[agents]]\nname = 'a'\n", "agents[1].role: Field required"),
        ("[[schedules]]\nname = 'a'\nflow = 'reroute'\ncron = '* * * * *'\n", "needs a log"),
        ("[[providers]]\nkind = 'openai'\nmodel = 'm'\napi_key = 'hunter2'\n", "api_key_env?"),
        ("team = 3\n", "team: "),
    ],
)
def test_a_fault_in_the_settings_is_located(tmp_path, text, message):
    with pytest.raises(InputError) as error:
        load_settings(write_files(tmp_path, {"opora.toml": text}) / "opora.toml")
    assert message in str(error.value) and "hunter2" not in str(error.value)
