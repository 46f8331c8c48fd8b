"""Times counting from raw text. Each command runs in a new process, with its baseline's threads and repetitions."""

from collections.abc import Mapping, Sequence

import multicue
from bench.measuring import ProcessStats, Report, run_python
from bench.workloads import Workloads
from multicue.storage.resources import PAIR_TABLES

CSR_PAIR_BYTES = 8  # scikit-learn stores a 32-bit column index and a 32-bit count for each pair.
REPETITIONS = 2
SCALING_REPETITIONS = 6  # Exceeds REPETITIONS because the two-thread speedup is close to the timing noise.


def run(workloads: Workloads, report: Report) -> None:
    output_path = workloads.work_directory / "counted.index"

    def make_build_command(thread_count: int, resource: str | None = None) -> list[object]:
        """Return the `build` arguments. If `resource` is given, disable pair pruning to match the peers."""
        command = ["-m", "multicue", "build", workloads.text, "-o", output_path, "--threads", thread_count]
        if resource:
            command += ["--resources", resource, "--order", 1, "--inflections", "none"]
            command += ["--min-count", 5, "--min-pair-count", 1]
        return command

    stats_by_thread_count = run_interleaved(
        {"one": make_build_command(1, "paragraph"), "two": make_build_command(2, "paragraph")}, SCALING_REPETITIONS
    )
    fastest_runs = run_interleaved(
        {
            "scikit-learn": ["-m", "bench.peers.counters", "scikit-learn", workloads.text],
            "paragraphs": make_build_command(1, "paragraph"),
            "DuckDB": ["-m", "bench.peers.counters", "DuckDB", workloads.text],
            "bigrams": make_build_command(2, "bigram"),
            "windows": make_build_command(2, "window"),
            "everything": make_build_command(1),
        }
    )
    for task, name, baseline_label, baseline_name in (
        ("Count paragraph pairs, one thread", "paragraphs", "scikit-learn", "scikit-learn"),
        ("Count bigrams, two threads", "bigrams", "DuckDB", "DuckDB"),
        ("Count window pairs, two threads", "windows", "DuckDB's bigrams", "DuckDB"),
        ("The whole default index, one thread", "everything", "scikit-learn's paragraphs", "scikit-learn"),
    ):
        report.add_comparison(
            task, "s", fastest_runs[name].seconds, baseline_label, fastest_runs[baseline_name].seconds
        )
    one_thread_seconds, two_thread_seconds = stats_by_thread_count["one"].seconds, stats_by_thread_count["two"].seconds
    report.add_comparison(
        "Count paragraph pairs, two threads", "s", two_thread_seconds, "our one thread", one_thread_seconds
    )
    peaks_mb = fastest_runs["paragraphs"].peak_mb, fastest_runs["scikit-learn"].peak_mb
    report.add_comparison("Count paragraph pairs, peak", "MB", peaks_mb[0], "scikit-learn", peaks_mb[1])
    size = compute_bytes_per_entry(multicue.Index(output_path), PAIR_TABLES)
    report.add_comparison("A stored pair", "bytes", size, "a CSR matrix", CSR_PAIR_BYTES)


def run_interleaved(
    commands: Mapping[str, Sequence[object]], repetitions: int = REPETITIONS
) -> dict[str, ProcessStats]:
    """Return the fastest run of each command. Runs are interleaved, so that timing drift affects all equally."""
    rounds = [{name: run_python(*command) for name, command in commands.items()} for _ in range(repetitions)]
    return {name: min(round_stats[name] for round_stats in rounds) for name in commands}


def compute_bytes_per_entry(
    index: multicue.Index, tables: tuple[str, ...], array_names: tuple[str, ...] = ("rows", "offsets", "margins")
) -> float:
    size = sum(
        index.manifest["arrays"][f"{table}.{array_name}"]["size"] for table in tables for array_name in array_names
    )
    return size / sum(index.manifest["tables"][table]["entries"] for table in tables)
