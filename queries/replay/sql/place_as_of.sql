-- The first snapshot also answers for the time before it; the head, for rows without a time.
INSERT INTO timeline
SELECT repo, '-infinity', arg_min(snapshot_id, since) FROM timeline GROUP BY repo;

CREATE OR REPLACE VIEW placed AS
SELECT l.* REPLACE (coalesce(t.snapshot_id, l.snapshot_id) AS snapshot_id)
FROM at_heads AS l
ASOF LEFT JOIN timeline AS t ON t.repo = l.repo AND l.asked_at >= t.since
WHERE l.snapshot_id IS NOT NULL OR getvariable('route_only');
