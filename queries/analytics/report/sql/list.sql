WITH tagged AS (
    SELECT question, list([facet, value, times::VARCHAR] ORDER BY facet, place) AS tags
    FROM tags
    SEMI JOIN listed USING (question)
    JOIN groups USING (facet, value)
    GROUP BY question
),
ids AS (
    SELECT question, list(query_id ORDER BY position) AS ids
    FROM (
        FROM merged
        SEMI JOIN listed USING (question)
        QUALIFY row_number() OVER (PARTITION BY question ORDER BY position) <= $ids
    )
    GROUP BY question
)
SELECT row_key, query, times, asked_at, is_detailed, tags, ids
FROM listed
JOIN questions USING (question)
JOIN tagged USING (question)
JOIN ids USING (question)
ORDER BY is_worse DESC, is_detailed DESC, times DESC, question
