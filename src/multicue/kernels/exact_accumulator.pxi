# Term-at-a-time accumulation for every Rows class and Rules value, in double precision. Scores are then rounded to
# 32 bits, so that equal products of ranks tie.

cdef enum:
    CHUNK_WORDS = 512
    SPARSITY_RATIO = 4  # with more than this number of ids per entry, revisiting entries is faster than a scan

# With `count_hits`, a score is the hit count plus ln(1 + sum) / LOG_SUM_RANGE. The second term is below 1.
cdef double LOG_SUM_RANGE = 64


cdef cppclass ExactAccumulator:
    # Thread-local scratch memory, reused between queries.
    vector[Row] rows
    vector[double] sums    # the weighted sum of the row values, indexed by word id
    vector[uint16_t] hits  # the number of positive rows that contain the word, indexed by word id
    bint is_clear


cdef struct Totals:
    double* sums
    uint16_t* hits  # `hits` is NULL if `is_simple_sum` returns True.
    const float* priors
    bint has_priors
    size_t vocabulary_size


cdef inline double compute_evidence(const QueryPlan* plan, double total, size_t hit_count) noexcept nogil:
    """Return the score without the prior term."""
    return hit_count + compute_log(1 + max(total, 0.0)) / LOG_SUM_RANGE if plan.count_hits else total


cdef inline bint is_simple_sum(const QueryPlan* plan) noexcept nogil:
    return plan.min_hits <= 1 and not plan.count_hits and plan.n_rows == plan.n_positive


cdef Row* reserve_rows(const QueryPlan* plan) except NULL nogil:
    cdef ExactAccumulator* scratch = get_thread_local[ExactAccumulator]()
    grow(scratch.rows, plan.n_rows)
    return scratch.rows.data()


cdef int collect_exact_scores(Rows rows, const QueryPlan* plan, FilterBitset bitset, TopK* top_k) except -1 nogil:
    cdef Row* cue_rows = reserve_rows(plan)
    cdef Totals totals
    cdef size_t i
    init_totals(&totals, rows, plan)
    for i in range(plan.n_rows):
        rows.fill_row(plan.cues[i].word, plan.offensive, &cue_rows[i])
        if plan.use_minimum and 0 < i < plan.n_positive:
            minimize_row(&cue_rows[i], plan.cues[i].weight, totals.sums)
        else:
            add_row(&cue_rows[i], plan.cues[i].weight, totals.sums)
        if totals.hits and i < plan.n_positive:
            count_hits(&cue_rows[i], totals.hits)
    return collect_totals(&totals, cue_rows, plan, bitset, top_k)


cdef int init_totals(Totals* totals, Rows rows, const QueryPlan* plan) except -1 nogil:
    cdef ExactAccumulator* scratch = get_thread_local[ExactAccumulator]()
    if not scratch.is_clear:  # `is_clear` is false on first use and after an exception.
        scratch.sums.clear()
        scratch.hits.clear()
    grow(scratch.sums, rows.words.size)
    grow(scratch.hits, rows.words.size)
    scratch.is_clear = False
    totals[0] = Totals(scratch.sums.data(), NULL, &rows.priors[0], rows.prior is not None, rows.words.size)
    if not is_simple_sum(plan):
        totals.hits = scratch.hits.data()
    return 0


cdef int collect_totals(
    const Totals* totals, const Row* cue_rows, const QueryPlan* plan, FilterBitset bitset, TopK* top_k
) except -1 nogil:
    """Add the candidates in `cue_rows` to `top_k`, and clear `totals`."""
    cdef size_t i, entry_count = 0
    for i in range(plan.n_rows):
        entry_count += cue_rows[i].size
    if not totals.hits and entry_count * SPARSITY_RATIO > totals.vocabulary_size:
        collect_scanned_words(totals, plan, bitset, top_k)
    else:
        for i in range(plan.n_rows):
            collect_row(totals, &cue_rows[i], plan, bitset, top_k)
    get_thread_local[ExactAccumulator]().is_clear = True
    return 0


cdef void add_row(const Row* row, double weight, double* sums) noexcept nogil:
    cdef size_t i
    for i in range(row.size):
        sums[row.word_ids[i]] += weight * row.values[i]


