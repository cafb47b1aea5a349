-- One row for each run and agent that had parts in the coordinator's reports.
SELECT
    run, agent,
    count(*) AS parts,
    count(*) FILTER (status = 'done') AS done,
    count(*) FILTER (status = 'partial') AS partial,
    count(*) FILTER (status = 'no_evidence') AS no_evidence,
    count(fallback_reason) AS taken_over
FROM agent_parts
GROUP BY run, agent
ORDER BY run, parts DESC, agent
