-- One row for each run with logged answers: how many have a false reference. Reasoning is not checked.
SELECT
    run,
    count(*) AS answers,
    count(*) FILTER (claims > 0) AS with_claims,
    count(*) FILTER (false_claims > 0) AS with_false_claim,
    round(with_false_claim / answers, 3) AS false_share,
    sum(invented)::BIGINT AS invented,
    sum(misplaced)::BIGINT AS misplaced,
    sum(outdated)::BIGINT AS outdated,
    count(*) FILTER (too_long) AS too_long
FROM audited_answers
GROUP BY run
ORDER BY run
