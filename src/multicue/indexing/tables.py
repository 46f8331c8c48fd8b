"""Packs and writes count tables, one range of rows at a time."""

import sys
import threading
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from multicue.indexing._rows import TABLE_PADDING, RowPacker, RowSource
from multicue.storage.container import Container, ContainerWriter
from multicue.storage.resources import PAIR_TABLES, SEGMENT_TABLES

_thread_state = threading.local()


class Chunk(NamedTuple):
    """A range of packed rows, with each row's size and margin."""

    data: bytes
    sizes: NDArray[np.uint64]
    margins: NDArray[np.uint64]
    entry_count: int


type TableChunks = Iterator[tuple[str, Iterator[Chunk]]]  # Consume a table's chunks before requesting the next table.


class TablePacker(NamedTuple):
    """Packs rows of one table with the calling thread's `RowPacker`. Picklable."""

    table: str
    vocabulary_size: int
    min_count: int = 1
    max_ngram_count: int = sys.maxsize  # A row with more n-grams raises RowLimitError.

    def pack_rows(self, source: RowSource, row_range: tuple[int, int]) -> Chunk:
        # The packer is removed while in use, so that an exception cannot leave its partial state for reuse.
        packer = vars(_thread_state).pop("packer", None)
        if packer is None or packer.vocabulary_size != self.vocabulary_size:
            packer = RowPacker(self.vocabulary_size)
        is_segment_table = self.table in SEGMENT_TABLES
        chunk = Chunk(*packer.pack_rows(source, *row_range, self.min_count, is_segment_table, self.max_ngram_count))
        _thread_state.packer = packer
        return chunk


def get_row_ranges(cumulative_costs: NDArray[np.integer[Any]], range_cost: int) -> list[tuple[int, int]]:
    """Split the rows into ranges that cost about `range_cost` each. `cumulative_costs` runs from 0 to the total."""
    thresholds = np.arange(range_cost, int(cumulative_costs[-1]), range_cost, dtype=cumulative_costs.dtype)
    boundaries = np.searchsorted(cumulative_costs, thresholds)
    return list(pairwise(sorted({0, *boundaries.tolist(), len(cumulative_costs) - 1})))


def write_table(writer: ContainerWriter, table: str, chunks: Iterable[Chunk], total: int | None = None) -> None:
    """Write `chunks` as `table`. `total` is the N of the association measures, and defaults to the margins' sum."""
    sizes, margins, entry_counts = [np.zeros(1, np.uint64)], [], []

    def generate_data() -> Iterator[bytes]:
        for chunk in chunks:
            sizes.append(chunk.sizes)
            margins.append(chunk.margins)
            entry_counts.append(chunk.entry_count)
            yield chunk.data
        yield TABLE_PADDING

    writer.add_chunks(f"{table}.rows", generate_data())
    writer.add(f"{table}.offsets", np.concatenate(sizes).cumsum().data)
    metadata = writer.manifest.setdefault("tables", {})[table] = {"entries": sum(entry_counts)}
    if table in PAIR_TABLES:
        all_margins = np.concatenate(margins)
        writer.add(f"{table}.margins", all_margins.data)
        metadata["total"] = int(all_margins.sum()) if total is None else total


def map_unchecked_table(container: Container, table: str) -> tuple[memoryview, NDArray[np.uint64]]:
    """Return a table's rows and offsets without checksum tests. `container` must be just written or verified."""
    data, offsets = (container.open_lazy_array(f"{table}.{suffix}").unchecked for suffix in ("rows", "offsets"))
    return data, np.frombuffer(offsets, np.uint64)


def read_row_length(container: Container, table: str, row_index: int) -> int:
    """Return the number of entries in a row, which is stored in its first four bytes."""
    data, offsets = map_unchecked_table(container, table)
    return int.from_bytes(data[offsets[row_index] : offsets[row_index + 1]][:4], "little")
