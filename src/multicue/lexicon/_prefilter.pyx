"""Prefilters a vocabulary with a lower bound on edit distance, computed from letter sets and lengths."""

from libc.stdint cimport uint8_t, uint16_t, uint32_t
from libcpp.vector cimport vector

from multicue.kernels.intrinsics cimport count_bits
from multicue.kernels.compaction cimport LANES, compress_indices
from multicue.kernels.simd cimport Width, dispatch_simd_count
from multicue.kernels.words cimport Text, Words

cdef enum:
    CHUNK_SIZE = 2048


cdef struct Signature:
    uint32_t letters  # One bit is set for each letter that occurs. Several letters hash to the same bit.
    uint32_t length


cdef class EditDistancePrefilter:
    cdef vector[Signature] signatures

    def __init__(self, Words words not None):
        cdef uint32_t word_id
        self.signatures.resize(words.size)
        for word_id in range(words.size):
            self.signatures[word_id] = compute_signature(words.get_spelling(word_id))

    def find_near(self, str input_word not None, uint32_t max_edits):
        """Return a superset of the ids of the words within OSA distance `max_edits` of `input_word`."""
        cdef bytes text = input_word.encode(errors="replace")
        cdef Signature signature = compute_signature(Text(text, len(text)))
        cdef uint16_t offsets[CHUNK_SIZE + LANES]
        cdef size_t i, count, start
        word_ids = []
        for start in range(0, self.signatures.size(), CHUNK_SIZE):
            count = min(self.signatures.size() - start, <size_t>CHUNK_SIZE)
            count = dispatch_simd_count(
                select_candidates, &self.signatures[start], count, signature, max_edits, offsets
            )
            for i in range(count):
                word_ids.append(start + offsets[i])
        return word_ids


cdef inline Signature compute_signature(Text text) noexcept nogil:
    """Return the letter bitset and the length of `text`. A UTF-8 character is hashed by its last byte."""
    cdef Signature signature = Signature(0, 0)
    cdef size_t i
    for i in range(text.size):
        if i + 1 == text.size or text.start[i + 1] & 0xC0 != 0x80:
            signature.letters |= <uint32_t>1 << text.start[i] % 32
            signature.length += 1
    return signature


cdef inline size_t select_candidates(
    Width width, const Signature* signatures, size_t count, Signature query, uint32_t max_edits, uint16_t* offsets
) noexcept nogil:
    """Write to `offsets` the indexes of the `signatures` that may be within `max_edits` of `query`. Return their count.

    An edit adds at most one letter and removes at most one, and does not do both if it changes the length.
    """
    cdef uint8_t is_candidate[CHUNK_SIZE + LANES]
    cdef uint32_t length, added_count, removed_count
    cdef size_t i
    for i in range(count):
        length = max(signatures[i].length, query.length)
        added_count = count_bits(signatures[i].letters & ~query.letters) + length - signatures[i].length
        removed_count = count_bits(query.letters & ~signatures[i].letters) + length - query.length
        is_candidate[i] = max(added_count, removed_count) <= max_edits
    return compress_indices(width, is_candidate, count, offsets)
