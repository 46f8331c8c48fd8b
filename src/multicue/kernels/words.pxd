cimport cython
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcmp
from libcpp.vector cimport vector

from multicue.kernels.term_cache cimport Bucket


cdef struct Text:
    const uint8_t* start  # UTF-8 bytes without a null terminator
    size_t size


cdef inline bint has_substring(Text text, Text substring) noexcept nogil:
    cdef size_t start
    for start in range(text.size - substring.size + 1 if text.size >= substring.size else 0):
        if text.start[start] == substring.start[0] and memcmp(text.start + start, substring.start, substring.size) == 0:
            return True
    return False


cdef class Words:
    # A vocabulary of `size` words, whose ids are in descending order of frequency. The constructor reads its arrays
    # from any object with a method `get_array(name, format)` that returns a buffer, without importing storage.
    #
    # `spelling_offsets` and `variant_offsets` have `size` + 1 offsets into `spellings` (UTF-8) and `variants` (the ids
    # of inflected forms). `flags` (flag bits), `lemmas` and `frequencies` are indexed by word id. `trie_ids` maps a
    # trie index to a word id. Stored offsets and ids are untrusted, and are bounds-checked on each read.
    cdef readonly uint32_t size
    cdef const uint8_t[::1] spellings
    cdef const uint32_t[::1] trie_ids, spelling_offsets, flags, lemmas, variant_offsets, variants
    cdef const uint64_t[::1] frequencies
    cdef object trie_get, trie_bytes
    cdef object term_cache_memory
    cdef Bucket* term_cache

    cdef int64_t find_id(self, str key) except -2  # the id of a normalised term, or -1 if it is unknown
    cdef void prefetch_term(self, key) noexcept  # prefetch the cache bucket that `find_id` will read
    cdef int64_t find_in_trie(self, str key) except -2
    cdef str decode_word(self, int64_t word_id)

    # The remaining methods require ids below `size`.
    cdef bint has_variant(self, uint32_t word_id, uint32_t other_id) noexcept nogil
    cdef int list_forms(self, uint32_t word_id, bint inflect, vector[uint32_t]& forms) except -1 nogil

    @cython.final
    cdef inline Text get_spelling(self, uint32_t word_id) noexcept nogil:
        cdef uint32_t start = self.spelling_offsets[word_id], stop = self.spelling_offsets[word_id + 1]
        if start < stop <= self.spellings.shape[0]:
            return Text(&self.spellings[start], stop - start)
        return Text(&self.spellings[0], 0)

    @cython.final
    cdef inline uint32_t get_lemma(self, uint32_t word_id) noexcept nogil:
        return self.lemmas[word_id] if self.lemmas[word_id] < self.size else word_id
