"""Quantizes unit vectors into the layout that `EmbeddingIndex` maps, and reads them back."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from multicue.dense._encoder import PANEL_COLUMNS, PANEL_ROWS
from multicue.storage.container import Container, ContainerWriter

type Matrix = NDArray[Any]

# Optimal uniform quantizer step for a normal variable, in standard deviations, by bit width (Max, 1960).
OPTIMAL_STEPS = {2: 0.9957, 4: 0.3352}
CHUNK_ROWS = 256 * PANEL_ROWS  # Bounds the temporary matrices.


def pack_panels(matrix: Matrix) -> Matrix:
    """Reorder the bytes of `matrix` into the panels that products.pxd describes."""
    blocks = matrix.astype(np.uint8).reshape(-1, PANEL_ROWS, matrix.shape[1] // PANEL_COLUMNS, PANEL_COLUMNS)
    return np.ascontiguousarray(blocks.transpose(0, 2, 1, 3))


def quantize_uniform(vectors: Matrix, bits: int) -> tuple[Matrix, Matrix]:
    """Return the codes, and the scale of each row that makes its dot product with the original 1 (0 for zero rows)."""
    zero_point = (2**bits - 1) / 2
    scale = np.float32(vectors.shape[1] ** 0.5 / OPTIMAL_STEPS[bits])
    codes = np.rint(vectors * scale + zero_point).clip(0, 2 * zero_point)
    return codes.astype(np.uint8), vectors.any(axis=1) / np.einsum("ij,ij->i", codes - zero_point, vectors).clip(1)


def pack_2bit_codes(codes: Matrix) -> Matrix:
    field0, field1, field2, field3 = np.split(codes, 4, axis=1)
    return np.asarray(field0 | field1 << 2 | field2 << 4 | field3 << 6, np.uint8)


def write_4bit_vectors(writer: ContainerWriter, vectors: Matrix) -> None:
    """Write `vectors`, padded with zero rows to a multiple of PANEL_ROWS."""
    high_bits, low_bits, scales = [], [], []
    for start in range(0, len(vectors), CHUNK_ROWS):
        chunk = vectors[start : start + CHUNK_ROWS]
        codes, chunk_scales = quantize_uniform(np.pad(chunk, ((0, -len(chunk) % PANEL_ROWS), (0, 0))), 4)
        high_bits.append(pack_panels(pack_2bit_codes(codes >> 2)).tobytes())
        low_bits.append(pack_2bit_codes(codes & 3).tobytes())
        # Rounding the scales to float16 improves compression.
        scales.append(chunk_scales.astype(np.float16).astype(np.float32).tobytes())
    writer.add_chunks("high_bits", high_bits)
    writer.add_chunks("low_bits", low_bits)
    writer.add_chunks("vector_steps", scales)


def read_word_vectors(container: Container, word_ids: Sequence[int]) -> NDArray[np.float32]:
    """Return the unit vectors of `word_ids` from an encoder sidecar. A word that has none gets a zero row."""
    row_bytes = container.manifest["encoder"]["dimensions"] // 4
    vector_ids = np.asarray(container.get_array("vector_of", "I"))[np.asarray(word_ids, np.intp)]
    panels = np.asarray(container.get_array("high_bits")).reshape(
        -1, row_bytes // PANEL_COLUMNS, PANEL_ROWS, PANEL_COLUMNS
    )
    high_bits = panels[vector_ids // PANEL_ROWS, :, vector_ids % PANEL_ROWS].reshape(-1, row_bytes)
    low_bits = np.asarray(container.get_array("low_bits")).reshape(-1, row_bytes)[vector_ids]
    codes = _unpack_2bit_codes(high_bits) << 2 | _unpack_2bit_codes(low_bits)
    scales = np.asarray(container.get_array("vector_steps", "f"))[vector_ids, None]
    return normalize_rows((codes - np.float32(7.5)) * scales)


def normalize_rows(matrix: Matrix) -> NDArray[np.float32]:
    """Scale each nonzero row to unit length."""
    return np.asarray(matrix / np.linalg.norm(matrix, axis=1, keepdims=True).clip(1e-9), np.float32)


def _unpack_2bit_codes(packed_codes: Matrix) -> Matrix:
    return np.concatenate([packed_codes >> shift & 3 for shift in (0, 2, 4, 6)], axis=1)
