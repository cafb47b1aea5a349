import pytest

from opora.layers.core.words import piece_terms, split_identifier, whole_terms


@pytest.mark.parametrize(
    ("word", "pieces"),
    [
        ("parseHTTPHeader", "parse HTTP Header"),
        ("allowedURLs", "allowed URLs"),
        ("__init_subclass__", "init subclass"),
        ("sha256sum", "sha 256 sum"),
        ("ПолучитьОстаткиНДС", "Получить Остатки НДС"),
    ],
)
def test_identifiers_split_into_words(word, pieces):
    assert split_identifier(word) == pieces.split()


@pytest.mark.parametrize(
    "spellings",
    [
        ("send_file", "SendFile", "SEND_FILES", "sendfile"),
        ("cached", "caching", "Cache"),
        ("платёж", "платежи", "Платежей"),
    ],
)
def test_spellings_of_one_thing_are_one_term(spellings):
    assert len({tuple(whole_terms(spelling)) for spelling in spellings}) == 1


def test_filler_and_encoded_data_are_no_terms():
    assert piece_terms("self is the x") == whole_terms("f00d" * 20) == []
