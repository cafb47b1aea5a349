-- One row for each run and repository: the share of logged answers with a false claim.
SELECT
    run, repo,
    count(*) AS answers,
    count(*) FILTER (false_claims > 0) AS with_false_claim,
    round(with_false_claim / answers, 3) AS false_share
FROM audited_answers
GROUP BY ALL
ORDER BY run, with_false_claim DESC, repo
