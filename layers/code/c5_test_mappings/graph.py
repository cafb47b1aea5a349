"""The steps from one node to another, each with the chance that running one runs the other."""

import polars as pl

from opora.layers.code.c5_test_mappings.chains import BY_MEMBERSHIP, BY_NAME, BY_REQUEST
from opora.layers.code.c5_test_mappings.fixtures import implied_fixtures
from opora.layers.code.c5_test_mappings.nodes import IS_CLASS, IS_FUNCTION, Nodes
from opora.layers.code.c5_test_mappings.requests import requested_handlers
from opora.layers.core.reads import among, distinct, ends_in, holds, is_null, read
from opora.layers.core.table import Tables
from opora.layers.syntax.registry import languages

CERTAIN = 0.95
CONDITIONAL = 0.6  # for each branch around a call, up to two
OVERRIDDEN = 0.7  # a call may run an override in place of the method that it names
OVERRIDE = 0.6  # less for each further override of the same method
PROPERTY = 0.8
REFERENCE = 0.35  # a function or class that is passed on, not called
REFERENCE_IN_TEST = 0.7
FIXTURE = 0.6  # it runs, but to prepare the test rather than to be tested
IMPLIED_FIXTURE = 0.3  # and the test does not even use its value
SUITE = 0.8  # a test's class, which leads on to its set-up and its bases
INNER = 0.7  # a function defined within a function
MEMBER = 0.15  # a method of a class that is used
UNCALLED_MEMBER = 0.3  # one that no code names must be found at run time, as `visit_x` is
OWNER = 0.6  # a method runs, so there is an object of its class
SUBCLASS = 0.5  # or of a subclass, as with plugins; less for each further one
NAMESAKE = 0.6  # a call on an untyped value, shared among the methods of that name
NAMESAKE_IN_TEST = 0.8
MAX_NAMESAKES = 6

_C2 = "c2_symbol_relations"
_KIND = pl.col("kind")
_IN_TESTS = pl.col("in_tests")
# A test's own branches and loops are there to be run.
_UNBRANCHED = pl.when(_IN_TESTS).then(1).otherwise(CONDITIONAL ** pl.col("conditions").clip(0, 2))


def find_steps(tables: Tables, nodes: Nodes, test_code: pl.DataFrame) -> pl.DataFrame:
    """Rows of source, target, chance and basis. A pair may repeat. None leads to a test."""
    links = _links(tables, nodes)
    overrides, uses = links.filter(_KIND == "overrides"), links.filter(_KIND != "overrides")
    called = pl.concat([uses.filter(~_IN_TESTS)["target"], overrides["source"]])
    fixtures = implied_fixtures(nodes, test_code)
    requests = requested_handlers(tables, nodes, test_code)
    steps = pl.concat(
        [
            _by_use(nodes, uses, overridden=overrides["target"]),
            _steps(overrides, "target", "source", OVERRIDE / pl.len().over("target").sqrt()),
            _by_name(tables, nodes, overriding=overrides["source"]),
            _by_nesting(nodes),
            _by_membership(nodes, called),
            _by_subclassing(nodes, uses),
            _steps(fixtures, "source", "target", pl.lit(IMPLIED_FIXTURE)),
            _steps(requests, "source", "target", pl.lit(CERTAIN), BY_REQUEST),
        ]
    )
    return steps.drop_nulls().filter(pl.col("target") >= nodes.test_count)


def _links(tables: Tables, nodes: Nodes) -> pl.DataFrame:
    columns = "kind", "source_id", "target_id", "resolved_by", "conditions"
    links = read(tables, _C2, *columns, where=~is_null("target_id") & ~among("kind", ["imports"]))
    target = nodes.nodes_of(links["target_id"])
    return (
        _from_nodes(links.drop("target_id"), nodes).with_columns(target=target).drop_nulls("target")
    )


def _from_nodes(relations: pl.DataFrame, nodes: Nodes) -> pl.DataFrame:
    numbered = relations.drop("source_id").with_columns(
        source=nodes.nodes_of(relations["source_id"])
    )
    return numbered.with_columns(nodes.at("source", "in_tests"))


def _steps(
    rows: pl.DataFrame, source: str, target: str, chance: pl.Expr, basis: int = 0
) -> pl.DataFrame:
    columns = {"source": pl.col(source), "target": pl.col(target), "basis": pl.lit(basis)}
    return rows.with_columns(**columns, chance=chance.cast(pl.Float64)).select(*columns, "chance")


def _in_tests_or_not(in_tests: float, elsewhere: float) -> pl.Expr:
    return pl.when(_IN_TESTS).then(in_tests).otherwise(elsewhere)


