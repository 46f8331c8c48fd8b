"""Selects the query terms that a search engine should expand to a corpus's words.

Candidates come only from the dictionary's synonym relation, since distributional similarity also ranks opposites and
co-hyponyms highly. The dictionary does not say which sense the corpus uses, so each candidate must also be associated
with the words that co-occur with its target in the corpus. The thresholds were chosen by inspection.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from math import sumprod
from statistics import fmean

from multicue._core import RowSearcher
from multicue.search.resources import ModelResources
from multicue.storage.vocabulary import FUNCTION_WORD, NAME, STOPWORD

TARGET_RANK_LIMIT = 2  # The target must be within the source's top TARGET_RANK_LIMIT synonyms.
SOURCE_RANK_LIMIT = 5  # The source must be within the target's top SOURCE_RANK_LIMIT synonyms.
MIN_TERM_LENGTH = 3  # A shorter term is usually an ambiguous abbreviation, such as "ca".
MIN_SOURCE_FREQUENCY = 500  # The unit is occurrences per billion words. Queries rarely contain rarer terms.
MAIN_SENSE_COUNT = 2
MIN_COSINE_WITH_SHARED_SENSE, MIN_COSINE = 0.55, 0.68
MIN_CONTEXT_RATIO = 0.45  # Minimum ratio of the two terms' smoothed mean associations with the context words.
CONTEXT_SMOOTHING = 0.1

_NEGATING_PREFIX = re.compile(r"^(?:un|in|im|il|ir|non|dis|de|en|ex|anti|mis|a)-?")


class SynonymSelector:
    """Selects synonym pairs. All ids are word ids of the English model.

    `get_context_ids` returns the words that co-occur most with a word in the corpus, or none if the word is rare there.
    """

    def __init__(
        self, english_resources: ModelResources, searcher: RowSearcher, get_context_ids: Callable[[int], Sequence[int]]
    ) -> None:
        self._english_resources, self._vocabulary, self._searcher = (
            english_resources,
            english_resources.vocabulary,
            searcher,
        )
        self._get_context_ids = cache(get_context_ids)
        self._encode_term = cache(english_resources.encoder)

    def find_source_ids(self, target_id: int) -> Iterator[int]:
        """Yield the ids of the synonyms of `target_id` in the sense that the corpus uses."""
        if not self._is_eligible(target_id):
            return
        for source_id in self._english_resources.get_related_ids(target_id, "synonym")[:SOURCE_RANK_LIMIT]:
            if (
                self._vocabulary.frequencies[source_id] >= MIN_SOURCE_FREQUENCY
                and self._is_eligible(source_id)
                and target_id in self._english_resources.get_related_ids(source_id, "synonym")[:TARGET_RANK_LIMIT]
                and not self._is_excluded_pair(source_id, target_id)
                and self._has_same_meaning(source_id, target_id)
                and self._is_substitutable(source_id, target_id)
                and self._is_substitutable(target_id, source_id)
            ):
                yield source_id

    def _is_eligible(self, word_id: int) -> bool:
        """Return True if `word_id` is an allowed lemma with no stop word, which an analyzer could remove."""
        vocabulary, term = self._vocabulary, self._vocabulary.get_word(word_id)
        component_ids = [word_id, *map(vocabulary.get_id, self._split_term(word_id))]
        return (
            bool(self._english_resources.default_mask[word_id])
            and vocabulary.get_lemma_id(word_id) == word_id
            and len(term) >= MIN_TERM_LENGTH
            and not any(
                vocabulary.flags[component_id] & (STOPWORD | FUNCTION_WORD)
                for component_id in component_ids
                if component_id >= 0
            )
        )

    def _is_excluded_pair(self, source_id: int, target_id: int) -> bool:
        """Return True if `source_id` and `target_id` are antonyms, form a slur pair, or share a word."""
        english_resources, source_words, target_words = (
            self._english_resources,
            self._split_term(source_id),
            self._split_term(target_id),
        )
        source, target = "".join(source_words), "".join(target_words)
        return (
            not set(source_words).isdisjoint(target_words)
            or (source != target and not _get_stems(source).isdisjoint(_get_stems(target)))
            or source_id in english_resources.get_related_ids(target_id, "antonym")
            or target_id in english_resources.get_related_ids(source_id, "antonym")
            or not english_resources.policy.get_group_withheld_ids([source_id, target_id]).isdisjoint(
                [source_id, target_id]
            )
        )

    def _has_same_meaning(self, source_id: int, target_id: int) -> bool:
        """Return True if the terms' cosine reaches MIN_COSINE, or MIN_COSINE_WITH_SHARED_SENSE for a shared sense."""
        source_senses, target_senses = (
            self._english_resources.policy.get_definitions(word_id, offensive=False)
            for word_id in (source_id, target_id)
        )
        target_texts = {sense.text for sense in target_senses}
        # A looser match equates a class of people with a subclass (woman, wife), or a name with a common noun.
        is_strict = any(map(self._is_person_or_name, (source_id, target_id)))
        main_senses = source_senses[: 1 if is_strict else MAIN_SENSE_COUNT]
        has_shared_sense = any(sense.text in target_texts for sense in main_senses)
        main_parts_of_speech = {sense.part_of_speech for sense in (*source_senses[:1], *target_senses[:1])}
        if not has_shared_sense and (is_strict or len(main_parts_of_speech) > 1):
            return False
        cosine = sumprod(*(self._encode_term(self._vocabulary.get_word(word_id)) for word_id in (source_id, target_id)))
        return cosine >= (MIN_COSINE_WITH_SHARED_SENSE if has_shared_sense else MIN_COSINE)

    def _is_person_or_name(self, word_id: int) -> bool:
        people_mask = self._english_resources.policy.people_mask
        return bool(self._vocabulary.flags[word_id] & NAME or (people_mask and people_mask[word_id]))

    def _is_substitutable(self, substitute_id: int, word_id: int) -> bool:
        """Return True if `substitute_id` suits the corpus contexts of `word_id` about as well as that word does."""
        pair_ids = [substitute_id, word_id]
        context_ids = [
            context_id
            for context_id in self._get_context_ids(word_id)
            if self._vocabulary.get_lemma_id(context_id) not in pair_ids
        ]
        if not context_ids:
            return True
        _, contributions, _, _ = self._searcher.explain(pair_ids, [1.0, 1.0], context_ids)
        substitute_mean, word_mean = (fmean(values) + CONTEXT_SMOOTHING for values in contributions)
        return substitute_mean >= MIN_CONTEXT_RATIO * word_mean

    def _split_term(self, word_id: int) -> list[str]:
        return self._english_resources.lookup.text.split_words(self._vocabulary.get_word(word_id))


def _get_stems(word: str) -> set[str]:
    """Return `word` with and without a prefix that can reverse its meaning: "encode" and "decode" share "code"."""
    return {word, _NEGATING_PREFIX.sub("", word)}
