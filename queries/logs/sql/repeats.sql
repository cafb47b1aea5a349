-- One row for each question that is identical to an earlier one, with how many came before it.
SELECT position, row_number() OVER (PARTITION BY content, asked_at ORDER BY position) - 1 AS earlier
FROM identities
QUALIFY earlier > 0
ORDER BY position