def _by_use(nodes: Nodes, uses: pl.DataFrame, overridden: pl.Series) -> pl.DataFrame:
    resolved_by = pl.col("resolved_by")
    chance = (
        pl.when(_KIND == "calls")
        .then(CERTAIN * _UNBRANCHED)
        .when(_KIND == "inherits")
        .then(CERTAIN)
        .when(resolved_by == "property")
        .then(_in_tests_or_not(CERTAIN, PROPERTY))
        .when(resolved_by == "injection")
        .then(FIXTURE)
        .otherwise(_in_tests_or_not(REFERENCE_IN_TEST, REFERENCE))
    )
    knows_the_class = resolved_by.is_in(["constructor", "fixture", "super", "class"])
    may_differ = nodes.at("target", pl.col("node").is_in(overridden.implode())) & ~knows_the_class
    return _steps(
        uses, "source", "target", chance * pl.when(may_differ).then(OVERRIDDEN).otherwise(1)
    )


def _by_name(tables: Tables, nodes: Nodes, overriding: pl.Series) -> pl.DataFrame:
    """From `x.refund()`, where C2 has no type for x, to the few methods called `refund`."""
    # A language that declares its types has no common members: there, x is of a library's type.
    untyped = {name: known for name, each in languages().items() if (known := each.common_members)}
    common = [member for members in untyped.values() for member in members()]
    methods = (
        nodes.rows.filter(_KIND == "method", ~_IN_TESTS, pl.col("language").is_in([*untyped]))
        .filter(~pl.col("name").is_in(common), ~pl.col("node").is_in(overriding.implode()))
        .select("name", "language", "node", namesakes=pl.len().over("name", "language"))
        .filter(pl.col("namesakes") <= MAX_NAMESAKES)
    )
    is_import, is_call = (is_null("target_id") & among("kind", [k]) for k in ("imports", "calls"))
    libraries = distinct(tables, _C2, "target_name", is_import).str.split(".").list.first()
    may_be_one = is_call & holds("target_name", ["."]) & ends_in("target_name", methods["name"])
    parts = pl.col("target_name").str.split(".")
    calls = (
        read(tables, _C2, "source_id", "target_name", "conditions", where=may_be_one)
        .filter(~parts.list.first().is_in(libraries.implode()))
        .with_columns(name=parts.list.last())
        .pipe(_from_nodes, nodes)
        .with_columns(nodes.at("source", "language"))
    )
    chance = _in_tests_or_not(NAMESAKE_IN_TEST, NAMESAKE) * _UNBRANCHED / pl.col("namesakes")
    return _steps(calls.join(methods, on=["name", "language"]), "source", "node", chance, BY_NAME)


def _by_nesting(nodes: Nodes) -> pl.DataFrame:
    """A function runs those defined in it; an object, its constructor; a test, its set-up."""
    first = [n for each in languages().values() for n in each.constructors + each.set_up_methods]
    is_named_so = pl.col("name") == nodes.at("parent", "name")  # a constructor of C# or C++
    chance = (
        pl.when(nodes.at("parent", IS_FUNCTION))
        .then(_in_tests_or_not(CERTAIN, INNER))
        .when(nodes.at("parent", IS_CLASS) & (pl.col("name").is_in(first) | is_named_so))
        .then(CERTAIN)
    )
    inward = _steps(nodes.rows.filter(IS_CLASS | IS_FUNCTION), "parent", "node", chance)
    in_suites = nodes.rows.filter("is_test", nodes.at("parent", _KIND != "module"))
    return pl.concat([inward, _steps(in_suites, "node", "parent", pl.lit(SUITE))])


def _by_membership(nodes: Nodes, called: pl.Series) -> pl.DataFrame:
    """An object may have any of its methods called. A suite's helpers are called by name."""
    suites = nodes.rows.filter("is_test")["parent"].implode()
    has_members = IS_CLASS & ~pl.col("node").is_in(suites)
    members = nodes.rows.filter(IS_CLASS | IS_FUNCTION, nodes.at("parent", has_members))
    chance = pl.when(pl.col("node").is_in(called.implode())).then(MEMBER).otherwise(UNCALLED_MEMBER)
    return _steps(members, "parent", "node", chance, BY_MEMBERSHIP)


def _by_subclassing(nodes: Nodes, uses: pl.DataFrame) -> pl.DataFrame:
    """From a base class's method to the plugins that extend the class, which no code names."""
    named = uses.filter(_KIND != "inherits", ~_IN_TESTS)["target"].implode()
    plugins = uses.filter(_KIND == "inherits", ~_IN_TESTS, ~pl.col("source").is_in(named))
    methods = nodes.rows.filter(
        _KIND == "method", pl.col("parent").is_in(plugins["target"].implode())
    )
    chance = SUBCLASS / pl.len().over("target").sqrt()
    return pl.concat(
        [
            _steps(methods, "node", "parent", pl.lit(OWNER), BY_MEMBERSHIP),
            _steps(plugins, "target", "source", chance, BY_MEMBERSHIP),
        ]
    )
