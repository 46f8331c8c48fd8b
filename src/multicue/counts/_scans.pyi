from collections.abc import Buffer

import numpy as np
from numpy.typing import NDArray

from multicue.storage.arrays import Array
from multicue.storage.vocabulary import Vocabulary

type _Ids = NDArray[np.uint32]
type _Counts = NDArray[np.uint64]

ANY_SEQUENCE: int
ANY_CHARACTER: int

def find_matching_ids(words: Vocabulary, glob: bytes) -> _Ids: ...

class TableScanner:
    def __init__(self, rows: Array, offsets: Buffer, id_filters: list[_Ids | None]) -> None: ...
    def get_most_frequent(self, first_ids: _Ids, upper_bounds: _Counts, k: int) -> tuple[_Ids, _Counts]: ...
    def get_entries(
        self, first_ids: _Ids, min_count: int, stop_id: int, is_symmetric: bool
    ) -> tuple[_Ids, _Counts]: ...
