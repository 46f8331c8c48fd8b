"""Splits words into groups of equal size, and names each group."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from multicue.api.file import FileFinder
from multicue.errors import ArgumentError, UnknownCuesError
from multicue.games.board import MAX_BOARD_WORDS, Board, Matrix, check_model, check_words
from multicue.games.partitioning import compute_group_score, find_partition
from multicue.utils.arguments import check_integer

CANDIDATES_PER_WORD = 200
SHARED_CANDIDATE_COUNT = 250  # The partition objective includes this many candidate names.

# Each weight is the inverse of its feature's standard deviation on the tuning boards of bench/games.py.
ASSOCIATION_WEIGHT, COSINE_WEIGHT, SECOND_ORDER_WEIGHT, NAME_WEIGHT = 1.8, 14.6, 13.5, 1.9


class Group(NamedTuple):
    """`name` is None if no word is associated with the group. A higher `score` means a more coherent group."""

    name: str | None
    words: tuple[str, ...]
    score: float


class GroupResult(NamedTuple):
    groups: list[Group]
    unknown: tuple[str, ...]
    corrected: dict[str, str]


def group_words(words: Iterable[str], size: int = 4, *, model: FileFinder | None = None) -> GroupResult:
    """Split `words` into groups of `size`, the most coherent first. The order of `words` does not affect the groups.

    An unknown word is assigned by its embedding alone.

    >>> sorted(group.words for group in group_words(["oak", "trout", "elm", "cod", "ash", "carp"], 3).groups)
    [('oak', 'elm', 'ash'), ('trout', 'cod', 'carp')]
    """
    model, size = check_model(model), check_integer("size", size, 2, MAX_BOARD_WORDS)
    words = check_words("words", words, size)
    if len(words) % size:
        raise ArgumentError(f"the number of words must be a multiple of size {size}, not {len(words)}")
    board = Board(sorted(words, key=str.casefold), model)
    if len(board.unknown) == len(words):
        raise UnknownCuesError(words)

    candidates = board.find_candidates(range(len(words)), CANDIDATES_PER_WORD)
    associations = board.compute_associations(candidates)
    affinities = _compute_affinities(board, associations)
    shared_strengths = np.sort(associations, axis=0)[-max(size - 1, 2)]
    name_scores = NAME_WEIGHT * associations[:, np.argsort(-shared_strengths, kind="stable")[:SHARED_CANDIDATE_COUNT]]
    scored_groups = [
        (compute_group_score(affinities, name_scores, indexes), indexes)
        for indexes in find_partition(affinities, name_scores, size).tolist()
    ]
    groups: list[Group] = []
    for score, indexes in sorted(scored_groups, reverse=True):
        association_sums = associations[indexes].sum(axis=0)
        names = (
            candidates[index] for index in np.argsort(-association_sums, kind="stable") if association_sums[index] > 0
        )
        name = next((name for name in names if name not in {group.name for group in groups}), None)
        groups.append(Group(name, tuple(sorted((board.words[index] for index in indexes), key=words.index)), score))
    return GroupResult(groups, tuple(sorted(board.unknown, key=words.index)), board.corrected)


def _compute_affinities(board: Board, associations: Matrix) -> Matrix:
    """Return a symmetric matrix that combines direct association, embedding cosine and second-order similarity."""
    direct_associations = board.compute_associations(board.texts)
    association_vectors = associations / np.linalg.norm(associations, axis=1, keepdims=True).clip(1e-9)
    affinities: Matrix = (
        ASSOCIATION_WEIGHT * np.maximum(direct_associations, direct_associations.T)
        + COSINE_WEIGHT * board.model.compute_similarity(board.texts)
        + SECOND_ORDER_WEIGHT * np.sqrt(association_vectors @ association_vectors.T)
    )
    np.fill_diagonal(affinities, 0)
    return affinities
