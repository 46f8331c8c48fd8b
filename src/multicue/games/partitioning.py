"""Balanced partitioning by steepest-ascent hill climbing over swaps, with random restarts.

A group's score is the mean affinity of its pairs, plus the highest mean of a column of `name_scores` over its items.
`affinities` is symmetric with a zero diagonal, and `name_scores` is a non-negative items x names matrix.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from multicue.games.board import Matrix

type Partition = NDArray[np.int64]  # Each row holds the item indexes of one group.

RESTART_COUNT = 24
MIN_GAIN = 1e-4  # This threshold exceeds the rounding error, so the search terminates.


def compute_group_score(affinities: Matrix, name_scores: Matrix, indexes: Sequence[int]) -> float:
    pair_count = len(indexes) * (len(indexes) - 1)
    return float(
        affinities[np.ix_(indexes, indexes)].sum() / pair_count + name_scores[indexes].mean(axis=0).max(initial=0)
    )


def find_partition(affinities: Matrix, name_scores: Matrix, size: int) -> Partition:
    """Return the best partition into groups of `size` that any restart reaches. The result is deterministic."""
    rng = np.random.default_rng(0)
    partitions = (
        _improve_partition(affinities, name_scores, rng.permutation(len(affinities)).reshape(-1, size))
        for _ in range(RESTART_COUNT)
    )
    return max(
        partitions, key=lambda partition: sum(compute_group_score(affinities, name_scores, row) for row in partition)
    )


def _improve_partition(affinities: Matrix, name_scores: Matrix, partition: Partition) -> Partition:
    """Apply the best swap of two items to `partition`, in place, until no swap raises its score."""
    gains = np.empty_like(affinities)  # gains[i, j] is the score change of item i's group if item j replaces i.
    labels = np.empty(len(affinities), np.int64)
    changed_labels: Sequence[int] = range(len(partition))
    while True:
        for label in changed_labels:
            labels[partition[label]] = label
            gains[partition[label]] = _compute_replacement_gains(affinities, name_scores, partition[label])
        swap_gains = np.where(labels[:, None] == labels, 0, gains + gains.T)
        first_item, second_item = np.unravel_index(swap_gains.argmax(), swap_gains.shape)
        if swap_gains[first_item, second_item] < MIN_GAIN:
            return partition
        first_item_mask, second_item_mask = partition == first_item, partition == second_item
        partition[first_item_mask], partition[second_item_mask] = second_item, first_item
        changed_labels = int(labels[first_item]), int(labels[second_item])


def _compute_replacement_gains(affinities: Matrix, name_scores: Matrix, indexes: NDArray[np.int64]) -> Matrix:
    """Return the change in a group's score if each of its items (rows) is replaced by each other item (columns)."""
    size, affinity_sums, name_sums = len(indexes), affinities[indexes].sum(axis=0), name_scores[indexes].sum(axis=0)
    affinity_gains = affinity_sums - affinities[indexes] - affinity_sums[indexes, None]
    name_gains = (name_sums - name_scores[indexes, None] + name_scores).max(axis=2, initial=0) - name_sums.max(
        initial=0
    )
    gains: Matrix = 2 * affinity_gains / (size * (size - 1)) + name_gains / size
    return gains
