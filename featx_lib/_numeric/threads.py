"""The one threading helper: fixed chunks on a plain thread pool, combined in a fixed order.

Chunks depend on the size of the job and never on the number of threads, so neither do results.
"""

import itertools
import multiprocessing
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from functools import cache
from typing import Any

import joblib
import scipy.linalg  # noqa: F401  (loads SciPy's own BLAS before threadpoolctl looks for it)
from threadpoolctl import OpenBLASController, ThreadpoolController

# joblib's and Dask's workers set the last two to their share of the cores.
_LIMITS = ("FEATX_NUM_THREADS", "NUMBA_NUM_THREADS", "OMP_NUM_THREADS")

_cpu_count = cache(joblib.cpu_count)
_blas = cache(lambda: ThreadpoolController().select(user_api="blas"))


class _Shared:
    """What all callers in one process share."""

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self.lock = threading.Lock()
        self.pool = ThreadPoolExecutor(max(_cpu_count(), 2), thread_name_prefix="featx")
        self.busy_threads = 0
        self.blas_holders = 0
        self.blas_limit: Any = None


_shared = _Shared()
if hasattr(os, "register_at_fork"):
    # A forked child inherits the pool but none of its threads.
    os.register_at_fork(after_in_child=_shared.reset)


def thread_count() -> int:
    """Return how many threads kernels may use in this process."""
    for name in _LIMITS:
        if value := os.environ.get(name, "").partition(",")[0].strip():
            if not value.isdigit() or int(value) < 1:
                raise ValueError(f"{name} is {value!r}. Set it to a whole number of at least 1.")
            return int(value)
    # A pool's worker has siblings on the other cores.
    return 1 if multiprocessing.parent_process() else _cpu_count()


@contextmanager
def single_blas_thread() -> Iterator[None]:
    """Hold BLAS to one thread; also a decorator, for a whole ``fit``.

    Its threads would fight the kernels', and their number changes the last bits of a result.
    """
    with _shared.lock:
        if _shared.blas_holders == 0:
            with _control_of_blas():
                _shared.blas_limit = _blas().limit(limits=1)
        _shared.blas_holders += 1
    try:
        yield
    finally:
        with _shared.lock:
            _shared.blas_holders -= 1
            if _shared.blas_holders == 0:
                with _control_of_blas():
                    _shared.blas_limit.restore_original_limits()


@contextmanager
def _control_of_blas() -> Iterator[None]:
    """Let this thread change the limit: threadpoolctl 3.8 obeys only the first thread that did."""
    release = getattr(OpenBLASController, "clear_controlling_thread", lambda force: None)
    release(force=True)
    try:
        yield
    finally:
        release(force=True)


def row_chunks(n_rows: int, size: int) -> list[slice]:
    """Cut ``range(n_rows)`` into near-equal slices of at most `size` rows."""
    count = max(1, -(-n_rows // max(1, size)))
    return [slice(n_rows * i // count, n_rows * (i + 1) // count) for i in range(count)]


def map_chunks[Chunk, Result](
    work: Callable[[Chunk], Result], chunks: Sequence[Chunk]
) -> list[Result]:
    """Return ``[work(chunk) for chunk in chunks]``, computed on the threads that are free.

    `work` should spend its time in a kernel or in BLAS, which release the GIL. Ctrl-C takes effect
    between chunks, so a chunk should last from about 0.2 ms to a second.
    """
    results: list[Any] = [None] * len(chunks)
    tickets = itertools.count()
    abandoned = False

    def drain() -> None:
        nonlocal abandoned
        try:
            while not abandoned and (index := next(tickets)) < len(chunks):
                results[index] = work(chunks[index])
        except BaseException:
            abandoned = True
            raise

    with single_blas_thread(), _free_threads(len(chunks)) as n_threads:
        helpers = [_shared.pool.submit(drain) for _ in range(n_threads - 1)]
        try:
            drain()
        finally:
            started = [helper for helper in helpers if not helper.cancel()]
            wait(started)
        for helper in started:
            helper.result()
    return results


@contextmanager
def _free_threads(wanted: int) -> Iterator[int]:
    """Reserve the caller's thread, and more while concurrent callers leave cores idle."""
    allowed = thread_count()
    with _shared.lock:
        granted = max(1, min(wanted, allowed - _shared.busy_threads))
        _shared.busy_threads += granted
    try:
        yield granted
    finally:
        with _shared.lock:
            _shared.busy_threads -= granted
