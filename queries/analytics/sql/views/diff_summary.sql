-- One row for each pair of runs and aspect: how many questions changed in it.
SELECT
    run_a, run_b, aspect,
    count(*) AS compared,
    count(*) FILTER (d.changed) AS changed,
    count(*) FILTER (d.changed) / compared AS share
FROM diff_decisions AS d
GROUP BY run_a, run_b, aspect
ORDER BY
    run_a, run_b,
    list_position(['intent', 'sub_intent', 'role', 'agent', 'verdict', 'top_evidence'], aspect)
