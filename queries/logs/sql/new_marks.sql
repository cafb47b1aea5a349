SELECT text_mark AS row_key FROM marked
UNION
SELECT end_mark FROM marked WHERE is_last
EXCEPT
FROM remembered
