"""Packs externally sorted records of word pairs into the rows of a table."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from multicue.indexing._merging import CsrPairs
from multicue.indexing.external_sort import Records
from multicue.indexing.tables import Chunk, TablePacker

ID_BITS = 32


def make_pair_keys(row_ids: NDArray[Any], column_ids: NDArray[Any]) -> NDArray[np.uint64]:
    """Return keys that sort by row, then by column."""
    keys: NDArray[np.uint64] = row_ids.astype(np.uint64) << np.uint64(ID_BITS) | column_ids.astype(np.uint64)
    return keys


def split_pair_keys(keys: NDArray[Any]) -> tuple[NDArray[np.uint32], NDArray[np.uint32]]:
    return (keys >> ID_BITS).astype(np.uint32), keys.astype(np.uint32)


def transpose_pairs(records: Records) -> Records:
    row_ids, column_ids = split_pair_keys(records["key"])
    transposed_records = records.copy()
    transposed_records["key"] = make_pair_keys(column_ids, row_ids)
    return transposed_records


def pack_sorted_pairs(
    batches: Iterable[Records], field: str, vocabulary_size: int, margins: NDArray[np.uint64] | None = None
) -> Iterator[Chunk]:
    """Yield every row, with `field` as the values. `margins`, if given, replace the row sums."""
    packer = TablePacker("", vocabulary_size)

    def pack_rows(keys: NDArray[Any], values: NDArray[Any], start: int, stop: int) -> Chunk:
        row_ids, column_ids = split_pair_keys(keys)
        offsets = np.searchsorted(row_ids, np.arange(start, stop + 1, dtype=np.uint32)).astype(np.int64)
        chunk = packer.pack_rows(CsrPairs(offsets, column_ids, values, start), (start, stop))
        return chunk if margins is None else chunk._replace(margins=margins[start:stop])

    keys, values, start = np.zeros(0, np.uint64), np.zeros(0, np.uint64), 0
    for batch in batches:
        keys, values = np.concatenate([keys, batch["key"]]), np.concatenate([values, batch[field]])
        stop = int(keys[-1]) >> ID_BITS  # The last row may continue in the next batch.
        if stop > start:
            count = np.searchsorted(keys, np.uint64(stop << ID_BITS))
            yield pack_rows(keys[:count], values[:count], start, stop)
            keys, values, start = keys[count:], values[count:], stop
    yield pack_rows(keys, values, start, vocabulary_size)
