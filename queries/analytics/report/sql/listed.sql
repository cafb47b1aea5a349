-- The questions in the page, and which of them come with their answers and code.
-- They are dealt round robin from each verdict of each group, so that every figure has some of its
-- questions and a rare failure is not drowned. The most asked come first; a hash spreads the rest.
-- A pinned question is listed whatever its place: it is a loss, or stands behind a gap.
CREATE TEMP TABLE listed AS
WITH turns AS (
    SELECT
        question, q.times,
        row_number() OVER (
            PARTITION BY facet, value, verdict ORDER BY q.times DESC, hash(question)
        ) AS turn,
        whole.facet NOT NULL AS is_pinned,
        (facet, value) = ('change', 'worse') AS is_worse,
        -- A gap is one of dozens in its list, so the broad figures get their code first.
        if(is_pinned, place, 0) AS delay
    FROM tags
    JOIN groups USING (facet, value)
    JOIN (SELECT question, times, verdict FROM questions) AS q USING (question)
    LEFT JOIN (
        SELECT unnest($whole_facets::VARCHAR[]) AS facet, unnest($whole_values::VARCHAR[]) AS value
    ) AS whole USING (facet, value)
),
chosen AS (
    SELECT
        question, times, bool_or(is_pinned) AS is_pinned, bool_or(is_worse) AS is_worse,
        row_number() OVER (ORDER BY min(turn + delay / 10), times DESC, hash(question)) AS place
    FROM turns
    GROUP BY question, times
),
ranked AS (
    SELECT *, row_number() OVER (PARTITION BY is_worse ORDER BY place) AS place_among_like
    FROM chosen
)
SELECT
    question, is_worse,
    -- Losses come first, but leave room for the rest.
    row_number() OVER (
        ORDER BY is_worse AND place_among_like <= ceil($detailed * 2 / 3) DESC, place
    ) <= $detailed AS is_detailed
FROM ranked
QUALIFY is_detailed OR is_pinned OR place <= $sampled
ORDER BY is_detailed DESC, is_worse DESC, place
LIMIT greatest($most, $detailed)
