"""Ranks by frequency, for a query that has restrictions and no positive cue."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from multicue.query.reading import Reading
from multicue.search._row_scoring import select_top
from multicue.search.context import Hit, SearchContext
from multicue.search.explanation import Explanation
from multicue.search.resources import ModelResources

_REGULAR_SUFFIXES = frozenset(["s", "es", "d", "ed", "ing"])  # No spelling variant differs by one of these.


def rank(context: SearchContext, reading: Reading, k: int, extra_ids: Sequence[int] = ()) -> list[Hit]:
    """Return the `k` most frequent matches. `one_per_lemma` removes suffixed forms, but not spelling variants."""
    one_per_lemma = context.options["one_per_lemma"]
    context = context.all_forms_context if one_per_lemma else context
    count = depth = k + len(reading.weights)  # Fetch extra words, because negative cues are removed from the results.
    while True:
        matching_ids = context.filter.get_most_frequent(depth := 2 * depth)
        distinct_ids = _drop_suffixed_forms(context.resources, matching_ids) if one_per_lemma else matching_ids
        word_ids = list(islice(distinct_ids, count))
        if len(word_ids) >= count or len(matching_ids) < depth:
            break
    scores = {word_id: compute_log_frequency(context, word_id) for word_id in (*word_ids, *extra_ids)}
    return select_top(context.searcher, reading.weights, scores, k + len(extra_ids))


def explain(context: SearchContext, reading: Reading, word_id: int) -> Explanation:
    score = compute_log_frequency(context, word_id)
    return Explanation(context.resources.vocabulary.get_word(word_id), score, score, (), reading.unknown)


def compute_log_frequency(context: SearchContext, word_id: int) -> float:
    return math.log10(context.resources.vocabulary.frequencies[word_id] + 1)


def _drop_suffixed_forms(resources: ModelResources, word_ids: Iterable[int]) -> Iterator[int]:
    """Drop each word that differs only by a suffix from an earlier word of the same lemma, as "cats" from "cat"."""
    result_ids_by_lemma: dict[int, list[int]] = defaultdict(list)
    for word_id in word_ids:
        earlier_ids = result_ids_by_lemma[resources.vocabulary.get_lemma_id(word_id)]
        if not earlier_ids or not any(_differs_by_suffix(resources, word_id, earlier_id) for earlier_id in earlier_ids):
            earlier_ids.append(word_id)
            yield word_id


def _differs_by_suffix(resources: ModelResources, word_id: int, other_id: int) -> bool:
    word, other_word = resources.vocabulary.get_word(word_id), resources.vocabulary.get_word(other_id)
    if len(word) == len(other_word) or word[:2] != other_word[:2]:
        return False
    if word.removeprefix(other_word) in _REGULAR_SUFFIXES or other_word.removeprefix(word) in _REGULAR_SUFFIXES:
        return True
    return other_id not in resources.lookup.get_variant_ids(word)
