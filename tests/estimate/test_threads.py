import os
import threading
import time

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

from core.estimate.numerics.runtime import allowing_threads, in_parallel, usable_cores


def threads_used():
    return set(in_parallel(lambda _: threading.get_ident(), range(4)))


@pytest.fixture
def two_threads(monkeypatch):
    if usable_cores(2) < 2:
        pytest.skip("It needs two cores.")
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    with threadpool_limits(2):
        assert threading.get_ident() not in threads_used()
        yield


def test_chunks_run_at_once_and_come_back_in_order():
    together = threading.Barrier(3, timeout=20)
    shares = []

    def square(number):
        together.wait()
        return number**2

    with allowing_threads(lambda: 3):
        assert in_parallel(square, range(3), shares.append) == [0, 1, 4]
    assert shares == [1 / 3, 2 / 3, 1]


def test_a_chunk_starts_no_more_threads_and_keeps_numpys_error_state():
    with allowing_threads(lambda: 2), np.errstate(divide="raise"):
        found = in_parallel(lambda _: (threads_used() == {threading.get_ident()}, np.geterr()["divide"]), range(2))
    assert found == [(True, "raise")] * 2


def test_cancelling_leaves_the_other_chunks_undone():
    begun = []

    def cancel(_share):
        raise InterruptedError

    with allowing_threads(lambda: 2), pytest.raises(InterruptedError):
        in_parallel(lambda chunk: (begun.append(chunk), time.sleep(0.02)), range(500), cancel)
    assert len(begun) < 500


def test_a_variable_can_ask_for_one_thread(two_threads, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    assert threads_used() == {threading.get_ident()}


def test_a_limit_on_blas_holds_too(two_threads):
    with threadpool_limits(1):
        assert threads_used() == {threading.get_ident()}


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="Only Linux has it.")
def test_a_process_that_is_tied_to_one_core_uses_one_thread(two_threads):
    cores = os.sched_getaffinity(0)
    try:
        os.sched_setaffinity(0, [min(cores)])
        assert threads_used() == {threading.get_ident()}
    finally:
        os.sched_setaffinity(0, cores)
