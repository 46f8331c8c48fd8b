"""Selects the antonyms of a word, with a preference for precision over recall.

The graph does not distinguish senses, so low-ranked edges and paths cause semantic drift (hot, cool, far-out). A
candidate must therefore be associated, in the rows, with the word or with its first antonym. The thresholds were tuned
manually on thirty words.
"""

from collections import Counter

from multicue.search.context import SearchContext
from multicue.search.rankers.relation_graph import Edge, RelationGraph
from multicue.storage.vocabulary import PARTS_OF_SPEECH
lazy from multicue.lexicon.inflection_table import INFLECTIONS, get_table_forms, inflect_lemma

UNFILTERED_EDGE_COUNT = 3  # Number of top-ranked antonyms that are exempt from the association thresholds.
MIN_WORD_ASSOCIATION = 1.5  # Other edges must reach this or MIN_ANTONYM_ASSOCIATION. A path must reach both.
MIN_ANTONYM_ASSOCIATION = 4.5
MIN_PATH_COUNT = 2  # Waived if the candidate and the first antonym are among each other's closest synonyms.
CLOSEST_SYNONYM_COUNT = 2

_PART_OF_SPEECH_FLAGS = sum(PARTS_OF_SPEECH.values())


def find_antonyms(context: SearchContext, word_id: int) -> tuple[list[Edge], list[Edge]]:
    """Return the direct and the indirect antonyms. A file with no dictionary gets those of the bundled model."""
    source_context, resources = context.english_context, context.resources
    if source_context.resources is resources:
        return _find_inflected_antonyms(context, word_id)
    if (source_id := source_context.resources.lookup.get_id(resources.vocabulary.get_word(word_id))) < 0:
        return [], []
    get_source_word, get_id = source_context.resources.vocabulary.get_word, resources.lookup.get_exact_id
    edges, paths = (
        [
            (local_id, strength)
            for antonym_id, strength in group
            if (local_id := get_id(get_source_word(antonym_id))) >= 0
        ]
        for group in _find_inflected_antonyms(source_context, source_id)
    )
    return edges, paths


def _find_inflected_antonyms(context: SearchContext, word_id: int) -> tuple[list[Edge], list[Edge]]:
    """Return the antonyms of `word_id`, plus its lemma's antonyms in the same inflection ("sold" for "bought")."""
    edges, paths = _find_uninflected_antonyms(context, word_id)
    vocabulary = context.resources.vocabulary
    if (lemma_id := vocabulary.get_lemma_id(word_id)) == word_id or not context.resources.is_english:
        return edges, paths
    word, lemma = vocabulary.get_word(word_id), vocabulary.get_word(lemma_id)
    lemma_edges, lemma_paths = _find_uninflected_antonyms(context, lemma_id)
    if inflections := [name for name in INFLECTIONS if word in get_table_forms(lemma, name)]:
        lemma_edges, lemma_paths = (_inflect_edges(context, group, inflections) for group in (lemma_edges, lemma_paths))
    return edges + lemma_edges, paths + lemma_paths


def _find_uninflected_antonyms(context: SearchContext, word_id: int) -> tuple[list[Edge], list[Edge]]:
    graph, flags = RelationGraph(context.resources, context.options["offensive"]), context.resources.vocabulary.flags
    if not (edges := graph.get_edges(word_id, "antonym")):
        return [], []
    first_antonym_id = edges[0][0]
    paths = graph.get_paths(word_id, "antonym", "synonym") + graph.get_paths(word_id, "synonym", "antonym")
    path_counts = Counter(end_id for end_id, _ in paths)
    for synonym_id, _ in graph.get_edges(first_antonym_id, "synonym")[:CLOSEST_SYNONYM_COUNT]:
        if first_antonym_id in dict(graph.get_edges(synonym_id, "synonym")[:CLOSEST_SYNONYM_COUNT]):
            path_counts[synonym_id] += MIN_PATH_COUNT
    synonym_strengths = dict([*graph.get_edges(word_id, "synonym"), *graph.get_paths(word_id, "synonym", "synonym")])
    candidate_ids = [*dict(edges), *(end_id for end_id, count in path_counts.items() if count >= MIN_PATH_COUNT)]
    word_associate_ids, antonym_associate_ids = (
        {
            candidate_id
            for candidate_id, value in zip(
                candidate_ids, context.sum_associations([cue_id], candidate_ids), strict=True
            )
            if value >= minimum
        }
        for cue_id, minimum in ((word_id, MIN_WORD_ASSOCIATION), (first_antonym_id, MIN_ANTONYM_ASSOCIATION))
    )
    edges = [
        edge
        for rank, edge in enumerate(edges)
        if rank < UNFILTERED_EDGE_COUNT or edge[0] in word_associate_ids or edge[0] in antonym_associate_ids
    ]
    supported_ids = {
        end_id
        for end_id in word_associate_ids & antonym_associate_ids
        if end_id not in synonym_strengths and flags[end_id] & flags[word_id] & _PART_OF_SPEECH_FLAGS
    }.union(dict(edges))
    return edges, [path for path in paths if path[0] in supported_ids]


def _inflect_edges(context: SearchContext, edges: list[Edge], inflections: list[str]) -> list[Edge]:
    vocabulary = context.resources.vocabulary
    inflected_edges: list[Edge] = []
    for word_id, strength in edges:
        names = [name for name in inflections if vocabulary.flags[word_id] & PARTS_OF_SPEECH[INFLECTIONS[name][0]]]
        forms = inflect_lemma(vocabulary.get_word(word_id), names[0]) if names else []
        form_ids = map(context.resources.lookup.get_term_id, forms)
        inflected_edges += ((form_id, strength) for form_id in form_ids if form_id >= 0)
    return inflected_edges
