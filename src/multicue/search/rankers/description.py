"""Ranks a sentence with the dense retriever, which combines the encoder's scores with those of the cues' rows."""

from collections.abc import Sequence

from multicue.query.reading import Reading
from multicue.search.context import Hit, SearchContext
from multicue.search.explanation import Explanation, Share


def rank(context: SearchContext, reading: Reading, k: int, extra_ids: Sequence[int] = ()) -> list[Hit]:
    assert reading.description
    cue_ids, weights = [*reading.weights], [*reading.weights.values()]
    retriever = context.resources.retriever
    return retriever.find_words(context.searcher, reading.description, cue_ids, weights, k + len(extra_ids), extra_ids)


def explain(context: SearchContext, reading: Reading, word_id: int) -> Explanation:
    assert reading.description
    resources, cue_ids, weights = context.resources, [*reading.weights], [*reading.weights.values()]
    contributions, similarity, prior = resources.retriever.explain_score(
        context.searcher, reading.description, cue_ids, weights, word_id
    )
    get_word = resources.vocabulary.get_word
    shares = tuple(map(Share, map(get_word, cue_ids), weights, contributions, strict=True))
    explanation = Explanation(get_word(word_id), prior + sum(contributions), prior, shares, reading.unknown)
    return explanation.add_share(Share(reading.description, 1.0, similarity, source="description"))
