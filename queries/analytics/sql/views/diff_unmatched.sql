-- One row for each pair of runs and question that only one of them holds.
SELECT a.run AS run_a, other.run AS run_b, a.run AS only_in, a.row_key, a.query_id, a.query, a.verdict
FROM decisions AS a
CROSS JOIN runs AS other
ANTI JOIN internal.log_rows AS b ON b.run = other.run AND b.row_key = a.row_key
UNION ALL
SELECT other.run, b.run, b.run, b.row_key, b.query_id, b.query, b.verdict
FROM decisions AS b
CROSS JOIN runs AS other
ANTI JOIN internal.log_rows AS a ON a.run = other.run AND a.row_key = b.row_key
