"""Caches each stage's result in the work directory, so that an interrupted run can resume."""

import pickle
import time
from collections.abc import Callable
from pathlib import Path

_start_time = time.monotonic()


def log_progress(*message: object) -> None:
    print(f"{time.monotonic() - _start_time:6.0f} s", *message, flush=True)


def load_or_compute[Result](work_directory: Path, stage_name: str, compute: Callable[[], Result]) -> Result:
    """Return the cached result of `stage_name`. On a cache miss, call `compute` and store its result."""
    path = work_directory / f"{stage_name}.pickle"
    if path.exists():
        with path.open("rb") as file:
            return pickle.load(file)
    result = compute()
    with path.with_suffix(".part").open("wb") as file:
        pickle.dump(result, file, pickle.HIGHEST_PROTOCOL)
    path.with_suffix(".part").replace(path)
    log_progress("computed", stage_name)
    return result
