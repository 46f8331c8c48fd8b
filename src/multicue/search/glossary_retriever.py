"""Scores a glossary's terms with the file's own encoder, and with the English model's word associations."""

import math
from array import array
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache, partial
from typing import NamedTuple

from marisa_trie import Trie

from multicue._core import Searcher
from multicue.dense._encoder import Encoder
from multicue.dense._glossary_scorer import GlossaryScorer
from multicue.search.context import SearchContext
from multicue.search.glossary_text import MAX_TOKENS, extract_tokens
from multicue.search.options import DEFAULTS
from multicue.search.resources import get_bundled_resources
from multicue.storage.container import Container

QUERY_CACHE_SIZE = 8  # `define` and `explain` repeat the query of the preceding `find`.
RANK_OFFSET = 50  # Added to a word id to flatten the log rank of the most frequent words.
NEGATIVE_EMBEDDING_FACTOR = 0.5


class EncodedQuery(NamedTuple):
    embedding: array[float]
    token_weights: dict[str, float]  # Maps each query token to its weight.
    cues: list[tuple[int, int, float]]  # One (token id, English word id, weight) per query token.


def compute_rarity(english_id: int) -> float:
    """Return a weight from 0.4 for the most frequent English word, to 1.2 for the rarest and for an unknown one."""
    return math.log((get_bundled_resources().vocabulary.size if english_id < 0 else english_id) + RANK_OFFSET) / 10


class GlossaryRetriever:
    """The file stores its tokens as spellings, so it does not depend on the bundled model's word ids."""

    def __init__(self, container: Container) -> None:
        english_resources = get_bundled_resources()
        self.encoder = Encoder(container)
        self._token_buffer = container.get_array("tokens")  # The trie holds no reference to its buffer.
        tokens = Trie().map(self._token_buffer)
        english_ids = [
            english_resources.lookup.get_exact_id(tokens.restore_key(token_id)) for token_id in range(len(tokens))
        ]
        self._scorer = GlossaryScorer(container, SearchContext(english_resources, DEFAULTS, ()).searcher, english_ids)
        self._encode_cached_query = lru_cache(QUERY_CACHE_SIZE)(partial(_encode_query, self.encoder, tokens))

    def encode_query(self, cues: Mapping[str, float]) -> EncodedQuery:
        """`cues` maps texts to nonzero weights, of which at least one is positive."""
        return self._encode_cached_query(tuple(cues.items()))

    def find_nearest_terms(self, searcher: Searcher, query: EncodedQuery, k: int) -> list[int]:
        return self._scorer.find_nearest_terms(searcher, query.embedding, k)

    def score_terms(self, query: EncodedQuery, term_ids: Sequence[int]) -> dict[int, float]:
        return self._scorer.score_terms(query.embedding, query.cues, term_ids)

    def explain_term(self, query: EncodedQuery, term_id: int) -> tuple[int, list[float], float, float]:
        """Return the best row as (its index in the term, each token's contribution, cosine contribution, prior)."""
        return self._scorer.explain_term(query.embedding, query.cues, term_id)


def _encode_query(encoder: Encoder, tokens: Trie, cues: tuple[tuple[str, float], ...]) -> EncodedQuery:
    """Texts with the same weight are encoded together. Weights are relative to the largest."""
    max_weight = max(weight for _, weight in cues)
    texts_by_weight = defaultdict(list)
    token_weights: dict[str, float] = {}
    english_ids: dict[str, int] = {}
    for text, weight in sorted(cues, key=lambda cue: -cue[1]):
        texts_by_weight[weight / max_weight].append(text)
        for token, english_id in extract_tokens(get_bundled_resources().lookup, text).items():
            if token not in token_weights and len(token_weights) < MAX_TOKENS:
                token_weights[token], english_ids[token] = weight / max_weight, english_id
    scale = max(sum(weight for weight in token_weights.values() if weight > 0), 1) ** -0.5
    token_cues = [
        (tokens.get(token, -1), english_ids[token], scale * weight * compute_rarity(english_ids[token]))
        for token, weight in token_weights.items()
    ]
    embeddings = {weight: encoder(", ".join(texts)) for weight, texts in texts_by_weight.items()}
    return EncodedQuery(_combine_embeddings(embeddings), token_weights, token_cues)


def _combine_embeddings(embeddings: Mapping[float, array[float]]) -> array[float]:
    """Return the normalised weighted sum of `embeddings`, whose keys are their weights."""
    if len(embeddings) == 1:
        return next(iter(embeddings.values()))
    weights = [weight if weight > 0 else NEGATIVE_EMBEDDING_FACTOR * weight for weight in embeddings]
    weighted_sum = [math.sumprod(weights, column) for column in zip(*embeddings.values(), strict=True)]
    l2_norm = math.hypot(*weighted_sum) or 1
    return array("f", [value / l2_norm for value in weighted_sum])
