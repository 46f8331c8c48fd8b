# Query expansion by pseudo-relevance feedback (the `refocus` option). A negative cue rejects one sense of the other
# cues, but subtracting its row leaves the remaining senses mixed with unrelated collocates (bank: central, fog, west).
# So a few top candidates that are associated with each other, and not with the negative cue, become expansion terms:
# their rows are added with a small weight. recipes/constants.py measures the effect.

cdef enum:
    EXPANSION_CANDIDATES = 48  # Values of 64 and 96 score lower in recipes/constants.py.

cdef float EXPANSION_WEIGHT = 0.3  # a fraction of the mean positive cue weight; 0.12, 0.2 and 0.5 score lower
cdef float LINK_SMOOTHING = 10     # additive smoothing of a word's total link weight; 3 and 30 score the same


cdef cppclass ExpansionScratch:
    # Thread-local scratch memory, reused between queries. The arrays are indexed by slot in `candidates`.
    SparseSet candidates
    Row row
    vector[double] values
    float links[EXPANSION_CANDIDATES + 1][EXPANSION_CANDIDATES + 1]
    float negative_scores[EXPANSION_CANDIDATES + 1]


cdef int add_expansion_terms(QueryPlan* plan, Rows rows, FilterBitset expansion_filter) except -1 nogil:
    cdef ExpansionScratch* scratch = get_thread_local[ExpansionScratch]()
    cdef int64_t ranked_keys[EXPANSION_CANDIDATES]
    cdef int64_t sort_buffer[EXPANSION_CANDIDATES]
    cdef float negative_weight = 0
    cdef size_t i, slot
    compute_links(scratch, plan, rows, expansion_filter)
    dispatch_simd(score_expansion_terms, scratch, ranked_keys)
    partial_sort(ranked_keys, scratch.candidates.size, scratch.candidates.size, sort_buffer)
    for i in range(plan.n_positive, plan.n_input):
        negative_weight -= plan.cues[i].weight
    cdef float weight = EXPANSION_WEIGHT * min(plan.prior_weight / plan.n_positive, negative_weight)
    for i in range(scratch.candidates.size):
        slot = get_key_word_id(ranked_keys[i])
        if plan.n_rows - plan.n_input == MAX_EXPANSION_TERMS or not get_key_score(ranked_keys[i]) > 0:
            break
        if i == 0 or scratch.links[get_key_word_id(ranked_keys[0])][slot] > 0:  # restricts the terms to one sense
            plan.cues[plan.n_rows] = Cue(scratch.candidates.word_ids[slot], weight)
            plan.n_rows += 1
    # Reduce the prior weight: rare words have high priors, and are most likely to be pruned from a negative cue's row.
    plan.prior_weight = max(plan.prior_weight - negative_weight, 0.0)
    return 0


cdef int compute_links(
    ExpansionScratch* scratch, const QueryPlan* plan, Rows rows, FilterBitset expansion_filter
) except -1 nogil:
    """Retrieve the unexpanded query's top words, and store their `links` and `negative_scores` in `scratch`."""
    cdef QueryPlan base_plan = plan[0]
    base_plan.offensive = False
    cdef TopK* top_k = compute_top_k(rows, &base_plan, expansion_filter, EXPANSION_CANDIDATES)
    cdef size_t i, slot, n = top_k.size
    reset_sparse_set(&scratch.candidates, rows.words.size)
    for i in range(n):
        insert_word(
            scratch.candidates.slots.data(), scratch.candidates.word_ids.data(), &scratch.candidates.size,
            get_key_word_id(top_k.keys[i]),
        )
        rows.prefetch_cue(get_key_word_id(top_k.keys[i]))
    memset(scratch.negative_scores, 0, sizeof(scratch.negative_scores))
    for i in range(plan.n_positive, plan.n_input):
        rows.fill_row(plan.cues[i].word, False, &scratch.row)
        gather_row_values(&scratch.row, &scratch.candidates, scratch.values)
        for slot in range(1, scratch.candidates.size + 1):
            scratch.negative_scores[slot] += scratch.values[slot]
    for i in range(1, scratch.candidates.size + 1):
        rows.fill_top_entries(scratch.candidates.word_ids[i], &scratch.row)
        gather_row_values(&scratch.row, &scratch.candidates, scratch.values)
        for slot in range(1, scratch.candidates.size + 1):
            scratch.links[i][slot] = scratch.values[slot]
    return 0


cdef inline void score_expansion_terms(Width width, ExpansionScratch* scratch, int64_t* keys) noexcept nogil:
    """Score each candidate by its purity (low direct and linked negative scores) and its links to pure candidates."""
    cdef float totals[EXPANSION_CANDIDATES + 1]
    cdef float linked_negative_scores[EXPANSION_CANDIDATES + 1]
    cdef float purity[EXPANSION_CANDIDATES + 1]
    cdef size_t i, j, stop = scratch.candidates.size + 1
    for i in range(1, stop):
        totals[i] = linked_negative_scores[i] = 0
        for j in range(1, i):
            # Make `links` symmetric by taking the minimum of both directions.
            scratch.links[i][j] = scratch.links[j][i] = min(scratch.links[i][j], scratch.links[j][i])
    for j in range(1, stop):
        for i in range(1, stop):
            totals[i] += scratch.links[j][i]
            linked_negative_scores[i] += scratch.links[j][i] * scratch.negative_scores[j]
    for i in range(1, stop):
        purity[i] = max(
            <float>0, 1 - scratch.negative_scores[i] - linked_negative_scores[i] / (totals[i] + LINK_SMOOTHING)
        )
        totals[i] = 0
    for j in range(1, stop):
        for i in range(1, stop):
            totals[i] += scratch.links[j][i] * purity[j]
    for i in range(1, stop):
        keys[i - 1] = make_key(totals[i] * purity[i], i)
