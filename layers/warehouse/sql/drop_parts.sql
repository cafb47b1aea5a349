DELETE FROM internal.{layer}
WHERE part_id NOT IN (SELECT part_id FROM internal.snapshot_parts WHERE layer = '{layer}')
