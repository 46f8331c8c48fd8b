# The query interface for other Cython code, callable without the GIL. docs/reference/embedding.md has an example.

from libc.stdint cimport uint32_t


cdef enum:
    CONFIDENCE_TOP_K = 10  # the number of top results over which confidence is normalised


cdef struct Cue:
    uint32_t word  # a word id from `Finder.ids`
    float weight   # The default is 1. A negative weight lowers scores and adds no candidates.


cdef struct Hit:
    uint32_t word
    float score
    float confidence  # The confidence is NaN unless the method is calibrated.


cdef class Searcher:
    # All methods are thread-safe.

    # Write the top `k` results to `hits` by descending score, and return their count.
    cdef Py_ssize_t search(self, const Cue* cues, size_t n_cues, Hit* hits, size_t k) except -1 nogil

    # Set the score of each of `hits`. Any valid word id is accepted.
    cdef int score(self, const Cue* cues, size_t n_cues, Hit* hits, size_t n_hits) except -1 nogil

    # Filter `hits`, move the top `k` by their existing scores to the front, and return their count.
    cdef Py_ssize_t select_top_k(
        self, const Cue* cues, size_t n_cues, Hit* hits, size_t n_hits, size_t k
    ) except -1 nogil

    # Return True if `word_id` passes the cue-independent filters.
    cdef bint is_allowed(self, uint32_t word_id) noexcept nogil

    cdef bint is_offensive_allowed(self) noexcept nogil
