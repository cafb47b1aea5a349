-- One row for each run and rating: the share of logged answers with a false claim.
SELECT
    run,
    CASE WHEN feedback > 0 THEN 'up' WHEN feedback < 0 THEN 'down' WHEN feedback = 0 THEN 'neutral'
        ELSE 'unrated' END AS thumbs,
    count(*) AS answers,
    count(*) FILTER (false_claims > 0) AS with_false_claim,
    round(with_false_claim / answers, 3) AS false_share
FROM audited_answers
GROUP BY ALL
ORDER BY run, thumbs
