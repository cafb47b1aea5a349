-- The distinct unlabelled questions that a label would teach most about: those where the gate is
-- least sure, weighted by how often they are asked and whether users disliked what they were told.
-- Sub-intents take turns, so that one kind of doubt does not fill the list.
WITH asked AS (
    SELECT
        outcome_id,
        arg_min(row_key, position) AS row_key,
        count(*) AS times,
        count(*) FILTER (feedback < 0) AS disliked
    FROM internal.labelled_rows
    WHERE run = $run
    GROUP BY outcome_id
    HAVING NOT bool_or(
        CASE WHEN $route_only THEN expected_sub_intent IS NOT NULL
        ELSE expected_verdict IS NOT NULL OR coalesce(len(expected_paths), 0) > 0 END
    )
),
weighed AS (
    SELECT
        *,
        coalesce(p_right, confidence) AS estimate,
        (0.05 + 4 * estimate * (1 - estimate)) * (1 + ln(times) + ln(1 + disliked)) AS worth
    FROM asked
    JOIN internal.outcomes USING (outcome_id)
    WHERE sub_intent NOT IN ('CHATTER', 'CHANGE_CODE', 'ROLL_CALL', 'ANALYZE_IDEA') OR $route_only
),
chosen AS (
    SELECT *, CASE
        WHEN $at_random THEN md5_number_lower(row_key)::DOUBLE
        ELSE worth / sqrt(row_number() OVER (PARTITION BY sub_intent ORDER BY worth DESC, row_key))
    END AS priority
    FROM weighed
    ORDER BY priority DESC, row_key
    LIMIT $limit
)
SELECT
    row_key, query, sub_intent, verdict, round(p_right, 2) AS p_right, times, disliked,
    (
        SELECT string_agg(path || ':' || start_line || '-' || end_line, '; ' ORDER BY rank)
        FROM internal.evidence_lists AS e
        WHERE e.evidence_id = chosen.evidence_id AND rank <= 3
    ) AS cited
    {blanks}
FROM chosen
ORDER BY priority DESC, row_key
