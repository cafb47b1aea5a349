-- The rows with no time and no id but their number. Each is marked by its text, and by the ending
-- that its file would have if it stopped there: the last five rows, or all if there are fewer.
CREATE TABLE marked AS
WITH bare AS (
    SELECT
        row_key, source, position,
        md5(concat_ws(chr(31), query, repo, conversation_id, "user", current_file))[:16] AS text
    FROM read_parquet($rows, hive_partitioning = false)
    WHERE asked_at IS NULL AND query_id = position::VARCHAR
)
SELECT
    row_key, source, position,
    'text:' || text AS text_mark,
    'end:' || md5(string_agg(text, '') OVER (in_file ROWS 4 PRECEDING))[:16] AS end_mark,
    lead(position) OVER in_file IS NULL AS is_last
FROM bare
WINDOW in_file AS (PARTITION BY source ORDER BY position)
