SELECT
    (SELECT count(feedback) FROM chosen) AS rated,
    (SELECT count(DISTINCT number) FROM chosen_claims WHERE is_false) AS with_false_claims
