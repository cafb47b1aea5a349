SELECT number, layer, path, start_line, end_line, title, score, text, repo
FROM citations
LEFT JOIN cited_texts USING (text_id)
WHERE number BETWEEN $first AND $last
ORDER BY number, rank
