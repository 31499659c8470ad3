"""Sharing work between a few threads. numpy, GDAL and GEOS all release Python's lock."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Callable, TypeVar

from .feedback import Progress

Item = TypeVar("Item")
Result = TypeVar("Result")
MOST_THREADS = 4


def in_threads(
    work: Callable[[Item], Result],
    items: Sequence[Item],
    collect: Callable[[Item, Result], object],
    progress: Progress,
    most_threads: int = MOST_THREADS,
) -> None:
    """`collect` runs on the caller's thread, in order, and few results ever wait for it."""
    progress(0.0)
    threads = max(1, min(MOST_THREADS, os.cpu_count() or 1, most_threads))
    pending: deque[Future[Result]] = deque()
    pool = ThreadPoolExecutor(threads)
    try:
        for done, item in enumerate(items):
            ahead = items[done + len(pending) : done + 2 * threads]
            pending.extend(pool.submit(work, later) for later in ahead)
            collect(item, pending.popleft().result())
            progress((done + 1) / len(items))
    finally:
        pool.shutdown(cancel_futures=True)
