"""The fused ranker: score(t) = sum over cues of prior(t) + a(cue, t), both small networks over an index's counts.

kernels/fused.pxi computes the pair features and evaluates a. recipes/fused trains the weights.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from multicue._core import FusedRows, Rows
from multicue.errors import ArgumentError
from multicue.methods.base import EvidenceSpec, Method
from multicue.storage import vocabulary
from multicue.storage.resources import PAIR_TABLES, get_transposed_table
from multicue.storage.tables import Tables
from multicue.utils.paths import DATA_DIRECTORY

type FloatArray = NDArray[np.float32]

WEIGHTS_PATH = DATA_DIRECTORY / "fused.json"
SECOND_ORDER_TABLES = ("window", "conjunct")  # the tables that provide second-order co-occurrence features
# The order must match kernels/fused.pxi, which defines each feature.
PAIR_FEATURES = (
    *(f"pooled {table}" for table in PAIR_TABLES),
    *(f"second-order {table}" for table in SECOND_ORDER_TABLES),
    *(f"exact {table}" for table in PAIR_TABLES),
    "same lemma",
    "same prefix",
    *(f"ratio {table}" for table in PAIR_TABLES),
)
ENGLISH_SUFFIXES = (b"s", b"ed", b"ing", b"ly")
FEATURE_FLAGS = (*vocabulary.PARTS_OF_SPEECH.values(), vocabulary.NAME, vocabulary.STOPWORD, vocabulary.FUNCTION_WORD)
# Corpus statistics are clipped to the ranges of the training corpora.
TRAINED_TOKEN_RANGE = (1e5, 4e8)
TRAINED_MIN_PAIR_COUNT_RANGE = (1, 5)


@dataclass(frozen=True, kw_only=True)
class Fused(Method):
    """A learned ranker over every resource that the index has. Its suggestions have a confidence.

    >>> Fused().settings
    {'name': 'fused'}
    """

    name = "fused"

    def get_evidence_spec(self, tables: Tables) -> EvidenceSpec:
        return EvidenceSpec([name for name in PAIR_TABLES if name in tables], "npmi", cue_forms=True, word_forms=True)

    def create_rows(self, tables: Tables) -> Rows:
        if not self.get_evidence_spec(tables).tables:
            raise ArgumentError(
                f"{tables.container.name} has no co-occurrence resource; the fused method requires at least one"
            )
        return create_fused_rows(tables, load_bundled_weights())

    def get_calibration(self, tables: Tables) -> Sequence[float]:
        return interpolate_calibration(load_bundled_weights()["calibration"], tables.manifest["corpus"]["words"])


@cache
def load_bundled_weights() -> dict[str, FloatArray]:
    return {name: np.array(values, np.float32) for name, values in json.loads(WEIGHTS_PATH.read_bytes()).items()}


def interpolate_calibration(knots: FloatArray, token_count: int) -> list[float]:
    """Return the calibration for a corpus of `token_count` words: linear in ln(token_count) between `knots`.

    A row of `knots` is a token count and its parameters, by ascending count. `token_count` is clamped to their range.
    """
    token_counts, *parameter_columns = knots.T.astype(float)
    log_count = np.log(max(token_count, 1))
    # Rounding removes differences between platforms' logarithms, since a compiled model stores these values.
    return [round(float(np.interp(log_count, np.log(token_counts), column)), 4) for column in parameter_columns]


def create_fused_rows(tables: Tables, weights: Mapping[str, FloatArray]) -> FusedRows:
    features = compute_word_features(tables)
    prior = np.maximum(_apply_layer(features, weights["prior_hidden"]), 0)
    return FusedRows(
        tables.vocabulary,
        [tables.get_with_transpose(name) if name in tables else None for name in PAIR_TABLES],
        [PAIR_TABLES.index(name) for name in SECOND_ORDER_TABLES],
        _compute_relative_margins(tables),
        features,
        weights["cue"],
        _align_to_cache_line(_apply_layer(features, weights["candidate"])),
        weights["pair"],
        weights["output"],
        _apply_layer(prior, weights["prior_output"]),
    )


def _apply_layer(inputs: FloatArray, weights: FloatArray) -> FloatArray:
    # einsum avoids BLAS, whose rounding depends on the thread count and whose thread pool is not fork-safe.
    return np.einsum("wi,i...->w...", inputs, weights)  # type: ignore[no-any-return]


def _align_to_cache_line(table: FloatArray) -> FloatArray:
    """Return a 64-byte aligned copy of `table`. Rows are read at random, so misalignment costs a cache miss."""
    memory = np.empty(table.size + 16, np.float32)
    aligned_table = memory[-memory.ctypes.data % 64 // 4 :][: table.size].reshape(table.shape)
    aligned_table[:] = table
    return aligned_table


def _read_lemmas(tables: Tables) -> NDArray[np.intp]:
    return np.minimum(tables.container.get_array("lemmas", "I"), tables.vocabulary.size - 1).astype(np.intp)


def _compute_relative_margins(tables: Tables) -> FloatArray:
    lemmas = _read_lemmas(tables)
    relative_margins = np.zeros((len(PAIR_TABLES), len(lemmas)), np.float32)
    for row, name in zip(relative_margins, PAIR_TABLES, strict=True):
        if name in tables:
            margins = np.bincount(lemmas, tables.get_margins(get_transposed_table(name)), len(lemmas))
            row[:] = margins[lemmas] / max(tables.get_total(name), 1)
    return relative_margins


def compute_word_features(tables: Tables) -> FloatArray:
    """Return one row per word: the word features, then the corpus features. All have magnitudes near 1."""
    get_array, manifest = tables.container.get_array, tables.manifest
    counts = np.maximum(np.asarray(get_array("frequencies", "Q"), float), 1)
    flags, lemmas = np.asarray(get_array("traits", "I")), _read_lemmas(tables)
    lemma_counts = np.bincount(lemmas, counts, len(counts))[lemmas]
    capitalized_counts = np.asarray(get_array("usages", "Q")).reshape(len(counts), -1)[:, 1]
    token_count = manifest["corpus"]["words"]
    paragraph_count = manifest["corpus"]["paragraphs"]  # The count is 0 for imported n-grams.
    first_bytes = flags >> vocabulary.FIRST_BYTE_SHIFT & 0xFF

    def compute_dispersion(table: str) -> Any:
        return np.log((tables.get_margins(table) + 0.5) / (counts + 0.5)) / 2 if table in tables else 0

    columns = [
        np.log(counts * 1e5 / token_count) / 3,
        np.log(lemma_counts * 1e5 / token_count) / 3,
        np.log(counts) / 3 - 1,
        counts / lemma_counts,
        lemmas == np.arange(len(counts)),
        np.minimum(capitalized_counts / counts, 1),
        np.minimum(flags >> vocabulary.LENGTH_SHIFT, 16) / 4 - 1.5,
        (first_bytes >= ord("0")) & (first_bytes <= ord("9")),
        compute_dispersion("paragraph"),
        compute_dispersion("conjunct"),
        *(flags & flag != 0 for flag in FEATURE_FLAGS),
        *(_match_suffix(tables, suffix) & (manifest["text"]["language"] == "en") for suffix in ENGLISH_SUFFIXES),
        1,
        tables.vocabulary.has_parts_of_speech,
        np.log(np.clip(token_count, *TRAINED_TOKEN_RANGE) / 1e7) / 3,
        np.log(np.clip(manifest["settings"]["min_pair_count"], *TRAINED_MIN_PAIR_COUNT_RANGE)),
        np.log(np.clip(token_count / paragraph_count, 7, 100) / 30) if paragraph_count else 0,
        *(name in tables for name in PAIR_TABLES[1:]),
    ]
    features = np.empty((len(counts), len(columns)), np.float32)
    for i, column in enumerate(columns):
        features[:, i] = column
    return features


def _match_suffix(tables: Tables, suffix: bytes) -> NDArray[np.bool_]:
    text = np.asarray(tables.container.get_array("spellings"))
    offsets = np.asarray(tables.container.get_array("spelling_offsets", "I"), np.int64)
    has_suffix = np.diff(offsets) > len(suffix) + 1
    for offset_from_end, letter in enumerate(reversed(suffix), 1):
        has_suffix &= text.take(offsets[1:] - offset_from_end, mode="clip") == letter
    return has_suffix
