DELETE FROM internal.snapshot_parts
WHERE snapshot_id NOT IN (SELECT snapshot_id FROM internal.snapshots)
