WITH endings AS (
    SELECT source, max(position) AS position
    FROM marked
    WHERE end_mark IN (FROM remembered)
    GROUP BY source
)
SELECT row_key
FROM marked
JOIN endings USING (source)
-- The text must be known too, for a log that puts its new rows first.
WHERE marked.position <= endings.position AND text_mark IN (FROM remembered)
UNION ALL
SELECT row_key
FROM remembered
-- A schedule of the first release has no endings yet, and only its keys to go by.
WHERE row_key NOT IN (SELECT row_key FROM marked)
    OR NOT EXISTS (FROM remembered AS known WHERE known.row_key LIKE 'end:%')
