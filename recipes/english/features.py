"""The ranker's features of a cue, a candidate and their pair."""

from collections.abc import Sequence

import numba
import numpy as np

from multicue.storage import vocabulary
from recipes.english.channels import FeatureChannel
from recipes.english.senses import Sense
from recipes.english.terms import Terms
from recipes.english.vectors import (
    CONTEXTS,
    CUE,
    DEFINITIONS,
    ENCODING,
    LARGE_ENCODING,
    QUANTIZATION_SCALE,
    TARGET,
    TOKEN,
    VECTOR,
    VIEWS,
    Vectors,
)

# Each row is the (cue view, candidate view) of one cosine feature.
COSINE_VIEW_PAIRS = np.array([
    (VECTOR, VECTOR), (ENCODING, ENCODING), (ENCODING, DEFINITIONS), (DEFINITIONS, ENCODING),
    (DEFINITIONS, DEFINITIONS), (VECTOR, CONTEXTS), (CONTEXTS, VECTOR), (CONTEXTS, CONTEXTS),
    (LARGE_ENCODING, LARGE_ENCODING), (TOKEN, TOKEN), (CUE, TARGET), (TARGET, CUE), (CUE, CUE), (TARGET, TARGET),
])  # fmt: skip
COSINE_SCALE = 5 / QUANTIZATION_SCALE**2  # Scales the cosines to the magnitude of the other features.
SIMILARITY_FEATURES = (
    "nearest sense",
    "nearest sense, reversed",
    "same lemma",
    "same start",
    "same end",
    "both British",
)
SUFFIXES = ("s", "ed", "ing", "ly", "er", "ness", "ion")
SPELLING_BYTES = 8


class Features:
    """Pair features: ln((O + 1) / (E + 1)) of each count, link weights, ln(1 + O), cosines and SIMILARITY_FEATURES."""

    def __init__(
        self, terms: Terms, channels: Sequence[FeatureChannel], vectors: Vectors, senses: Sequence[Sense]
    ) -> None:
        channels = sorted(channels, key=lambda channel: channel.margins is None)
        count_channels = [channel for channel in channels if channel.margins is not None]
        self.lemmas, self.vectors, self.count_channel_count = terms.lemmas, vectors, len(count_channels)
        self.margins = np.column_stack([channel.margins for channel in count_channels])
        self.column_probabilities = np.column_stack([channel.column_probabilities for channel in count_channels])
        self.probabilities_by_channel = self.column_probabilities.T.copy()
        self.is_pooled = np.array([channel.is_pooled for channel in channels])
        self.matrices = numba.typed.List(
            (
                channel.matrix.indptr.astype(np.int32),
                channel.matrix.indices.astype(np.int32, copy=False),
                channel.matrix.data.astype(np.float32, copy=False),
            )
            for channel in channels
        )
        self.names = [
            *(channel.name for channel in channels),
            *(f"{channel.name} count" for channel in count_channels),
            *(f"{VIEWS[a]} to {VIEWS[b]}" for a, b in COSINE_VIEW_PAIRS),
            *SIMILARITY_FEATURES,
        ]
        self.word_features = _compute_word_features(terms, channels, vectors, senses)
        self.is_british = terms.is_british
        affixes = (text[:SPELLING_BYTES] for word in map(str.encode, terms.words) for text in (word, word[::-1]))
        self.spellings = np.uint8([list(affix.ljust(SPELLING_BYTES)) for affix in affixes]).reshape(len(terms), 2, -1)
        # Disable affix matching for multiword terms: a shared word is not orthographic similarity.
        self.spellings[terms.is_multiword] = ord(" ")

    @property
    def cosine_offset(self) -> int:
        return len(self.matrices) + self.count_channel_count

    def compute_pair_features(self, cue_id: int, candidate_ids: np.ndarray) -> np.ndarray:
        """Return a feature row for each of `candidate_ids`, which must be unique."""
        candidate_ids = candidate_ids.astype(np.int32, copy=False)
        output = np.zeros((len(candidate_ids), len(self.names)), np.float32)
        expected_counts = np.empty((len(candidate_ids), self.count_channel_count), np.float32)
        _gather_sparse_features(
            cue_id,
            candidate_ids,
            self.lemmas,
            self.matrices,
            self.is_pooled,
            self.margins,
            self.column_probabilities,
            output,
            expected_counts,
        )
        counts = np.log(output[:, : self.count_channel_count] + 1)
        output[:, len(self.matrices) : self.cosine_offset] = counts / 2
        output[:, : self.count_channel_count] = counts - np.log(expected_counts + 1)
        _compute_similarities(
            cue_id,
            candidate_ids,
            self.lemmas,
            *self.vectors[:3],
            self.spellings,
            self.is_british,
            output[:, self.cosine_offset :],
        )
        return output

    def add_sparse_scores(self, cue_id: int, weights: np.ndarray, scores: np.ndarray) -> None:
        """Add the weighted positive parts of the sparse features to `scores`, which is indexed by word id."""
        _accumulate_sparse_scores(
            cue_id,
            self.lemmas,
            self.matrices,
            self.is_pooled,
            self.margins,
            self.probabilities_by_channel,
            weights,
            scores,
        )


