-- One row for each index that found a change.
SELECT
    s.*,
    s.snapshot_id = r.head_id AND row_number() OVER (
        PARTITION BY s.snapshot_id ORDER BY s.current_from DESC, s.indexed_at DESC
    ) = 1 AS is_head
FROM internal.snapshots AS s
JOIN internal.repositories AS r USING (repo)
