-- A row's own repository wins over the one given for the whole log.
CREATE VIEW at_heads AS
SELECT
    l.* REPLACE (coalesce(l.repo, getvariable('repo')::VARCHAR) AS repo),
    CASE
        WHEN l.repo IS NOT NULL THEN 'log'
        WHEN getvariable('repo') IS NOT NULL THEN 'flag'
    END AS repo_source,
    h.snapshot_id
FROM log_rows AS l
LEFT JOIN heads AS h ON h.repo = coalesce(l.repo, getvariable('repo')::VARCHAR);

CREATE VIEW placed AS FROM at_heads WHERE snapshot_id IS NOT NULL OR getvariable('route_only');

CREATE VIEW unplaced AS FROM at_heads WHERE snapshot_id IS NULL AND NOT getvariable('route_only');
