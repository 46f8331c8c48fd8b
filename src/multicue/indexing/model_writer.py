"""Truncates and quantises rows into a model of a given size. kernels/segments.pxi describes the layout."""

import json
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from multicue._core import ROW_CODE_COUNT, RowPacker
from multicue.errors import ArgumentError
from multicue.storage.container import BLOCK_BYTES, ContainerWriter

# A cue's candidates, in any order, and their values.
type Row = tuple[NDArray[np.uint32], NDArray[np.floating[Any]]]

MIN_ROW_BYTES = 16
OVERHEAD_BYTES = 1024  # Reserved for padding, and for the manifest entries of the arrays that are not yet written.
# recipes/constants.py shows the accuracy at other values of these two constants.
PRIOR_FRACTION = 0.5  # The weight of a word's prior in the selection of a row's entries.
FLOOR_FRACTION = 0.6  # Passed to RowPacker, which documents it.


class SplitRow(NamedTuple):
    """A row whose entries after the first `safe_count` come from an offensive sense, and need `offensive=True`."""

    candidates: NDArray[np.uint32]
    values: NDArray[np.floating[Any]]
    safe_count: int


def compute_row_weights(vocabulary_size: int) -> NDArray[np.float64]:
    """Return each cue's relative row size. Frequent cues get larger rows, as they are queried most often."""
    return (np.arange(vocabulary_size) + 1000.0) ** -0.75


def write_rows(
    writer: ContainerWriter,
    rows: Iterable[Row | SplitRow],
    prior: NDArray[np.float32] | None,
    size: int,
    power: float,
    row_weights: NDArray[np.float64] | None = None,
    *,
    prior_fraction: float = PRIOR_FRACTION,
    floor_fraction: float = FLOOR_FRACTION,
) -> None:
    """Write the rows of a model whose vocabulary is already written. The file has at most `size` bytes.

    `rows` are in descending order of cue id, so that bytes unused by rare cues go to frequent cues.
    A codebook value is proportional to its code raised to `power`.
    """
    vocabulary_size = writer.manifest["vocabulary"]["size"]
    codebook = np.linspace(0, 1, ROW_CODE_COUNT, dtype=np.float32) ** power
    writer.add("curve", codebook.data)
    if prior is not None:
        writer.add("prior", prior.data)
    remaining_bytes = _get_row_capacity(writer, vocabulary_size, size)

    row_weights = compute_row_weights(vocabulary_size) if row_weights is None else row_weights
    fractions = (row_weights / row_weights.cumsum()).tolist()
    packer = RowPacker(
        codebook, np.zeros(vocabulary_size, np.float32) if prior is None else prior_fraction * prior, floor_fraction
    )
    packed_rows, scales, entry_count, truncated_count = [], [], 0, 0
    for cue_id, (candidates, values, *split_index) in zip(reversed(range(vocabulary_size)), rows, strict=True):
        row, scale, row_length = packer.pack(
            np.ascontiguousarray(candidates, np.uint32),
            np.ascontiguousarray(values, np.float64),
            split_index[0] if split_index else len(candidates),
            int(remaining_bytes * fractions[cue_id]),
        )
        remaining_bytes -= len(row)
        entry_count += row_length
        truncated_count += row_length < len(candidates)
        packed_rows.append(row)
        scales.append(scale)

    packed_rows.reverse()
    writer.add("scales", np.array(scales[::-1], np.float32).data)
    writer.add("row_starts", np.cumsum([0, *(len(row) // 2 for row in packed_rows)], dtype=np.uint64).data)
    writer.add_chunks("rows", packed_rows)
    writer.manifest |= {"kind": "model", "rows": {"entries": entry_count, "cut": truncated_count}}


def _get_row_capacity(writer: ContainerWriter, vocabulary_size: int, size: int) -> int:
    checksum_fraction = 4 / BLOCK_BYTES
    # Each word has a 4-byte scale and an 8-byte row offset.
    fixed_bytes = writer.size + (4 + 8) * vocabulary_size + len(json.dumps(writer.manifest)) + OVERHEAD_BYTES
    min_size = int((fixed_bytes + MIN_ROW_BYTES * vocabulary_size) / (1 - checksum_fraction))
    if size < min_size:
        raise ArgumentError(
            f"size must be at least {min_size // 1024 + 1}K for {vocabulary_size:,} words, not {size:,} bytes"
        )
    return int(size * (1 - checksum_fraction)) - fixed_bytes
