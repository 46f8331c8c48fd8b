"""Divides a memory budget among the stages of a build, merge or import.

The constants are peaks measured with `python -m bench.scale`, rounded up.
"""

import ctypes
import sys
from math import ceil
from typing import NamedTuple, Self

from multicue.errors import ArgumentError
from multicue.utils.arguments import get_thread_count, parse_byte_size

PROCESS_BYTES = 128 << 20  # Memory for the interpreter, its libraries and the reader's buffers.
READER_BYTES = 48 << 20  # The part of PROCESS_BYTES that is free once the text has been read.
MIN_USABLE_BYTES = 64 << 20
THREAD_BYTES = 24 << 20  # Memory per thread for input blocks, packed rows and a lexicon.
BYTES_PER_TOKEN = 14  # Memory per token for its id, two positions during the sort, and packed rows.
SORTED_BYTES_PER_TOKEN = 8  # Memory per token for its id and one position, after the sort.
BYTES_PER_WORD = 40  # Memory per word for row offsets and margins.
BYTES_PER_WORD_AND_THREAD = 36  # Memory for an accumulator entry and the counting sort's cursors.
# Memory for the Python objects and the trie that exist while the vocabulary is written.
VOCABULARY_BYTES_PER_WORD, VOCABULARY_BYTES_PER_BYTE = 480, 9
LEMMA_BYTES = 450  # Additional memory per word if a lemmatizer is used.
SORT_BYTES_PER_NGRAM = 64  # Memory per n-gram while `merge` sorts and packs a row.
# Memory for an n-gram's count and for each id of its key, including the packed copies, while a row is packed.
PACK_BYTES_PER_NGRAM, PACK_BYTES_PER_KEY_ID = 8, 9
MAX_SHARD_TOKENS = 1 << 30
MAX_BUFFERED_TOKENS = 1 << 28  # The buffer is allocated before the corpus size is known.


class Budget(NamedTuple):
    memory: int
    threads: int
    has_lemmatizer: bool = False

    @classmethod
    def from_arguments(cls, memory: int | str, threads: int | None, has_lemmatizer: bool = False) -> Self:
        """Validate `memory` and `threads`, and reduce `threads` to the number that fits in `memory`."""
        budget = cls(parse_byte_size("memory", memory), get_thread_count(threads), has_lemmatizer)
        budget.require_bytes(MIN_USABLE_BYTES, "writing an index")
        return budget.limit_threads(THREAD_BYTES)

    @property
    def usable_bytes(self) -> int:
        return self.memory - PROCESS_BYTES

    @property
    def buffered_tokens(self) -> int:
        """The capacity of the token buffer: a fifth of the memory. The corpus reader may use half."""
        return min(self.usable_bytes // 20, MAX_BUFFERED_TOKENS)

    @property
    def lexicon_bytes(self) -> int:
        """The size at which a lexicon is spilled. A resize may double it, and writing it makes a copy."""
        return self.usable_bytes // (10 * self.threads)

    @property
    def task_postings(self) -> int:
        """The number of postings that one task counts. Each may add one paragraph's pairs to the task's result."""
        return min(max(self.usable_bytes // (self.threads << 12), 1 << 10), 1 << 18)

    @property
    def task_bytes(self) -> int:
        """The number of packed bytes that one task merges."""
        return min(max(self.usable_bytes // (32 * self.threads), 1 << 12), 1 << 24)

    @property
    def sort_buffer_bytes(self) -> int:
        """The buffer size of an `ExternalSorter`. Two sorters may be active, each using up to five times as much."""
        return min(self.usable_bytes // 16, 1 << 26)

    def limit_threads(self, bytes_per_thread: int) -> Self:
        """Return a copy with `threads` reduced, to at least 1, so that each thread has `bytes_per_thread`."""
        return self._replace(threads=max(min(self.threads, self.usable_bytes // max(bytes_per_thread, 1)), 1))

    def limit_counting_threads(self, vocabulary_size: int) -> Self:
        """Return a copy with `threads` reduced so that the accumulators use at most half of `usable_bytes`."""
        return self.limit_threads(2 * BYTES_PER_WORD_AND_THREAD * vocabulary_size)

    def limit_sorting_threads(self, ngram_count: int) -> Self:
        """Return a copy with `threads` reduced so that each thread can sort a row of `ngram_count` n-grams."""
        size = ngram_count * SORT_BYTES_PER_NGRAM
        self.require_bytes(size, f"sorting the {ngram_count:,} n-grams that start with one word")
        return self.limit_threads(size)

    def get_counting_bytes(self, vocabulary_size: int) -> int:
        """Return the size of the per-word arrays that exist while tables are counted or summed."""
        return vocabulary_size * (BYTES_PER_WORD + BYTES_PER_WORD_AND_THREAD * self.threads)

    def get_shard_tokens(self, vocabulary_size: int, reserved_bytes: int = 0) -> int:
        available_bytes = self.usable_bytes - self.get_counting_bytes(vocabulary_size) - reserved_bytes
        return min(available_bytes // BYTES_PER_TOKEN, MAX_SHARD_TOKENS)

    def get_vocabulary_bytes(self, word_count: int, text_bytes: int) -> int:
        """Return the memory needed to write `word_count` words whose spellings total `text_bytes`."""
        bytes_per_word = VOCABULARY_BYTES_PER_WORD + LEMMA_BYTES * self.has_lemmatizer
        return word_count * bytes_per_word + text_bytes * VOCABULARY_BYTES_PER_BYTE

    def require_bytes(self, size: int, purpose: str, alternative: str = "") -> None:
        if size > self.usable_bytes:
            raise self.make_error(size, purpose, alternative)

    def make_error(self, size: int, purpose: str, alternative: str = "") -> ArgumentError:
        """Return an error that names the `memory` at which `size` bytes are usable."""
        return ArgumentError(
            f"memory is {self.memory // 2**20}M, which is too small for {purpose}:"
            f" set memory to {ceil((PROCESS_BYTES + size) / 2**20)}M{alternative and f', or {alternative}'}"
        )


def get_ngram_bytes(key_width: int) -> int:
    """Return the memory per n-gram of a row that is being packed. Pairs use the accumulator, and need none."""
    return PACK_BYTES_PER_NGRAM + PACK_BYTES_PER_KEY_ID * key_width if key_width > 1 else 0


def get_shard_weight(token_count: int, concurrent_ngrams: int, key_width: int) -> int:
    """Return the peak memory of counting `token_count` tokens, in units of BYTES_PER_TOKEN.

    The peak is in the sort, or afterwards while rows with `concurrent_ngrams` n-grams in total are packed.
    """
    packing_bytes = token_count * SORTED_BYTES_PER_TOKEN + concurrent_ngrams * get_ngram_bytes(key_width)
    return max(token_count, packing_bytes // BYTES_PER_TOKEN)


def release_freed_memory() -> None:
    """Return freed heap memory to the OS. glibc retains it, and the next stage's large arrays cannot reuse it."""
    if sys.platform == "linux" and (malloc_trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        malloc_trim(0)
