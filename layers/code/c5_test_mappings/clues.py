"""What C5 takes from the text of test code. It is found once for a file, when that changes."""

from enum import IntEnum

import polars as pl

from opora.layers.core.table import Tables
from opora.layers.core.words import piece_terms

CLUES = "test_clues"

# A test shows its subject early, and reading on costs time for no gain.
BODY_CHARS = 250
# Sets a name as it is spelled apart from the stems, and sorts after them.
WHOLE = "\U0010ffff"

HTTP_VERBS = "get|post|put|patch|delete|head|options"
# client.post("/orders"), NewRequest("POST", "/orders"), client.open(f"{API}/orders/{number}"),
# get(BASE + "/orders/" + number), client.GetAsync($"/orders/{number}"), get(ORDERS_URL)
URL = (
    rf"(?i)({HTTP_VERBS}|open|request|fetch|url)(?:\w*Async|For(?:Object|Entity))?"
    r"""["']?\s*[(,=:]\s*"""
    r"""((?:[\w.]+\s*\+\s*)?[f$]?["'`](?:https?://[\w.:-]+|\$?\{[\w.]+\})?/[^"'`\s?#]*"""
    r"""(?:["'`]\s*\+)?|(?-i:[A-Z_]*(?:URL|URI|PATH)[A-Z_]*)\b)"""
)
# Much quicker to look for, and most tests have none.
_START_OF_URL = r"""["'`}]/|["'`]http|URL|URI|PATH"""
# runner.invoke(cli, ["db", "init"]), call_command("migrate")
COMMAND = (
    r"""(?:[Ii]nvoke|[Cc]ommand|[Mm]ain|[Rr]un|[Cc]li|CLI)\w*\([^"'()]{0,80}"""
    r"""["'](\w[\w: -]*)["'](?:,\s*["']([\w:-]+)["'])?"""
)
# pytest.raises, self.assertRaises, assertThrows, expect(...).toThrow
_EXPECTS_ERROR = r"[Rr]aises|Throw"
# parametrize("code", EXAMPLES): the cases are not written out there.
_PARAMETRIZED = r"""parametrize\(\s*(?:"[^"]*"|'[^']*'|\([^)]*\)|\[[^\]]*\]),\s*[A-Za-z_]"""
# The same with a parameter that is called a file or a case; or a loop over a folder.
_OVER_A_CORPUS = (
    r"""parametrize\(\s*["']\w*(?:file|case|example|sample)\w*["'],\s*[A-Za-z_]"""
    r"|for \w+ in [^\n]*(?:glob|listdir|iterdir)\("
)


class TestPlace(IntEnum):
    """Where a test has a word, the most telling first."""

    NAME = 0
    SUITE = 1
    PATH = 2
    BODY = 3


_TEXTS = pl.List(pl.String)
_SCHEMA = pl.Schema(
    {
        "path": pl.String(),
        "symbol_id": pl.String(),
        **dict.fromkeys(["expects_error", "is_parametrized", "runs_a_corpus"], pl.Boolean()),
        "urls": _TEXTS,
        "commands": _TEXTS,
        "set_up": _TEXTS,  # its chunks that speak of fixtures, or generate cases
        "words": pl.List(pl.Categorical),  # of a test, each once
        "places": pl.List(pl.UInt8),  # the best in which it has each
    }
)


def find_clues(tables: Tables) -> pl.DataFrame:
    """A row for each symbol in test code that gives any."""
    test_files = tables["files"].filter("is_test")["path"].implode()
    symbols = tables["c1_symbol_catalog"]
    in_tests = symbols.filter(pl.col("is_test") | pl.col("path").is_in(test_files))
    if in_tests.is_empty():
        return _SCHEMA.to_frame()
    chunks = tables["c0_source_chunks"].join(in_tests, on="symbol_id", how="semi")
    chunks = chunks.sort("path", "start_line")
    found = _in_text(chunks).join(
        _words(symbols, chunks), on="symbol_id", how="full", coalesce=True
    )
    rows = (
        in_tests.select("path", "symbol_id").join(found, on="symbol_id").sort("path", "symbol_id")
    )
    return rows.select(pl.col(name).cast(dtype) for name, dtype in _SCHEMA.items())


