"""Ranks by the weighted sum of the cues' rows."""

from collections.abc import Sequence

from multicue.query.reading import Reading
from multicue.search._row_scoring import score_words, search_rows, select_top
from multicue.search.context import Hit, SearchContext
from multicue.search.explanation import Explanation, Share


def rank(context: SearchContext, reading: Reading, k: int, extra_ids: Sequence[int] = ()) -> list[Hit]:
    hits = search_rows(context.searcher, reading.weights, k)
    if not extra_ids:
        return hits
    scores = score_words(context.searcher, reading.weights, set(extra_ids).difference([hit[0] for hit in hits]))
    return hits + select_top(context.searcher, reading.weights, scores, len(scores))


def explain(
    context: SearchContext, reading: Reading, word_id: int, weights: dict[int, float] | None = None
) -> Explanation:
    """`weights` may add expansion terms to the reading's cues."""
    get_word, weights = context.resources.vocabulary.get_word, weights or reading.weights
    rows, contributions, [prior], [score] = context.searcher.explain([*weights], [*weights.values()], [word_id])
    shares = tuple(
        Share(get_word(cue_id), weight, contribution + 0.0, ally=is_expansion or cue_id not in reading.weights)
        for (cue_id, weight, is_expansion), [contribution] in zip(rows, contributions, strict=True)
    )
    return Explanation(get_word(word_id), score, prior, shares, reading.unknown)
