from types import SimpleNamespace

from kiosk.screen import shelf_label


def test_a_label_names_the_title_and_the_author():
    book = SimpleNamespace(title="Dead Souls", author="Gogol")
    assert shelf_label(book) == "Dead Souls by Gogol"
