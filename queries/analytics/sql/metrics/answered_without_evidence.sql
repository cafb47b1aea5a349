-- One row for each logged answer that asserts something where the gate finds no evidence.
SELECT run, row_key, query_id, query, feedback, claims, false_claims, logged_answer
FROM audited_answers
WHERE verdict = 'insufficient'
    AND sub_intent NOT IN ('ROLL_CALL', 'CHATTER')
    -- The gate misses things too. An answer whose references mostly hold has brought its own.
    AND claims <= 2 * false_claims
    -- To say that there is no such thing, or that one does not know, is to agree with the gate.
    AND (
        false_claims > 0
        OR NOT regexp_matches(
            lower(logged_answer[:200]),
            '^\W*(no|sorry|нет|извините|к сожалению)[ ,.:!]|there.{1,3}s no |there are no '
            || '|(could|can|do|did|does) ?n.?t (find|know|see|have|exist)|not enough'
            || '|не (наш[её]л|нашла|знаю|вижу|могу|удалось|найден|существует)| нет[.,:]'
        )
    )
ORDER BY run, false_claims DESC, feedback NULLS LAST, position
