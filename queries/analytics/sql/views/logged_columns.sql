-- One row for each run and kind of decision that its log recorded under a common name.
WITH names (aspect, pattern) AS (
    VALUES
        ('intent', 'intent|route|интент|намерение|маршрут'),
        ('sub_intent', 'subintent|подинтент'),
        ('role', 'role|роль'),
        ('agent', '(selected)?agent(name|id)?|агент'),
        ('verdict', '(gate)?verdict|вердикт'),
        ('top_evidence', 'top(evidence|path|file)|cited(path|file)')
),
columns AS (
    SELECT DISTINCT run, unnest(json_keys(extra)) AS name FROM internal.log_rows
)
SELECT
    run, aspect,
    min(name) AS name,
    '/' || replace(replace(min(name), '~', '~0'), '/', '~1') AS pointer
FROM columns
JOIN names ON regexp_full_match(
    regexp_replace(lower(name), '[^\pL\pN]', '', 'g'),
    '(old|prev|previous|logged|original|legacy|predicted|routed|prod|стар(ый|ая|ое)|прежн(ий|яя|ее))?'
        || '(router)?(' || pattern || ')'
)
GROUP BY run, aspect
