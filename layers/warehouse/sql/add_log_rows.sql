-- A row that named no repository takes the one that its outcome was found in.
INSERT INTO internal.log_rows BY NAME
SELECT $run AS run, COLUMNS('^({columns})$')
FROM (
    SELECT
        r.* REPLACE (
            coalesce(r.repo, l.repo) AS repo,
            coalesce(r.snapshot_id, l.snapshot_id) AS snapshot_id,
            coalesce(r.repo_source, l.repo_source) AS repo_source
        ),
        l.outcome_id,
        t.topic
    FROM read_parquet($rows, hive_partitioning = false) AS r
    JOIN read_parquet($links, hive_partitioning = false) AS l USING (query_key)
    LEFT JOIN read_parquet($topics, hive_partitioning = false) AS t USING (query_key)
)
