DELETE FROM internal.snapshots WHERE snapshot_id = ? AND indexed_at = ?
