cimport cython
from libc.stdint cimport int8_t, uint8_t, uint32_t
from libcpp.vector cimport vector

from multicue.dense.products cimport Quantization


cdef enum:
    MAX_DIMENSIONS = 512


cdef struct QueryVector:
    # A query embedding, quantized to int8.
    int8_t codes[MAX_DIMENSIONS]
    Quantization quantization


@cython.final
cdef class EmbeddingIndex:
    cdef size_t dimensions, row_bytes, vector_count, sense_count
    # Word vectors have 4 bits per dimension. The high 2 bits are stored in panels and scanned exhaustively. The low 2
    # bits are stored in rows and read only to rescore candidates. An inflection shares its lemma's vector.
    cdef const uint8_t[::1] high_bits, low_bits
    cdef const float[::1] vector_scales
    cdef const uint32_t[::1] vector_ids
    # Sense vectors have 2 bits per dimension, and are sorted by the checksum of their definition.
    cdef const uint8_t[::1] sense_codes
    cdef float sense_scale
    cdef const uint32_t[::1] checksums
    cdef const uint32_t[::1] sense_offsets, sense_ids
    # Flattened (vector id, offensive sense id) pairs. Those senses are excluded from the word vector and its sense
    # list.
    cdef const uint32_t[::1] offensive_pairs

    cdef int quantize_query(self, const float[::1] embedding, QueryVector* query) except -1

    # Fill `coarse_cosines`, indexed by vector id, with cosines from the high bits. The error is about 0.03.
    cdef int scan_vectors(
        self, const QueryVector* query, bint offensive, vector[float]& coarse_cosines
    ) except -1 nogil

    # Return the cosine from all four bits, without a scan.
    cdef float compute_cosine(self, const QueryVector* query, uint32_t vector_id) noexcept nogil

    # Return the contribution of the low bits, to be added to the coarse cosine.
    cdef float compute_residual(self, const QueryVector* query, uint32_t vector_id) noexcept nogil

    # Return the maximum cosine over the senses of `vector_id`, or -1 if it has none.
    cdef float compute_max_sense_cosine(self, const QueryVector* query, uint32_t vector_id) noexcept nogil
    cdef float compute_sense_cosine(self, const QueryVector* query, size_t sense_id) noexcept nogil

    # Prefetch the low bits and the sense vectors of `vector_id`.
    cdef void prefetch_vectors(self, uint32_t vector_id) noexcept nogil
    cdef size_t get_senses_end(self, uint32_t vector_id) noexcept nogil

    cdef inline uint32_t get_vector_id(self, uint32_t word_id) noexcept nogil:
        return min(self.vector_ids[word_id], <uint32_t>self.vector_count - 1)
