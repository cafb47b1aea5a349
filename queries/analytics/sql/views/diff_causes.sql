-- One row for each pair of runs and input that differs between them.
WITH sides AS (
    SELECT i.run AS run_a, other.run AS run_b, kind, name, value AS before, NULL AS after
    FROM run_inputs AS i, runs AS other
    UNION ALL
    SELECT other.run, i.run, kind, name, NULL, value
    FROM run_inputs AS i, runs AS other
),
inputs AS (
    SELECT run_a, run_b, kind, name, max(before) AS before, max(after) AS after
    FROM sides
    GROUP BY run_a, run_b, kind, name
)
SELECT *
FROM inputs
-- A run that read no snapshot of a repository cannot differ in it.
WHERE CASE WHEN kind = 'snapshot' THEN before <> after ELSE before IS DISTINCT FROM after END
ORDER BY run_a, run_b, kind, name
