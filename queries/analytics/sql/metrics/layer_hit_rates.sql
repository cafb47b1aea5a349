-- One row for each run and layer: how often it was read, and how often it had nothing.
WITH asked AS (
    SELECT run, diagnostics_id, count(*) AS questions
    FROM internal.log_rows
    JOIN internal.outcomes USING (outcome_id)
    GROUP BY ALL
),
-- Each distinct report is parsed once, however many rows share it.
reads AS (
    SELECT run, questions, unnest(
        json_transform(TRY_CAST(text AS JSON) -> 'layers', '[{"layer": "VARCHAR", "hits": "INTEGER"}]'),
        recursive := true
    )
    FROM asked
    JOIN internal.texts ON text_id = diagnostics_id
)
SELECT
    run, layer,
    sum(questions)::BIGINT AS reads,
    coalesce(sum(questions) FILTER (hits > 0), 0)::BIGINT AS with_hits,
    coalesce(sum(questions) FILTER (hits = 0), 0)::BIGINT AS empty,
    with_hits / sum(questions) AS hit_rate,
    empty / sum(questions) AS empty_rate
FROM reads
GROUP BY run, layer
ORDER BY run, layer
