"""C5 with what a coverage file measured."""

from pathlib import Path

import polars as pl

from opora.layers.code.c5_test_mappings.coverage_contexts import measured_tests, merge_measured
from opora.layers.code.c5_test_mappings.layer import C5, map_tests
from opora.layers.core.table import Tables


def map_all_tests(tables: Tables, coverage: Path | None) -> pl.DataFrame:
    inferred = map_tests(tables)
    if coverage is None:
        return inferred
    return C5.conform(merge_measured(inferred, measured_tests(coverage, tables), tables))
