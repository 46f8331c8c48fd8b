"""Export of a whole resource as a sparse matrix or a delimited table."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

import numpy as np

from multicue.counts.pairs import Pairs
from multicue.errors import MissingExtraError
from multicue.utils.atomic import Output, OutputKind
from multicue.utils.sheets import escape_cells, make_table_kind, write_columns

BATCH_ROWS = 4096
MATRIX_ARRAY_NAMES = {"format", "_is_array", "words", "data", "indices", "indptr", "shape"}


def _is_matrix(path: Path) -> bool:
    try:
        with ZipFile(path) as archive:
            return {Path(name).stem for name in archive.namelist()} == MATRIX_ARRAY_NAMES
    except BadZipFile:
        return False


MATRIX = OutputKind("an exported matrix", _is_matrix)
PAIR_TABLE = make_table_kind("an exported table", r"a,b,joint(,\w+)?")


def build_sparse_matrix(pairs: Pairs, measure: str | None) -> Any:
    try:
        from scipy.sparse import csr_array
    except ImportError:
        raise MissingExtraError("scipy") from None
    vocabulary_size = pairs.tables.vocabulary.size
    row_lengths, column_ids, values = np.zeros(vocabulary_size, np.int64), [], []
    for ids_a, ids_b, columns in pairs.iter_chunks():
        row_lengths += np.bincount(ids_a, minlength=vocabulary_size)
        column_ids.append(ids_b.astype(np.int32))
        values.append(columns["joint"].astype(np.int64) if measure is None else pairs.compute_scores(measure, columns))
    row_offsets = np.concatenate([[0], row_lengths.cumsum()])
    row_offsets = row_offsets.astype(np.int32) if row_offsets[-1] < 2**31 else row_offsets
    return csr_array(
        (np.concatenate(values), np.concatenate(column_ids), row_offsets), shape=(vocabulary_size, vocabulary_size)
    )


def write_npz(pairs: Pairs, measure: str | None, output: Output) -> None:
    """Write a `scipy.sparse.load_npz` archive with an extra array, `words`, that holds the vocabulary in id order."""
    matrix = build_sparse_matrix(pairs, measure)
    words = np.array(pairs.tables.vocabulary.all_words)
    with output.open() as file:
        arrays = {"data": matrix.data, "indices": matrix.indices, "indptr": matrix.indptr, "shape": matrix.shape}
        np.savez(file, format=np.array(b"csr"), _is_array=True, words=words, **arrays)


def write_pairs(pairs: Pairs, measure: str | None, output: Output) -> None:
    words = np.array(escape_cells(output, pairs.tables.vocabulary.all_words), object)

    def iter_batches() -> Iterator[list[Iterable[str]]]:
        for ids_a, ids_b, columns in pairs.iter_chunks():
            numeric_columns = [
                columns["joint"],
                *([pairs.compute_scores(measure, columns).round(6)] if measure else []),
            ]
            for start in range(0, len(ids_a), BATCH_ROWS):
                rows = slice(start, start + BATCH_ROWS)
                text_columns = (map(str, column[rows].tolist()) for column in numeric_columns)
                yield [words[ids_a[rows]].tolist(), words[ids_b[rows]].tolist(), *text_columns]

    write_columns(output, ["a", "b", "joint", *([measure] if measure else [])], iter_batches())
