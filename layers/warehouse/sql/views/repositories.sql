-- One row for each repository, with its current snapshot.
SELECT r.repo, r.source, s.snapshot_id, s.ref, s.commit, s.committed_at, s.indexed_at, s.files
FROM internal.repositories AS r
JOIN snapshots AS s ON s.repo = r.repo AND s.is_head
