import numpy as np
from numpy.typing import NDArray

TABLE_PADDING: bytes

class RowLimitError(Exception): ...

class RowSource:
    @property
    def width(self) -> int: ...

class RowPacker:
    @property
    def vocabulary_size(self) -> int: ...
    def __init__(self, vocabulary_size: int) -> None: ...
    def pack_rows(
        self, source: RowSource, start: int, stop: int, min_count: int, is_segment_table: bool, max_ngram_count: int
    ) -> tuple[bytes, NDArray[np.uint64], NDArray[np.uint64], int]: ...
