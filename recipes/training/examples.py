"""Builds training examples: each item's target and negatives, with their pair features."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from multicue.indexing.model_writer import Row
from recipes.training.items import MAX_CUES, EncodedItem

HARD_NEGATIVE_FRACTION = 0.55


class Example(NamedTuple):
    """An encoded item with its target and sampled negatives. Pair features are stored sparsely."""

    cues: np.ndarray
    strengths: np.ndarray
    candidates: np.ndarray
    log_multiplicities: np.ndarray
    typical_cue_count: int
    weight: float
    pair_indices: np.ndarray  # Flat index of each pair in the cue-by-candidate matrix.
    features: np.ndarray


def build_examples(
    items: Sequence[EncodedItem],
    rows: Mapping[int, Row],
    prior: np.ndarray,
    compute_pair_features: Callable[[int, np.ndarray], np.ndarray],
    source_settings: Mapping[str, tuple[int, float]],
    candidate_count: int,
) -> list[Example]:
    """Return an example for each of `items`. A pair has features only if the candidate is in the cue's row.

    `source_settings` gives each source's typical cue count and loss weight.
    """
    partial_examples, rng = [], np.random.default_rng(0)
    requests_by_cue: dict[int, list[tuple[int, int, np.ndarray]]] = defaultdict(list)
    for item_index, (item, target_id, cue_ids, strengths) in enumerate(items):
        candidates, log_multiplicities = sample_candidates(
            target_id,
            [rows[cue_id] for cue_id in cue_ids],
            prior,
            source_settings[item.source][0],
            candidate_count,
            rng,
        )
        pair_indices = []
        for position, cue_id in enumerate(cue_ids):
            in_row_indices = np.flatnonzero(
                np.append(rows[cue_id][0], -1)[np.searchsorted(rows[cue_id][0], candidates)] == candidates
            )
            requests_by_cue[cue_id].append((item_index, sum(map(len, pair_indices)), candidates[in_row_indices]))
            pair_indices.append(position * candidate_count + in_row_indices)
        padding = (0, MAX_CUES - len(cue_ids))
        partial_examples.append(
            (
                np.pad(cue_ids, padding),
                np.pad(np.float32(strengths), padding),
                candidates,
                log_multiplicities,
                *source_settings[item.source],
                np.concatenate(pair_indices),
            )
        )

    feature_count = compute_pair_features(0, rows[next(iter(rows))][0][:0]).shape[1]
    examples = [Example(*fields, np.empty((len(fields[-1]), feature_count), np.float16)) for fields in partial_examples]
    for cue_id, requests in requests_by_cue.items():
        word_ids = np.unique(np.concatenate([word_ids for *_, word_ids in requests]))
        features = compute_pair_features(cue_id, word_ids)
        for item_index, start, candidate_ids in requests:
            examples[item_index].features[start : start + len(candidate_ids)] = features[
                np.searchsorted(word_ids, candidate_ids)
            ]
    return examples


def sample_candidates(
    target_id: int,
    rows: Sequence[Row],
    prior: np.ndarray,
    typical_cue_count: int,
    candidate_count: int,
    rng: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray]:
    """Return the target id followed by the negatives, and the log of the number of words that each represents.

    Most negatives are the highest-scoring words. The others are sampled from the tail, since the ranker would otherwise
    learn that a low score identifies the target.
    """
    scores = np.zeros(len(prior), np.float32)
    weights = [1 if i < typical_cue_count else 0.3 for i in range(len(rows))]
    for (word_ids, values), weight in zip(rows, weights, strict=True):
        scores[word_ids] += weight * np.float32(values)
    for word_ids, values in rows:
        scores[word_ids[select_top_k(values + prior[word_ids], 2)]] += 1e3
    scores[target_id] = 0
    scored_ids = np.flatnonzero(scores)
    ranked_ids = scored_ids[np.argsort(-scores[scored_ids] - sum(weights) * prior[scored_ids])]
    stratum_edges = np.arange(candidate_count)
    # Stratified sampling: one word from each of geometrically widening rank intervals.
    if len(ranked_ids) >= candidate_count:
        hard_count = int(HARD_NEGATIVE_FRACTION * candidate_count)
        stratum_edges[hard_count:] += (
            np.int64(np.geomspace(1, len(ranked_ids) - candidate_count + 2, candidate_count - hard_count)) - 1
        )
    ranks = rng.integers(stratum_edges[:-1], stratum_edges[1:])
    log_multiplicities = np.where(ranks < len(ranked_ids), np.log(np.diff(stratum_edges)), -1e3)
    padding_ids = np.setdiff1d(np.arange(2 * candidate_count), [target_id, *ranked_ids[:candidate_count]])[
        :candidate_count
    ]
    return np.int32([target_id, *np.append(ranked_ids, padding_ids)[ranks]]), np.float32([0, *log_multiplicities])


def select_top_k(values: np.ndarray, k: int) -> np.ndarray:
    return np.argpartition(values, -k)[-k:] if k < len(values) else np.arange(len(values))
