from collections.abc import Callable
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from multicue.indexing._rows import RowSource
from multicue.text._word_table import WordTable

class Projection(IntEnum):
    PREFIX = 0
    REVERSED = 1
    WINDOW = 2
    CONJUNCTS = 3

def normalize_spellings(
    spellings: WordTable, ascii_map: bytes, normalize: Callable[[str], str | int]
) -> tuple[WordTable, NDArray[np.uint32]]: ...
def project_records(
    records: NDArray[np.uint32],
    id_map: NDArray[np.uint32],
    is_conjunction: NDArray[np.uint8],
    projection: Projection,
    length: int,
    cursors: NDArray[np.uint32],
    entries: NDArray[np.uint32] | None = None,
    row_totals: NDArray[np.uint64] | None = None,
) -> None: ...

class SegmentSum(RowSource):
    def __init__(self, segments: list[tuple[NDArray[np.uint32], NDArray[np.uint32]]], width: int) -> None: ...
