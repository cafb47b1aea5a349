-- Each verdict of each sub-intent takes a turn, so a rare failure is not drowned by common
-- successes. Within one, the most asked come first, and a hash spreads the rest over the log.
CREATE TEMP TABLE sampled AS
SELECT outcome_id, times, position
FROM (
    SELECT outcome_id, times, position, row_number() OVER (
        PARTITION BY verdict, sub_intent ORDER BY times DESC, outcome_id
    ) AS turn
    FROM asked
)
ORDER BY turn, times DESC, outcome_id
LIMIT $limit
