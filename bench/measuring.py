"""Timing utilities, and the report of a benchmark run."""

import json
import os
import platform
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from bench.peers.worker import time_queries

BATCH_COUNT = 40  # The number of batches for each timer. The first batch is a warm-up and is discarded.

# Runs a batch of queries, and returns the latency of each in microseconds.
type Timer = Callable[[Sequence[Any]], list[float]]


class Latency(NamedTuple):
    p50: float  # All fields are in microseconds.
    p99: float
    first_in_batch: float  # Median latency of each batch's first query, which runs with cold CPU caches.


class ProcessStats(NamedTuple):
    seconds: float
    peak_mb: float


def measure_seconds(function: Callable[[], object]) -> float:
    start = time.perf_counter()
    function()
    return time.perf_counter() - start


def make_timer(function: Callable[[Any], object]) -> Timer:
    return partial(time_queries, function)


def measure_latencies(timers: Mapping[str, Timer], queries: Sequence[Any]) -> dict[str, Latency]:
    """Run every query once with each timer, in interleaved batches so that timing drift affects all equally.

    Each timer starts at a different offset in `queries`. Otherwise timers that share a file would warm the CPU caches
    for each other.
    """
    offsets = {name: index * len(queries) // len(timers) for index, name in enumerate(timers)}
    rotated_queries = {name: [*queries[offset:], *queries[:offset]] for name, offset in offsets.items()}
    batches: dict[str, list[list[float]]] = {name: [] for name in timers}
    batch_size = max(len(queries) // BATCH_COUNT, 2)
    for start in range(0, len(queries), batch_size):
        for name, timer in timers.items():
            batches[name].append(timer(rotated_queries[name][start : start + batch_size]))
    return {name: _summarize_latency(timings[1:]) for name, timings in batches.items()}


def _summarize_latency(batches: Sequence[Sequence[float]]) -> Latency:
    percentiles = statistics.quantiles([microseconds for timings in batches for microseconds in timings[1:]], n=100)
    return Latency(percentiles[49], percentiles[98], statistics.median(timings[0] for timings in batches))


def run_python(
    *arguments: object, stdin: Path | None = None, python: str = sys.executable, environ: Mapping[str, str] = os.environ
) -> ProcessStats:
    """Return the wall time and peak RSS of a new `python` process that runs with `arguments`.

    A minimal launcher spawns it, because a child's peak RSS is initialised to that of its parent.
    """
    launcher_source = (
        "import os, sys, time; start = time.perf_counter();"
        "discard_stdout = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)];"
        "argv = [sys.executable, *sys.argv[1:]];"
        "child = os.posix_spawn(sys.executable, argv, os.environ, file_actions=discard_stdout);"
        "_, status, usage = os.wait4(child, 0);"
        "print(time.perf_counter() - start, usage.ru_maxrss); sys.exit(status != 0)"
    )
    with (stdin or Path(os.devnull)).open("rb") as source:
        completed_process = subprocess.run(
            [python, "-S", "-c", launcher_source, *map(str, arguments)],
            stdin=source,
            env=environ,
            capture_output=True,
            text=True,
        )
    if completed_process.returncode:
        raise RuntimeError(completed_process.stderr)
    elapsed_seconds, peak_rss = map(float, completed_process.stdout.split())
    return ProcessStats(elapsed_seconds, peak_rss / (2**20 if sys.platform == "darwin" else 2**10))


def run_python_best_of(repetitions: int, *arguments: object, **options: Any) -> ProcessStats:
    return min(run_python(*arguments, **options) for _ in range(repetitions))


def describe_hardware() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    names = (
        [line.partition(": ")[2] for line in cpuinfo.read_text().splitlines() if "model name" in line]
        if cpuinfo.exists()
        else []
    )
    processor = names[0] if names else platform.machine()
    return f"{os.cpu_count()} cores of {processor}, {platform.system()}, Python {platform.python_version()}"


def format_markdown_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    return "".join(f"| {' | '.join(map(str, row))} |\n" for row in (header, ["---"] * len(header), *rows))


def format_number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


@dataclass
class Report:
    comparisons: list[dict[str, Any]] = field(default_factory=list)
    finders: dict[str, dict[str, float]] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)

    def add_notice(self, message: str) -> None:
        self.notices.append(message)
        print(message, file=sys.stderr, flush=True)

    def add_comparison(self, task: str, unit: str, measured_value: float, baseline: str, baseline_value: float) -> None:
        """Record a measurement for which lower is better. The reported ratio is `baseline_value / our_value`."""
        entry = {"work": task, "unit": unit, "ours": measured_value, "against": baseline, "theirs": baseline_value}
        self.comparisons.append(entry)
        print(*self._format_row(entry), sep=" | ", file=sys.stderr, flush=True)

    def write(self, directory: Path) -> None:
        record = {
            "hardware": describe_hardware(),
            "comparisons": self.comparisons,
            "finders": self.finders,
            "notices": self.notices,
        }
        (directory / "results.json").write_text(json.dumps(record, indent=1))
        tables = [
            format_markdown_table(
                ["Work", "Ours", "Against", "Theirs", "Ratio"], list(map(self._format_row, self.comparisons))
            )
        ]
        if self.finders:
            columns = list(next(iter(self.finders.values())))
            tables.append(
                format_markdown_table(
                    ["Finder", *columns],
                    [[name, *map(format_number, metrics.values())] for name, metrics in self.finders.items()],
                )
            )
        (directory / "results.md").write_text(
            "\n".join([*(f"{line}\n" for line in (describe_hardware(), *self.notices)), *tables])
        )

    @staticmethod
    def _format_row(entry: Mapping[str, Any]) -> list[str]:
        ratio = entry["theirs"] / entry["ours"]
        measured_value, baseline_value = (
            f"{format_number(entry[side])} {entry['unit']}" for side in ("ours", "theirs")
        )
        return [entry["work"], measured_value, entry["against"], baseline_value, f"{format_number(ratio)}x"]
