"""Runs a query's ranker, reorders its list by `prefer`, and then applies the content policy."""

import math

from multicue.query.reading import Reading
from multicue.search.context import Hit, SearchContext
from multicue.search.explanation import Explanation, Share
from multicue.search.glossary_reading import GlossaryReading
from multicue.search.rankers.meaning import Ranker, select_ranker
lazy from multicue.search.rankers import glossary, sound

MIN_REORDERED_COUNT = 200  # Minimum number of hits to rerank, so that the top results do not depend on `k`.
PREFERRED_WORD_VALUE = 10.0  # Bonus of a word that is in `prefer`, since a row omits its own word.


def rank(context: SearchContext, reading: Reading, k: int) -> list[Hit]:
    """Return the best `k` hits that the content policy allows."""
    hits = _rank_and_reorder(context, reading, k)
    if context.options["offensive"]:
        return hits
    cue_ids = [cue_id for cue_id, weight in reading.weights.items() if weight > 0]
    withheld_ids = context.resources.policy.get_group_withheld_ids([*cue_ids, *_get_preferred_ids(context)])
    if not withheld_ids or withheld_ids.isdisjoint([hit[0] for hit in hits]):
        return hits
    return [hit for hit in _rank_and_reorder(context, reading, k + len(withheld_ids)) if hit[0] not in withheld_ids][:k]


def explain(context: SearchContext, reading: Reading, word_id: int) -> Explanation:
    explanation = _select_ranker(context, reading).explain(context, reading, word_id)
    for word, [value] in _compute_preferences(context, reading, [word_id]).items():
        explanation = explanation.add_share(Share(word, 1.0, value))
    return explanation


def _select_ranker(context: SearchContext, reading: Reading) -> Ranker:
    return sound if context.sounds_like else select_ranker(reading)


def _rank_and_reorder(context: SearchContext, reading: Reading, k: int) -> list[Hit]:
    ranker = _select_ranker(context, reading)
    if not (_get_preferred_ids(context) or (context.options["prefer"] and isinstance(reading, GlossaryReading))):
        return ranker.rank(context, reading, k)
    hits = ranker.rank(context, reading, max(k, MIN_REORDERED_COUNT))
    word_ids = [hit[0] for hit in hits]
    bonuses = map(sum, zip([0.0] * len(hits), *_compute_preferences(context, reading, word_ids).values(), strict=True))
    reordered_hits = [
        (word_id, score + bonus, math.nan) for (word_id, score, _), bonus in zip(hits, bonuses, strict=True)
    ]
    return sorted(reordered_hits, key=lambda hit: (-hit[1], hit[0]))[:k]


def _get_preferred_ids(context: SearchContext) -> list[int]:
    word_ids = map(context.resources.lookup.get_id, context.options["prefer"] or ())
    return [word_id for word_id in dict.fromkeys(word_ids) if word_id >= 0]


def _compute_preferences(context: SearchContext, reading: Reading, word_ids: list[int]) -> dict[str, list[float]]:
    """Map each known word of `prefer` to its bonus for each of `word_ids`."""
    if isinstance(reading, GlossaryReading) and context.options["prefer"]:
        return glossary.compute_preferences(context, word_ids)
    return {
        context.resources.vocabulary.get_word(preferred_id): [
            PREFERRED_WORD_VALUE if word_id == preferred_id else association
            for word_id, association in zip(word_ids, context.sum_associations([preferred_id], word_ids), strict=True)
        ]
        for preferred_id in _get_preferred_ids(context)
    }
