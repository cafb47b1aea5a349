-- Each kind of change, with its most asked question as an example.
WITH asked AS (
    SELECT change, reason, count(*) AS times, min(position) AS position
    FROM diff_changes
    GROUP BY change, reason, md5_number_lower(query)
),
kinds AS (
    SELECT
        change, reason, sum(times)::BIGINT AS questions,
        first(position ORDER BY times DESC, position) AS position
    FROM asked
    GROUP BY change, reason
)
SELECT change, reason, questions, query AS example
FROM kinds
JOIN diff_rows USING (position)
ORDER BY list_position(['worse', 'better', 'changed'], change), questions DESC, reason
