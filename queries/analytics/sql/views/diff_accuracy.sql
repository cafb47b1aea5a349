-- One row for each pair of runs and measure: gains, losses, and the change with its 95% interval.
WITH counts AS (
    SELECT
        run_a, run_b, measure,
        count(*) AS compared,
        count(*) FILTER (good_a) / compared AS before,
        count(*) FILTER (good_b) / compared AS after,
        count(*) FILTER (s.gained) AS gained,
        count(*) FILTER (s.lost) AS lost
    FROM diff_scores AS s
    GROUP BY run_a, run_b, measure
),
-- Bonett and Price's interval for paired proportions. Its one added gain and one added loss keep
-- it honest when few questions changed, where the plain Wald interval shrinks to nothing.
intervals AS (
    SELECT
        *,
        (gained - lost) / (compared + 2) AS centre,
        1.96 * sqrt(((gained + lost + 2) / (compared + 2) - centre ^ 2) / (compared + 2)) AS margin
    FROM counts
)
SELECT
    * EXCLUDE (centre, margin),
    (gained - lost) / compared AS change,
    greatest(centre - margin, -1) AS change_low,
    least(centre + margin, 1) AS change_high
FROM intervals
ORDER BY run_a, run_b, list_position(['sufficient', 'sub_intent', 'role', 'paths'], measure)
