-- Commits with the same files share a snapshot: take the last one that the run could have read.
CREATE TEMP TABLE commits AS
SELECT snapshot_id, s.repo, first(commit ORDER BY indexed_at > $finished_at, indexed_at DESC) AS commit
FROM internal.snapshots AS s
SEMI JOIN chosen USING (snapshot_id)
GROUP BY ALL
