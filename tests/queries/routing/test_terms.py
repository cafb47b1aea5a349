import pytest

from opora.queries.text.glossary import Glossary
from opora.queries.text.vocabulary import Vocabulary
from tests.queries.routing.support import ask


def only_term(router, text):
    (term,) = ask(router, text).constraints.terms
    return term


@pytest.mark.parametrize(
    ("word", "english"),
    [
        ("записи", "record"),
        ("токена", "token"),
        ("ошибок", "error"),
        ("списка", "list"),
        ("настроек", "setting"),
        ("уровня", "level"),
        ("переменных", "variable"),
        ("вложенными", "nested"),
        ("вложениями", "attachment"),
        ("загружен", "upload"),
        ("сгенерированный", "generate"),
        ("подписываются", "sign"),
        ("закешируется", "cache"),
        ("настрйоки", "setting"),
        ("коментариев", "comment"),
        ("СЧЁТЧИКОВ", "counter"),
        ("переменными окружения", "environ"),
        ("по умолчанию", "default"),
        ("учетной записи", "account"),
        ("databases", "db"),
        ("config", "settings"),
        ("logging out", "logout"),
    ],
)
def test_term_offers_what_the_code_may_call_it(router, word, english):
    assert english in only_term(router, word).alternatives


@pytest.mark.parametrize(
    ("word", "english"),
    [
        ("сериалайзеров", "serializer"),
        ("конфтесте", "conftest"),
        ("маршалинг", "marshaling"),
        ("нотификейшн", "notification"),
        ("троттлить", "throttl"),
    ],
)
def test_unlisted_loanword_is_spelt_in_latin(router, word, english):
    assert english in only_term(router, word).spellings


@pytest.mark.parametrize(
    ("word", "distinctive"),
    [
        ("coupon", True),
        ("mechanism", False),
        ("купонов", True),
        ("реализована", False),
        ("бумеранг", True),  # An unknown noun may be what the project lacks.
        ("кувыркаются", False),  # An unknown verb is only wording.
        ("404", True),
        ("3.11", False),
    ],
)
def test_only_distinctive_words_must_be_in_the_evidence(router, word, distinctive):
    assert only_term(router, word).distinctive is distinctive


def test_forms_of_one_word_make_one_term(router):
    assert only_term(router, "купон, купоны, купонами").word == "купон"


@pytest.mark.parametrize(
    ("typed", "sub_intent"),
    [
        ("tetss for coupons", "FIND_TESTS"),
        ("texts for coupons", "GENERAL_QA"),
        ("документацыя по купонам", "FIND_DOCS"),
        ("where is apply_coupon refrenced", "FIND_USAGES"),
        ("list the endpoinnts", "FIND_ENTRYPOINTS"),
        ("list the routers", "GENERAL_QA"),
    ],
)
def test_slips_in_cue_words_are_forgiven_but_real_words_are_not_bent(router, typed, sub_intent):
    assert ask(router, typed).sub_intent == sub_intent


def test_bundled_glossary_translates_every_word_that_it_lists():
    vocabulary = Vocabulary()
    glossary = Glossary(vocabulary)
    glossary.check()
    for line in vocabulary.lines("glossary"):
        russian, english = line.text.split(": ")
        assert english.isascii(), line
        for word in (entry for entry in russian.split(", ") if " " not in entry):
            assert english.split(", ")[0] in glossary.alternatives(word), line


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("нескольких", "multiple"),
        ("контрольной цифры", "check digit"),
        ("переполняется", "overflow"),
    ],
)
def test_inflected_words_and_phrases_are_translated(router, typed, meant):
    assert meant in only_term(router, typed).alternatives
