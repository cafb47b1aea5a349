CREATE OR REPLACE TEMP TABLE ties AS
SELECT DISTINCT greatest(one, other) AS high, least(one, other) AS low
FROM (
    SELECT coalesce(h.parent, high) AS one, coalesce(l.parent, low) AS other
    FROM ties
    LEFT JOIN parents AS h ON h.node = high
    LEFT JOIN parents AS l ON l.node = low
)
WHERE one <> other
