"""Adds each word's phonetic similarity with `sounds_like` to its semantic score."""

import math
from collections.abc import Sequence
from operator import add

from multicue._core import CONFIDENCE_CANDIDATE_COUNT, compute_confidences
from multicue.phonetics.weights import WEIGHT_WITH_CUES, WEIGHT_WITH_DESCRIPTION, WEIGHT_WITH_FREQUENCY
from multicue.query.reading import Reading
from multicue.search._row_scoring import select_top
from multicue.search.context import Hit, SearchContext
from multicue.search.explanation import Explanation, Share
from multicue.search.rankers.meaning import select_ranker

SEMANTIC_CANDIDATE_COUNT = 300
SOUND_CANDIDATE_COUNT = 30  # Number of phonetic candidates added to the semantic candidates.
SOUND_ONLY_CANDIDATE_COUNT = 300  # Number of phonetic candidates for a query with no cues.
MAX_EXPONENT = 100


def rank(context: SearchContext, reading: Reading, k: int, extra_ids: Sequence[int] = ()) -> list[Hit]:
    assert context.sounds_like
    count = SOUND_CANDIDATE_COUNT if reading.has_meaning else max(k, SOUND_ONLY_CANDIDATE_COUNT)
    nearest_ids = dict(context.resources.phonetic_index.find_nearest(context.sounds_like, count))
    hits = select_ranker(reading).rank(context, reading, max(k, SEMANTIC_CANDIDATE_COUNT), [*extra_ids, *nearest_ids])
    word_ids = [hit[0] for hit in hits]
    bonuses = _compute_bonuses(context, reading, word_ids)
    scores = dict(zip(word_ids, map(add, [hit[1] for hit in hits], bonuses, strict=True), strict=True))
    reranked_hits = select_top(context.searcher, reading.weights, scores, max(k, CONFIDENCE_CANDIDATE_COUNT))
    if not reranked_hits or not hits[0][2] > 0:  # The semantic ranker is not calibrated.
        return reranked_hits[:k]
    slope = _get_confidence_slope(context, reading)
    null_odds = _compute_null_odds(hits, bonuses[:SEMANTIC_CANDIDATE_COUNT], slope, reranked_hits[0][1])
    return compute_confidences(reranked_hits, slope, null_odds)[:k]


def explain(context: SearchContext, reading: Reading, word_id: int) -> Explanation:
    [bonus] = _compute_bonuses(context, reading, [word_id])
    share = Share(str(context.sounds_like), _get_weight(reading), bonus, source="sound")
    return select_ranker(reading).explain(context, reading, word_id).add_share(share)


def _compute_bonuses(context: SearchContext, reading: Reading, word_ids: list[int]) -> list[float]:
    index, weight = context.resources.phonetic_index, _get_weight(reading)
    compute_values = index.compute_evidence if reading.has_meaning else index.compute_similarities
    return [weight * value for value in compute_values(str(context.sounds_like), word_ids)]


def _get_weight(reading: Reading) -> float:
    if reading.description:
        return WEIGHT_WITH_DESCRIPTION
    return WEIGHT_WITH_CUES if reading.has_meaning else WEIGHT_WITH_FREQUENCY


def _get_confidence_slope(context: SearchContext, reading: Reading) -> float:
    if reading.description:
        return context.resources.retriever.reranker.inverse_temperature
    return context.searcher.compute_confidence_slope(reading.weights)


def _compute_null_odds(hits: list[Hit], bonuses: list[float], slope: float, top_score: float) -> float:
    """Return the posterior odds of the null hypothesis against the word with `top_score`, which includes its bonus.

    By Bayes' rule, a bonus multiplies the odds of a word in `hits`. The null hypothesis gets the mean of those factors.
    """
    _, first_score, first_confidence = hits[0]
    null_probability = 1 - sum([confidence for _, _, confidence in hits[:CONFIDENCE_CANDIDATE_COUNT] if confidence > 0])
    max_bonus = max(bonuses)
    offset = min(slope * (first_score + max_bonus - top_score), MAX_EXPONENT)
    mean_factor = sum([math.exp(offset + slope * (bonus - max_bonus)) for bonus in bonuses]) / len(bonuses)
    return mean_factor * max(null_probability, 0) / first_confidence
