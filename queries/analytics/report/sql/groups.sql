-- The values that the page shows of each facet, in order, and how many the facet has in all.
CREATE TEMP TABLE groups AS
SELECT
    facet, value,
    arg_min(label, question) AS label,
    arg_min(note, question) AS note,
    count(*) OVER (PARTITION BY facet) AS values_in_all,
    row_number() OVER (
        PARTITION BY facet ORDER BY max(rank) DESC, sum(times) DESC, min(question), value
    ) AS place
FROM tags
JOIN (SELECT unnest($facets) AS facet, unnest($tops) AS top) USING (facet)
GROUP BY facet, value, top
QUALIFY place <= top OR top IS NULL
