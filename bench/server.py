"""Load-tests the server with wrk on loopback, with an empty JSON handler as the baseline. Needs Linux and wrk."""

import json
import re
import statistics
import subprocess
import sys
from argparse import ArgumentParser
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from urllib.parse import urlencode

from bench.measuring import describe_hardware, format_markdown_table, format_number
from multicue.evaluation import read_items

EMPTY_WORKLOAD, CUE_LIST_WORKLOAD = "An empty JSON handler", "`/api/find`, a list of cues"
CONNECTION_COUNT = 8

SERVER_SOURCE = """
from starlette.responses import JSONResponse
from starlette.routing import Route
from multicue.server import create_app, runner

async def handle_empty(request):
    return JSONResponse({})

app = create_app()
app.routes.insert(0, Route("/empty", handle_empty))
with runner.create_listener("127.0.0.1", 0) as listener:
    print(runner.get_url(listener), flush=True)
    runner.run_server(runner.create_server(app), listener)
"""
# Requests the paths listed in a file, in round-robin order.
WRK_SCRIPT = """
local requests, index = {}, 0
function init(args)
  for path in io.lines(args[1]) do requests[#requests + 1] = wrk.format("GET", path) end
end
function request()
  index = index % #requests + 1
  return requests[index]
end
function done(summary, latency)
  local errors = summary.errors
  print(string.format("[%d, %d, %d, %d]", summary.requests, summary.duration, latency:percentile(99),
    errors.connect + errors.read + errors.write + errors.status + errors.timeout))
end
"""


class LoadResult(NamedTuple):
    request_count: int
    requests_per_second: float
    p99_ms: float


@contextmanager
def start_server() -> Iterator[tuple[str, int]]:
    with subprocess.Popen([sys.executable, "-c", SERVER_SOURCE], stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().strip(), process.pid
        finally:
            process.terminate()


def run_wrk(url: str, paths: Sequence[str], seconds: int) -> LoadResult:
    with TemporaryDirectory() as directory:
        script, path_file = Path(directory, "paths.lua"), Path(directory, "paths.txt")
        script.write_text(WRK_SCRIPT)
        path_file.write_text("\n".join(paths))
        flags = ["-t1", f"-c{CONNECTION_COUNT}", f"-d{seconds}s", "--timeout=30s", "-s", script]
        output = subprocess.check_output(["wrk", *flags, url, "--", path_file], text=True)
    request_count, microseconds, p99, error_count = json.loads(output.splitlines()[-1])
    if error_count:
        raise RuntimeError(f"{paths[0]}: expected 0 failed requests, got {error_count} of {request_count}")
    return LoadResult(request_count, 1e6 * request_count / microseconds, p99 / 1e3)


def get_anonymous_megabytes(pid: int) -> float:
    """Return the anonymous resident memory, which excludes the shared and evictable pages of mapped files."""
    return int(re.search(r"RssAnon:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1024


def create_workloads(cue_items: Path, description_items: Path) -> dict[str, list[str]]:
    cue_lists = [item.cues for item in read_items(cue_items)]
    sentences = [item.prompt for item in read_items(description_items)]
    return {
        EMPTY_WORKLOAD: ["/empty"],
        CUE_LIST_WORKLOAD: [f"/api/find?{urlencode({'cues': cues}, doseq=True)}" for cues in cue_lists],
        "`/api/find`, the same as one text": [f"/api/find?{urlencode({'cues': ' '.join(cues)})}" for cues in cue_lists],
        "`/api/find`, a description": [f"/api/find?{urlencode({'cues': text})}" for text in sentences],
        "The page's request: a description, and 20 words with definitions": [
            f"/api/find?{urlencode({'cues': text, 'k': 20, 'define': 'true'})}" for text in sentences
        ],
        "`/words?ml=`, one word, 100 rows": [f"/words?{urlencode({'ml': cues[0]})}" for cues in cue_lists],
    }


def measure_throughput(url: str, workloads: Mapping[str, Sequence[str]], seconds: int, rounds: int) -> str:
    """Interleave the workloads, discard one warm-up round, and report the median over `rounds`."""
    runs = [{name: run_wrk(url, paths, seconds) for name, paths in workloads.items()} for _ in range(1 + rounds)][1:]
    rates = {name: statistics.median(run[name].requests_per_second for run in runs) for name in workloads}
    p99_latencies = {name: statistics.median(run[name].p99_ms for run in runs) for name in workloads}
    rows = [
        [
            name,
            format_number(rates[name]),
            f"{rates[name] / rates[EMPTY_WORKLOAD]:.1%}",
            format_number(p99_latencies[name]),
        ]
        for name in workloads
    ]
    return format_markdown_table(["Request", "Requests per second", "Relative to the empty handler", "p99, ms"], rows)


def measure_memory(url: str, pid: int, paths: Sequence[str], min_request_count: int) -> str:
    initial_mb, request_count = get_anonymous_megabytes(pid), 0
    while request_count < min_request_count:
        request_count += run_wrk(url, paths, 1).request_count
    final_mb = get_anonymous_megabytes(pid)
    return f"Memory: {initial_mb:.1f} MB before {request_count:,} more requests, and {final_mb:.1f} MB after."


def main() -> None:
    parser = ArgumentParser(prog="python -m bench.server", description=__doc__)
    parser.add_argument("cues", type=Path, help="items whose cues are keywords")
    parser.add_argument("descriptions", type=Path, help="items whose cue is a description")
    parser.add_argument("--seconds", type=int, default=1, help="the duration of each run")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--requests", type=int, default=100_000, help="the request count of the memory test")
    args = parser.parse_args()
    workloads = create_workloads(args.cues, args.descriptions)
    with start_server() as (url, pid):
        print(f"{describe_hardware()}; {CONNECTION_COUNT} connections\n")
        print(measure_throughput(url, workloads, args.seconds, args.rounds))
        print(measure_memory(url, pid, workloads[CUE_LIST_WORKLOAD], args.requests))


if __name__ == "__main__":
    main()
