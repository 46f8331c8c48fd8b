"""Selects, for each suggestion, the definition that best fits the query."""

from collections.abc import Sequence
from heapq import nlargest
from math import log1p
from operator import sub

from multicue.query.reading import Reading
from multicue.search.context import SearchContext
from multicue.search.rankers.relation import expand_relations
from multicue.storage.dictionary import Definition
from multicue.storage.vocabulary import STOPWORD, get_part_of_speech_names

# These constants were tuned manually on the unit tests' words. A strong association has a row value of about 5.
MAX_SENSES = 16
SCORED_WORD_COUNT = 3  # Words scored per definition, so that a long definition has no advantage.
CUE_MATCH_VALUE = 5.0
# Subtracted from the score of the sense at each rank, so that the more frequent sense wins a near tie.
ROW_RANK_PENALTIES = [0.3 * rank for rank in range(MAX_SENSES)]
COSINE_RANK_PENALTIES = [0.03 * log1p(rank) for rank in range(MAX_SENSES)]


def select_definitions(context: SearchContext, reading: Reading, word_ids: Sequence[int]) -> list[Definition | None]:
    """Return a definition for each of `word_ids`, or None if it has none that may be shown, or if its id is -1."""
    senses = {word_id: _get_senses(context, reading, word_id) for word_id in word_ids}
    ambiguous_senses = {
        word_id: word_senses for word_id, word_senses in senses.items() if len(word_senses) > 1 and reading.has_meaning
    }
    indexes: list[int] = []
    if ambiguous_senses and reading.description:
        texts = [[definition.text for definition in definitions] for definitions in ambiguous_senses.values()]
        cosines = context.resources.retriever.score_definitions(reading.description, texts)
        indexes = _select_senses(cosines, COSINE_RANK_PENALTIES)
    elif ambiguous_senses:
        indexes = _select_senses(_score_definitions_by_rows(context, reading, ambiguous_senses), ROW_RANK_PENALTIES)
    selected_indexes = dict(zip(ambiguous_senses, indexes, strict=True))
    return [senses[word_id][selected_indexes.get(word_id, 0)] if senses[word_id] else None for word_id in word_ids]


def _select_senses(scores: Sequence[Sequence[float]], rank_penalties: Sequence[float]) -> list[int]:
    """Return the index of the best sense in each list of `scores`, which is in descending order of frequency."""
    penalized_scores = (list(map(sub, sense_scores, rank_penalties, strict=False)) for sense_scores in scores)
    return [sense_scores.index(max(sense_scores)) for sense_scores in penalized_scores]


def _get_senses(context: SearchContext, reading: Reading, word_id: int) -> list[Definition]:
    if word_id < 0:
        return []
    resources, offensive = context.resources, context.options["offensive"]
    definitions = resources.policy.get_definitions(word_id, offensive)
    if not offensive:
        inoffensive_definitions = resources.policy.filter_definitions(
            definitions, f"{reading.description} {' '.join(reading.cues)}"
        )
        is_definition_query = context.get_value("definition") is not None or not (reading.cues or context.restrictions)
        definitions = definitions if is_definition_query and not inoffensive_definitions else inoffensive_definitions
    part_of_speech_names = get_part_of_speech_names(resources.vocabulary.flags[word_id])
    if len(part_of_speech_names) == 1:  # Some dictionary sources omit the part of speech.
        definitions = [
            sense if sense.part_of_speech else sense._replace(part_of_speech=part_of_speech_names[0])
            for sense in definitions
        ]
    expected_names = context.get_value("part_of_speech") or ()
    return [*([sense for sense in definitions if sense.part_of_speech in expected_names] or definitions)][:MAX_SENSES]


def _score_definitions_by_rows(
    context: SearchContext, reading: Reading, senses: dict[int, list[Definition]]
) -> list[list[float]]:
    """Score each definition by the cues' associations with its words, so that keywords never load the encoder."""
    lookup, vocabulary = context.resources.lookup, context.resources.vocabulary
    weights = (reading.relation and expand_relations(context, reading).source_weights) or reading.weights

    def get_content_ids(text: str, headword_id: int) -> set[int]:
        word_ids = map(vocabulary.get_id, lookup.text.split_words(text))
        content_ids = {word_id for word_id in word_ids if word_id >= 0 and not vocabulary.flags[word_id] & STOPWORD}
        return content_ids.difference(vocabulary.get_form_ids(headword_id))

    content_id_sets = [
        [get_content_ids(sense.text, word_id) for sense in word_senses] for word_id, word_senses in senses.items()
    ]
    word_ids = list({word_id for id_sets in content_id_sets for content_ids in id_sets for word_id in content_ids})
    _, contributions, _, _ = context.searcher.explain([*weights], [*weights.values()], word_ids)
    lemma_weights = {vocabulary.get_lemma_id(cue_id): weight for cue_id, weight in weights.items()}
    values = {
        word_id: sum(word_contributions) + CUE_MATCH_VALUE * lemma_weights.get(vocabulary.get_lemma_id(word_id), 0)
        for word_id, *word_contributions in zip(word_ids, *contributions, strict=True)
    }
    return [
        [sum(nlargest(SCORED_WORD_COUNT, map(values.__getitem__, content_ids))) for content_ids in id_sets]
        for id_sets in content_id_sets
    ]
