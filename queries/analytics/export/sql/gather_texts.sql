-- `internal.texts` is read once here, not once for each batch. Only inner joins touch it: they
-- stream it, where an outer join may load it whole.
CREATE TEMP TABLE answers AS
SELECT number, text AS answer
FROM internal.texts
JOIN chosen ON text_id = answer_id
ORDER BY number;

CREATE TEMP TABLE models AS
SELECT number, text ->> 'model' AS model
FROM internal.texts
JOIN chosen ON text_id = reply_id
WHERE answer_source NOT IN ('extractive', 'logged')
UNION ALL
SELECT number, logged_model FROM chosen WHERE answer_source = 'logged' AND logged_model IS NOT NULL
ORDER BY number;

CREATE TEMP TABLE citations AS
SELECT number, rank, layer, path, start_line, end_line, title, score, text_id,
    coalesce(cited.repo, chosen.repo) AS repo
FROM chosen
JOIN internal.evidence_lists AS cited USING (evidence_id)
ORDER BY number;

-- As large as the cited part of the repository, however many rows cite it.
CREATE TEMP TABLE cited_texts AS
FROM internal.texts SEMI JOIN citations USING (text_id)
