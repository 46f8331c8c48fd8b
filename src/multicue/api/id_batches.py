"""Batch queries that take and return NumPy matrices of word ids."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from multicue.api.base import map_batches
from multicue.errors import ArgumentError
from multicue.query.reading import Reading
from multicue.search.engine import SearchEngine
from multicue.search.rankers import pipeline
from multicue.utils.arguments import format_value


def to_id_matrix(name: str, ids: ArrayLike) -> NDArray[np.int64]:
    matrix = np.asarray(ids)
    if matrix.ndim != 2 or matrix.dtype.kind not in "iu":
        raise ArgumentError(f"{name} must be a matrix of integer ids, not {matrix.dtype} of shape {matrix.shape}")
    return np.ascontiguousarray(matrix, np.int64)


def find_ids(
    engine: SearchEngine, queries: NDArray[Any], weights: ArrayLike, k: int, threads: int | None
) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
    cue_ids, searcher = to_id_matrix("queries", queries), engine.get_row_searcher()
    try:
        cue_weights = np.ascontiguousarray(np.broadcast_to(np.asarray(weights, np.float32), cue_ids.shape))
    except TypeError, ValueError:
        raise ArgumentError(
            f"weights must be numbers that broadcast to the queries' shape, {cue_ids.shape}, "
            f"not {format_value(weights)}"
        ) from None
    ids, scores = np.full((len(cue_ids), k), -1, np.int64), np.full((len(cue_ids), k), np.nan, np.float32)
    map_batches(
        lambda rows: searcher.find_ids(cue_ids[rows], cue_weights[rows], ids[rows], scores[rows]), len(cue_ids), threads
    )
    policy = engine.resources.policy
    if engine.options["offensive"] or policy.people_term_mask is None:
        return ids, scores
    is_positive = (cue_ids >= 0) & (cue_weights > 0)
    for row in np.flatnonzero(
        (np.frombuffer(policy.people_term_mask, bool).take(cue_ids, mode="clip") & is_positive).any(axis=1)
    ):
        if not policy.get_group_withheld_ids(cue_ids[row][is_positive[row]].tolist()).isdisjoint(ids[row].tolist()):
            hits = pipeline.rank(engine.context, _build_reading(cue_ids[row, :], cue_weights[row, :]), k)
            ids[row], scores[row] = -1, np.nan
            ids[row, : len(hits)], scores[row, : len(hits)] = [hit[0] for hit in hits], [hit[1] for hit in hits]
    return ids, scores


def _build_reading(cue_ids: NDArray[np.int64], cue_weights: NDArray[np.float32]) -> Reading:
    weights: dict[int, float] = {}
    for cue_id, weight in zip(cue_ids.tolist(), cue_weights.tolist(), strict=True):
        if cue_id >= 0:
            weights[cue_id] = weights.get(cue_id, 0) + weight
    return Reading({}, weights)
