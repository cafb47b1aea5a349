-- The labelled paths that no indexed file has or had. With nothing indexed, none can be checked.
SELECT DISTINCT regexp_replace(entry, ':\d+(-\d+)?$', '') AS path
FROM (SELECT unnest($entries::VARCHAR[]) AS entry)
WHERE EXISTS (FROM repositories)
EXCEPT
SELECT path FROM history.files
ORDER BY path
