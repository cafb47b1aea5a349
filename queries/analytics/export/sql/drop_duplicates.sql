-- The first asking is kept. "And its tests?" is a duplicate only when "it" is the same thing too.
CREATE OR REPLACE TEMP TABLE matching AS
SELECT min(position) AS position
FROM results
SEMI JOIN matching USING (position)
WHERE run = $run
GROUP BY md5_number(to_json({
    repo: repo,
    question: rtrim(regexp_replace(lower(query), '\s+', ' ', 'g'), ' ?!.'),
    inherited: [name FOR name IN keyword_hints || path_scope IF lower(name) NOT IN lower(query)]
})::VARCHAR)
