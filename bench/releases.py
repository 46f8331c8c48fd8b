"""Compares this release with an earlier one, and with itself restricted to AVX2. Each runs in a worker process."""

import json
import os
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import NamedTuple

from bench.environments import CURRENT_PYTHON_VERSION, ISOLATED_ENVIRON, REPOSITORY, prepare_environment
from bench.index_queries import METHODS, QUERY_COUNT
from bench.measuring import Report, measure_latencies, measure_seconds
from bench.workers import PEER_ENVIRON, start_worker
from bench.workloads import Workloads

EARLIER_RELEASE = "the earlier release"
PYTHON_VERSIONS = (CURRENT_PYTHON_VERSION, "3.14", "3.13", "3.12", "3.11")
WORKER_MODULE = "bench.peers.multicue_worker"


class Runtime(NamedTuple):
    python: str
    environ: Mapping[str, str]

    def run_cli(self, *arguments: object) -> None:
        command = [self.python, "-m", "multicue", *map(str, arguments)]
        subprocess.run(command, env=self.environ, check=True, capture_output=True)


def install_commit(revision: str, work_directory: Path, report: Report) -> str | None:
    """Install `revision` of this repository in a virtual environment. Return its interpreter, or None if skipped."""
    command = ["git", "-C", REPOSITORY, "rev-parse", "--verify", f"{revision}^{{commit}}"]
    commit = subprocess.check_output(command, env=ISOLATED_ENVIRON, text=True).strip()
    requirement = f"git+{REPOSITORY.as_uri()}@{commit}"
    return prepare_environment(f"multicue-{commit[:7]}", requirement, PYTHON_VERSIONS, work_directory, report)


def run(workloads: Workloads, report: Report) -> None:
    """Time each runtime on its bundled model, and on a shared index that the earlier release builds."""
    earlier_python = workloads.earlier_python
    if workloads.earlier_commit:
        earlier_python = install_commit(workloads.earlier_commit, workloads.work_directory, report)
    runtimes = {
        "current": Runtime(sys.executable, os.environ),
        "AVX2": Runtime(sys.executable, os.environ | {"MULTICUE_VECTORS": "avx2"}),
    }
    index_path = workloads.work_directory / "earlier.index" if earlier_python else workloads.index.path
    if earlier_python:
        runtimes[EARLIER_RELEASE] = Runtime(earlier_python, PEER_ENVIRON)
        runtimes[EARLIER_RELEASE].run_cli("build", workloads.data_directory / "corpus", "-o", index_path)

    def compare_runtimes(task: str, configuration: Sequence[object], queries: Sequence[list[str]]) -> None:
        with ExitStack() as stack:
            workers = {
                name: stack.enter_context(
                    start_worker(python, WORKER_MODULE, json.dumps(configuration), environ=environ)
                )
                for name, (python, environ) in runtimes.items()
            }
            latencies = measure_latencies({name: worker.time_queries for name, worker in workers.items()}, queries)
        medians = {name: latency.p50 for name, latency in latencies.items()}
        if earlier_python:
            report.add_comparison(f"{task}, p50", "µs", medians["current"], EARLIER_RELEASE, medians[EARLIER_RELEASE])
        report.add_comparison(f"{task}, p50, on AVX2", "µs", medians["AVX2"], "our widest vectors", medians["current"])

    model_path = workloads.model_path and str(workloads.model_path)
    compare_runtimes("`find`", [model_path, None, None], workloads.model_queries)
    for name, method in METHODS.items():
        settings = {"aggregate": method.aggregate} if method.name == "ets" else {}
        configuration = [str(index_path), type(method).__name__, settings]
        compare_runtimes(f"{name} on an index", configuration, workloads.list_queries(workloads.index)[:QUERY_COUNT])

    if earlier_python:
        current_seconds, earlier_seconds = (
            measure_seconds(
                partial(runtimes[name].run_cli, "compile", index_path, "-o", workloads.work_directory / f"{name}.model")
            )
            for name in ("current", EARLIER_RELEASE)
        )
        report.add_comparison("`compile`", "s", current_seconds, EARLIER_RELEASE, earlier_seconds)
