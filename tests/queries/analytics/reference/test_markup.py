import re

from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from opora.queries.analytics.reference import markup

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
PIECES = [*'`*_[]()<>|\\#&!~"-+=1.', " ", "\n", "a", "я", "<b>", "&lt;", "```", "[a](b)"]
repository_text = st.lists(st.sampled_from(PIECES), min_size=1).map("".join).filter(str.strip)


def inline_tokens(markdown):
    return [token.children for token in PARSER.parse(markdown) if token.type == "inline"]


@given(repository_text)
def test_text_reads_back_as_the_same_text(value):
    ((token,),) = inline_tokens(markup.text(value))
    assert (token.type, token.content.split()) == ("text", value.split())


@given(repository_text)
def test_code_stays_in_its_table_cell(value):
    _, _, (cell,), (next_cell,) = inline_tokens(markup.table("ab", [(markup.code(value), "end")]))
    assert (cell.type, cell.content.split()) == ("code_inline", value.split())
    assert next_cell.content == "end"


@given(repository_text)
def test_a_docstring_gives_only_text_and_code(value):
    (tokens,) = inline_tokens(markup.prose(value))
    assert {token.type for token in tokens} <= {"text", "code_inline"}


@given(repository_text)
def test_a_code_block_cannot_be_closed_from_inside(value):
    (token,) = PARSER.parse(markup.code_block(value))
    assert token.content == f"{value}\n"


@given(repository_text)
def test_a_mermaid_label_has_no_syntax(value):
    assert re.fullmatch(r'"(#\d+;|[^"`<>#;&%\n\[\]|\\])+"', markup.mermaid_label(value))
