"""An external merge sort of fixed-size records, which combines the records that have equal keys."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import batched
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from multicue.indexing.spill import report_spill_errors

# A structured array with a field named "key": an integer, or a byte string such as big-endian word ids.
type Records = NDArray[np.void]
# Takes sorted records and the index at which each distinct key starts. Returns one record per key.
type Combiner = Callable[[Records, NDArray[np.intp]], Records]

MAX_FAN_IN = 64


def select_first_records(records: Records, group_starts: NDArray[np.intp]) -> Records:
    return records.take(group_starts)


class _Run(NamedTuple):
    """A file of records with distinct keys, in key order."""

    path: Path
    record_count: int


class ExternalSorter:
    """Sorts records by key. After all records are added, each iteration yields non-empty batches in key order.

    The sort is stable, so `combine` sees equal keys in insertion order. It is applied at every merge level, so it
    must be associative. Peak memory is about five times `buffer_bytes`. Leaving a `with` block deletes the runs.
    """

    def __init__(
        self, dtype: np.dtype[Any], directory: Path, buffer_bytes: int, combine: Combiner = select_first_records
    ) -> None:
        self._directory, self._combine = directory, combine
        self._buffer: Records = np.empty(max(buffer_bytes // dtype.itemsize, 1), dtype)
        self._buffered_count = 0
        self._runs: list[_Run] = []

    def __enter__(self) -> ExternalSorter:
        return self

    def __exit__(self, *exception: object) -> None:
        _delete_runs(self._runs)

    def add_records(self, records: Records) -> None:
        while len(records):
            if self._buffered_count == len(self._buffer):
                self._spill_buffer()
            count = min(len(records), len(self._buffer) - self._buffered_count)
            self._buffer[self._buffered_count :][:count] = records[:count]
            self._buffered_count += count
            records = records[count:]

    def __iter__(self) -> Iterator[Records]:
        if not self._runs:
            return iter([self._sort_records(self._buffer[: self._buffered_count])] if self._buffered_count else [])
        if self._buffered_count:
            self._spill_buffer()
        while len(self._runs) > MAX_FAN_IN:
            input_runs = self._runs
            groups = batched(input_runs, MAX_FAN_IN, strict=False)
            self._runs = [self._write_run(self._merge_runs(group)) for group in groups]
            _delete_runs(input_runs)
        return self._merge_runs(self._runs)

    def _sort_records(self, records: Records) -> Records:
        records = records.take(np.argsort(records["key"], kind="stable"))
        keys = records["key"]
        group_starts = np.flatnonzero(np.concatenate([[True], keys[1:] != keys[:-1]]))
        return records if len(group_starts) == len(records) else self._combine(records, group_starts)

    def _spill_buffer(self) -> None:
        self._runs.append(self._write_run([self._sort_records(self._buffer[: self._buffered_count])]))
        self._buffered_count = 0

    def _write_run(self, batches: Iterable[Records]) -> _Run:
        path = self._directory / f"sorted-{os.urandom(8).hex()}"
        with report_spill_errors(self._directory), path.open("xb") as file:
            size = sum(file.write(batch.view(np.uint8).data) for batch in batches)
        return _Run(path, size // self._buffer.itemsize)

    def _merge_runs(self, runs: Sequence[_Run]) -> Iterator[Records]:
        """Yield the merged `runs` in batches. Keys are distinct within a run, so every unread key exceeds `max_key`."""
        readers = [self._read_blocks(run, max(len(self._buffer) // len(runs), 1)) for run in runs]
        blocks = {reader: next(reader) for reader in readers}
        while blocks:
            max_key = min(block["key"][-1] for block in blocks.values())
            prefixes = []
            for reader, block in list(blocks.items()):
                count = np.searchsorted(block["key"], max_key, "right")
                prefixes.append(block[:count])
                if (remainder := block[count:] if count < len(block) else next(reader, None)) is None:
                    del blocks[reader]
                else:
                    blocks[reader] = remainder
            yield self._sort_records(np.concatenate(prefixes))

    def _read_blocks(self, run: _Run, block_length: int) -> Iterator[Records]:
        for start in range(0, run.record_count, block_length):
            yield np.fromfile(run.path, self._buffer.dtype, block_length, offset=start * self._buffer.itemsize)


def _delete_runs(runs: Iterable[_Run]) -> None:
    for run in runs:
        run.path.unlink(missing_ok=True)
