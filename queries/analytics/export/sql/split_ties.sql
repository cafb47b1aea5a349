CREATE TEMP TABLE ties AS
SELECT DISTINCT greatest(conversation, question) AS high, least(conversation, question) AS low
FROM turns
WHERE conversation <> question;

CREATE TEMP TABLE parents (node UBIGINT, parent UBIGINT)
