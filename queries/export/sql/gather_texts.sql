-- `internal.texts` is read once here, not once for each batch.
CREATE TEMP TABLE answers AS
SELECT number, answer.text AS answer, TRY_CAST(reply.text AS JSON) ->> 'model' AS model
FROM chosen
JOIN internal.texts AS answer ON answer.text_id = answer_id
LEFT JOIN internal.texts AS reply ON reply.text_id = if(answer_source <> 'extractive', reply_id, NULL)
ORDER BY number;

CREATE TEMP TABLE citations AS
SELECT number, rank, layer, path, start_line, end_line, title, score, text_id
FROM chosen
JOIN internal.evidence_lists USING (evidence_id)
ORDER BY number;

-- As large as the cited part of the repository, however many rows cite it.
CREATE TEMP TABLE cited_texts AS
FROM internal.texts SEMI JOIN citations USING (text_id)
