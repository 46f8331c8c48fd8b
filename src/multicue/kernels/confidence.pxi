# Confidence calibration: the probability that each result is the target word.
#
# For n positive cues, the calibration parameters c give a word the logit c[0] * n^c[1] * score / (total cue weight),
# and the null hypothesis the logit c[2] + c[3] * ln(n) + c[4] * (the top word's logit).

cdef enum:
    MIN_CALIBRATION_SIZE = 4  # A model may omit c[4], which is then 0.
    CALIBRATION_SIZE = 5


cdef inline double compute_confidence_slope(const double* calibration, const QueryPlan* plan) noexcept nogil:
    return calibration[0] * exp(calibration[1] * compute_log(plan.n_positive)) / plan.positive_weight


cdef void estimate_confidence(
    const double* calibration, const QueryPlan* plan, const TopK* top_k, size_t result_count, Hit* hits, size_t k
) noexcept nogil:
    """Set the confidence of `hits`, which are the first `k` of the `result_count` results in `top_k`."""
    cdef double slope = compute_confidence_slope(calibration, plan)
    cdef double null_odds = exp(
        calibration[2] + calibration[3] * compute_log(plan.n_positive) + (calibration[4] - 1) * slope * hits[0].score
    )
    cdef size_t top_count = min(result_count, <size_t>CONFIDENCE_TOP_K)
    cdef Hit top_hits[CONFIDENCE_TOP_K]
    if k >= top_count:
        apply_softmax(hits, k, slope, null_odds)
    else:  # The normalisation does not depend on `k`.
        write_hits(top_k, top_hits, top_count)
        apply_softmax(top_hits, top_count, slope, null_odds)
        memcpy(hits, top_hits, k * sizeof(Hit))


def compute_confidences(list hits not None, double slope, double null_odds):
    """Return `hits`, as (word id, score, confidence) by descending score, with the confidences of `apply_softmax`."""
    cdef vector[Hit] results = [Hit(word_id, score, NAN) for word_id, score, _ in hits]
    apply_softmax(results.data(), results.size(), slope, null_odds)
    return [(hit.word, hit.score, hit.confidence) for hit in results]
