-- One row for each run and logged model: the share of logged answers with a false claim.
SELECT
    run, logged_model,
    count(*) AS answers,
    count(*) FILTER (false_claims > 0) AS with_false_claim,
    round(with_false_claim / answers, 3) AS false_share
FROM audited_answers
GROUP BY ALL
ORDER BY run, with_false_claim DESC, logged_model
