"""Virtual environments for the peers and releases that cannot be installed in the benchmark's own environment."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from bench.measuring import Report

REPOSITORY = Path(__file__).resolve().parents[1]
CURRENT_PYTHON_VERSION = f"{sys.version_info.major}.{sys.version_info.minor}"
# PYTHONPATH is removed so that another environment cannot import this one's packages.
ISOLATED_ENVIRON = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}


def find_interpreters(versions: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Yield (version, executable) for each of `versions` that is on PATH and can create a virtual environment."""
    for version in versions:
        executable = sys.executable if version == CURRENT_PYTHON_VERSION else shutil.which(f"python{version}")
        # An inactive pyenv shim is on PATH but fails, and Debian packages ensurepip separately.
        if executable and not _run_command([executable, "-c", "import ensurepip"]).returncode:
            yield version, executable


def prepare_environment(
    name: str, requirement: str, versions: Sequence[str], work_directory: Path, report: Report
) -> str | None:
    """Return the interpreter of a virtual environment that has `requirement`, or None if none can be created.

    Uses the first of `versions` on which pip can install `requirement`, and reuses an environment from an earlier
    run. Adds a notice to `report` in either case.
    """
    skip_reason = f"expected Python {' or '.join(versions)} on PATH, found none"
    for version, executable in find_interpreters(versions):
        directory = work_directory / "environments" / f"{name}-{version}"
        python, marker_path = str(directory / "bin" / "python"), directory / "installed.txt"
        if not (marker_path.exists() and marker_path.read_text() == requirement):
            print(f"Installing {requirement} in {directory}", file=sys.stderr, flush=True)
            subprocess.run([executable, "-m", "venv", "--clear", directory], env=ISOLATED_ENVIRON, check=True)
            pip_process = _run_command([python, "-m", "pip", "install", requirement])
            if pip_process.returncode:
                (log_path := directory / "pip.log").write_text(pip_process.stdout, encoding="utf-8")
                skip_reason = f"pip failed to install {requirement} on Python {version}; see {log_path}"
                continue
            marker_path.write_text(requirement)
        report.add_notice(f"{name} runs on Python {version}, in a separate virtual environment.")
        return python
    report.add_notice(f"Skipped {name}: {skip_reason}.")
    return None


def _run_command(command: Sequence[str]) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, env=ISOLATED_ENVIRON, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
