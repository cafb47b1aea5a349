import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from opora.layers.syntax.extract import extract
from opora.layers.syntax.languages.notebook.cells import cell_text

CELLS = [
    ("markdown", "# Monthly revenue\nprint(prose)"),
    ("code", "%matplotlib inline\n!pip install \\\n  pandas\nfrom sales import load\nload?"),
    ("code", "%%bash\necho $(date)"),
    ("code", 'def total():\n    names = !ls\n    %time rows = load("é")\n    return rows'),
    ("code", "%%time\ntotal()"),
]
OUTPUT = {"output_type": "stream", "text": ["zebra\n"], "source": ["zebra"]}


def notebook(cells, split=True, indent=1, language="python"):
    listed = [
        {"cell_type": kind, "outputs": [OUTPUT], "source": text.splitlines(True) if split else text}
        for kind, text in cells
    ]
    metadata = {"kernelspec": {"language": language}}
    return json.dumps({"cells": listed, "metadata": metadata}, indent=indent)


@pytest.mark.parametrize(("split", "indent"), [(True, 1), (False, 1), (True, None)])
def test_cells_are_python_on_the_lines_of_the_file(opora, tmp_path, split, indent):
    text, folder = notebook(CELLS, split, indent), tmp_path / "report"
    folder.mkdir()
    (folder / "revenue.ipynb").write_text(text)
    (folder / "sales.py").write_text("def load(name): ...\n")
    opora("index", folder)

    assert opora.rows("SELECT DISTINCT status FROM files") == [("indexed",)]
    calls = dict(opora.rows("SELECT target_name, line FROM c2_symbol_relations WHERE kind='calls'"))
    assert calls.keys() == {"sales.load", "revenue.total"}
    assert "rows = load(" in text.split("\n")[calls["sales.load"] - 1]
    chunks = "\n".join(text for (text,) in opora.rows("SELECT text FROM c0_source_chunks"))
    assert 'rows = load("é")' in chunks
    assert "Monthly revenue" in chunks
    assert "zebra" not in chunks


def test_another_kernel_gives_text_but_no_code():
    text = cell_text(notebook([("code", "total <- sum(sales)")], language="R"))
    assert text.strip() == "# total <- sum(sales)"


@pytest.mark.parametrize("text", ["", "[]", '{"cells": [1]}', '{"cells": [{"source": '])
def test_what_is_no_notebook_stays_as_it_is(text):
    assert cell_text(text) == text


@given(
    st.lists(st.tuples(st.sampled_from(["code", "raw"]), st.text('a(%!?"\\\n\r :'))), st.booleans()
)
def test_no_fact_lies_outside_the_file(cells, split):
    written = notebook(cells, split)
    text = cell_text(written)
    assert text.count("\n") == written.count("\n")
    lines = [call.line for scope in extract(text, "notebook").scopes for call in scope.calls]
    assert all(text.split("\n")[line - 1] for line in lines)
