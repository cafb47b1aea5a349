-- One row for each pair of runs, aspect, and value before and after: the transition matrices.
SELECT run_a, run_b, aspect, before, after, count(*) AS questions
FROM diff_decisions
WHERE aspect <> 'top_evidence'
GROUP BY run_a, run_b, aspect, before, after
ORDER BY run_a, run_b, aspect, questions DESC, before, after
