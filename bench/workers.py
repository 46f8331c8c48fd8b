"""Runs a peer in a worker process, which times its own calls so that IPC is excluded from the latencies."""

import json
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from bench.environments import ISOLATED_ENVIRON, REPOSITORY

# Makes `bench.peers` importable in another environment, but not this checkout's `multicue`.
PEER_ENVIRON = ISOLATED_ENVIRON | {"PYTHONPATH": str(REPOSITORY)}


@dataclass
class Worker:
    """A client of `bench.peers.worker.serve_requests`."""

    process: subprocess.Popen[str]

    def time_queries(self, queries: Sequence[Any]) -> list[float]:
        return self._send_request("time", queries)

    def run_query(self, query: object) -> Any:
        return self._send_request("run", query)

    def _send_request(self, operation: str, argument: object) -> Any:
        print(json.dumps([operation, argument]), file=self.process.stdin, flush=True)
        if not (response := self.process.stdout.readline()):
            raise subprocess.CalledProcessError(self.process.wait(), self.process.args)
        return json.loads(response)


@contextmanager
def start_worker(
    python: str, module: str, *arguments: object, environ: Mapping[str, str] = PEER_ENVIRON
) -> Iterator[Worker]:
    command = [python, "-m", module, *map(str, arguments)]
    with subprocess.Popen(command, env=environ, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        worker = Worker(process)
        worker.time_queries([])  # Blocks until start-up is complete.
        yield worker
