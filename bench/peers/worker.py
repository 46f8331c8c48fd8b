"""The worker process's side of the protocol in `bench.workers`."""

import json
import sys
import time
from collections.abc import Callable, Sequence
from typing import Any


def time_queries(function: Callable[[Any], object], queries: Sequence[Any]) -> list[float]:
    """Return the latency of `function` for each of `queries`, in microseconds."""
    timings, clock = [], time.perf_counter_ns
    for query in queries:
        start = clock()
        function(query)
        timings.append((clock() - start) / 1000)
    return timings


def serve_requests(function: Callable[[Any], object]) -> None:
    """Respond to each JSON line on stdin: `["time", queries]` with latencies, and `["run", query]` with the result."""
    for line in sys.stdin:
        operation, argument = json.loads(line)
        response = time_queries(function, argument) if operation == "time" else function(argument)
        print(json.dumps(response), flush=True)
