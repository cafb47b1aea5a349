-- Questions count as the same when only case, punctuation or what a mask would hide differs.
CREATE TEMP TABLE turns AS
SELECT
    position,
    md5_number_lower('conversation:' || conversation_id) AS conversation,
    md5_number_lower('question:' || regexp_replace(
        replace(lower(query), 'ё', 'е'), '\S+@\S+|(\d[ ().-]{0,3}){8,}|[^\pL\pN]', '', 'g'
    )) AS question
FROM results
WHERE run = $run