@numba.njit(cache=True, nogil=True)
def _gather_sparse_features(
    cue_id, candidate_ids, lemmas, matrices, is_pooled, margins, column_probabilities, output, expected_counts
):
    slot_by_form, slot_by_lemma = np.full(len(lemmas), -1, np.int32), np.full(len(lemmas), -1, np.int32)
    for i, word_id in enumerate(candidate_ids):
        slot_by_form[word_id] = slot_by_lemma[lemmas[word_id]] = i
    for channel, (row_offsets, column_ids, values) in enumerate(matrices):
        row, slots = (lemmas[cue_id], slot_by_lemma) if is_pooled[channel] else (cue_id, slot_by_form)
        for entry in range(row_offsets[row], row_offsets[row + 1]):
            slot = slots[np.uint32(column_ids[np.uint32(entry)])]
            if slot >= 0:
                output[slot, channel] = values[entry]
    for i, word_id in enumerate(candidate_ids):
        lemma = lemmas[word_id]
        if slot_by_lemma[lemma] != i:
            for channel in range(len(is_pooled)):
                if is_pooled[channel]:
                    output[i, channel] = output[slot_by_lemma[lemma], channel]
        for channel in range(expected_counts.shape[1]):
            a, b = (lemmas[cue_id], lemma) if is_pooled[channel] else (cue_id, word_id)
            expected_counts[i, channel] = margins[a, channel] * column_probabilities[b, channel]


@numba.njit(cache=True, nogil=True, fastmath=True)
def _accumulate_sparse_scores(cue_id, lemmas, matrices, is_pooled, margins, column_probabilities, weights, scores):
    lemma_scores = np.zeros(len(scores), np.float32)
    for channel, (row_offsets, column_ids, values) in enumerate(matrices):
        row, totals = (lemmas[cue_id], lemma_scores) if is_pooled[channel] else (cue_id, scores)
        for entry in range(row_offsets[row], row_offsets[row + 1] if weights[channel] else 0):
            column_id, value = np.uint32(column_ids[np.uint32(entry)]), values[np.uint32(entry)]
            if channel < len(column_probabilities):
                ratio = (value + np.float32(1)) / (
                    margins[row, channel] * column_probabilities[channel, column_id] + np.float32(1)
                )
                value = np.log(ratio) if ratio > 1 else np.float32(0)
            totals[column_id] += weights[channel] * value
    for word_id in range(len(scores)):
        scores[word_id] += lemma_scores[np.uint32(lemmas[word_id])]


@numba.njit(cache=True, nogil=True, fastmath=True, inline="always")
def _compute_cosine(a, b):
    total = np.int32(0)
    for i in range(len(a)):
        total = np.int32(total + np.int32(np.int16(a[i]) * np.int16(b[i])))
    return total * COSINE_SCALE


