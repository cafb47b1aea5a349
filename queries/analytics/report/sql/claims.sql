FROM claims
WHERE run = $run AND row_key IN (SELECT unnest($keys::VARCHAR[]))
ORDER BY row_key, is_false DESC, number
