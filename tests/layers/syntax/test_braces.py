"""JavaScript, TypeScript, Go and Java. What they link is checked by the markers in fixtures."""

from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from opora.layers.syntax.extract import extract
from tests.layers.semantics.repository import Repository, read_folder
from tests.layers.semantics.test_incremental import link, stale_files

FIXTURES = Path(__file__).parents[1] / "semantics" / "fixtures"
CASES = [
    read_folder(case)
    for language in ("javascript", "typescript", "go", "java")
    for case in sorted((FIXTURES / language).iterdir())
]
DEPTH = 400


@pytest.mark.parametrize(
    ("path", "text", "signature"),
    [
        (
            "a.ts",
            "/**\n * Pays it.\n */\nexport const pay = async (id: string): Promise<void> => {};",
            "const pay = async (id: string): Promise<void>",
        ),
        ("a.ts", "class A {\n  /** Pays it. */\n  @Post('/')\n  pay(id) {}\n}", "pay(id)"),
        ("a.js", "// Pays it.\nexports.pay = function (id) {};", "exports.pay = function (id)"),
        (
            "a.go",
            "package a\n\n// Pays it.\nfunc (o *Order) pay(\n\tid string,\n) error {}\n",
            "func (o *Order) pay(id string) error",
        ),
        (
            "A.java",
            'class A {\n  /** Pays it. */\n  @Post("/")\n  public void pay(int id) {}\n}',
            "public void pay(int id)",
        ),
    ],
)
def test_a_function_has_its_signature_and_doc(path, text, signature):
    (pay,) = [each for each in Repository({path: text}).symbols() if each.name == "pay"]
    assert (pay.signature, pay.doc) == (signature, "Pays it.")


@pytest.mark.parametrize(
    ("comment", "doc"),
    [
        ("/**\n * Matches src/*.js\n * and more.\n */", "Matches src/*.js\nand more."),
        ("// One.\n// Two.", "One.\nTwo."),
        ("/** A licence. */\n", None),
        ("run();\n/** Set apart. */\n", "Set apart."),
        ("/* One. */\nrun(); /* Of the call. */", None),
        ("run(); // Of the call.", None),
    ],
)
def test_a_doc_is_the_comment_just_above(comment, doc):
    assert extract(f"{comment}\nfunction f() {{}}", "javascript").scopes[1].doc == doc


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("typescript", "export type * from './types'"),
        ("typescript", "interface Get {\n  <K>(key: K): K\n  // Or:\n  <K, V>(key: K): V\n}"),
        ("go", 'package a\n\nvar name = new("text")\n'),
    ],
)
def test_syntax_newer_than_the_grammar_is_read(language, text):
    assert extract(text, language).problem is None


@pytest.mark.parametrize(
    ("suffix", "deep"),
    [
        ("js", "f(() => " * DEPTH + "1" + ")" * DEPTH),
        ("js", "const a = " + "{ a: " * DEPTH + "1" + "}" * DEPTH),
        ("js", "const a = " + "{ a() { return " * DEPTH + "1" + "} }" * DEPTH),
        ("js", "a.b = " * DEPTH + "1"),
        ("js", "const a = () => " + "() => " * DEPTH + "1"),
        ("ts", "let a: " + "{ a: " * DEPTH + "A" + "}" * DEPTH),
        ("ts", "class A { a = " * DEPTH + "1" + "}" * DEPTH),
        ("go", "var a = " + "f(func() { " * DEPTH + "})" * DEPTH),
        ("java", "class A { int a = " + "f(x -> " * DEPTH + "1" + ")" * DEPTH + "; }"),
        ("java", "class A { int a = b" + ".c()" * DEPTH + "; }"),
    ],
    ids=lambda text: text[:20],
)
def test_deep_nesting_is_a_recorded_problem(suffix, deep):
    kept = {"go": "package a\nfunc kept() {}", "java": "class kept {}"}
    repository = Repository({f"a.{suffix}": f"{kept.get(suffix, 'function kept() {}')}\n{deep}\n"})
    assert repository.facts[f"a.{suffix}"].problem
    assert "kept" in repository.tables()["c1_symbol_catalog"]["name"]


@settings(max_examples=30)
@given(st.sampled_from(CASES), st.data())
def test_damage_to_a_file_relinks_whatever_it_changes(texts, data):
    path = data.draw(st.sampled_from(sorted(texts)))
    start = data.draw(st.integers(0, len(texts[path])))
    stop = start + data.draw(st.integers(1, 60))
    edited = {**texts, path: texts[path][:start] + texts[path][stop:]}
    # Each call asserts that no file but the stale ones gets other rows.
    stale_files(texts, edited, path)
    stale_files(edited, texts, path)


@pytest.mark.parametrize("texts", CASES)
def test_rows_do_not_depend_on_which_files_were_linked_before(texts):
    repository = Repository(texts)
    alone = {path: link(repository, [path])[path] for path in texts}
    assert link(repository, sorted(texts)) == link(repository, sorted(texts)[::-1]) == alone


def test_a_new_method_of_an_interface_relinks_its_implementations():
    texts = {
        "api/api.go": "package api\ntype Store interface {\n\tGet()\n}\n",
        "memory/memory.go": "package memory\ntype Memory struct{}\nfunc (Memory) Get() {}\n",
    }
    edited = {**texts, "api/api.go": texts["api/api.go"].replace("Get()", "Get()\n\tPut()")}
    assert stale_files(texts, edited, "api/api.go") == {"memory/memory.go"}
