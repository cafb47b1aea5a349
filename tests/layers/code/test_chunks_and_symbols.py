"""C0 and C1 of one file."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from opora.layers.code.c0_source_chunks import MAX_CHUNK_CHARS, MAX_CHUNK_LINES, chunk_file
from opora.layers.code.c1_symbol_catalog import Symbol, catalog_file
from opora.layers.core.source_file import SourceFile
from opora.layers.syntax.extract import extract

ORDERS = '''"""Заказы 🛒."""

#: Days to return an order.
RETURN_DAYS = 14


class Заказ(Base):
    """An order.

    It is paid once.
    """

    status: str = "новый"

    # Money goes back the way it came.
    @transaction
    async def refund(
        self,
        amount: int,
    ) -> bool:
        def log(): ...

        return True
'''


def symbols(text: str, path: str = "src/shop/orders.py") -> list[Symbol]:
    return catalog_file(SourceFile("shop", path, text), extract(text, "python"))


def test_definitions_have_names_and_lines_after_non_ascii_text():
    found = [(s.qualified_name, s.kind, s.start_line, s.line, s.end_line) for s in symbols(ORDERS)]
    assert found == [
        ("shop.orders", "module", 1, 1, 23),
        ("shop.orders.RETURN_DAYS", "constant", 4, 4, 4),
        ("shop.orders.Заказ", "class", 7, 7, 23),
        ("shop.orders.Заказ.status", "variable", 13, 13, 13),
        ("shop.orders.Заказ.refund", "method", 16, 17, 23),
        ("shop.orders.Заказ.refund.log", "function", 21, 21, 21),
    ]


def test_signatures_and_docs():
    by_name = {symbol.name: symbol for symbol in symbols(ORDERS)}
    assert by_name["refund"].signature == "async def refund(self, amount: int) -> bool"
    assert by_name["refund"].parent_id == by_name["Заказ"].symbol_id
    assert by_name["Заказ"].doc == "An order.\n\nIt is paid once."
    assert by_name["RETURN_DAYS"].doc == "Days to return an order."
    assert by_name["orders"].doc == "Заказы 🛒."


def test_ids_survive_moved_lines_and_tell_redefinitions_apart():
    text = "def f(): ...\ndef f(): ...\nf = 1\n"
    ids = [symbol.symbol_id for symbol in symbols(text)]
    assert len(set(ids)) == len(ids) == 3
    assert ids == [symbol.symbol_id for symbol in symbols(f"\n\n{text}")]


def test_a_function_is_one_chunk_with_its_comment_and_decorators():
    chunks = chunk_file(SourceFile("shop", "src/shop/orders.py", ORDERS), extract(ORDERS, "python"))
    names = {symbol.symbol_id: symbol.name for symbol in symbols(ORDERS)}
    assert [(names[chunk.symbol_id], chunk.start_line, chunk.end_line) for chunk in chunks] == [
        ("orders", 1, 6),
        ("Заказ", 7, 14),
        ("refund", 15, 23),
    ]


def test_long_text_is_split_between_paragraphs():
    text = "first\nsecond\nthird\n\n" * 100
    chunks = chunk_file(SourceFile("shop", "notes.txt", text), None)
    assert len(chunks) > 1
    assert all(chunk.text.startswith("first") for chunk in chunks)


LINES = [
    "",
    "def f():",
    "class C:",
    "    def m(self):",
    "        pass",
    "# note",
    "@d",
    "x" * 4_000,
]


@given(st.lists(st.tuples(st.sampled_from(LINES), st.sampled_from([1, 1, 1, 130])), max_size=12))
def test_chunks_tile_the_file_within_their_limits(runs):
    text = "".join(f"{line}\n" * (count if len(line) < 99 else 1) for line, count in runs)
    source = SourceFile("shop", "a.py", text)
    chunks = chunk_file(source, extract(text, "python"))
    assert "\n".join(chunk.text for chunk in chunks) == text.removesuffix("\n")
    numbers = [number for chunk in chunks for number in range(chunk.start_line, chunk.end_line + 1)]
    assert numbers == list(range(1, len(source.lines) + 1))
    assert all(chunk.end_line - chunk.start_line < MAX_CHUNK_LINES for chunk in chunks)
    assert all(len(chunk.text.replace("\n", "")) <= MAX_CHUNK_CHARS for chunk in chunks)


@pytest.mark.parametrize(
    ("text", "starts"),
    [
        ("BEGIN;\n\n-- Buyers\nCREATE TABLE a (\n  id int\n);\ncreate table b(x);\n", [1, 3, 7]),
        ('ALTER TABLE "a" ADD x;\nALTER TABLE "a" ADD y;\nALTER TABLE "b" ADD x;\n', [1, 3]),
        ("\nmodel User {\n  id Int\n}\n\n/// Of a user\nenum Role {\n}\n", [1, 6]),
        ('variable "a" {\n}\nresource "aws_s3_bucket" "files" {\n}\n', [1, 3]),
        ("The old\nservice is gone, and its\nmodel too\n", [1]),
    ],
)
def test_a_file_with_no_grammar_has_a_chunk_for_each_declaration(text, starts):
    chunks = chunk_file(SourceFile("shop", "schema", text), None)
    assert [chunk.start_line for chunk in chunks] == starts
    assert "".join(f"{chunk.text}\n" for chunk in chunks) == text
