-- The first snapshot also answers for the time before it; the head, for rows without a time.
INSERT INTO timeline
SELECT repo, '0001-01-01', arg_min(snapshot_id, since) FROM timeline GROUP BY repo;

-- A row's moment is when any repository last changed, so equal questions between changes stay equal.
CREATE OR REPLACE VIEW placed AS
SELECT l.* REPLACE (coalesce(t.snapshot_id, l.snapshot_id) AS snapshot_id, changes.since AS moment)
FROM at_heads AS l
ASOF LEFT JOIN timeline AS t ON t.repo = l.repo AND l.asked_at >= t.since
ASOF LEFT JOIN (SELECT DISTINCT since FROM timeline) AS changes ON l.asked_at >= changes.since
WHERE l.is_known;
