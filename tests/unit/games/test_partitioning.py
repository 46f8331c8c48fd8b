from itertools import combinations

import numpy as np
import pytest

from multicue.games.partitioning import compute_group_score, find_partition


def generate_partitions(items, group_size):
    if not items:
        yield []
        return
    for other_members in combinations(items[1:], group_size - 1):
        for groups in generate_partitions([item for item in items[1:] if item not in other_members], group_size):
            yield [[items[0], *other_members], *groups]


@pytest.mark.parametrize(("item_count", "group_size", "name_count"), [(8, 2, 5), (9, 3, 5), (8, 4, 0), (4, 4, 3)])
@pytest.mark.parametrize("seed", range(3))
def test_partition_score_equals_exhaustive_search(item_count, group_size, name_count, seed):
    rng = np.random.default_rng(seed)
    upper_triangle = np.triu(rng.normal(size=(item_count, item_count)), 1)
    affinities, name_scores = upper_triangle + upper_triangle.T, rng.exponential(size=(item_count, name_count))

    def compute_score(groups):
        return sum(compute_group_score(affinities, name_scores, group) for group in groups)

    partition = find_partition(affinities, name_scores, group_size)
    assert partition.shape == (item_count // group_size, group_size)
    assert sorted(partition.flat) == list(range(item_count))
    expected = max(map(compute_score, generate_partitions(list(range(item_count)), group_size)))
    assert compute_score(partition) == pytest.approx(expected)
