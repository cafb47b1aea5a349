-- One row for each index that found a change.
SELECT
    s.*,
    s.snapshot_id = r.head_id
        AND s.indexed_at = max(s.indexed_at) OVER (PARTITION BY s.snapshot_id) AS is_head
FROM internal.snapshots AS s
JOIN internal.repositories AS r USING (repo)
