"""Ranks synonyms and antonyms by paths in the dictionary's relation graph, and by the rows or the encoder."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from heapq import nlargest
from typing import NamedTuple

from multicue.query.reading import Reading, RelationName
from multicue.search._row_scoring import score_words, search_rows, select_top
from multicue.search.context import Hit, SearchContext
from multicue.search.explanation import Explanation, Share
from multicue.search.rankers import description, rows
from multicue.search.rankers.antonyms import find_antonyms
from multicue.search.rankers.relation_graph import EXPANDED_EDGE_COUNT, RelationGraph

# These constants were tuned manually on about forty common words. A strong association has a row value of about 5.
DIRECT_BONUS = 8.0  # Maximum bonus from one edge.
INDIRECT_BONUS = 4.0  # Maximum total bonus from paths of two edges.
MIN_BONUS_FACTOR = 0.4  # Lower bound of the co-occurrence and frequency multipliers.
SATURATING_ROW_SCORE = 3.0  # Row score at which the co-occurrence multiplier reaches 1.
SELF_ASSOCIATION = 7.0  # Association of a word with itself, which the rows do not store.
ENCODER_BONUS_FACTOR = 0.5  # Multiplies the bonuses if the query has a description.
MIN_CANDIDATE_COUNT = 50
GRAPH_ONLY_DEPTH = 400  # Exceeds the reranker's shortlist size, so that no word from the graph is truncated.


class RelationExpansion(NamedTuple):
    weights: dict[int, float]  # Row weights for scoring: the cues and the top related words.
    # Row weights for candidate retrieval, excluding the subjects of antonym relations.
    source_weights: dict[int, float]
    bonuses: dict[int, float]
    excluded_ids: set[int]  # The subjects' inflections, and the antonyms of a synonym relation's subjects.


def expand_relations(context: SearchContext, reading: Reading) -> RelationExpansion:
    """Expand the subjects of `reading` through the relation graph. Rows cannot separate antonyms from synonyms."""
    vocabulary = context.resources.vocabulary
    graph = RelationGraph(context.resources, context.options["offensive"])
    direct_bonuses: dict[int, float] = defaultdict(float)
    path_strengths: dict[int, float] = defaultdict(float)
    excluded_ids: set[int] = set()
    excluded_antonym_ids: set[int] = set()
    antonym_ids: set[int] = set()
    for relation, subject_id in _get_subjects(graph, reading):
        excluded_ids.update(vocabulary.get_form_ids(subject_id))
        if relation == "antonym":
            edges, paths = find_antonyms(context, subject_id)
            antonym_ids.update(word_id for word_id, _ in (*edges, *paths))
        else:
            edges, paths = graph.get_edges(subject_id, relation), graph.get_paths(subject_id, relation, relation)
            antonym_edges = (
                *graph.get_edges(subject_id, "antonym"),
                *graph.get_paths(subject_id, "antonym", "synonym"),
            )
            excluded_antonym_ids.update(word_id for word_id, _ in antonym_edges)
        for word_id, strength in edges:
            direct_bonuses[word_id] = max(direct_bonuses[word_id], DIRECT_BONUS * (1 + strength) / 2)
        for word_id, strength in paths:
            path_strengths[word_id] += strength
    excluded_ids |= excluded_antonym_ids - direct_bonuses.keys()

    candidate_ids = antonym_ids if reading.relation == "antonym" else direct_bonuses.keys() | path_strengths.keys()
    related_ids = sorted(candidate_ids - excluded_ids)
    scores = score_words(context.searcher, reading.weights, related_ids)
    bonuses = {
        word_id: (direct_bonuses[word_id] + INDIRECT_BONUS * path_strengths[word_id] / (1 + path_strengths[word_id]))
        * _get_bonus_factor(score / SATURATING_ROW_SCORE)
        * _get_bonus_factor(math.log10(vocabulary.frequencies[word_id] + 1) / 2 - 1)
        for word_id, score in scores.items()
    }
    best_ids = nlargest(EXPANDED_EDGE_COUNT, related_ids, key=lambda word_id: bonuses[word_id] + scores[word_id])
    total_bonus = sum(bonuses[word_id] for word_id in best_ids)
    expansion_weights = {word_id: bonuses[word_id] / total_bonus for word_id in best_ids}
    if reading.description:
        bonuses = {word_id: ENCODER_BONUS_FACTOR * bonus for word_id, bonus in bonuses.items()}
    else:
        bonuses |= {
            word_id: bonuses[word_id] + SELF_ASSOCIATION * weight for word_id, weight in expansion_weights.items()
        }
    antonym_subjects = reading.subjects.get("antonym", ())
    cue_weights = {cue_id: weight for cue_id, weight in reading.weights.items() if cue_id not in antonym_subjects}
    return RelationExpansion(
        expansion_weights | reading.weights, expansion_weights | cue_weights, bonuses, excluded_ids
    )


def rank(context: SearchContext, reading: Reading, k: int, extra_ids: Sequence[int] = ()) -> list[Hit]:
    """Return the top `k` hits. Antonyms come only from the graph, unless the query also has a description.

    Synonyms from the graph are followed by the most associated other words.
    """
    weights, source_weights, bonuses, excluded_ids = expand_relations(context, reading)
    has_description = reading.description and any(
        clause.kind == "description" and clause.status == "applied" for clause in reading.clauses
    )
    is_graph_only = reading.relation == "antonym" and not has_description
    depth = 0 if is_graph_only else max(k, MIN_CANDIDATE_COUNT) + len(excluded_ids)
    candidate_ids = [*bonuses] if is_graph_only else [*bonuses, *extra_ids]
    if reading.description:
        hits = description.rank(context, reading, GRAPH_ONLY_DEPTH if is_graph_only else depth, candidate_ids)
        scores = {word_id: score for word_id, score, _ in hits if not is_graph_only or word_id in bonuses}
    else:
        associate_ids = (word_id for word_id, _, _ in search_rows(context.searcher, source_weights, depth))
        scores = score_words(context.searcher, weights, {*candidate_ids, *associate_ids})
    scores = {
        word_id: score + bonuses.get(word_id, 0) for word_id, score in scores.items() if word_id not in excluded_ids
    }
    return select_top(context.searcher, reading.weights, scores, k + len(extra_ids))


def explain(context: SearchContext, reading: Reading, word_id: int) -> Explanation:
    weights, _, bonuses, _ = expand_relations(context, reading)
    share = Share(str(reading.relation), 1.0, bonuses.get(word_id, 0.0), source="relation")
    if reading.description:
        return description.explain(context, reading, word_id).add_share(share)
    return rows.explain(context, reading, word_id, weights).add_share(share)


def _get_subjects(graph: RelationGraph, reading: Reading) -> Iterator[tuple[RelationName, int]]:
    """Yield (relation, subject id) pairs, including the lemma of a subject with few synonyms, such as "said"."""
    for relation, subject_ids in reading.subjects.items():
        sparse_ids = [
            word_id
            for word_id in subject_ids
            if relation == "synonym" and len(graph.get_edges(word_id, relation)) < EXPANDED_EDGE_COUNT
        ]
        for subject_id in dict.fromkeys([*subject_ids, *map(graph.resources.vocabulary.get_lemma_id, sparse_ids)]):
            yield relation, subject_id


def _get_bonus_factor(evidence: float) -> float:
    return MIN_BONUS_FACTOR + (1 - MIN_BONUS_FACTOR) * min(max(evidence, 0), 1)
