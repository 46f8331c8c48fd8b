import threading

import pytest

from multicue.utils.parallel import open_thread_pool


@pytest.mark.parametrize("threads", [1, 2, 5])
def test_results_are_ordered_and_each_task_runs_once(threads):
    executed_tasks = []
    with open_thread_pool(threads) as workers:
        results = workers.run(lambda task: executed_tasks.append(task) or task * task, range(200))
    assert results == [task * task for task in range(200)]
    assert sorted(executed_tasks) == list(range(200))


def test_calling_thread_executes_tasks():
    barrier = threading.Barrier(3, timeout=30)

    def wait_at_barrier(_):
        barrier.wait()
        return threading.get_ident()

    with open_thread_pool(3) as workers:
        thread_ids = set(workers.run(wait_at_barrier, range(3)))
    assert len(thread_ids) == 3
    assert threading.get_ident() in thread_ids


def test_inline_exception_is_raised_in_task_order():
    first_task_started, second_task_failed = threading.Event(), threading.Event()

    def generate_tasks():
        yield "first"
        assert first_task_started.wait(30)
        yield "second"

    def execute_task(task):
        if task == "second":
            second_task_failed.set()
            raise KeyError(task)
        first_task_started.set()
        return second_task_failed.wait(30)

    with open_thread_pool(2) as workers:
        results = workers.map(execute_task, generate_tasks())
        assert next(results) is True
        with pytest.raises(KeyError, match="second"):
            next(results)
