"""Questions that wait for each other at each stage."""

from functools import partial

import pytest

from opora.queries.lockstep import BATCH_SIZE, in_lockstep, start_stage, together


class Doubler:
    def __init__(self):
        self.batches = []

    def double(self, numbers):
        self.batches.append(numbers)
        return [2 * number for number in numbers]

    def repeatedly(self, times):
        number = times
        for _ in range(times):
            number = together(self.double, number)
        return number


def test_one_call_serves_all_that_come_to_it_and_results_keep_their_order():
    doubler = Doubler()
    assert list(in_lockstep(partial(doubler.repeatedly, n) for n in (2, 0, 1))) == [8, 0, 2]
    assert doubler.batches == [(2, 1), (4,)]


def test_a_question_on_its_own_is_a_batch_of_one():
    start_stage("any")
    assert Doubler().repeatedly(3) == 24


def test_those_with_the_same_stage_follow_one_another():
    done = []

    def work(word):
        start_stage(word[0])
        done.append(word)

    list(in_lockstep(partial(work, word) for word in ("ab", "ba", "ac", "bc")))
    assert done == ["ab", "ac", "ba", "bc"]


def test_only_so_many_are_under_way_at_once():
    doubler = Doubler()
    assert set(in_lockstep([partial(doubler.repeatedly, 1)] * (BATCH_SIZE + 1))) == {2}
    assert list(map(len, doubler.batches)) == [BATCH_SIZE, 1]


def test_a_fault_reaches_the_caller_and_the_others_are_unwound():
    unwound = []

    def work(number):
        try:
            start_stage("dividing")
            return 1 / number
        finally:
            unwound.append(number)

    with pytest.raises(ZeroDivisionError):
        list(in_lockstep(partial(work, number) for number in (1, 0, 2)))
    assert unwound == [1, 0, 2]