@numba.njit(cache=True, nogil=True, fastmath=True)
def _compute_similarities(cue_id, candidate_ids, lemmas, views, senses, sense_offsets, spellings, is_british, output):
    cosine_count = len(COSINE_VIEW_PAIRS)
    for i, word_id in enumerate(candidate_ids):
        for column in range(cosine_count):
            output[i, column] = _compute_cosine(
                views[cue_id, COSINE_VIEW_PAIRS[column, 0]], views[word_id, COSINE_VIEW_PAIRS[column, 1]]
            )
        for column, (a, b) in enumerate(((np.int32(cue_id), word_id), (word_id, np.int32(cue_id)))):
            for sense in range(sense_offsets[lemmas[b]], sense_offsets[lemmas[b] + 1]):
                output[i, cosine_count + column] = max(
                    output[i, cosine_count + column], _compute_cosine(views[a, ENCODING], senses[sense])
                )
        output[i, cosine_count + 2] = 2 * (lemmas[cue_id] == lemmas[word_id])
        for side in range(2):
            match_length = 0
            while (
                match_length < SPELLING_BYTES
                and spellings[cue_id, side, match_length] == spellings[word_id, side, match_length] != 32
            ):
                match_length += 1
            output[i, cosine_count + 3 + side] = match_length / 3
        output[i, cosine_count + 5] = is_british[cue_id] and is_british[word_id]


def _compute_word_features(
    terms: Terms, channels: Sequence[FeatureChannel], vectors: Vectors, senses: Sequence[Sense]
) -> np.ndarray:
    vocabulary_size, lemmas = len(terms), terms.lemmas
    channel_by_name = {channel.name: channel for channel in channels}
    lemma_frequencies = np.bincount(lemmas, terms.frequencies, vocabulary_size)[lemmas]
    sense_categories = ("wordnet", "wiktionary", "noun", "verb", "adjective", "adverb", "disused", "labelled")
    sense_counts = np.zeros((vocabulary_size, len(sense_categories)))
    for sense in senses:
        category_mask = [
            sense.source == "wordnet",
            sense.source not in ("wordnet", "wikipedia"),
            *(sense.source == "wordnet" and sense.part_of_speech == pos for pos in sense_categories[2:6]),
            sense.is_obsolete,
            bool(sense.labels),
        ]
        for term, weight in sense.term_weights.items():
            if (word_id := terms.get_id(term)) >= 0:
                sense_counts[word_id] += np.array(category_mask) * weight
    # Only some names and phrases can be training targets, so their sense counts would leak the label.
    sense_counts[terms.is_multiword | (terms.flags & vocabulary.NAME != 0)] = 0

    def compute_log_ratio(channel_name: str) -> np.ndarray:
        """Return the log ratio of each lemma's frequency in `channel_name` to its general frequency."""
        column_probabilities = channel_by_name[channel_name].column_probabilities[lemmas]
        return np.log((column_probabilities * 1e9 + 100) / (lemma_frequencies + 100)) / 2

    columns = [
        np.log(terms.frequencies / 3e3) / 2,
        np.ones(vocabulary_size),
        np.log(lemma_frequencies / 3e3) / 2,
        terms.frequencies / lemma_frequencies,
        lemmas == np.arange(vocabulary_size),
        terms.capitalized_fraction,
        terms.is_british,
        [min(len(word), 16) / 3 - 2.5 for word in terms.words],
        [len(word) < 3 for word in terms.words],
        [not word.isalpha() for word in terms.words],
        *([word.endswith(suffix) for word in terms.words] for suffix in SUFFIXES),
        *(terms.flags & flag != 0 for flag in (vocabulary.NAME, vocabulary.STOPWORD, vocabulary.FUNCTION_WORD)),
        *(compute_log_ratio(f"{group} window") for group in ("encyclopedia", "books", "everyday")),
        compute_log_ratio("dictionaries window"),
        compute_log_ratio("books conjunct"),
        compute_log_ratio("books paragraph") - compute_log_ratio("books window"),
        *np.log1p(sense_counts[:, :2]).T,
        *np.log1p(sense_counts[lemmas]).T,
        *(5 * vectors.hubness - 2).T,
        *(~vectors.views[:, view].any(axis=1) for view in (VECTOR, DEFINITIONS, TOKEN)),
        2 * np.linalg.norm(vectors.views[:, CUE].astype(np.float32), axis=1) / QUANTIZATION_SCALE - 1.5,
        np.log1p(channel_by_name["definition term weight"].matrix.sum(axis=0))[lemmas] / 2,
        np.log1p(
            channel_by_name["open compound"].matrix.sum(axis=0) + channel_by_name["open compound"].matrix.sum(axis=1)
        )
        / 2,
    ]
    return np.column_stack(columns).astype(np.float32)
