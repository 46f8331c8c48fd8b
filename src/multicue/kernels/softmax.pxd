# The softmax with a null hypothesis, from which every ranker takes its confidence.

from libc.math cimport expf

from multicue._core cimport CONFIDENCE_TOP_K, Hit


cdef inline void apply_softmax(Hit* hits, size_t hit_count, double slope, double null_odds) noexcept nogil:
    """Set the confidence of `hits`, which are sorted by descending score.

    A hit's logit is `slope` times its score. The first CONFIDENCE_TOP_K hits and the null hypothesis, that none of them
    is the target, sum to 1. `null_odds` is the probability of the null hypothesis divided by that of the first hit.
    """
    cdef double total = null_odds
    cdef size_t i
    for i in range(hit_count):
        hits[i].confidence = expf(slope * (hits[i].score - hits[0].score))
        total += hits[i].confidence if i < CONFIDENCE_TOP_K else 0
    for i in range(hit_count):
        hits[i].confidence /= total
