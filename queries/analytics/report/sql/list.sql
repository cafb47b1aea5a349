WITH tagged AS (
    SELECT question, list([facet, value, times::VARCHAR] ORDER BY facet, place) AS tags
    FROM tags
    SEMI JOIN listed USING (question)
    JOIN groups USING (facet, value)
    GROUP BY question
),
ids AS (
    SELECT question, min_by(query_id, position, $ids) AS ids
    FROM merged
    SEMI JOIN listed USING (question)
    GROUP BY question
)
SELECT row_key, query, times, asked_at, is_detailed, tags, ids
FROM listed
JOIN questions USING (question)
JOIN tagged USING (question)
JOIN ids USING (question)
ORDER BY is_worse DESC, is_detailed DESC, times DESC, question