cdef void minimize_row(const Row* row, double weight, double* sums) noexcept nogil:
    cdef size_t i
    for i in range(row.size):
        if row.values[i]:
            sums[row.word_ids[i]] = min(sums[row.word_ids[i]], weight * row.values[i])


cdef void count_hits(const Row* row, uint16_t* hits) noexcept nogil:
    cdef size_t i
    for i in range(row.size):
        hits[row.word_ids[i]] += row.values[i] > 0


cdef int collect_row(
    const Totals* totals, const Row* row, const QueryPlan* plan, FilterBitset bitset, TopK* top_k
) except -1 nogil:
    cdef size_t n, start = 0
    while start < row.size:
        n = min(row.size - start, <size_t>CHUNK_WORDS)
        collect_words(totals, row.word_ids + start, n, plan, bitset.allowed_bits.data(), top_k)
        prune_top_k_if_full(top_k, bitset, plan)
        start += n
    return 0


cdef int collect_scanned_words(
    const Totals* totals, const QueryPlan* plan, FilterBitset bitset, TopK* top_k
) except -1 nogil:
    cdef uint32_t candidates[CHUNK_WORDS]
    cdef size_t candidate_count, n, start = 0
    while start < totals.vocabulary_size:
        n = min(totals.vocabulary_size - start, <size_t>CHUNK_WORDS)
        candidate_count = dispatch_simd_count(
            list_ids_above_threshold, totals, start, n, top_k.threshold, plan.prior_weight, candidates
        )
        collect_words(totals, candidates, candidate_count, plan, bitset.allowed_bits.data(), top_k)
        memset(totals.sums + start, 0, 8 * n)
        prune_top_k_if_full(top_k, bitset, plan)
        start += n
    return 0


cdef inline size_t list_ids_above_threshold(
    Width width, const Totals* totals, size_t start, size_t n, float threshold, float prior_weight, uint32_t* word_ids
) noexcept nogil:
    cdef uint8_t is_candidate[CHUNK_WORDS + LANES]
    cdef uint16_t indices[CHUNK_WORDS + LANES]
    cdef const double* sums = totals.sums + start
    cdef const float* priors = totals.priors + (start if totals.has_priors else 0)  # without priors, reuse cached zeros
    cdef size_t i
    for i in range(n):
        is_candidate[i] = (<float>sums[i] + priors[i] * prior_weight >= threshold) & (<float>sums[i] > 0)
    n = compress_indices(width, is_candidate, n, indices)
    for i in range(n):
        word_ids[i] = start + indices[i]
    return n


cdef int collect_words(
    const Totals* totals, const uint32_t* word_ids, size_t n, const QueryPlan* plan, const uint64_t* allowed_bits,
    TopK* top_k,
) except -1 nogil:
    """Add the `word_ids` that reach `top_k.threshold` to `top_k`. Clearing their sums prevents duplicates."""
    cdef int64_t* keys = reserve_keys(top_k, n)
    cdef QueryPlan local_plan = plan[0]  # local copies can stay in registers
    cdef Totals local_totals = totals[0]
    cdef float score, threshold = top_k.threshold
    cdef size_t i, word_id, hit_count, output_count = 0, min_hits = max(plan.min_hits, <size_t>1)
    cdef double total
    if plan.count_hits and threshold > min_hits:
        min_hits = <size_t>threshold  # A higher `min_hits` avoids most logarithms.
    for i in range(n):
        word_id = word_ids[i]
        total, local_totals.sums[word_id] = local_totals.sums[word_id], 0
        if local_totals.hits:
            hit_count, local_totals.hits[word_id] = local_totals.hits[word_id], 0
            if hit_count < min_hits:
                continue
        else:
            hit_count = total > 0
        score = <float>compute_evidence(&local_plan, total, hit_count)
        score += local_totals.priors[word_id] * local_plan.prior_weight if local_totals.has_priors else <float>0
        if score >= threshold:
            keys[output_count] = make_key(score, word_id)
            output_count += is_bit_set(allowed_bits, word_id) & (hit_count >= min_hits)
    top_k.size += output_count
    return 0
