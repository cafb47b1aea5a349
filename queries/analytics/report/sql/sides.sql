-- What the two sides decided of each listed question that a comparison says has changed.
SELECT d.*
FROM diff_rows AS d
SEMI JOIN (
    FROM questions
    SEMI JOIN listed USING (question)
    SEMI JOIN (FROM tags WHERE facet IN ('change', 'differs')) USING (question)
) USING (row_key)
