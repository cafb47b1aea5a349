"""How jobs are shared among worker processes."""

import gc
import os
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from opora.flows.engines import local
from opora.flows.engines.workers import Stretches, Workers
from opora.layers.core.errors import TransientError
from tests.support import SAMPLE

FIXTURES = Path(__file__).parents[1] / "layers"


@pytest.fixture
def workers():
    started = Workers(2)
    yield started
    started.stop()


@given(st.integers(0, 40), st.integers(1, 6), st.randoms())
def test_each_job_is_dealt_once_whoever_asks(jobs, count, random):
    stretches = Stretches(jobs, count)
    dealt = [stretches.next_for(random.randrange(count)) for _ in range(jobs + 1)]
    assert dealt.pop() is None
    assert sorted(dealt) == list(range(jobs))


def test_a_worker_takes_neighbours_and_then_helps_from_the_far_end():
    stretches = Stretches(6, 2)
    assert stretches.next_for(1) == 3
    assert [stretches.next_for(0) for _ in range(5)] == [0, 1, 2, 5, 4]


def test_results_keep_the_order_of_the_jobs(workers):
    finished = []
    assert workers.map(abs, range(-5, 0), lambda: finished.append(1)) == [5, 4, 3, 2, 1]
    assert len(finished) == 5
    assert workers.map(abs, [], finished.clear) == []


def test_a_step_s_error_reaches_the_caller(workers):
    with pytest.raises(ValueError, match="seven"):
        workers.map(int, ["1", "seven"], lambda: None)
    assert workers.run(int, "7") == 7


def test_a_dead_worker_is_a_fault_that_may_clear(workers):
    with pytest.raises(TransientError, match="a worker process died"):
        workers.map(os._exit, [1], lambda: None)


@pytest.mark.parametrize(
    "command",
    [
        ("index", FIXTURES / "semantics/fixtures"),
        ("index", FIXTURES / "documents/fixtures/shop"),
        ("replay", SAMPLE / "questions.jsonl"),
    ],
    ids=["code", "documents", "questions"],
)
def test_steps_for_each_shard_leave_no_cycles(sample, monkeypatch, command):
    """Workers run without the collector, so cycles would grow with the repository or the log."""
    run_step, garbage = local.run_step, []

    def run_and_collect(step, job):
        # An earlier step's cycles can take two passes: some hang on structs that are not tracked.
        while gc.collect():
            pass
        gc.disable()
        try:
            return run_step(step, job)
        finally:
            if step.__name__.endswith("_shard"):
                garbage.append(gc.collect())
            gc.enable()

    # Imports and first uses leave some, once.
    sample(*command, *(["--name", "first"] if command[0] == "index" else []))
    monkeypatch.setattr(local, "run_step", run_and_collect)
    sample(*command)
    assert garbage
    assert not any(garbage)
