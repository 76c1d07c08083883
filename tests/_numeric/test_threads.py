import multiprocessing
import os
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import joblib
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from threadpoolctl import threadpool_info, threadpool_limits

from featx_lib import Sammon
from featx_lib._numeric.threads import map_chunks, row_chunks, single_blas_thread, thread_count

LIMITS = ("FEATX_NUM_THREADS", "NUMBA_NUM_THREADS", "OMP_NUM_THREADS")


@pytest.fixture
def two_threads(monkeypatch):
    monkeypatch.setenv("FEATX_NUM_THREADS", "2")


def threaded_fit(_=None):
    X = np.random.default_rng(0).normal(size=(900, 4))
    return Sammon(tol=1e-2).fit_transform(X)


def blas_threads():
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


@given(st.integers(0, 500), st.integers(1, 60))
def test_chunks_cover_every_row_once(n_rows, size):
    chunks = [range(n_rows)[chunk] for chunk in row_chunks(n_rows, size)]
    assert [row for chunk in chunks for row in chunk] == list(range(n_rows))
    assert max(map(len, chunks)) <= size


def test_two_chunks_run_at_once_and_results_keep_their_order(two_threads):
    both_started = threading.Barrier(2, timeout=30)
    assert map_chunks(lambda i: (both_started.wait(), i)[1], [5, 6]) == [5, 6]


@pytest.mark.parametrize("error", [KeyboardInterrupt, ZeroDivisionError])
def test_an_interruption_abandons_the_remaining_chunks(two_threads, error):
    done = []

    def work(index):
        if index == 3:
            raise error
        time.sleep(0.002)
        done.append(index)

    with pytest.raises(error):
        map_chunks(work, range(1000))
    assert len(done) < 500
    assert map_chunks(abs, [-1, -2, -3]) == [1, 2, 3]


def test_nested_calls_do_not_deadlock(two_threads):
    assert map_chunks(lambda i: sum(map_chunks(abs, [i, i])), range(6)) == [0, 2, 4, 6, 8, 10]


def test_concurrent_callers_get_the_same_bits(two_threads):
    expected = threaded_fit()
    with ThreadPoolExecutor(4) as pool:
        for result in pool.map(threaded_fit, range(4)):
            np.testing.assert_array_equal(result, expected)


def test_a_caller_takes_no_helper_while_the_cores_are_busy(two_threads):
    def threads_used(_):
        return len(set(map_chunks(lambda _: (time.sleep(0.005), threading.get_ident()), range(8))))

    assert map_chunks(threads_used, range(2)) == [1, 1]


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_can_fit(two_threads):
    expected = threaded_fit()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        np.testing.assert_array_equal(pool.apply_async(threaded_fit).get(120), expected)


@pytest.mark.parametrize("backend", ["loky", "multiprocessing"])
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_joblib_workers_share_the_cores(monkeypatch, backend):
    for name in LIMITS:
        monkeypatch.delenv(name, raising=False)
    counts = joblib.Parallel(2, backend=backend)(joblib.delayed(thread_count)() for _ in range(2))
    assert sum(counts) <= max(2, joblib.cpu_count())


def test_blas_gets_its_threads_back_after_an_error():
    with threadpool_limits(2):
        before = blas_threads()
        with pytest.raises(KeyError), single_blas_thread():
            with single_blas_thread():
                pass
            assert blas_threads() <= {1}
            raise KeyError
        assert blas_threads() == before


def test_a_bad_thread_count_is_named(monkeypatch):
    monkeypatch.setenv("FEATX_NUM_THREADS", "many")
    with pytest.raises(ValueError, match="FEATX_NUM_THREADS is 'many'"):
        thread_count()


def test_any_thread_may_hold_blas_and_another_let_it_go():
    with threadpool_limits(2), ThreadPoolExecutor(1) as pool:
        before, hold = blas_threads(), single_blas_thread()
        pool.submit(hold.__enter__).result()
        held = blas_threads()
        hold.__exit__(None, None, None)
        assert (held, blas_threads()) == ({1}, before)
