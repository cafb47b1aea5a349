INSERT INTO internal.snapshots VALUES (
    $snapshot_id, $repo, $ref, $commit, $committed_at, $indexed_at, $current_from,
    $extractor_version, $files, $parsed_files
)
