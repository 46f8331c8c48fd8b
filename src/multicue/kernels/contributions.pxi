# Score explanation: decomposes the scores of selected words into the contribution of each row.

cdef cppclass Contributions:
    # Thread-local scratch memory, reused between queries. The vectors are indexed by slot in `word_set`.
    SparseSet word_set
    Row row
    vector[double] values, totals
    vector[uint16_t] hits


cdef Contributions* init_contributions(Rows rows, const Hit* hits, size_t n) except NULL nogil:
    cdef Contributions* scratch = get_thread_local[Contributions]()
    cdef size_t i
    reset_sparse_set(&scratch.word_set, rows.words.size)
    for i in range(n):
        check_id(rows.words, hits[i].word)
        insert_word(
            scratch.word_set.slots.data(), scratch.word_set.word_ids.data(), &scratch.word_set.size, hits[i].word
        )
    scratch.totals.assign(scratch.word_set.size + 1, 0)
    scratch.hits.assign(scratch.word_set.size + 1, 0)
    return scratch


cdef int add_contribution(Contributions* scratch, Rows rows, const QueryPlan* plan, size_t row_index) except -1 nogil:
    """Set `scratch.values` to the weighted values of row `row_index`, rounded as in a search, and accumulate them."""
    cdef Cue cue = plan.cues[row_index]
    cdef double value, sum_scale = rows.compute_sum_scale(plan)
    cdef bint is_positive = row_index < plan.n_positive
    cdef size_t slot
    rows.fill_row(cue.word, plan.offensive, &scratch.row)
    gather_row_values(&scratch.row, &scratch.word_set, scratch.values)
    for slot in range(1, scratch.word_set.size + 1):
        value = scratch.values[slot] * cue.weight
        if sum_scale > 0:
            value = copysign(
                quantize_value(scratch.values[slot], compute_multiplier(cue, sum_scale)) * sum_scale, cue.weight
            )
        scratch.values[slot] = value + 0  # normalises -0 to 0
        scratch.hits[slot] += is_positive and value > 0
        if plan.use_minimum and is_positive and row_index:
            scratch.totals[slot] = min(scratch.totals[slot], value)
        else:
            scratch.totals[slot] += value
    return 0


cdef inline float compute_total_score(
    const Contributions* scratch, Rows rows, const QueryPlan* plan, uint32_t word_id
) noexcept nogil:
    cdef size_t slot = scratch.word_set.slots[word_id]
    return (
        <float>compute_evidence(plan, scratch.totals[slot], scratch.hits[slot])
        + rows.priors[word_id] * plan.prior_weight
    )


cdef double compute_hit_contribution(
    const Contributions* scratch, const QueryPlan* plan, size_t slot, double value, bint is_hit
) noexcept nogil:
    """Return a row's contribution with `count_hits`: its hit plus its proportion of the log-sum term."""
    cdef double total = scratch.totals[slot]
    return is_hit + (compute_evidence(plan, total, 0) * value / total if total > 0 else 0)


cdef inline int check_id(Words words, uint32_t word_id) except -1 nogil:
    if word_id >= words.size:
        with gil:
            raise ArgumentError(f"word id must be below {words.size:,}, got {word_id:,}")
    return 0
