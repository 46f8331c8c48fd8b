from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

type _Ids = NDArray[np.uint32]

MARKER_COUNT: int
POSTINGS_PADDING: int

class Marker(IntEnum):
    PRUNED = 0
    PRUNED_CONJUNCTION = 1
    SENTENCE_END = 2
    PARAGRAPH_END = 3

def remap_tokens(tokens: _Ids, spans: NDArray[np.int64], id_map: _Ids, vocabulary_size: int) -> None: ...
def deduplicate_segments(tokens: _Ids, vocabulary_size: int, end_marker: Marker, start: int, stop: int) -> int: ...
def count_predecessors(tokens: _Ids, token_partitions: _Ids, counts: _Ids) -> None: ...

class PositionScan:
    def __init__(self, tokens: _Ids, vocabulary_size: int) -> None: ...
    def run_pass(self, start: int, stop: int, cursors: _Ids, values: _Ids | None = None) -> None: ...

class PredecessorScan(PositionScan):
    def __init__(self, tokens: _Ids, vocabulary_size: int, positions: _Ids) -> None: ...

class BigramScan(PositionScan):
    def __init__(self, tokens: _Ids, vocabulary_size: int, is_right: bool) -> None: ...

class ConjunctScan(PositionScan):
    def __init__(self, tokens: _Ids, vocabulary_size: int, conjunction_ids: list[int]) -> None: ...

class SegmentStartScan(PositionScan): ...
