"""The vocabulary interface for compiled code."""

from cpython.unicode cimport PyUnicode_AsUTF8AndSize, PyUnicode_DATA, PyUnicode_DecodeUTF8, PyUnicode_KIND
from libc.stdint cimport int64_t, uint8_t, uint32_t
from libcpp.vector cimport vector

from multicue.kernels.term_cache cimport BUCKET_BITS, Bucket, Key, find_bucket, cache_get, cache_put
from multicue.kernels.intrinsics cimport prefetch

import mmap


cdef enum:
    MAX_VARIANTS = 4096  # bounds the variant list of one word if its offsets are corrupt


cdef class Words:
    """A vocabulary's arrays. Every offset and id in them is bounds-checked when it is read."""

    def __init__(self, container, trie, trie_bytes):
        self.trie_get, self.trie_bytes = trie.get, trie_bytes
        # An anonymous private mapping: page-aligned, zeroed on demand, and copy-on-write after fork.
        self.term_cache_memory = mmap.mmap(-1, sizeof(Bucket) << BUCKET_BITS, access=mmap.ACCESS_COPY)
        cdef uint8_t[::1] term_cache = self.term_cache_memory
        self.term_cache = <Bucket*>&term_cache[0]
        self.trie_ids = container.get_array("trie_ids", "I")
        self.spellings = container.get_array("spellings")
        self.spelling_offsets = container.get_array("spelling_offsets", "I")
        self.frequencies = container.get_array("frequencies", "Q")
        self.flags = container.get_array("traits", "I")
        self.lemmas = container.get_array("lemmas", "I")
        self.variant_offsets = container.get_array("variant_offsets", "I")
        self.variants = container.get_array("variants", "I")
        self.size = self.lemmas.shape[0]

    def get_id(self, str key not None):
        """Return the id of the normalised term `key`, or -1."""
        return self.find_id(key)

    def warm_term_cache(self):
        """Insert the most frequent words into the term cache, so that early queries skip the trie."""
        for word_id in reversed(range(min(self.size, 1 << BUCKET_BITS))):
            self.find_id(self.decode_word(word_id))

    cdef int64_t find_id(self, str key) except -2:
        cdef Py_ssize_t size
        cdef const char* text
        cdef Key cache_key
        try:
            text = PyUnicode_AsUTF8AndSize(key, &size)
        except UnicodeEncodeError:
            return -1
        cdef Bucket* bucket = find_bucket(self.term_cache, text, size, &cache_key)
        cdef int64_t word_id = cache_get(bucket, &cache_key) if bucket else -1
        if word_id < 0:
            word_id = self.find_in_trie(key)
            if bucket and word_id >= 0:
                cache_put(bucket, &cache_key, word_id)
        return word_id

    cdef void prefetch_term(self, key) noexcept:
        cdef Key cache_key
        if type(key) is str and PyUnicode_KIND(key) == 1:
            prefetch(find_bucket(self.term_cache, <const char*>PyUnicode_DATA(key), len(<str>key), &cache_key))

    cdef int64_t find_in_trie(self, str key) except -2:
        slot = self.trie_get(key)
        return -1 if slot is None or self.trie_ids[<size_t>slot] >= self.size else <int64_t>self.trie_ids[<size_t>slot]

    def get_word(self, int64_t word_id):
        return self.decode_word(word_id)

    cdef str decode_word(self, int64_t word_id):
        if not 0 <= word_id < self.size:
            raise IndexError(f"word id must be at least 0 and below {self.size}, got {word_id}")
        cdef Text text = self.get_spelling(word_id)
        return PyUnicode_DecodeUTF8(<const char*>text.start, text.size, "replace")

    def get_lemma_id(self, uint32_t word_id):
        return self.get_lemma(word_id) if word_id < self.size else word_id

    def get_form_ids(self, uint32_t word_id):
        """Return `word_id` followed by the ids of its inflected forms."""
        cdef vector[uint32_t] form_ids
        if word_id < self.size:
            self.list_forms(word_id, True, form_ids)
        return form_ids

    cdef bint has_variant(self, uint32_t word_id, uint32_t other_id) noexcept nogil:
        cdef size_t i
        for i in range(self.variant_offsets[word_id], get_variants_end(self, word_id)):
            if self.variants[i] == other_id:
                return True
        return False

    cdef int list_forms(self, uint32_t word_id, bint inflect, vector[uint32_t]& forms) except -1 nogil:
        cdef size_t i
        forms.assign(1, word_id)
        for i in range(self.variant_offsets[word_id], get_variants_end(self, word_id) if inflect else 0):
            if self.variants[i] < self.size:
                forms.push_back(self.variants[i])
        return 0


cdef inline size_t get_variants_end(Words words, uint32_t word_id) noexcept nogil:
    cdef size_t max_end = min(<size_t>words.variant_offsets[word_id] + MAX_VARIANTS, <size_t>words.variants.shape[0])
    return min(<size_t>words.variant_offsets[word_id + 1], max_end)
