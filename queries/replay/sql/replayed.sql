CREATE VIEW remembered AS FROM read_parquet(getvariable('remembered_files'), hive_partitioning = false);

-- Where a file ended is remembered as the key 'end <number of the run> <digest of its rows>'.
CREATE TABLE known_ends AS
SELECT split_part(row_key, ' ', 2)::INTEGER AS run_number, split_part(row_key, ' ', 3) AS so_far
FROM remembered
WHERE starts_with(row_key, 'end ')
QUALIFY run_number = max(run_number) OVER ();

CREATE TABLE unmarked_rows AS
WITH numbered AS (
    SELECT
        row_key, source, row_number() OVER (PARTITION BY source ORDER BY position) AS number,
        concat_ws(chr(31), query, repo, conversation_id, "user") AS content
    FROM log_rows
    WHERE asked_at IS NULL AND NOT has_id
)
SELECT
    row_key, source, number,
    bit_xor(md5_number_lower(concat(number, ' ', content)))
        OVER (PARTITION BY source ORDER BY number)::VARCHAR AS so_far
FROM numbered;

INSERT INTO replayed
SELECT row_key FROM remembered
-- A schedule that began under an earlier release has no ends yet, and goes by keys once more.
WHERE row_key NOT IN (SELECT row_key FROM unmarked_rows) OR NOT EXISTS (FROM known_ends)
UNION ALL
SELECT row_key FROM unmarked_rows
QUALIFY number <= max(CASE WHEN so_far IN (SELECT so_far FROM known_ends) THEN number END)
    OVER (PARTITION BY source);
