"""Ranks a glossary's terms by their best rows. The scores are not calibrated, so a hit has no confidence."""

from collections.abc import Sequence

from multicue.query.reading import Reading
from multicue.search._row_scoring import select_top
from multicue.search.context import Hit, SearchContext
from multicue.search.explanation import Explanation, Share
from multicue.search.glossary_resources import GlossaryResources
from multicue.storage.dictionary import Definition
lazy from multicue.search.glossary_retriever import GlossaryRetriever

MIN_CANDIDATE_COUNT = 200
EXACT_TERM_BONUS = 40.0  # Exceeds the range of the other score components, so an exact term match ranks first.
PREFERENCE_WEIGHT = 0.5


def rank(context: SearchContext, reading: Reading, k: int, extra_ids: Sequence[int] = ()) -> list[Hit]:
    retriever = _get_retriever(context)
    query, exact_id = retriever.encode_query(reading.cues), _get_exact_term_id(context, reading)
    nearest_ids = retriever.find_nearest_terms(context.searcher, query, max(MIN_CANDIDATE_COUNT, k + k // 2))
    scores = retriever.score_terms(query, [*nearest_ids, *extra_ids, *[exact_id] * (exact_id >= 0)])
    if exact_id >= 0:
        scores[exact_id] += EXACT_TERM_BONUS
    return select_top(context.searcher, {}, scores, k + len(extra_ids))


def explain(context: SearchContext, reading: Reading, word_id: int) -> Explanation:
    retriever = _get_retriever(context)
    query = retriever.encode_query(reading.cues)
    _, contributions, similarity, prior = retriever.explain_term(query, word_id)
    shares = tuple(map(Share, query.token_weights, query.token_weights.values(), contributions, strict=True))
    word = context.resources.vocabulary.get_word(word_id)
    similarity += EXACT_TERM_BONUS * (word_id == _get_exact_term_id(context, reading))
    explanation = Explanation(word, prior + sum(contributions), prior, shares, reading.unknown)
    return explanation.add_share(Share(str(reading.description), 1.0, similarity, source="description"))


def select_definition(resources: GlossaryResources, reading: Reading, word_id: int) -> Definition | None:
    """Return the definition in the top-scoring row of `word_id`, or its first definition if `reading` has no cues."""
    if not reading.has_meaning:
        return resources.vocabulary.get_definition(word_id, 0)
    retriever = resources.glossary_retriever
    row_index, *_ = retriever.explain_term(retriever.encode_query(reading.cues), word_id)
    return resources.vocabulary.get_definition(word_id, row_index)


def compute_preferences(context: SearchContext, word_ids: list[int]) -> dict[str, list[float]]:
    """Map each text of `prefer` to its bonus for each of `word_ids`."""
    retriever, bonuses = _get_retriever(context), {}
    for text in filter(context.resources.encoder.tokenizer.has_known_word, context.options["prefer"]):
        scores = retriever.score_terms(retriever.encode_query({text: 1.0}), word_ids)
        bonuses[text] = [PREFERENCE_WEIGHT * scores[word_id] for word_id in word_ids]
    return bonuses


def _get_retriever(context: SearchContext) -> GlossaryRetriever:
    assert isinstance(context.resources, GlossaryResources)
    return context.resources.glossary_retriever


def _get_exact_term_id(context: SearchContext, reading: Reading) -> int:
    """Return the id of the term that is the whole description, or -1."""
    return context.resources.lookup.get_exact_id(str(reading.description))
