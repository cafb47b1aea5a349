SELECT * EXCLUDE (ordinal, part_id) FROM internal.{layer}
WHERE part_id IN (
    SELECT part_id FROM internal.snapshot_parts WHERE layer = '{layer}' AND snapshot_id = $snapshot
)
ORDER BY path, ordinal
