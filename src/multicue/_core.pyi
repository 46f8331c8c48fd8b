from collections.abc import Buffer, Iterable, Mapping, Sequence
from enum import IntEnum
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from multicue.errors import ArgumentError
from multicue.kernels.filters import Filter
from multicue.kernels.words import Words

type _Array = NDArray[Any]
type _Table = tuple[Counts, Counts]

MAX_CUES: int
CONFIDENCE_CANDIDATE_COUNT: int
WEIGHT_RANGE: tuple[float, float]
VECTOR_WIDTH: str
ROW_CODE_COUNT: int
FUSED_SHAPE: tuple[int, int]

class _ChecksummedArray(Protocol):
    """The interface that kernels/checksums.pxd requires."""

    @property
    def checked(self) -> bytearray: ...
    @property
    def block_bits(self) -> int: ...
    @property
    def unchecked(self) -> Buffer: ...
    def read_range(self, start: int, stop: int, /) -> object: ...

class Measure(IntEnum):
    PMI = 0
    NPMI = 1
    SLL = 2
    G2 = 3
    LOGDICE = 4
    T = 5

def compute_associations(
    measure: Measure, joint_counts: _Array, margins_a: _Array, margins_b: _Array, total: float
) -> NDArray[np.float64]: ...

class Counts:
    def __init__(
        self, rows: _ChecksummedArray, offsets: Buffer, width: int, margins: _Array | None = None, total: float = 0
    ) -> None: ...
    def count_many(self, ids: NDArray[np.int64]) -> NDArray[np.uint64]: ...
    def read_all_pairs(
        self, start: int, stop: int
    ) -> tuple[NDArray[np.uint32], NDArray[np.uint32], NDArray[np.uint64]]: ...

class NgramCounter:
    def __init__(self, words: Words, tables: list[Counts], has_phrases: bool) -> None: ...
    def count(self, ngram: object) -> int | None: ...

class Rows:
    @property
    def prior(self) -> Buffer | None: ...
    def read_rows(
        self, cues: Iterable[int], *, in_order: bool = True, offensive: bool = False
    ) -> list[tuple[NDArray[np.uint32], NDArray[np.float64]]]: ...

class EtsRows(Rows):
    def __init__(
        self, words: Words, tables: list[_Table], measure: Measure, min_joint: int, by_rank: bool, inflect: bool
    ) -> None: ...

class LeipzigRows(Rows):
    def __init__(
        self,
        words: Words,
        table: _Table,
        significances: Counts | None,
        min_joint: int,
        min_significance: float,
        stems: _Array | None,
        next_of_stem: _Array | None,
    ) -> None: ...

class FusedRows(Rows):
    def __init__(
        self,
        words: Words,
        tables: list[_Table | None],
        second_order_tables: Sequence[int],
        relative_margins: _Array,
        word_features: _Array,
        cue_weights: _Array,
        candidate_units: _Array,
        pair_weights: _Array,
        output_weights: _Array,
        prior: _Array,
    ) -> None: ...
    def compute_pair_features(self, cue_id: int) -> tuple[NDArray[np.uint32], NDArray[np.float32]]: ...

class StoredRows(Rows):
    def __init__(
        self,
        words: Words,
        units: _ChecksummedArray,
        starts: Buffer,
        scales: Buffer,
        codebook: Buffer,
        prior: Buffer | None,
    ) -> None: ...

class RowPacker:
    def __init__(self, codebook: _Array, bonuses: _Array, floor_fraction: float) -> None: ...
    def pack(
        self, word_ids: _Array, values: _Array, inoffensive_count: int, max_bytes: int
    ) -> tuple[bytes, float, int]: ...

def convert_rows(entries: Buffer, offsets: Buffer) -> tuple[bytes, bytes]: ...
def is_valid_weight(weight: float) -> bool: ...
def make_weight_error(subject: str, weight: object) -> ArgumentError: ...

class FilterBitset:
    def __init__(self, word_filter: Filter) -> None: ...

def compute_confidences(
    hits: list[tuple[int, float, float]], slope: float, null_odds: float
) -> list[tuple[int, float, float]]: ...

class Searcher: ...

class RowSearcher(Searcher):
    @property
    def rows(self) -> Rows: ...
    def __init__(
        self,
        rows: Rows,
        word_filter: Filter,
        rules: Mapping[str, int],
        *,
        expansion_terms: FilterBitset | None,
        calibration: Sequence[float],
        use_minimum: bool,
        ordered: bool,
    ) -> None: ...
    def compute_confidence_slope(self, weights: dict[int, float]) -> float: ...
    def find_ids(self, queries: _Array, weights: _Array, ids: _Array, scores: _Array) -> None: ...
    def explain(
        self, ids: Iterable[int], weights: Iterable[float], word_ids: Iterable[int]
    ) -> tuple[list[tuple[int, float, bool]], list[list[float]], list[float], list[float]]: ...
