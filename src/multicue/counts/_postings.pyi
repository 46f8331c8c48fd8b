from collections.abc import Sequence
from typing import Self

from multicue.storage.arrays import Array

def find_floor(array: Array, value: int) -> tuple[int, int]: ...

class PositionIterator:
    def __init__(
        self,
        term_keys: Array,
        term_offsets: Array,
        postings: Array,
        phrase: tuple[int, Sequence[int]],
        near: tuple[int, Sequence[int]],
        max_distance: int,
    ) -> None: ...
    def __iter__(self) -> Self: ...
    def __next__(self) -> int: ...
