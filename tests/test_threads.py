import threading

import pytest

from novel2graph.threads import map_in_threads, start_task


@pytest.mark.parametrize("thread_count", [1, 2])
def test_task_runs_once_and_in_a_thread_only_if_allowed(monkeypatch, thread_count):
    monkeypatch.setenv("OMP_NUM_THREADS", str(thread_count))
    thread_ids = []
    get_result = start_task(lambda: thread_ids.append(threading.get_ident()) or "value")
    assert get_result() == get_result() == "value"
    assert [each == threading.get_ident() for each in thread_ids] == [thread_count == 1]


@pytest.mark.parametrize("thread_count", [1, 2])
def test_task_error_is_raised_by_the_waiting_call(monkeypatch, thread_count):
    monkeypatch.setenv("OMP_NUM_THREADS", str(thread_count))
    get_result = start_task(lambda: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        get_result()


def test_parallel_map_keeps_the_order_of_items(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    second_item_done = threading.Event()

    def finish_in_reverse(index):
        if index == 1:
            second_item_done.set()
        assert second_item_done.wait(timeout=30)
        return index

    assert list(map_in_threads(finish_in_reverse, [0, 1])) == [0, 1]
