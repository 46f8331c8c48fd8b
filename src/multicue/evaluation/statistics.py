"""Confidence intervals, McNemar's test and Cohen's kappa."""

from collections.abc import Sequence
from math import comb, sqrt
from statistics import NormalDist, fmean, stdev
from typing import NamedTuple

_Z_95 = NormalDist().inv_cdf(0.975)


class Estimate(NamedTuple):
    """A point estimate in [0, 1], with its 95% confidence interval."""

    value: float
    low: float
    high: float


def estimate_proportion(outcomes: Sequence[bool]) -> Estimate:
    """Return the fraction of true `outcomes` with its Wilson score interval, which is accurate near 0 and 1."""
    sample_size, proportion = len(outcomes), fmean(outcomes)
    center = proportion + _Z_95**2 / (2 * sample_size)
    margin = _Z_95 * sqrt(proportion * (1 - proportion) / sample_size + (_Z_95 / (2 * sample_size)) ** 2)
    scale = 1 + _Z_95**2 / sample_size
    return _clamp_interval(proportion, (center - margin) / scale, (center + margin) / scale)


def estimate_mean(values: Sequence[float]) -> Estimate:
    """Return the mean of `values` in [0, 1], with its normal-approximation interval."""
    mean = fmean(values)
    margin = _Z_95 * stdev(values) / sqrt(len(values)) if len(values) > 1 else 1.0
    return _clamp_interval(mean, mean - margin, mean + margin)


def compute_mcnemar_p_value(wins: int, losses: int) -> float:
    """Return the exact two-sided p-value for the two counts of discordant pairs."""
    tail_count = sum(comb(wins + losses, count) for count in range(min(wins, losses) + 1))
    return min(1.0, 2 * tail_count / (1 << (wins + losses)))


def compute_cohens_kappa(pairs: Sequence[tuple[int, int]]) -> float | None:
    """Return (observed - expected) / (1 - expected), or None if `pairs` is empty or contains only one class."""
    first_labels, second_labels = [pair[0] for pair in pairs], [pair[1] for pair in pairs]
    # The probabilities are multiplied by `scale`, so that the arithmetic is exact in integers.
    scale = len(pairs) ** 2
    observed_agreement = len(pairs) * sum(a == b for a, b in pairs)
    expected_agreement = sum(first_labels.count(label) * second_labels.count(label) for label in set(first_labels))
    return (
        (observed_agreement - expected_agreement) / (scale - expected_agreement) if expected_agreement < scale else None
    )


def _clamp_interval(value: float, lower_bound: float, upper_bound: float) -> Estimate:
    return Estimate(value, max(0.0, min(lower_bound, value)), min(1.0, max(upper_bound, value)))
