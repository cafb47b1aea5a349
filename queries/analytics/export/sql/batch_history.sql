SELECT number, question, answer
FROM earlier_turns
LEFT JOIN earlier_answers USING (position)
WHERE number BETWEEN $first AND $last
ORDER BY number, turn
