"""Sharing work between a few threads. numpy, GDAL and GEOS all release Python's lock."""

from __future__ import annotations

import ctypes
import os
import sys
import threading
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import copy_context
from functools import cache
from typing import Callable, TypeVar

from .feedback import Cancelled, Progress

Item = TypeVar("Item")
Result = TypeVar("Result")
MOST_THREADS = 4
SECONDS_BETWEEN_REPORTS = 0.2

_this_thread = threading.local()


def in_threads(
    work: Callable[[Item], Result],
    items: Sequence[Item],
    collect: Callable[[Item, Result], object],
    progress: Progress,
    most_threads: int = MOST_THREADS,
) -> None:
    """Do the work on each item in threads, with few results ever waiting.

    `collect` takes the results on the caller's thread, in order. The work has the caller's
    language.
    """
    progress(0.0)
    if _are_cores_taken():
        for done, item in enumerate(items):
            collect(item, work(item))
            progress((done + 1) / len(items))
        return
    threads = max(1, min(MOST_THREADS, os.cpu_count() or 1, most_threads))
    pending: deque[Future[Result]] = deque()
    ended = threading.Event()
    takes_cores = min(threads, len(items)) >= (os.cpu_count() or 1)
    pool = ThreadPoolExecutor(threads, initializer=_begin, initargs=(ended, takes_cores))
    try:
        for done, item in enumerate(items):
            ahead = items[done + len(pending) : done + 2 * threads]
            pending.extend(pool.submit(copy_context().run, work, later) for later in ahead)
            while not wait([pending[0]], SECONDS_BETWEEN_REPORTS).done:
                progress(done / len(items))
            collect(item, pending.popleft().result())
            progress((done + 1) / len(items))
    finally:
        ended.set()
        pool.shutdown(cancel_futures=True)


def each_in_threads(
    work: Callable[[Item], Result], items: Sequence[Item], at_a_time: int, progress: Progress
) -> list[Result]:
    """Return the work's result on each item. A thread takes them `at_a_time`."""
    batches = [items[at : at + at_a_time] for at in range(0, len(items), at_a_time)]
    results: list[Result] = []
    in_threads(
        lambda batch: list(map(work, batch)),
        batches,
        lambda batch, done: results.extend(done),
        progress,
    )
    return results


def cancellable(work: Callable[[], Result], progress: Progress) -> Result:
    """Do long work that reports no progress, and that only `stop_if_cancelled` can interrupt."""
    return each_in_threads(lambda _item: work(), [None], 1, progress)[0]


@contextmanager
def meanwhile(work: Callable[[Progress], Result]) -> Iterator[Callable[[], Result]]:
    """Do a short piece of work on another thread, and give a function that waits for its result.

    The work's progress is not shown. It only cancels the work once the block is left.
    """
    if _are_cores_taken():
        yield cache(lambda: work(lambda _share: stop_if_cancelled()))
        return
    ended = threading.Event()
    with ThreadPoolExecutor(1, initializer=_begin, initargs=(ended, False)) as pool:
        try:
            yield pool.submit(copy_context().run, work, lambda _share: stop_if_cancelled()).result
        finally:
            ended.set()


def give_back_memory() -> None:
    """Return freed memory to the system, which Windows and macOS do unasked.

    Linux's C library keeps it for the thread that freed it, so one step's peak adds to the next.
    """
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


def stop_if_cancelled() -> None:
    """Raise `Cancelled` in long work on one of these threads, once nobody waits for it."""
    if hasattr(_this_thread, "ended") and _this_thread.ended.is_set():
        raise Cancelled


def _begin(ended: threading.Event, takes_cores: bool) -> None:
    _this_thread.ended, _this_thread.takes_cores = ended, takes_cores


def _are_cores_taken() -> bool:
    """Tell whether this thread's pool fills the machine, so that more would only contend."""
    return getattr(_this_thread, "takes_cores", False)
