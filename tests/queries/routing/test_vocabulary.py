import re
from pathlib import Path

import pytest

from opora.layers.core.errors import InputError
from opora.queries.routing.loading import load_router
from opora.queries.routing.plans import PLANS
from opora.queries.routing.router import SIGNALS
from opora.queries.routing.settings import RouterSettings, Thresholds
from opora.queries.text.tokens import SHAPES
from tests.queries.routing.support import ask

MANUAL = "".join(
    (Path(__file__).parents[3] / "docs" / page).read_text("utf-8")
    for page in ("routing.md", "internals/router.md")
)


@pytest.fixture
def extended(tmp_path):
    def load(text, encoding="utf-8"):
        (tmp_path / "ours.txt").write_text(text, encoding)
        settings = {"vocabulary": ["ours.txt"]}
        return load_router(RouterSettings.model_validate(settings, context={"folder": tmp_path}))

    return load


def test_example_in_the_manual_does_what_it_says(router, extended):
    ours = extended(re.search(r"```ini\n(.*?)```", MANUAL, re.DOTALL)[1])
    for text, sub_intent in [
        ("any probes for apply_coupon", "FIND_TESTS"),
        ("пни start_job", "TRACE_FLOW"),
    ]:
        assert ask(router, text).sub_intent != sub_intent == ask(ours, text).sub_intent
    assert ask(ours, "корзиной").constraints.terms[0].alternatives[:2] == ("trolley", "cart")
    assert ask(ours, "vouchers").constraints.terms[0].alternatives == ("coupon",)
    assert ask(ours, "does PayMaster retry").constraints.symbols == ()


def test_file_saved_by_notepad_is_read(extended):
    ours = extended("[glossary]\r\nЁлка: Fir\r\n", "utf-8-sig")
    assert ask(ours, "елки").constraints.terms[0].alternatives == ("fir",)


def test_bundled_cue_is_switched_off_by_a_weight_of_zero(extended):
    assert ask(extended("[cues ROLL_CALL]\n0 roll call"), "roll call").sub_intent == "GENERAL_QA"


def test_higher_fallback_score_asks_for_stronger_cues():
    wary = load_router(RouterSettings(thresholds=Thresholds(fallback_score=4, settled_lead=0)))
    assert ask(wary, "charge_card").sub_intent == "GENERAL_QA"
    assert ask(wary, "who calls charge_card").sub_intent == "FIND_USAGES"


def test_version_follows_entries_and_thresholds_but_not_comments(router, extended):
    plain = extended("[glossary]\nелка: fir").version
    assert extended("# Ours.\n[glossary]\n\n# Trees.\nелка: fir\n").version == plain
    other_entry = extended("[glossary]\nелка: spruce").version
    other_threshold = load_router(RouterSettings(thresholds=Thresholds(max_terms=5))).version
    assert len({router.version, plain, other_entry, other_threshold}) == 4
    assert router.version.startswith("IntentRouterV2+")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("елка: fir", "ours.txt:1: an entry stands before any section"),
        ("\n[glosary]", "ours.txt:2: unknown section [glosary]"),
        ("[glossary]\n# A tree.\nелка fir", "ours.txt:3: expected a line like"),
        ("[synonyms]\nfir", "ours.txt:2: expected words parted by commas"),
        ("[words]\ntest: spec", "ours.txt:2: a class is named in capitals"),
        ("[words]\nTEST: SPECS", 'ours.txt:2: unknown class "SPECS"'),
        (
            "[cues FIND_TEST]\n5 spec",
            'ours.txt:1: unknown signal "FIND_TEST" (did you mean "FIND_T',
        ),
        ("[cues EXPLAIN]\nwhat NAME", "ours.txt:2: expected a weight and a pattern"),
        ("[cues EXPLAIN]\nnan what", "ours.txt:2: expected a weight and a pattern"),
        ("[cues EXPLAIN]\n5 what NAEM", 'ours.txt:2: unknown class "NAEM" (did you mean "NAME"?)'),
        ("[cues EXPLAIN]\n5 what ...", "ours.txt:2: a pattern cannot begin or end with a gap"),
        ("[cues EXPLAIN]\n5 what|", 'ours.txt:2: "what|" has an empty alternative'),
    ],
)
def test_fault_is_reported_with_its_line(extended, text, message):
    with pytest.raises(InputError, match=re.escape(message)):
        extended(text)


def test_file_in_another_encoding_is_refused(extended):
    with pytest.raises(InputError, match="not UTF-8"):
        extended("[glossary]\nелка: fir", "cp1251")


def test_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"gone\.txt: cannot read"):
        load_router(RouterSettings(vocabulary=[tmp_path / "gone.txt"]))


def test_manual_names_every_sub_intent_signal_shape_and_threshold():
    names = (*PLANS, *SIGNALS, *SHAPES, *Thresholds.model_fields)
    assert [name for name in names if f"`{name}" not in MANUAL] == []
