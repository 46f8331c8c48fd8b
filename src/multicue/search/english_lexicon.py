"""English word lookups for the query parser."""

from functools import lru_cache, partial

from multicue.search.filters import find_pattern_matches
from multicue.search.resources import ModelResources

MIN_AFFIX_MATCHES = 25  # Affixes such as "*phobia" match at least this many words. "*divorce" and "soup*" do not.
MAX_FREQUENT_ID = 50_000
AFFIX_CACHE_SIZE = 256


class EnglishLexicon:
    """Lookups fall back to the bundled model if the file has no dictionary, since a small corpus lacks most words."""

    def __init__(self, resources: ModelResources) -> None:
        self._resources = resources
        self._is_affix = lru_cache(AFFIX_CACHE_SIZE)(partial(_is_affix, resources))

    def is_word(self, text: str) -> bool:
        resources = self._resources
        if resources.vocabulary.get_id(text) >= 0 or resources.lookup.get_id(text) >= 0:
            return True
        return resources.english_source is not resources and resources.english_source.lookup.get_id(text) >= 0

    def is_frequent(self, text: str) -> bool:
        source = self._resources.english_source
        word_id = source.vocabulary.get_id(text)
        if word_id < 0:
            word_id = source.lookup.get_id(text)
        return 0 <= word_id < MAX_FREQUENT_ID and word_id not in source.misspelling_ids

    def is_modifier(self, text: str) -> bool:
        source = self._resources.english_source
        word_id = source.lookup.get_id(text)
        parts_of_speech = source.dictionary.get_parts_of_speech(word_id) if source.dictionary and word_id >= 0 else []
        return bool(parts_of_speech) and parts_of_speech[0] in ("adjective", "adverb")

    def is_affix(self, pattern: str) -> bool:
        return self._is_affix(pattern)


def _is_affix(resources: ModelResources, pattern: str) -> bool:
    source = resources.english_source
    matches = find_pattern_matches(source, pattern, 8 * MIN_AFFIX_MATCHES)
    return sum(source.vocabulary.get_word(word_id).isalpha() for word_id in matches) >= MIN_AFFIX_MATCHES
