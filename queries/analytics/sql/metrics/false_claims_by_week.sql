-- One row for each run and week: the share of logged answers with a false claim.
SELECT
    run, date_trunc('week', asked_at)::DATE AS week,
    count(*) AS answers,
    count(*) FILTER (false_claims > 0) AS with_false_claim,
    round(with_false_claim / answers, 3) AS false_share
FROM audited_answers
GROUP BY ALL
ORDER BY run, week
