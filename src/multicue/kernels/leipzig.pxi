# The Leipzig method (Feist et al., 2014).

cdef cppclass LeipzigScratch:
    # Thread-local scratch memory, reused between queries.
    SparseSet stems


@cython.final
cdef class LeipzigRows(CountedRows):
    """Rows of each cue's significant co-occurrents, whose values are g2 scores.

    `significances` holds imported g2 scores, in hundredths, which replace the computed scores. `stems` maps each word
    id to its stem's representative, and `next_of_stem` links a stem's words in a circular list.
    """

    cdef Counts significances
    cdef const uint32_t[::1] stems, next_of_stem
    cdef double min_joint, min_significance
    cdef bint is_stemmed

    def __init__(
        self, Words words not None, table, Counts significances, min_joint, min_significance, stems, next_of_stem
    ):
        self.set_tables(words, [table])
        self.significances, self.min_joint, self.min_significance = significances, min_joint, min_significance
        self.stems, self.next_of_stem, self.is_stemmed = stems, next_of_stem, stems is not None

    cdef int fill_row(self, uint32_t cue_id, bint offensive, Row* row) except -1 nogil:
        cdef uint32_t form_id = cue_id
        row.size = 0
        self.append_significant_row(cue_id, row)
        while self.is_stemmed and self.next_of_stem[form_id] != cue_id:
            form_id = self.next_of_stem[form_id]
            self.append_significant_row(form_id, row)
        return self.merge_stems(self.stems[cue_id], row) if self.is_stemmed else 0

    cdef int append_significant_row(self, uint32_t form_id, Row* row) except -1 nogil:
        cdef PairReader reader
        cdef uint32_t other_ids[CHUNK_PAIRS]
        cdef double scores[CHUNK_PAIRS]
        cdef size_t i, length
        self.open_reader(0, form_id, &reader)
        cdef double min_g2 = 0 if self.significances is not None else self.min_significance
        if self.significances is not None:
            check_row(&self.significances.table, &self.significances.checksums, form_id)
        while has_next_block(&reader):
            length = dispatch_simd_count(
                score_prefiltered_chunk, &reader, &self.resources[0], self.min_joint, min_g2, other_ids, scores
            )
            for i in range(length if self.significances is not None else 0):
                scores[i] = find_count(&self.significances.table, form_id, &other_ids[i], 1) / 100.0
            reserve_entries(row, length)
            dispatch_simd(append_significant_pairs, other_ids, scores, length, self.min_significance, row)
        return 0

    cdef int merge_stems(self, uint32_t cue_stem, Row* row) except -1 nogil:
        cdef SparseSet* stem_set = &get_thread_local[LeipzigScratch]().stems
        cdef size_t i, slot, previous_size
        reset_sparse_set(stem_set, self.words.size)
        for i in range(row.size):
            if self.stems[row.word_ids[i]] != cue_stem:
                previous_size = stem_set.size
                slot = insert_word(
                    stem_set.slots.data(), stem_set.word_ids.data(), &stem_set.size, self.stems[row.word_ids[i]]
                )
                row.values[slot - 1] = row.values[i] + (row.values[slot - 1] if slot <= previous_size else 0)
                row.word_ids[slot - 1] = stem_set.word_ids[slot]
        row.size = stem_set.size
        return 0


cdef inline size_t score_prefiltered_chunk(
    Width width, PairReader* reader, const PairTable* resource, double min_joint, double min_g2, uint32_t* other_ids,
    double* scores,
) noexcept nogil:
    """Write the g2 of the next chunk to `scores`. If `min_g2` is positive, skip most pairs that score below it.

    The prefilter uses the bound g2 <= 2 * Pearson's chi-squared, which needs no logarithm.
    """
    cdef double joint_counts[CHUNK_PAIRS]
    cdef double other_margins[CHUNK_PAIRS]
    cdef uint8_t is_candidate[CHUNK_PAIRS + LANES]
    cdef uint16_t indices[CHUNK_PAIRS + LANES]
    cdef double cue_margin = resource.margins[reader.word_id], total = resource.total, residual
    cdef double bound_factor = min_g2 / 2 * cue_margin * (total - cue_margin) / total
    cdef size_t i, n = read_chunk(width, reader, min_joint, other_ids, joint_counts)
    read_margins(resource, other_ids, n, other_margins)
    for i in range(n):
        residual = joint_counts[i] * total - cue_margin * other_margins[i]
        is_candidate[i] = (
            residual * fabs(residual) >= bound_factor * other_margins[i] * (total - other_margins[i])
        ) | (min_g2 <= 0)
    n = compress_indices(width, is_candidate, n, indices)
    for i in range(n):
        other_ids[i], joint_counts[i] = other_ids[indices[i]], joint_counts[indices[i]]
        other_margins[i] = other_margins[indices[i]]
    score_pairs_by_counts(width, G2, joint_counts, cue_margin, other_margins, total, n, scores)
    return n


cdef inline void append_significant_pairs(
    Width width, const uint32_t* other_ids, const double* scores, size_t n, double min_g2, Row* row
) noexcept nogil:
    cdef uint8_t is_significant[CHUNK_PAIRS + LANES]
    cdef uint16_t indices[CHUNK_PAIRS + LANES]
    cdef size_t i
    for i in range(n):
        is_significant[i] = scores[i] >= min_g2
    n = compress_indices(width, is_significant, n, indices)
    for i in range(n):
        row.word_ids[row.size + i] = other_ids[indices[i]]
        row.values[row.size + i] = clip_association(scores[indices[i]])
    row.size += n
