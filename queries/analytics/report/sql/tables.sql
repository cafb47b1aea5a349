-- What a comparison says of each row, as one number; empty with no comparison.
CREATE TEMP TABLE compared (row_key VARCHAR, sides UBIGINT);

-- A question's values of the facets. `times` is its rows, or those of them in a period.
CREATE TEMP TABLE tags (
    question BIGINT, facet VARCHAR, value VARCHAR, times BIGINT,
    label VARCHAR, note VARCHAR, rank DOUBLE
);
