import ast
import re
import tomllib
from pathlib import Path

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from opora.layers.core.masking import MASK, SECRET_PREFILTER, mask_secrets
from opora.queries.analytics.export.contacts import (
    CONTACT_PREFILTER,
    EMAIL_MASK,
    PHONE_MASK,
    mask_contacts,
)

CASES = tomllib.loads((Path(__file__).parent / "fixtures/masking.toml").read_text("utf-8"))

# Put together here, so that no scanner takes this file for a leak.
NOISE = "q8Zr2LmX7vTn4KpW" * 4
TOKENS = [
    "AKIA" + NOISE[:16].upper(),
    "ghp" + "_" + NOISE[:36],
    "ghp" + "_" + "a" * 36,
    "github" + "_pat_" + NOISE,
    "glpat" + "-" + NOISE[:20],
    "xoxb" + "-1234567890-" + NOISE[:24],
    "sk" + "-" + NOISE[:48],
    "sk" + "-proj-" + NOISE,
    "sk" + "_live_" + NOISE[:24],
    "AIza" + NOISE[:35],
    "AQVN" + NOISE[:36],
    "t1." + NOISE + "." + NOISE,
    "hf" + "_" + NOISE[:34],
    "123456789" + ":AA" + NOISE[:33],
    "eyJ" + NOISE + ".eyJ" + NOISE + "." + NOISE,
]
BEGIN, END = (f"-----{edge} RSA PRIVATE " + "KEY-----" for edge in ("BEGIN", "END"))


def unmarked(case):
    return re.sub("[«»]", "", case)


def passes(prefilter, text):
    return pl.Series([text]).str.contains(prefilter).item()


@pytest.mark.parametrize(
    ("mask", "prefilter", "replacement", "case"),
    [(mask_secrets, SECRET_PREFILTER, MASK, case) for case in CASES["secrets"]]
    + [(mask_contacts, CONTACT_PREFILTER, EMAIL_MASK, case) for case in CASES["emails"]]
    + [(mask_contacts, CONTACT_PREFILTER, PHONE_MASK, case) for case in CASES["phones"]],
    ids=[case for cases in CASES.values() for case in cases],
)
def test_exactly_the_marked_text_is_masked(mask, prefilter, replacement, case):
    assert mask(unmarked(case)) == re.sub("«.*?»", replacement, case)
    assert "«" not in case or passes(prefilter, unmarked(case))


@pytest.mark.parametrize("token", TOKENS, ids=lambda token: token[:6])
@pytest.mark.parametrize("line", ["почему {} не работает?", 'connect("{}")', r'"a\n{}"'])
def test_an_issued_token_is_masked_wherever_it_stands(token, line):
    assert mask_secrets(line.format(token)) == line.format(MASK)
    assert passes(SECRET_PREFILTER, line.format(token))


@pytest.mark.parametrize(
    "template",
    [
        'PEM = """{begin}\n{0}\n{0}\n{1}\n{end}"""\n',
        'PEM = "{begin}\\n{0}\\n{0}\\n{1}\\n{end}\\n"\n',
        'PEM = (\n    b"{begin}\\n"\n    b"{0}\\n"\n    b"{1}\\n"\n    b"{end}"\n)\n',
        'PEM = "{begin}" + \\\n    "{0}" + \\\n    "{1}" + "{end}"\n',
        "# {begin}\n# Proc-Type: 4,ENCRYPTED\n#\n# {0}\n# {0}\nCUT_SHORT = True\n",
    ],
)
def test_a_private_key_loses_its_body_and_the_code_still_parses(template):
    masked = mask_secrets(template.format(NOISE, "Zg==", begin=BEGIN, end=END))
    assert masked == template.format(MASK, MASK, begin=BEGIN, end=END)
    ast.parse(masked)


def test_code_that_only_looks_for_a_private_key_is_kept():
    code = f'HEADER = "{BEGIN}"\nbody = read_key()\nFOOTER = "{END}"\n'
    assert mask_secrets(code) == code


FRAGMENTS = st.sampled_from(
    [
        *("password", "API_KEY", "token", "Пароль", "Bearer ", "https://", "hunter22", "я"),
        *(" ", "\n", '"', "'", "=", " = ", ":", ", ", "@", "\\", "(", BEGIN, END, NOISE, TOKENS[1]),
    ]
)


@given(st.lists(FRAGMENTS, max_size=12).map("".join))
def test_masking_keeps_lines_and_quotes_and_agrees_with_its_prefilter(text):
    masked = mask_secrets(text)
    assert re.findall("[\n\"']", masked) == re.findall("[\n\"']", text)
    assert masked == text or passes(SECRET_PREFILTER, text)


def test_a_lone_surrogate_survives():
    assert mask_secrets("\udcff " + TOKENS[0]) == "\udcff " + MASK
