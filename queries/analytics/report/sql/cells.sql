-- Each group's rows, split by the few facets that the page crosses with others.
WITH splits AS (
    SELECT
        question,
        min(value) FILTER (facet = 'verdict') AS verdict,
        min(value) FILTER (facet = 'logged') AS logged,
        min(value) FILTER (facet = 'audit') AS audit,
        min(value) FILTER (facet = 'feedback') AS feedback,
        min(value) FILTER (facet = 'change') AS change,
        min(value) FILTER (facet = 'repo') AS repo
    FROM tags
    GROUP BY question
)
SELECT facet, value, verdict, logged, audit, feedback, change, repo, sum(times)::BIGINT AS times
FROM tags
SEMI JOIN groups USING (facet, value)
JOIN splits USING (question)
GROUP BY ALL
