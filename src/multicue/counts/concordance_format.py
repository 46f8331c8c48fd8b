"""The arrays of a concordance: the text, and a positional inverted index of its words and bigrams.

A position numbers the words of the text, and skips MAX_NEAR_DISTANCE values after each sentence, so that neither a
phrase nor a pair can match across a sentence boundary. Each term has a uint32 key. The key of a common word, or of a
bigram of two, is exact. Other keys are hashes: they can collide, but only with another infrequent term, and the search
verifies each match against the text.
"""

import zlib

lazy import numpy as np
lazy from numpy.typing import NDArray

TEXT = "concordance.text"  # UTF-8: the corpus text, with a newline after each paragraph.
SENTENCE_POSITIONS = "concordance.sentence_positions"  # uint32: the position of each sentence's first word.
SENTENCE_OFFSETS = "concordance.sentence_offsets"  # uint64: each sentence's start in TEXT, then the last one's end.
TERM_KEYS = "concordance.term_keys"  # uint32: each term's key, in ascending order.
TERM_OFFSETS = "concordance.term_offsets"  # uint32: each term's start in POSTINGS, then the total.
POSTINGS = "concordance.postings"  # uint32: each term's positions, ascending.
SOURCE_OFFSETS = "concordance.source_offsets"  # uint64: each source's start in TEXT.
SOURCE_NAMES = "concordance.source_names"  # UTF-8: the concatenated file names. Other sources have empty names.
SOURCE_NAME_OFFSETS = "concordance.source_name_offsets"  # uint64: each name's start, then the total.

MAX_NEAR_DISTANCE = 10  # The distance is measured in words, and is 1 for adjacent words.
MAX_PHRASE_CHARS = 1000

_COMMON_ID_BITS = 15
COMMON_WORD_COUNT = 1 << _COMMON_ID_BITS  # A word is common if its vocabulary id is below this.
# The two high bits of a key. They are 0 for a common word.
_HASHED_WORD, _COMMON_BIGRAM, _HASHED_BIGRAM = 1 << 30, 2 << 30, 3 << 30
_HASH_MULTIPLIER = 0x9E3779B97F4A7C15


def compute_word_key(word: str, word_id: int) -> int:
    """Return the key of a normalised `word`, whose vocabulary id is `word_id`, or -1 if it has none."""
    return word_id if 0 <= word_id < COMMON_WORD_COUNT else _HASHED_WORD | zlib.crc32(word.encode()) >> 2


def compute_bigram_keys(first_keys: NDArray[np.uint64], second_keys: NDArray[np.uint64]) -> NDArray[np.uint64]:
    return np.where(
        first_keys | second_keys < COMMON_WORD_COUNT,
        _COMMON_BIGRAM | first_keys << _COMMON_ID_BITS | second_keys,
        _HASHED_BIGRAM | (first_keys << 32 | second_keys) * _HASH_MULTIPLIER >> 34,
    )
