# Association measures over a 2x2 table: the joint count O, both margins and the total N.
# E = margin(a) * margin(b) / N. Counts are doubles, so that their products cannot overflow.

cpdef enum Measure:
    PMI, NPMI, SLL, G2, LOGDICE, T


cdef inline double compute_pmi(double joint_count, double margin_a, double margin_b, double total) noexcept nogil:
    """Return the pointwise mutual information, ln(O / E)."""
    return compute_log_ratio(joint_count * total, margin_a * margin_b) if joint_count else -INFINITY


cdef inline double compute_npmi(double joint_count, double margin_a, double margin_b, double total) noexcept nogil:
    """Return the normalised PMI, pmi / -ln(O / N). It is 1 if O = N, and -1 if O = 0."""
    return (
        -1
        if joint_count == 0
        else normalize_pmi(compute_pmi(joint_count, margin_a, margin_b, total), compute_log_ratio(total, joint_count))
    )


cdef inline double normalize_pmi(double raw_pmi, double surprisal) noexcept nogil:
    cdef double ratio = raw_pmi / surprisal
    ratio = ratio if ratio < 1 else 1  # also maps 0 / 0, where O = N, to 1
    return ratio if ratio > -1 else -1


cdef inline double compute_deviance(
    double observed_count, double margin_a, double margin_b, double total
) noexcept nogil:
    """Return O ln(O / E) for the cell with `observed_count`, `margin_a` and `margin_b`."""
    return observed_count * compute_log_ratio(observed_count * total, margin_a * margin_b) if observed_count > 0 else 0


cdef inline double apply_sign(
    double magnitude, double joint_count, double margin_a, double margin_b, double total
) noexcept nogil:
    return -fabs(magnitude) if joint_count * total < margin_a * margin_b else fabs(magnitude)


cdef inline double compute_sll(double joint_count, double margin_a, double margin_b, double total) noexcept nogil:
    """Return the simple log-likelihood, 2 (O ln(O / E) - (O - E)), negated if O < E."""
    return apply_sign(
        2 * (compute_deviance(joint_count, margin_a, margin_b, total) - (joint_count - margin_a * margin_b / total)),
        joint_count, margin_a, margin_b, total,
    )


cdef inline void compute_g2(
    const double* joint_counts, const double* margins_a, const double* margins_b, double total, size_t n, double* out
) noexcept nogil:
    """Write 2 * sum of O ln(O / E) over the four cells to `out`, negated if O < E. Each cell has its own loop."""
    cdef size_t i
    for i in range(n):
        out[i] = compute_deviance(margins_a[i] - joint_counts[i], margins_a[i], total - margins_b[i], total)
    for i in range(n):
        out[i] += compute_deviance(margins_b[i] - joint_counts[i], margins_b[i], total - margins_a[i], total)
    for i in range(n):
        out[i] += compute_deviance(joint_counts[i], margins_a[i], margins_b[i], total)
    for i in range(n):
        out[i] += compute_deviance(
            total - margins_a[i] - margins_b[i] + joint_counts[i], total - margins_a[i], total - margins_b[i], total
        )
    for i in range(n):
        out[i] = apply_sign(2 * out[i], joint_counts[i], margins_a[i], margins_b[i], total)


cdef inline double compute_log_dice(double joint_count, double margin_a, double margin_b) noexcept nogil:
    """Return logDice, 14 + log2(2 O / (`margin_a` + `margin_b`))."""
    return (
        14 + compute_log_ratio(2 * joint_count, margin_a + margin_b) * 1.4426950408889634 if joint_count else -INFINITY
    )


cdef inline double compute_t_score(double joint_count, double margin_a, double margin_b, double total) noexcept nogil:
    """Return the t-score, (O - E) / sqrt(O)."""
    return (joint_count - margin_a * margin_b / total) / sqrt(joint_count) if joint_count else -INFINITY


cdef inline void score_tables(
    Width width, Measure measure, const double* joint_counts, const double* margins_a, const double* margins_b,
    double total, size_t n, double* out,
) noexcept nogil:
    """Write `measure` for `n` contingency tables to `out`. Each measure has a separate loop, which vectorises."""
    cdef size_t i
    if measure == PMI:
        for i in range(n):
            out[i] = compute_pmi(joint_counts[i], margins_a[i], margins_b[i], total)
    elif measure == NPMI:
        for i in range(n):
            out[i] = compute_npmi(joint_counts[i], margins_a[i], margins_b[i], total)
    elif measure == SLL:
        for i in range(n):
            out[i] = compute_sll(joint_counts[i], margins_a[i], margins_b[i], total)
    elif measure == G2:
        compute_g2(joint_counts, margins_a, margins_b, total, n, out)
    elif measure == LOGDICE:
        for i in range(n):
            out[i] = compute_log_dice(joint_counts[i], margins_a[i], margins_b[i])
    else:
        for i in range(n):
            out[i] = compute_t_score(joint_counts[i], margins_a[i], margins_b[i], total)


def compute_associations(
    Measure measure, const double[::1] joint_counts, const double[::1] margins_a, const double[::1] margins_b,
    double total,
):
    """Return `measure` for each contingency table in the parallel arrays `joint_counts`, `margins_a`, `margins_b`."""
    import numpy as np

    scores = np.empty(min(len(joint_counts), len(margins_a), len(margins_b)))
    cdef double[::1] out = scores
    if out.shape[0]:
        with nogil:
            dispatch_simd(
                score_tables, measure, &joint_counts[0], &margins_a[0], &margins_b[0], total, out.shape[0], &out[0]
            )
    return scores
