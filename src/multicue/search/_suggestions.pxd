cimport cython

from multicue._core cimport Hit
from multicue.kernels.words cimport Words


@cython.final
@cython.no_gc
cdef class Suggestion:
    cdef readonly str word
    cdef readonly double score
    cdef double probability  # The confidence, or NaN if the ranker is not calibrated.


@cython.final
cdef class Suggestions(list):
    cdef readonly tuple unknown
    cdef readonly object reading


cdef Suggestions make_suggestions(Words words, const Hit* hits, size_t count)
