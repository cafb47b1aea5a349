from hypothesis import given, settings
from hypothesis import strategies as st

from opora.layers.warehouse.connections import connect
from opora.queries.analytics.export.splitting import choose_test_rows


def split(turns, share):
    """The (conversation, question) pairs of the train side and of the test side."""
    with connect() as db:
        db.execute(
            "CREATE TABLE results AS SELECT 'r' AS run, unnest(range(len($2))) AS position, "
            "unnest($1::VARCHAR[]) AS conversation_id, unnest($2) AS query",
            list(map(list, zip(*turns, strict=True))),
        )
        choose_test_rows(db, "r", share)
        test = {position for (position,) in db.execute("FROM test_rows").fetchall()}
    return [[t for n, t in enumerate(turns) if (n in test) == side] for side in (False, True)]


numbers = st.integers(0, 25).map(str)


@settings(max_examples=12)
@given(st.lists(st.tuples(st.none() | numbers, numbers), min_size=15, max_size=40))
def test_nothing_is_on_both_sides_in_any_order(turns):
    train, test = split(turns, 0.4)

    for column in (0, 1):
        assert {t[column] for t in train} & {t[column] for t in test} <= {None}
    assert split(turns[::-1], 0.4) == [train[::-1], test[::-1]]


def test_the_share_is_met_beside_a_long_chain_of_conversations():
    chain = [(f"c{n}", f"question {n + step}") for n in range(150) for step in (0, 1)]
    alone = [(None, f"alone {n}") for n in range(200)]
    _, test = split(chain + alone, 0.2)

    assert len(test) == 100
    assert set(test) <= set(alone)


def test_a_question_is_the_same_in_any_case_and_once_masked():
    spellings = ("Where is {}? a@example.com", "where is {} b@example.org", "WHERE IS {}")
    train, test = split([(None, s.format(f"x{n}")) for n in range(20) for s in spellings], 0.5)

    def subjects(side):
        return {question.split()[2].strip("?") for _, question in side}

    assert len(subjects(train)) == len(subjects(test)) == 10
