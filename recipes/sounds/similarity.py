"""Fits the feature weights of phonetic similarity, to rank each target first given only its sound-alike."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp, softmax

from multicue.phonetics._similarity import FEATURES
from multicue.phonetics.index import PhoneticIndex
from multicue.storage.vocabulary import Vocabulary

NEGATIVE_COUNT = 3000  # The number of negatives sampled per example to approximate the full softmax.
RIDGE_PENALTY = 1e-3  # This L2 penalty was set by inspection, to spread weight across correlated features.


class RankingExample(NamedTuple):
    """Row 0 of `features` describes the target. `offsets` are added to the logits, to correct for sampling."""

    features: np.ndarray
    offsets: np.ndarray | float = 0.0


def fit_softmax(examples: Sequence[RankingExample], ridge_penalty: float = 0) -> np.ndarray:
    """Return the non-negative weights that maximize the softmax likelihood of `examples`."""

    def compute_loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        total, gradient = ridge_penalty * len(examples) * weights @ weights, 2 * ridge_penalty * len(examples) * weights
        for features, offsets in examples:
            scores = features @ weights + offsets
            total += logsumexp(scores) - scores[0]
            gradient += softmax(scores) @ features - features[0]
        return total, gradient

    feature_count = examples[0].features.shape[1]
    return minimize(compute_loss, np.ones(feature_count), jac=True, bounds=[(0, None)] * feature_count).x


def fit_similarity(
    phonetic_index: PhoneticIndex, vocabulary: Vocabulary, pairs: Sequence[tuple[int, str]]
) -> tuple[dict, float]:
    """Return the feature weights, which sum to 1, and the weight of similarity relative to log frequency."""
    rng, examples = np.random.default_rng(0), []
    log_frequencies = np.log10(np.array(vocabulary.frequencies) + 1)
    for target_id, spelling in pairs:
        excluded_ids = {target_id, vocabulary.get_id(spelling.lower())}
        hard_negatives = [
            word_id
            for word_id, _ in phonetic_index.find_nearest(spelling, NEGATIVE_COUNT // 2)
            if word_id not in excluded_ids
        ]
        random_negatives = np.setdiff1d(
            rng.integers(vocabulary.size, size=NEGATIVE_COUNT // 2), [*hard_negatives, *excluded_ids]
        ).tolist()
        word_ids = [target_id, *hard_negatives, *random_negatives]
        features = np.frombuffer(
            phonetic_index.get_comparator(spelling).compute_features(word_ids), np.float32
        ).reshape(len(word_ids), -1)
        offsets = np.zeros(len(word_ids))
        offsets[1 + len(hard_negatives) :] = np.log(
            (vocabulary.size - len(hard_negatives)) / max(len(random_negatives), 1)
        )
        examples.append(RankingExample(np.column_stack([features, log_frequencies[word_ids]]), offsets))
    *weights, frequency_weight = fit_softmax(examples, RIDGE_PENALTY).tolist()
    total = sum(weights)
    return {name: weight / total for name, weight in zip(FEATURES, weights, strict=True)}, total / frequency_weight
