-- A row's own repository wins over the one given for the whole log. One with neither is asked of all.
CREATE VIEW at_heads AS
SELECT
    l.* REPLACE (coalesce(s.repo, l.repo, getvariable('repo')::VARCHAR) AS repo),
    CASE
        WHEN l.repo IS NOT NULL THEN 'log'
        WHEN getvariable('repo') IS NOT NULL THEN 'flag'
    END AS repo_source,
    h.snapshot_id,
    NULL::TIMESTAMP AS moment,
    h.snapshot_id IS NOT NULL OR l.repo IS NULL OR getvariable('route_only') AS is_known
FROM log_rows AS l
LEFT JOIN repo_spellings AS s ON s.spelling = l.repo
LEFT JOIN heads AS h ON h.repo = coalesce(s.repo, l.repo, getvariable('repo')::VARCHAR);

CREATE VIEW placed AS FROM at_heads WHERE is_known;

CREATE VIEW unplaced AS FROM at_heads WHERE NOT is_known;
