"""Workers on a Dask cluster. Dask reruns the tasks of a failed worker, so each task must be idempotent."""

import logging
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from multicue.errors import ArgumentError, MissingExtraError, MulticueError
from multicue.utils.parallel import PendingTasks, WorkerPool

try:
    from distributed import Client, KilledWorker
    from distributed.client import ClosedClientError
    from distributed.comm.core import CommClosedError
except ImportError:
    raise MissingExtraError("dask") from None

CONNECT_TIMEOUT = 10.0  # The timeouts and the poll interval are in seconds.
NO_WORKERS_TIMEOUT = 60.0  # Must exceed the restart time of a failed worker.
POLL_INTERVAL = 1.0


class Cluster(WorkerPool):
    def __init__(self, client: Client, scheduler: str) -> None:
        super().__init__(None, sum(client.nthreads().values()))
        self._client, self._name = client, f"the Dask scheduler at {scheduler}"

    def submit[Task, Result](self, function: Callable[[Task], Result], task: Task) -> Any:
        """Return a Dask future. A future from Dask's `Executor` fails if a finished task's worker disconnects."""
        return self._client.submit(function, task, pure=False)

    def map[Task, Result](self, function: Callable[[Task], Result], tasks: Iterable[Task]) -> Iterator[Result]:
        try:
            yield from super().map(function, tasks)
        except (CancelledError, ClosedClientError, CommClosedError) as error:
            raise MulticueError(f"{self._name} closed during the build ({error!r})") from error
        except KilledWorker as error:
            raise MulticueError(
                f"one task killed several workers of {self._name} ({error.allowed_failures + 1}): `memory` must be at"
                " most the memory limit of one worker thread"
            ) from error
        except FileNotFoundError as error:
            raise ArgumentError(
                f"a worker of {self._name} cannot access {error.filename}: set spill_dir to a shared directory"
            ) from error

    def _pop_oldest_result[Task, Result](
        self, function: Callable[[Task], Result], pending: PendingTasks[Task, Any]
    ) -> Any:
        """Poll for the result, because Dask has no timeout for a cluster without workers."""
        (_, future), last_worker_time = pending.popleft(), time.monotonic()
        while True:
            with suppress(TimeoutError):
                return future.result(POLL_INTERVAL)
            if self._client.status != "running":
                raise CancelledError
            if self._client.nthreads():
                last_worker_time = time.monotonic()
            elif time.monotonic() - last_worker_time > NO_WORKERS_TIMEOUT:
                raise MulticueError(f"{self._name} has had no workers for {NO_WORKERS_TIMEOUT:g} s during the build")


@contextmanager
def connect_cluster(scheduler: str) -> Iterator[WorkerPool]:
    try:
        client = Client(scheduler, timeout=CONNECT_TIMEOUT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ArgumentError(f"cannot connect to a Dask scheduler at {scheduler}: {error}") from error
    with ExitStack() as stack:
        # Suppress the traceback that the client logs if it is closed while it reconnects to the scheduler.
        logger = logging.getLogger("distributed.client")
        stack.callback(logger.setLevel, logger.level)
        stack.enter_context(client)
        stack.callback(logger.setLevel, logging.CRITICAL)
        try:
            client.wait_for_workers(1, timeout=CONNECT_TIMEOUT)
        except TimeoutError as error:
            raise ArgumentError(
                f"the Dask scheduler at {scheduler} has no workers after {CONNECT_TIMEOUT:g} s, expected at least 1"
            ) from error
        yield Cluster(client, scheduler)
