-- Rows that are alike in all but id, asker and time are one question, named by its first position.
CREATE TEMP TABLE merged AS
SELECT
    min(position) OVER (PARTITION BY alike) AS question, position, query_id, period
FROM (
    SELECT
        position, query_id, {period} AS period,
        hash(
            outcome_id, repo, snapshot_id, topic, sign(feedback), sides,
            expected_sub_intent, expected_role, expected_paths, expected_verdict, wrong_paths,
            logged_answer, if(logged_answer NOT NULL, extra ->> 'model', NULL)
        ) AS alike
    FROM (FROM internal.labelled_rows WHERE run = $run)
    LEFT JOIN compared USING (row_key)
)
