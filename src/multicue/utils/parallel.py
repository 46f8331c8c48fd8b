"""An order-preserving parallel map with a bounded queue."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager

type PendingTasks[Task, Result] = deque[tuple[Task, Future[Result]]]


class WorkerPool:
    """A pool of `size` threads or processes. If `executor` is None, tasks run on the calling thread."""

    def __init__(self, executor: Executor | None, size: int) -> None:
        self._executor, self.size = executor, size

    def submit[Task, Result](self, function: Callable[[Task], Result], task: Task) -> Future[Result]:
        return self._executor.submit(function, task) if self._executor else _make_completed_future(function(task))

    def map[Task, Result](self, function: Callable[[Task], Result], tasks: Iterable[Task]) -> Iterator[Result]:
        """Like `Executor.map` with a `buffersize`, except that the calling thread also executes tasks."""
        pending_tasks: PendingTasks[Task, Result] = deque()
        try:
            for task in tasks:
                pending_tasks.append((task, self.submit(function, task)))
                if len(pending_tasks) > (2 * self.size if self.size > 1 else 0):
                    yield self._pop_oldest_result(function, pending_tasks)
            while pending_tasks:
                yield self._pop_oldest_result(function, pending_tasks)
        finally:
            for _, future in pending_tasks:
                future.cancel()

    def run[Task, Result](self, function: Callable[[Task], Result], tasks: Iterable[Task]) -> list[Result]:
        return list(self.map(function, tasks))

    def _pop_oldest_result[Task, Result](
        self, function: Callable[[Task], Result], pending_tasks: PendingTasks[Task, Result]
    ) -> Result:
        """Pop the oldest task's result. Until it is ready, the calling thread steals tasks that have not started."""
        for index, (task, future) in enumerate(list(pending_tasks)):
            if not pending_tasks[0][1].done() and future.cancel():
                pending_tasks[index] = task, _execute_inline(function, task)
        return pending_tasks.popleft()[1].result()


@contextmanager
def open_thread_pool(threads: int) -> Iterator[WorkerPool]:
    """Open a pool of `threads` threads, including the calling thread. An extra thread would contend for the GIL."""
    if threads == 1:
        yield WorkerPool(None, 1)
        return
    with ThreadPoolExecutor(threads - 1) as executor:
        yield WorkerPool(executor, threads)


def _make_completed_future[Result](result: Result) -> Future[Result]:
    future: Future[Result] = Future()
    future.set_result(result)
    return future


def _execute_inline[Task, Result](function: Callable[[Task], Result], task: Task) -> Future[Result]:
    """Run `task` on the calling thread. An exception is stored in the future, so it is raised in task order."""
    try:
        return _make_completed_future(function(task))
    except Exception as error:
        future: Future[Result] = Future()
        future.set_exception(error)
        return future
