"""Dense views of each term: word vector, encodings, definitions, contexts, token, and cue and target embeddings."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import compress
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from scipy import sparse

from recipes.english.channels import FeatureChannel
from recipes.english.cue_embeddings import CueEmbeddingNetwork, DefinitionExample, train_cue_embeddings
from recipes.english.encoder import encode_sentences, get_token_embeddings
from recipes.english.items import extract_defining_words
from recipes.english.senses import Sense
from recipes.english.terms import Terms
from recipes.english.word_vectors import build_word_vector_table

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
# LARGE_ENCODER encodes only single words, because it is eight times slower than ENCODER.
LARGE_ENCODER = "sentence-transformers/all-mpnet-base-v2"
DIMENSIONS = 288
VIEWS = ("vector", "encoding", "definitions", "contexts", "large encoding", "token", "cue", "target")
VECTOR, ENCODING, DEFINITIONS, CONTEXTS, LARGE_ENCODING, TOKEN, CUE, TARGET = range(len(VIEWS))
MAX_SENSES = 6
MIN_SENSE_WEIGHT, MIN_TRAINING_SENSE_WEIGHT = 0.3, 0.45
MAX_CONTEXTS = 200
FREQUENT_TERM_COUNT = 30_000  # Number of most frequent terms used for centring and hubness.
QUANTIZATION_SCALE = 400  # Maps the components of a unit vector to int8.


class Vectors(NamedTuple):
    views: np.ndarray  # Shape (term, view, dimension). Zero where a term lacks the view.
    senses: np.ndarray  # Encodings of each lemma's main senses.
    sense_offsets: np.ndarray
    hubness: np.ndarray  # Shape (term, view): mean cosine to the nearest frequent terms.


class MainSense(NamedTuple):
    lemma: int
    weight: float
    text: str


class VectorBuilder:
    """Builds `Vectors` for a set of senses, and precomputes the views that do not depend on that set.

    A multiword term's vectors are derived from its definitions, because an embedding of its spelling would be close to
    every term that shares a word with it.
    """

    def __init__(
        self,
        terms: Terms,
        senses: Sequence[Sense],
        contexts: FeatureChannel,
        source_directory: Path,
        work_directory: Path,
    ) -> None:
        self.terms, self.work_directory = terms, work_directory
        self.is_single_word = ~terms.is_multiword
        words = list(compress(terms.words, self.is_single_word))
        encodings = self._scatter_rows(encode_sentences(words, ENCODER, work_directory))
        sample = encode_sentences(
            [sense.text for sense in select_main_senses(terms, senses)[::8]], ENCODER, work_directory
        ).astype(np.float32)
        self.mean_definition = sample.mean(axis=0)
        self.axes = _compute_principal_axes(
            np.concatenate([encodings[:FREQUENT_TERM_COUNT], sample - self.mean_definition])
        )
        self.encodings = _normalize_rows(encodings @ self.axes)
        self.vectors = _reduce_dimensions(
            self._scatter_rows(_normalize_rows(build_word_vector_table(source_directory / "en_core_web_lg", words)))
        )
        self.tokens = _reduce_dimensions(
            self._scatter_rows(_normalize_rows(get_token_embeddings(words, LARGE_ENCODER)))
        )
        self.large_encodings = _reduce_dimensions(
            self._scatter_rows(encode_sentences(words, LARGE_ENCODER, work_directory))
        )
        self.contexts = _normalize_rows(_center_rows(_normalize_rows(_build_context_matrix(contexts) @ self.vectors)))[
            terms.lemmas
        ]

    def _scatter_rows(self, vectors: np.ndarray) -> np.ndarray:
        """Centre the vectors of the single words, and scatter them into a matrix indexed by word id."""
        scattered_vectors = np.zeros((len(self.terms), vectors.shape[1]), np.float32)
        scattered_vectors[self.is_single_word] = _center_rows(vectors)
        return scattered_vectors

    def _compute_views(self, primary_senses: Sequence[MainSense]) -> tuple[np.ndarray, np.ndarray, sparse.csr_array]:
        """Return the input views of the cue network, the sense encodings, and the lemma-by-sense weight matrix."""
        terms, (lemmas, sense_weights, texts) = self.terms, zip(*primary_senses, strict=True)
        lemma_sense_matrix = sparse.csr_array(
            (np.float32(sense_weights), (lemmas, np.arange(len(primary_senses)))),
            shape=(len(terms), len(primary_senses)),
        )
        encodings = _normalize_rows(
            (encode_sentences(texts, ENCODER, self.work_directory) - self.mean_definition) @ self.axes
        )
        definitions = _normalize_rows(lemma_sense_matrix @ encodings)[terms.lemmas]
        views = np.stack([self.vectors, self.encodings, definitions, self.contexts, self.large_encodings], axis=1)

        occurrences = [
            (sense, word_id)
            for sense in primary_senses
            if not self.is_single_word[sense.lemma]
            for word_id in terms.extract_content_word_ids(sense.text)
        ]
        weights = np.float32([sense.weight * np.log(2 + word_id / 50) for sense, word_id in occurrences])
        coordinates = np.int32([(sense.lemma, word_id) for sense, word_id in occurrences]).reshape(-1, 2).T
        defining_word_sums = sparse.csr_array((weights, tuple(coordinates)), shape=(len(terms),) * 2) @ self.vectors
        views[~self.is_single_word, VECTOR] = _normalize_rows(defining_word_sums[terms.lemmas[~self.is_single_word]])
        views[~self.is_single_word, ENCODING] = definitions[~self.is_single_word]
        return views, encodings, lemma_sense_matrix

    def train_cue_embeddings(self, senses: Sequence[Sense]) -> CueEmbeddingNetwork:
        primary_senses = select_main_senses(self.terms, senses)
        views, encodings, lemma_sense_matrix = self._compute_views(primary_senses)
        examples = [
            DefinitionExample(lemma, cue_ids, row, weight)
            for row, (lemma, weight, text) in enumerate(primary_senses)
            if self.is_single_word[lemma] and weight >= MIN_TRAINING_SENSE_WEIGHT
            if (
                cue_ids := [
                    self.terms.get_id(word)
                    for word in extract_defining_words(self.terms, self.terms.words[lemma], text)
                ]
            )
        ]
        return train_cue_embeddings(views, DEFINITIONS, lemma_sense_matrix @ encodings, encodings, examples)

    def build_vectors(self, senses: Sequence[Sense], cue_network: CueEmbeddingNetwork) -> Vectors:
        base_views, encodings, lemma_sense_matrix = self._compute_views(select_main_senses(self.terms, senses))
        views = [*base_views.swapaxes(0, 1), self.tokens, *cue_network.compute_embeddings(base_views)]
        hubness = [_compute_hubness(view, view) for view in views[:CUE]] + [_compute_hubness(views[TARGET], views[CUE])]
        quantized_views = np.stack(list(map(_quantize_vectors, views)), axis=1)
        return Vectors(
            quantized_views, _quantize_vectors(encodings), lemma_sense_matrix.indptr, np.column_stack(hubness)
        )


def select_main_senses(terms: Terms, senses: Sequence[Sense]) -> list[MainSense]:
    """Return the MAX_SENSES highest-weighted senses of each lemma, sorted by lemma id."""
    senses_by_lemma = defaultdict(list)
    for sense in senses:
        for term, weight in sense.term_weights.items():
            if weight >= MIN_SENSE_WEIGHT and not sense.is_obsolete and (word_id := terms.get_id(term)) >= 0:
                lemma = terms.links.lemmas[word_id]
                senses_by_lemma[lemma].append(MainSense(lemma, weight if lemma == word_id else weight / 2, sense.text))
    return [
        sense
        for lemma in sorted(senses_by_lemma)
        for sense in sorted(senses_by_lemma[lemma], reverse=True)[:MAX_SENSES]
    ]


def _build_context_matrix(contexts: FeatureChannel) -> sparse.csr_array:
    shape = contexts.matrix.shape
    columns, weights = zip(
        *(contexts.select_top_contexts(word_id, MAX_CONTEXTS) for word_id in range(shape[0])), strict=True
    )
    row_offsets = np.cumsum([0, *map(len, columns)])
    return sparse.csr_array((np.concatenate(weights), np.concatenate(columns), row_offsets), shape=shape)


def _center_rows(vectors: np.ndarray) -> np.ndarray:
    is_nonzero = vectors.any(axis=1, keepdims=True)
    mean = vectors[:FREQUENT_TERM_COUNT].sum(axis=0, dtype=np.float32) / np.float32(
        is_nonzero[:FREQUENT_TERM_COUNT].sum()
    )
    return (vectors - mean) * is_nonzero


def _normalize_rows(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)


def _reduce_dimensions(vectors: np.ndarray) -> np.ndarray:
    return _normalize_rows(vectors @ _compute_principal_axes(vectors[:FREQUENT_TERM_COUNT]))


def _compute_principal_axes(sample: np.ndarray) -> np.ndarray:
    """Return partially whitened PCA axes, since the leading components encode frequency and form more than meaning."""
    variances, axes = np.linalg.eigh(sample.T @ sample)
    return axes[:, -DIMENSIONS:] / variances[-DIMENSIONS:] ** 0.25


def _compute_hubness(view: np.ndarray, neighbors: np.ndarray) -> np.ndarray:
    frequent_vectors, batches = (
        torch.from_numpy(neighbors[:FREQUENT_TERM_COUNT:5]).bfloat16(),
        torch.from_numpy(view).bfloat16().split(512),
    )
    return torch.cat(
        [(batch @ frequent_vectors.T).float().topk(6).values[:, 1:].mean(dim=1) for batch in batches]
    ).numpy()


def _quantize_vectors(vectors: np.ndarray) -> np.ndarray:
    return (vectors * QUANTIZATION_SCALE).round().clip(-127, 127).astype(np.int8)
