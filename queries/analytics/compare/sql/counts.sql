SELECT
    count(*) AS compared,
    coalesce((SELECT questions FROM runs WHERE run = $run_a) - compared, 0) AS only_a,
    (SELECT questions FROM runs WHERE run = $run_b) - compared AS only_b
FROM diff_rows
