"""Dense retrieval over one model's vocabulary: the interface that the rankers use."""

from collections.abc import Sequence
from functools import lru_cache
from operator import mul
from typing import NamedTuple
lazy from array import array

from multicue.dense._embedding_index import EmbeddingIndex
from multicue.dense._encoder import Encoder
from multicue.dense._reranker import LinearReranker
lazy from multicue._core import Searcher
lazy from multicue.storage.container import Container
lazy from multicue.storage.vocabulary import Vocabulary

DEFINITION_CACHE_SIZE = 4096  # Search-as-you-type repeats the same words.


class ScoreComponents(NamedTuple):
    """The additive components of a word's score."""

    cue_contributions: list[float]  # Contribution of each cue's association row.
    similarity: float  # Contribution of the query's cosines with the word and with its nearest sense.
    prior: float  # Contribution of the word's frequency, type and lexical overlap with the cues.


class DenseRetriever:
    """`container` is the model's `.encoder` file. A query is its text, and the ids and weights of its cues."""

    def __init__(self, container: Container, vocabulary: Vocabulary) -> None:
        self.encode = Encoder(container)
        self._encode_definition = lru_cache(DEFINITION_CACHE_SIZE)(self.encode)
        self._last_query: tuple[str, array[float]] | None = None
        self._index = EmbeddingIndex(container, vocabulary.size)
        self.reranker = LinearReranker(container, vocabulary, self._index)

    def find_words(
        self,
        searcher: Searcher,
        text: str,
        cue_ids: Sequence[int],
        weights: Sequence[float],
        k: int,
        extra_ids: Sequence[int] = (),
    ) -> list[tuple[int, float, float]]:
        """Return the top `k` words that pass the filters of `searcher`, as (word id, score, confidence).

        `extra_ids` are added to the candidates.
        """
        embedding = self.encode(text)
        self._last_query = text, embedding
        return self.reranker.rank_words(searcher, embedding, cue_ids, weights, k, extra_ids)

    def explain_score(
        self, searcher: Searcher, text: str, cue_ids: Sequence[int], weights: Sequence[float], word_id: int
    ) -> ScoreComponents:
        return ScoreComponents(
            *self.reranker.explain_score(searcher, self._get_embedding(text), cue_ids, weights, word_id)
        )

    def score_definitions(self, text: str, definitions: Sequence[Sequence[str]]) -> list[list[float]]:
        """Return the cosine of `text` with each definition in each list of `definitions`."""
        embedding = self._get_embedding(text)

        def compute_cosine(definition: str) -> float:
            cosine = self._index.compute_definition_cosine(embedding, definition)
            if cosine is None:  # Definitions of rare words have no stored vectors.
                cosine = sum(map(mul, embedding, self._encode_definition(definition), strict=False))
            return cosine

        return [list(map(compute_cosine, senses)) for senses in definitions]

    def _get_embedding(self, text: str) -> array[float]:
        """Return the embedding of `text`, reusing that of the last query if its text is the same."""
        last_query = self._last_query
        return last_query[1] if last_query and last_query[0] == text else self.encode(text)
