SELECT concat_ws(
    ' ', 'end', (SELECT coalesce(max(run_number), 0) + 1 FROM known_ends), arg_max(so_far, number)
) AS row_key
FROM unmarked_rows
GROUP BY source
