"""Words that meet by chance, in a repository large enough for that to happen."""

import pytest

from opora.layers.search.index import SearchIndex
from opora.layers.search.store import FILE_NAME
from opora.queries.contracts.evidence import RetrievalRequest
from opora.queries.contracts.routing import Question
from opora.queries.gate.decision import decide
from opora.queries.gate.settings import GateSettings
from opora.queries.retrieval.retriever import Retriever
from opora.queries.retrieval.settings import RetrievalSettings
from tests.support import Opora

FILES = {
    "visits.py": """
def open_gate(visitor):
    # Whoever brings an invoice waits here; the badge is encrypted at the desk.
    return visitor
""",
    "rounding.py": '''
def round_tax_amount(amount):
    """Round the tax to whole cents with the banker's rule."""
    return round(amount, 2)
''',
    "docs/taxes.md": "# Tax rounding\n\nTax is rounded to whole cents, by the banker's rule.\n",
}


@pytest.fixture(scope="module")
def ask(router, tmp_path_factory):
    root = tmp_path_factory.mktemp("ledger")
    crowd = "".join(f"## Step {n}\n\nThe clerk files the invoice.\n\n" for n in range(1_000))
    for path, text in {**FILES, "docs/routine.md": crowd}.items():
        (root / path).parent.mkdir(exist_ok=True)
        (root / path).write_text(text, "utf-8")
    opora = Opora(tmp_path_factory.mktemp("warehouse") / "opora.duckdb")
    opora("index", root)
    (file,) = opora.work.rglob(FILE_NAME)
    retriever = Retriever(SearchIndex(file.parent), RetrievalSettings())

    def ask(text, **settings):
        route = router.route(Question(text=text))
        found = retriever.retrieve(RetrievalRequest(question=text, route=route))
        return found, decide(route, found, GateSettings(**settings))

    return ask


@pytest.mark.parametrize("question", ["how are invoices encrypted", "как шифруется инвойс"])
def test_words_that_share_one_passage_by_chance_are_not_attested(ask, question):
    found, gate = ask(question, sufficient_coverage=0.6)
    assert found.coverage >= GateSettings().sufficient_coverage
    assert found.attestation.titles == 0
    assert found.attestation.association < 0.1
    assert gate.verdict != "sufficient"
    assert gate.failure_reasons == ("subject_not_attested",)


@pytest.mark.parametrize("question", ["how is the tax rounded", "как округляется налог"])
def test_a_subject_that_things_are_named_after_is_attested(ask, question):
    found, gate = ask(question)
    assert found.attestation.titles > 0.8
    assert gate.verdict == "sufficient"


def test_one_unknown_word_is_not_outvoted(ask):
    _, gate = ask("is the tax amount rounded to whole cents by the banker's rule in Postgres")
    assert (gate.verdict, gate.missing) == ("partial", ("postgres",))
    assert [check.name for check in gate.checks if not check.passed] == ["terms_known"]


@pytest.mark.parametrize(("word", "unknown"), [("visiter", ()), ("banner", ("banner",))])
def test_a_slip_is_respelt_but_a_real_word_is_not(ask, word, unknown):
    found, _ = ask(f"how is the tax rounded for the {word}")
    assert found.unknown_terms == unknown
