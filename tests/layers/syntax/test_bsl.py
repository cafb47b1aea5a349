"""What markers cannot say of BSL. Its calls are in tests/layers/semantics/fixtures/bsl."""

import shutil
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from opora.layers.code.c3_entrypoints.layer import find_entrypoints
from opora.layers.syntax.extract import extract
from opora.layers.syntax.languages.bsl.repair import repair
from tests.layers.semantics.repository import Repository, read_folder

FIXTURES = Path(__file__).parents[1] / "semantics/fixtures/bsl"
ENTRYPOINTS = {
    "designer": {
        "event ЗаписьТовара",
        "event Справочники.Товары.МодульОбъекта.ПередЗаписью",
        "event Справочники.Товары.Карточка.Спросить",
        "http PUT /hs/catalog/items/{id}",
        "export Журнал.Отметить",
        "export Продажи.НовыйТовар",
        "export Продажи.Обновить",
        "export Продажи.РассчитатьСумму",
        "export Склад.Остаток",
        "export Справочники.Товары.ПоАртикулу",
        "export Справочники.Товары.Карточка.ПослеОтвета",
        "export Справочники.Товары.МодульОбъекта.Заполнить",
    },
    "edt": {
        "event Documents.Order.Main.OnCreateAtServer",
        "event Documents.Order.Main.CustomerOnChange",
        "event Prices.Patch_Rounded",
        "task Nightly",
        "export Prices.Total",
    },
    "onescript": {
        "main oscript main.os",
        "export src.Классы.Сборщик.ПриСозданииОбъекта",
        "export src.Классы.Сборщик.Собрать",
        "export src.Модули.Настройки.Каталог",
    },
}


@pytest.mark.parametrize("case", ENTRYPOINTS)
def test_entrypoints(case):
    repository = Repository(read_folder(FIXTURES / case))
    found = find_entrypoints(repository.project, repository.tables())
    rows = found.select("kind", "method", "route").iter_rows()
    assert {" ".join(filter(None, row)) for row in rows} == ENTRYPOINTS[case]
    assert not any(facts.problem for facts in repository.facts.values())


def test_a_header_is_kept_as_it_was_written(opora, tmp_path):
    text = """#Область Учёт
// Считает остаток.
//
// Возвращаемое значение:
//  Число
&НаСервере
Функция Учёт(Знач Дата = '00010101', // на какой день
    Знак = -1) Экспорт
КонецФункции
#КонецОбласти
"""
    (tmp_path / "shop").mkdir()
    (tmp_path / "shop/Module.bsl").write_text(text, "utf-8-sig", newline="\r\n")
    opora("index", tmp_path / "shop")
    query = "SELECT name, start_line, line, end_line, signature, doc FROM c1_symbol_catalog"
    assert opora.rows(f"{query} WHERE kind = 'function'") == [
        (
            *("Учёт", 6, 7, 9),
            "&НаСервере Функция Учёт(Знач Дата = '00010101', Знак = -1) Экспорт",
            "Считает остаток.\n\nВозвращаемое значение:\n Число",
        )
    ]


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("CommonModules/Журнал.xml", "true", "false"),
        ("CommonModules/Склад/Ext/Module.bsl", "Пересчёт()\n", "Пересчёт() Export\n"),
    ],
)
def test_an_edit_relinks_the_callers(opora, tmp_path, path, old, new):
    shop = shutil.copytree(FIXTURES / "designer", tmp_path / "shop")
    query = "SELECT target_name FROM c2_symbol_relations WHERE target_id IS NOT NULL ORDER BY 1"
    opora("index", shop)
    before = opora.rows(query)
    (shop / path).write_text((shop / path).read_text("utf-8").replace(old, new), "utf-8")
    opora("index", shop)
    clean = sorted(
        (r.target_name,) for r in Repository(read_folder(shop)).relations() if r.target_id
    )
    assert before != opora.rows(query) == clean


MARKS = "( ) , ; . = ? [ ] \" | // ' -1 # &"
WORDS = """Ё Имя Новый Процедура КонецПроцедуры Перем Экспорт Если Тогда Иначе Для Каждого Цикл
    Возврат Выполнить #Удаление"""
PIECES = [*MARKS.split(), *WORDS.split(), "\n"]


@given(st.lists(st.sampled_from(PIECES), max_size=40).map(" ".join))
def test_any_text_keeps_its_lines_and_gives_facts(text):
    assert repair(text).count("\n") == text.count("\n")
    assert extract(text, "bsl").scopes
