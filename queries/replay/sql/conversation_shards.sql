SELECT
    hash(conversation_id) % getvariable('shards') AS shard,
    conversation_id, asked_at, position, query, current_file, repo
FROM at_heads
WHERE conversation_id IS NOT NULL
