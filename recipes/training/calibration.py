"""Calibrates `confidence` on a finder's results for the validation items."""

import random
from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize

from multicue import Suggestions
from multicue._core import CONFIDENCE_CANDIDATE_COUNT
from multicue.api.base import Finder
from recipes.training.items import MAX_CUES, Item

BIN_CENTERS, BIN_WIDTH = np.array([0.2, 0.4, 0.6, 0.8]), 0.1
CUE_COUNT_BOUNDARIES = (2, 4, 7)  # Lower bounds of the query groups after the first.


def collect_calibration_results(finder: Finder, items: Sequence[Item]) -> list[tuple[Suggestions, str, int]]:
    """Return (suggestions, target, known cue count) for each item's first 5 cues, and for a random-length prefix."""
    rng = random.Random(0)
    queries = [(item.cues[:cue_count], item.target) for item in items for cue_count in (5, rng.randint(1, MAX_CUES))]
    results = finder.find_many([cues for cues, _ in queries], CONFIDENCE_CANDIDATE_COUNT, threads=None)
    return [
        (suggestions, target, len(cues) - len(suggestions.unknown))
        for suggestions, (cues, target) in zip(results, queries, strict=True)
        if suggestions
    ]


def fit_calibration(
    labeled_results: Sequence[tuple[Suggestions, str, int]],
    calibration_error_weight: float = 0,
    *,
    top_loss_weight: float = 0,
    is_null_relative: bool = False,
) -> list[float]:
    """Fit the parameters of kernels/confidence.pxi by maximum likelihood: four, or five if `is_null_relative`.

    Maximum likelihood alone underestimates the top suggestion's confidence. `calibration_error_weight` adds a penalty
    on the squared difference between that confidence and accuracy, in each middle bin and cue count group.
    `top_loss_weight` adds that confidence's binary cross-entropy, which is stable on fewer correct results.
    """
    results, targets, cue_counts = zip(*labeled_results, strict=True)
    scores = np.full((len(results), CONFIDENCE_CANDIDATE_COUNT), -1e3)
    outcomes = np.full(len(results), CONFIDENCE_CANDIDATE_COUNT)
    for i, (suggestions, target) in enumerate(zip(results, targets, strict=True)):
        for rank, (word, score) in enumerate(suggestions[:CONFIDENCE_CANDIDATE_COUNT]):
            scores[i, rank] = score
            outcomes[i] = rank if word == target else outcomes[i]
    clipped_counts = np.maximum(cue_counts, 1.0)[:, None]
    groups = np.float32(
        [np.digitize(cue_counts, CUE_COUNT_BOUNDARIES) == group for group in range(len(CUE_COUNT_BOUNDARIES) + 1)]
    )

    def compute_loss(parameters: np.ndarray) -> float:
        word_logits = parameters[0] * clipped_counts ** (parameters[1] - 1) * scores
        null_logits = parameters[2] + parameters[3] * np.log(clipped_counts)
        if is_null_relative:
            null_logits += parameters[4] * word_logits[:, :1]
        logits = np.hstack([word_logits, null_logits])
        log_probabilities = logits - np.logaddexp.reduce(logits, axis=1, keepdims=True)
        top_confidence = np.exp(log_probabilities[:, :1])
        bin_weights = np.exp(-(((top_confidence - BIN_CENTERS) / BIN_WIDTH) ** 2))
        errors, counts = groups @ (bin_weights * (top_confidence - (outcomes == 0)[:, None])), groups @ bin_weights
        calibration_error = np.sum(errors**2 / (counts + 1)) / (counts.sum() + 1)
        top_log_likelihoods = np.where(
            outcomes == 0, log_probabilities[:, 0], np.logaddexp.reduce(log_probabilities[:, 1:], axis=1)
        )
        return float(
            calibration_error_weight * calibration_error
            - top_loss_weight * top_log_likelihoods.mean()
            - log_probabilities[np.arange(len(log_probabilities)), outcomes].mean()
        )

    initial_parameters = [1, 0.7, 2, 1, 0] if is_null_relative else [1, 0.7, 2, 1]
    return [round(float(parameter), 4) for parameter in minimize(compute_loss, initial_parameters).x]
