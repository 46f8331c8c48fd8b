from collections.abc import Buffer

import numpy as np
from numpy.typing import NDArray

from multicue.indexing._rows import RowSource

class TableSum(RowSource):
    def __init__(self, slices: list[tuple[bytes, NDArray[np.uint64]]], width: int, first_row: int) -> None: ...

class RemappedTable(RowSource):
    def __init__(
        self,
        data: Buffer,
        offsets: NDArray[np.uint64],
        width: int,
        new_ids: NDArray[np.uint32],
        old_ids: NDArray[np.uint32],
    ) -> None: ...

class CsrPairs(RowSource):
    def __init__(
        self, offsets: NDArray[np.int64], column_ids: NDArray[np.uint32], counts: NDArray[np.uint64], first_row: int
    ) -> None: ...
