-- One row for each pair of runs and measure: gains, losses, and the change with its 95% interval.
WITH counts AS (
    SELECT
        run_a, run_b, measure,
        count(*) AS compared,
        count(*) FILTER (good_a) / compared AS before,
        count(*) FILTER (good_b) / compared AS after,
        count(*) FILTER (s.gained) AS gained,
        count(*) FILTER (s.lost) AS lost,
        count(*) FILTER (s.unjudged) AS unjudged,
        -- More sufficient verdicts need not be gains, so the change has counts of its own.
        count(*) FILTER (good_b AND NOT good_a) AS up,
        count(*) FILTER (good_a AND NOT good_b) AS down
    FROM diff_scores AS s
    GROUP BY run_a, run_b, measure
),
-- Bonett and Price's interval for paired proportions. Its one added gain and one added loss keep
-- it honest when few questions changed, where the plain Wald interval shrinks to nothing.
intervals AS (
    SELECT
        *,
        (up - down) / (compared + 2) AS centre,
        1.96 * sqrt(((up + down + 2) / (compared + 2) - centre ^ 2) / (compared + 2)) AS margin
    FROM counts
)
SELECT
    * EXCLUDE (centre, margin, up, down, unjudged),
    (up - down) / compared AS change,
    greatest(centre - margin, -1) AS change_low,
    least(centre + margin, 1) AS change_high,
    unjudged
FROM intervals
ORDER BY
    run_a, run_b,
    list_position(['sufficient', 'no_wrong_answer', 'verdict', 'sub_intent', 'role', 'paths'], measure)
