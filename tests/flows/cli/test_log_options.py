from argparse import ArgumentParser

import pytest

from opora.flows.cli.options.log import add_log_arguments, log_settings
from opora.layers.core.errors import InputError
from opora.queries.logs.settings import LogSettings

CONFIGURED = LogSettings(columns={"user": "who", "query": "ask"}, timezone="Europe/Moscow")


def settings_for(*flags):
    parser = ArgumentParser()
    add_log_arguments(parser)
    return log_settings(parser.parse_args(flags), CONFIGURED)


def test_without_flags_the_settings_stand():
    assert settings_for().model_dump() == CONFIGURED.model_dump()


def test_flags_go_over_the_settings():
    settings = settings_for("--question-field", "Тема", "--column", "id=", "--delimiter", "tab")
    assert settings.columns == {"user": "who", "query": "Тема", "id": ""}
    assert (settings.delimiter, settings.timezone) == ("\t", "Europe/Moscow")


@pytest.mark.parametrize(
    "flag", ["--column=when=Date", "--encoding=klingon", "--timezone=Mars", "--delimiter=;;"]
)
def test_a_bad_flag_is_named(flag):
    with pytest.raises(InputError, match=f"^{flag.partition('=')[0]}"):
        settings_for(flag)
