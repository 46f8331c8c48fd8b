# Validates a query's cues, and orders them for accumulation.

# With `ordered`, the nth cue has weight n ** -ORDER_DECAY. recipes/constants.py evaluates other values.
cdef double ORDER_DECAY = 0.2


cdef int normalize_cues(Words words, const Cue* cues, size_t n_cues, QueryPlan* plan) except -1 nogil:
    """Sum the weights of duplicate cues, drop zero-weight cues, and order positive cues first."""
    cdef Cue merged_cues[MAX_CUE_COUNT]
    cdef size_t i, j, size = 0
    if n_cues > MAX_CUE_COUNT:
        with gil:
            raise ArgumentError(f"a query may have at most {MAX_CUES} cues, not {n_cues:,}")
    for i in range(n_cues):
        check_id(words, cues[i].word)
        if not is_valid_weight(cues[i].weight):
            with gil:
                raise make_weight_error("a weight", cues[i].weight)
        j = 0
        while j < size and merged_cues[j].word != cues[i].word:
            j += 1
        merged_cues[j] = Cue(cues[i].word, cues[i].weight + (merged_cues[j].weight if j < size else 0))
        size += j == size
    plan.n_rows = 0
    for i in range(size):
        plan.cues[plan.n_rows] = merged_cues[i]
        plan.n_rows += merged_cues[i].weight > 0
    plan.n_positive = plan.n_rows
    for i in range(size):
        plan.cues[plan.n_rows] = merged_cues[i]
        plan.n_rows += merged_cues[i].weight < 0
    plan.n_input = plan.n_rows
    return 0


cpdef inline bint is_valid_weight(float weight) noexcept nogil:
    return weight == 0 or MIN_WEIGHT <= fabs(weight) <= MAX_WEIGHT


def make_weight_error(subject, weight):
    min_weight, max_weight = WEIGHT_RANGE
    return ArgumentError(
        f"{subject} must be 0, or a number from {min_weight:f} to {max_weight:,.0f} in magnitude, not {weight!r}"
    )


cdef void apply_order_decay(QueryPlan* plan) noexcept nogil:
    """Scale the positive cues' weights by position. The factors have a mean of 1."""
    cdef double total = 0
    cdef size_t i
    for i in range(plan.n_positive):
        total += pow(i + 1, -ORDER_DECAY)
    for i in range(plan.n_positive):
        plan.cues[i].weight *= pow(i + 1, -ORDER_DECAY) * plan.n_positive / total
