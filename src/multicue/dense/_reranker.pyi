from collections.abc import Buffer, Iterable

from multicue._core import Searcher
from multicue.dense._embedding_index import EmbeddingIndex
from multicue.kernels.words import Words
from multicue.storage.container import Container

FEATURES: tuple[str, ...]

class LinearReranker:
    @property
    def inverse_temperature(self) -> float: ...
    def __init__(self, container: Container, vocabulary: Words, index: EmbeddingIndex) -> None: ...
    def rank_words(
        self,
        searcher: Searcher,
        embedding: Buffer,
        cue_ids: Iterable[int],
        weights: Iterable[float],
        k: int,
        extra_ids: Iterable[int] = (),
    ) -> list[tuple[int, float, float]]: ...
    def explain_score(
        self, searcher: Searcher, embedding: Buffer, cue_ids: Iterable[int], weights: Iterable[float], word_id: int
    ) -> tuple[list[float], float, float]: ...
    def extract_features(
        self, searcher: Searcher, embedding: Buffer, cue_ids: Iterable[int], weights: Iterable[float]
    ) -> tuple[list[int], list[float]]: ...
