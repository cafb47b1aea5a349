INSERT INTO tags
WITH found AS (
    SELECT row_key, {value} AS value, {label} AS label, {note} AS note, {rank} AS rank
    FROM {view}
    WHERE {scope} AND {where}
)
SELECT question, $facet, value, times, min(label), min(note), max(rank)
FROM found
JOIN (SELECT question, row_key, times FROM questions) USING (row_key)
WHERE value NOT NULL
GROUP BY question, value, times
