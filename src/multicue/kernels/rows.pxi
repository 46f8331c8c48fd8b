# The base class of all methods, which map each cue to a sparse row.

cdef class Rows:
    """The rows of one method on one file."""

    cdef Words words
    cdef readonly object prior    # a buffer of floats, or None
    cdef const float[::1] priors  # `priors` is all zeros if `prior` is None.

    cdef int set_prior(self, prior) except -1:
        self.prior = prior
        self.priors = memoryview(bytes(4 * self.words.size)).cast("f") if prior is None else prior
        if self.priors.shape[0] != self.words.size:
            raise ValueError(f"prior: expected {self.words.size} values, one per word, got {self.priors.shape[0]}")
        return 0

    cdef int fill_row(self, uint32_t cue_id, bint offensive, Row* row) except -1 nogil:
        with gil:
            raise NotImplementedError

    cdef int fill_top_entries(self, uint32_t cue_id, Row* row) except -1 nogil:
        """Write the row of `cue_id` to `row`. An implementation may omit the entries with low values."""
        return self.fill_row(cue_id, False, row)

    cdef void prefetch_cue(self, uint32_t cue_id) noexcept nogil:
        """Prefetch the row of `cue_id`."""

    cdef double compute_sum_scale(self, const QueryPlan* plan) noexcept nogil:
        """Return the quantisation scale of the query's weighted values, or 0 if they are summed exactly."""
        return 0

    cdef int collect_candidates(self, const QueryPlan* plan, FilterBitset bitset, TopK* top_k) except -1 nogil:
        """Sum the query's rows, and add every word that can reach the top k to `top_k`."""
        return collect_exact_scores(self, plan, bitset, top_k)

    def read_rows(self, cues, *, bint in_order=True, bint offensive=False):
        """Return each cue's row as two arrays: the candidate ids, ascending if `in_order`, and their values."""
        import numpy as np

        cdef Row row
        cdef uint32_t cue_id
        results = []
        for cue_id in cues:
            self.words.decode_word(cue_id)  # raises IndexError for an invalid id
            with nogil:
                self.fill_row(cue_id, offensive, &row)
                drop_zeros(&row)
            word_ids = np.frombuffer((<char*>row.word_ids)[:4 * row.size], np.uint32)
            values = np.frombuffer((<char*>row.values)[:8 * row.size], np.float64)
            order = word_ids.argsort() if in_order else slice(None)
            results.append((word_ids[order], values[order]))
        return results


cdef inline int reserve_entries(Row* row, size_t extra_count) except -1 nogil:
    """Ensure that `row` has capacity for `extra_count` more entries."""
    grow(row.id_buffer, row.size + extra_count)
    grow(row.value_buffer, row.size + extra_count)
    row.word_ids, row.values = row.id_buffer.data(), row.value_buffer.data()
    return 0


cdef int drop_zeros(Row* row) except -1 nogil:
    cdef size_t i, output_count = 0
    for i in range(row.size):
        row.word_ids[output_count], row.values[output_count] = row.word_ids[i], row.values[i]
        output_count += row.values[output_count] > 0
    row.size = output_count
    return reserve_entries(row, 1)  # ensures non-null pointers for an empty row
