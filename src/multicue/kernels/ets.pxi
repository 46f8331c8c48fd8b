# The ETS method (Flor and Beigman Klebanov, 2014).

cdef enum:
    MAX_BOUNDED_K = 64  # for a larger k, fully sorting the rows is faster
    MAX_SHORTLIST_SIZE = 4 * MAX_BOUNDED_K


cdef cppclass EtsScratch:
    # Thread-local scratch memory, reused between queries.
    vector[uint32_t] forms
    vector[float] max_scores[2]           # scores by word id, [0] for sums and [1] for ranks; reset after each row
    bint is_clear
    vector[RowAssociations] associations  # one element per row of the query


@cython.final
cdef class EtsRows(CountedRows):
    """Rows whose values are a candidate's maximum association with any form of the cue in any table.

    With `by_rank` the value is ln(V / rank), so that the highest sum is the lowest product of ranks and an absent
    candidate, which adds 0, has rank V. Associations are compared as 32-bit floats, so those that differ only by
    rounding error tie.
    """

    cdef Measure measure
    cdef double min_joint
    cdef bint by_rank, inflect
    cdef float missing_value         # a negative association has a rank, but adds 0 to a sum
    cdef vector[double] rank_values  # ln(V / rank), indexed by rank - 1

    def __init__(self, Words words not None, list tables, Measure measure, uint64_t min_joint, by_rank, inflect):
        cdef size_t rank
        self.set_tables(words, tables)
        if measure == NPMI:
            self.precompute_log_margins()
        self.measure, self.min_joint, self.by_rank, self.inflect = measure, min_joint, by_rank, inflect
        self.missing_value = -INFINITY if by_rank else 0
        for rank in range(1, words.size + 2 if by_rank else 0):
            self.rank_values.push_back(compute_log_ratio(words.size, min(rank, <size_t>words.size)))

    cdef int fill_row(self, uint32_t cue_id, bint offensive, Row* row) except -1 nogil:
        cdef const float* values = self.compute_row(cue_id, 0, row).values.data()
        if self.by_rank:
            return write_ranks(values, self.rank_values.data(), row)
        copy_n(values, row.size, row.values)
        return 0

    cdef int collect_candidates(self, const QueryPlan* plan, FilterBitset bitset, TopK* top_k) except -1 nogil:
        if is_simple_sum(plan) and not self.by_rank:
            return self.collect_sums(plan, bitset, top_k)
        if is_simple_sum(plan) and top_k.k <= MAX_BOUNDED_K and self.collect_by_bounds(plan, bitset, top_k):
            return 0
        reset_top_k(top_k, top_k.k, self.words.size)
        return collect_exact_scores(self, plan, bitset, top_k)

    cdef int collect_sums(self, const QueryPlan* plan, FilterBitset bitset, TopK* top_k) except -1 nogil:
        """Add the candidates of `plan` to `top_k`, summing the associations without copying them to the rows."""
        cdef EtsScratch* scratch
        cdef Row* rows = reserve_rows(plan)
        cdef Totals totals
        cdef size_t i
        init_totals(&totals, self, plan)
        for i in range(plan.n_rows):
            scratch = self.accumulate_cue(plan.cues[i].word, i, &rows[i])
            move_scores_to_sums(scratch.max_scores[0].data(), &rows[i], plan.cues[i].weight, totals.sums)
            scratch.is_clear = True
        return collect_totals(&totals, rows, plan, bitset, top_k)

    cdef bint collect_by_bounds(self, const QueryPlan* plan, FilterBitset bitset, TopK* top_k) except -1 nogil:
        """Shortlist by upper bounds, then rescore exactly. Return True if the resulting top k is provably exact."""
        cdef Row* rows = reserve_rows(plan)
        cdef RowAssociations* associations
        cdef int64_t shortlist[MAX_SHORTLIST_SIZE]
        cdef Totals totals
        cdef size_t i, k = top_k.k
        init_totals(&totals, self, plan)
        for i in range(plan.n_rows):
            associations = self.compute_row(plan.cues[i].word, i, &rows[i])
            add_rank_bounds(
                associations.values.data(), self.rank_values.data(), &rows[i], plan.cues[i].weight, totals.sums
            )
        reset_top_k(top_k, 3 * k + 16, self.words.size)
        top_k.is_deduplicated = False  # the form with a lemma's highest bound may not have its highest score
        collect_totals(&totals, rows, plan, bitset, top_k)
        prune_top_k(top_k, bitset, plan)
        cdef size_t n = top_k.size
        cdef bint is_exhaustive = n < top_k.k
        memcpy(shortlist, top_k.keys.data(), 8 * n)
        reset_top_k(top_k, k, self.words.size)
        for i in range(n):
            if top_k.size >= k:
                prune_top_k(top_k, bitset, plan)
            if top_k.threshold > get_key_score(shortlist[i]):
                return True
            reserve_keys(top_k, 1)[0] = self.compute_exact_key(plan, rows, get_key_word_id(shortlist[i]))
            top_k.size += 1
        return is_exhaustive

    cdef int64_t compute_exact_key(self, const QueryPlan* plan, const Row* rows, uint32_t word_id) noexcept nogil:
        cdef const RowAssociations* associations = get_thread_local[EtsScratch]().associations.data()
        cdef double total = 0
        cdef size_t i
        for i in range(plan.n_rows):
            total += plan.cues[i].weight * find_rank_value(&associations[i], &rows[i], &self.rank_values[0], word_id)
        return make_key(total, word_id)

    cdef RowAssociations* compute_row(self, uint32_t cue_id, size_t row_index, Row* row) except NULL nogil:
        """Set the word ids of `row`, and return their associations, which are stored at `row_index`."""
        cdef EtsScratch* scratch = self.accumulate_cue(cue_id, row_index, row)
        cdef RowAssociations* associations = &scratch.associations[row_index]
        grow(associations.values, row.size)
        cdef float* max_scores = scratch.max_scores[self.by_rank].data()
        cdef float* values = associations.values.data()
        cdef const uint32_t* word_ids = row.word_ids
        cdef float missing_value = self.missing_value
        cdef size_t i
        for i in range(row.size):
            values[i], max_scores[word_ids[i]] = max_scores[word_ids[i]], missing_value
        scratch.is_clear = True
        return associations

    cdef EtsScratch* accumulate_cue(self, uint32_t cue_id, size_t row_index, Row* row) except NULL nogil:
        """Set the word ids of `row`, and store their associations in `max_scores`. The caller must reset them."""
        cdef EtsScratch* scratch = get_thread_local[EtsScratch]()
        cdef vector[float]* max_scores = &scratch.max_scores[self.by_rank]
        cdef size_t i
        cdef int resource
        for i in range(0 if scratch.is_clear else 2):  # `is_clear` is false on first use and after an exception.
            scratch.max_scores[i].clear()
        max_scores.resize(max(max_scores.size(), <size_t>self.words.size), self.missing_value)
        grow(scratch.associations, row_index + 1)
        scratch.associations[row_index].run_ends.clear()
        scratch.is_clear, row.size = False, 0
        self.words.list_forms(cue_id, self.inflect, scratch.forms)
        self.prefetch_rows(scratch.forms)
        for resource in range(self.n_resources):
            for i in range(scratch.forms.size()):
                self.accumulate_form(resource, scratch.forms[i], max_scores.data(), row)
                scratch.associations[row_index].run_ends.push_back(row.size)
        return scratch

    cdef int accumulate_form(self, int resource, uint32_t form_id, float* max_scores, Row* row) except -1 nogil:
        """Update `max_scores` from the row of `form_id`, and append its word ids to `row`, including duplicates."""
        cdef PairReader reader
        self.open_reader(resource, form_id, &reader)
        while has_next_block(&reader):
            reserve_entries(row, CHUNK_PAIRS)
            row.size += dispatch_simd_count(
                update_maxima, &reader, &self.resources[resource], self.measure, self.min_joint,
                row.word_ids + row.size, max_scores,
            )
        return 0


cdef inline size_t update_maxima(
    Width width, PairReader* reader, const PairTable* resource, Measure measure, double min_joint, uint32_t* other_ids,
    float* max_scores,
) noexcept nogil:
    cdef double scores[CHUNK_PAIRS]
    cdef float rounded_scores[CHUNK_PAIRS]
    cdef size_t i, n = score_chunk(width, reader, resource, measure, min_joint, other_ids, scores)
    for i in range(n):
        rounded_scores[i] = <float>scores[i] if scores[i] < MAX_VALUE else -INFINITY
    for i in range(n):
        max_scores[other_ids[i]] = max(max_scores[other_ids[i]], rounded_scores[i])
    return n


cdef void move_scores_to_sums(float* max_scores, const Row* row, double weight, double* sums) noexcept nogil:
    cdef const uint32_t* word_ids = row.word_ids
    cdef size_t i, word_id
    for i in range(row.size):
        word_id = word_ids[i]
        sums[word_id] += weight * max_scores[word_id]
        max_scores[word_id] = 0
