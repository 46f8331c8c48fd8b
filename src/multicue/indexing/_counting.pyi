import numpy as np
from numpy.typing import NDArray

from multicue.indexing._rows import RowSource
from multicue.indexing.inverting import Postings

class PostingsCounter(RowSource):
    def __init__(self, tokens: NDArray[np.uint32], vocabulary_size: int, postings: Postings) -> None: ...

class PairCounter(PostingsCounter): ...

class WindowCounter(PostingsCounter):
    def __init__(self, tokens: NDArray[np.uint32], vocabulary_size: int, postings: Postings, window: int) -> None: ...

class SegmentCounter(PostingsCounter): ...

class ContinuationCounter(PostingsCounter):
    def __init__(self, tokens: NDArray[np.uint32], vocabulary_size: int, postings: Postings, width: int) -> None: ...