def _in_text(chunks: pl.DataFrame) -> pl.DataFrame:
    text = pl.col("text")
    flags = {
        "expects_error": text.str.contains(_EXPECTS_ERROR),
        "is_parametrized": text.str.contains(_PARAMETRIZED),
        "runs_a_corpus": text.str.contains(_OVER_A_CORPUS),
    }
    matches = {
        "urls": pl.when(text.str.contains(_START_OF_URL)).then(text).str.extract_all(URL),
        "commands": text.str.extract_all(COMMAND),
    }
    set_up = pl.when(text.str.contains("fixture|metafunc")).then(text)
    return (
        chunks.select("symbol_id", **flags, **matches, set_up=set_up)
        .group_by("symbol_id")
        .agg(
            pl.col(flags).any(),
            pl.col(matches).list.explode(empty_as_null=False).drop_nulls(),
            pl.col("set_up").drop_nulls(),
        )
    )


def _words(symbols: pl.DataFrame, chunks: pl.DataFrame) -> pl.DataFrame:
    suites = symbols.filter(pl.col("kind") != "module").select(parent_id="symbol_id", suite="name")
    bodies = chunks.unique("symbol_id", keep="first").select("symbol_id", "text")
    tests = (
        symbols.filter("is_test")
        .join(suites, on="parent_id", how="left")
        .join(bodies, on="symbol_id", how="left")
        .with_row_index("test")
    )

    def at(place: TestPlace, name: pl.Expr) -> pl.DataFrame:
        return tests.select("test", name=name, place=pl.lit(int(place), pl.UInt8))

    in_body = pl.col("text").str.head(BODY_CHARS).str.extract_all(r"\w{3,}")
    in_bodies = at(TestPlace.BODY, in_body).explode("name", empty_as_null=False)
    # The first folder is the same for every test.
    path = pl.col("path").str.replace_all(r"^[^/]*/|\.\w+$", "")
    names = at(TestPlace.NAME, pl.col("name")), at(TestPlace.SUITE, pl.col("suite"))
    written = pl.concat([*names, at(TestPlace.PATH, path), in_bodies]).drop_nulls()
    stems = written.join(stems_of(written["name"].unique()), on="name").drop("name")
    # A symbol's whole name in the body tells as much as a word in the test's own name.
    wholes = in_bodies.drop_nulls().select(
        "test", place=pl.lit(int(TestPlace.NAME), pl.UInt8), word=WHOLE + pl.col("name")
    )
    return (
        pl.concat([stems, wholes])
        .group_by("test", "word")
        .min()
        .sort("test", "word")
        .group_by("test")
        .agg(words="word", places="place")
        .select("words", "places", symbol_id=pl.lit(tests["symbol_id"]).gather(pl.col("test")))
    )


def stems_of(names: pl.Series) -> pl.DataFrame:
    """Rows of `name` and `word`, each pair once."""
    # A rough cut leaves a tenth as many distinct strings for the exact and slower one.
    rough = names.str.extract_all(r"\p{Lu}*\p{Ll}+|\p{Lu}+|\p{Lo}+")
    pieces = pl.DataFrame({"name": names, "piece": rough}).explode("piece", empty_as_null=False)
    distinct = pieces["piece"].unique()
    stems = pl.Series([" ".join(piece_terms(piece)) for piece in distinct], dtype=pl.String)
    words = pl.DataFrame({"piece": distinct, "word": stems.str.extract_all(r"[^ ]+")})
    return (
        pieces.join(words.explode("word", empty_as_null=False), on="piece").drop("piece").unique()
    )
