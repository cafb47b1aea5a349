-- Each verdict of each sub-intent takes a turn, and so do its losses and gains, so that a rare
-- failure is not drowned by common successes. In a turn the most asked come first, and a hash
-- spreads the rest over the log.
CREATE TEMP TABLE sampled AS
SELECT outcome_id, times, change, coalesce(moved.position, asked.position) AS position
FROM asked
LEFT JOIN moved USING (outcome_id)
ORDER BY
    row_number() OVER (PARTITION BY verdict, sub_intent, change ORDER BY times DESC, outcome_id),
    times DESC, outcome_id
LIMIT $limit
