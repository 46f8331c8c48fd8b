"""Top-k selection of the most strongly associated pairs, for one word or for the whole corpus."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from multicue.counts.ngrams import create_scanner
from multicue.counts.pairs import Pairs
from multicue.lexicon.term_lookup import TermLookup
from multicue.storage.resources import MEASURE_NAMES, get_transposed_table
from multicue.storage.vocabulary import FUNCTION_WORD
from multicue.utils.arguments import check_choice, check_integer, check_strings

type Stoplist = Literal["auto"] | Iterable[str]
# Parallel arrays: id pairs, scores and joint counts.
type _ScoredPairs = tuple[NDArray[np.uint32], NDArray[np.float64], NDArray[np.uint64]]


class Associate(NamedTuple):
    word: str
    score: float
    joint: int


class Collocation(NamedTuple):
    a: str
    b: str
    score: float
    joint: int


class PairFilter(NamedTuple):
    """The selection criteria for pairs. `is_allowed[word_id]` is False for a word on the stoplist."""

    measure: str
    k: int
    min_joint: int
    is_allowed: NDArray[np.bool_]

    @classmethod
    def from_arguments(
        cls, term_lookup: TermLookup, measure: str, k: int, min_joint: int, stoplist: Stoplist
    ) -> PairFilter:
        if isinstance(stoplist, str) and stoplist == "auto":
            is_allowed = np.asarray(term_lookup.vocabulary.flags) & FUNCTION_WORD == 0
        else:
            is_allowed = np.ones(term_lookup.vocabulary.size, bool)
            stop_ids = map(term_lookup.get_exact_id, check_strings('stoplist (if not "auto")', stoplist))
            is_allowed[[word_id for word_id in stop_ids if word_id >= 0]] = False
        min_joint = check_integer("min_joint", min_joint, 1, 2**56)
        return cls(check_choice("measure", measure, MEASURE_NAMES), check_integer("k", k), min_joint, is_allowed)


def find_top_associates(pairs: Pairs, word_id: int, pair_filter: PairFilter, pool: bool) -> list[Associate]:
    measure, k, min_joint, is_allowed = pair_filter
    partner_ids, columns = pairs.get_row(word_id, pool)
    scores, joint_counts = pairs.compute_scores(measure, columns), columns["joint"]
    indexes = np.flatnonzero((joint_counts >= min_joint) & is_allowed[partner_ids])
    indexes = indexes[_select_top_indexes(scores[indexes], k)]
    top_indexes = indexes[np.argsort(-scores[indexes], kind="stable")[:k]]
    words = map(pairs.tables.vocabulary.get_word, partner_ids[top_indexes].tolist())
    return list(map(Associate, words, scores[top_indexes].tolist(), joint_counts[top_indexes].tolist(), strict=False))


def find_top_collocations(pairs: Pairs, pair_filter: PairFilter) -> list[Collocation]:
    """Scan rows in descending order of word frequency, raising the minimum joint count as the kth score rises."""
    measure, k, min_joint, is_allowed = pair_filter
    tables, is_symmetric = pairs.tables, get_transposed_table(pairs.name) == pairs.name
    margins, partner_margins = tables.get_margins(pairs.name), tables.get_margins(get_transposed_table(pairs.name))
    suffix_max_margins = np.maximum.accumulate(partner_margins[::-1])
    scanner = create_scanner(
        tables, pairs.name, [None if is_allowed.all() else np.flatnonzero(is_allowed).astype(np.uint32)]
    )
    candidates: list[_ScoredPairs] = [(np.empty((0, 2), np.uint32), np.empty(0), np.empty(0, np.uint64))]
    threshold, pending_count = -np.inf, 0
    for start, stop in pairs.get_row_ranges() if k else ():
        first_ids = start + np.flatnonzero(is_allowed[start:stop] & (margins[start:stop] >= min_joint)).astype(
            np.uint32
        )
        if not len(first_ids):
            continue
        stop_id = len(margins) - int(suffix_max_margins.searchsorted(np.uint64(min_joint)))
        ids, joint_counts = scanner.get_entries(first_ids, min_joint, stop_id, is_symmetric)
        ids = ids[:, ::-1] if is_symmetric else ids  # Put the more frequent word first.
        columns = {"joint": joint_counts, "margin_a": margins[ids[:, 0]], "margin_b": partner_margins[ids[:, 1]]}
        scores = pairs.compute_scores(measure, columns)
        indexes = np.flatnonzero((scores >= threshold) & (ids[:, 0] != ids[:, 1]))
        candidates.append((ids[indexes], scores[indexes], joint_counts[indexes]))
        if (pending_count := pending_count + len(indexes)) >= k:
            candidates, pending_count = [_select_top_pairs(candidates, k)], 0
            threshold = candidates[0][1][-1]
            min_joint = _compute_min_joint(pairs, measure, threshold, min_joint)
    ids, scores, joint_counts = _select_top_pairs(candidates, k)
    words_a, words_b = (map(tables.vocabulary.get_word, column) for column in ids.T.tolist())
    return list(map(Collocation, words_a, words_b, scores.tolist(), joint_counts.tolist(), strict=False))


def _select_top_pairs(candidates: list[_ScoredPairs], k: int) -> _ScoredPairs:
    """Return the top `k` of `candidates`. Ties are broken by higher joint count, then by lower word ids."""
    ids, scores, joint_counts = map(np.concatenate, zip(*candidates, strict=True))
    indexes = _select_top_indexes(scores, k)
    top_indexes = indexes[np.lexsort((ids[indexes, 1], ids[indexes, 0], ~joint_counts[indexes], -scores[indexes]))[:k]]
    return ids[top_indexes], scores[top_indexes], joint_counts[top_indexes]


def _select_top_indexes(scores: NDArray[np.float64], k: int) -> NDArray[np.intp]:
    """Return the unsorted indexes of the top `k` scores, including all ties with the kth."""
    return np.flatnonzero(scores >= np.partition(scores, -k)[-k]) if len(scores) > k > 0 else np.arange(len(scores))


def _compute_min_joint(pairs: Pairs, measure: str, threshold: float, min_joint: int) -> int:
    """Return a lower bound, at least `min_joint`, on the joint count that can score `threshold`.

    A score is maximal when both margins equal the joint count. Up to N / 5, that maximum increases with the count
    for g2, sll and t.
    """
    counts = np.geomspace(min_joint, max(min_joint, pairs.total // 5), 200).astype(np.uint64).clip(min_joint)
    upper_bounds = pairs.compute_scores(measure, {"joint": counts, "margin_a": counts, "margin_b": counts})
    insufficient_counts = counts[
        np.logical_and.accumulate(upper_bounds < threshold - 1e-6) & (counts <= pairs.total // 5)
    ]
    return int(insufficient_counts[-1]) + 1 if len(insufficient_counts) else min_joint
