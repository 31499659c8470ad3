import threading

import pytest

from sdm_evaluator.core.feedback import Cancelled, no_progress
from sdm_evaluator.core.threads import each_in_threads, meanwhile, stop_if_cancelled


def threads_used(_item):
    with meanwhile(lambda _report: threading.get_ident()) as beside:
        inner = each_in_threads(lambda _item: threading.get_ident(), range(3), 1, no_progress)
        return {beside(), *inner} - {threading.get_ident()}


@pytest.mark.parametrize(
    ("cores", "items", "starts_more"), [(2, 4, False), (2, 1, True), (8, 4, True)]
)
def test_work_within_work_starts_threads_only_if_a_core_is_free(
    monkeypatch, cores, items, starts_more
):
    monkeypatch.setattr("os.cpu_count", lambda: cores)
    found = each_in_threads(threads_used, range(items), 1, no_progress)
    assert list(map(bool, found)) == [starts_more] * items


def test_work_within_work_is_cancelled_with_it(monkeypatch):
    monkeypatch.setattr("os.cpu_count", lambda: 2)
    begun, finished = threading.Event(), []

    def step(_item):
        begun.set()
        threading.Event().wait(0.01)

    def work(item):
        each_in_threads(step, range(1000), 1, lambda _share: stop_if_cancelled())
        finished.append(item)

    def cancel(_share):
        if begun.is_set():
            raise Cancelled

    with pytest.raises(Cancelled):
        each_in_threads(work, range(2), 1, cancel)
    assert not finished
