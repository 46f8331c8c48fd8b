# A model's quantised rows. The fast path accumulates them one page at a time into 16-bit sums, without branches.

cdef enum:
    MAX_QUANTIZED_SUM = 32767 - MAX_ROWS  # reserves one unit of rounding error per row
    PREFETCHED_LINES = 16                 # cache lines prefetched at the start of a row, and ahead of its read position
    LINE_UNITS = 32                       # 16-bit units per cache line
    TOP_GROUP_COUNT = 12                  # groups per segment that `fill_top_entries` reads


cdef struct QueryTerm:
    # The state of one row during accumulation.
    SegmentCursor row
    float scale
    float multiplier  # converts a value to units of the 16-bit sum


cdef inline int16_t quantize_value(float value, float multiplier) noexcept nogil:
    """Round `value` * `multiplier` to the nearest integer. `multiplier` is positive."""
    return <int>(value * multiplier + <float>0.5)


cdef inline float compute_multiplier(Cue cue, double sum_scale) noexcept nogil:
    return fabs(cue.weight) / sum_scale


@cython.final
cdef class StoredRows(Rows):
    """`units` is a checksummed array of segments, and `starts` holds the offset of each cue's row in it."""

    cdef object units_owner
    cdef ChecksumState checksums
    cdef const uint16_t* units
    cdef size_t n_units
    cdef const uint64_t[::1] starts
    cdef const float[::1] scales
    cdef float codebook[CODE_COUNT]
    cdef vector[float] block_max_priors  # the maximum prior in each block of LANES ids

    def __init__(self, Words words not None, units, starts, scales, const float[::1] codebook, prior):
        cdef Py_ssize_t code
        self.words, self.units_owner, self.checksums = words, units, get_checksum_state(units)
        cdef const uint8_t[::1] data = units.unchecked
        self.n_units = len(data) // 2
        if self.n_units:
            self.units = <const uint16_t*>&data[0]
        self.starts, self.scales = starts, scales
        if self.starts.shape[0] != words.size + 1 or self.scales.shape[0] != words.size:
            raise ValueError(
                f"expected {words.size + 1} starts and {words.size} scales, "
                f"got {self.starts.shape[0]} and {self.scales.shape[0]}"
            )
        for code in range(min(codebook.shape[0], <Py_ssize_t>CODE_COUNT)):
            self.codebook[code] = codebook[code]
        self.set_prior(prior)
        self.block_max_priors.resize(words.size // LANES + 1)
        dispatch_simd(compute_block_maxima, &self.priors[0], words.size, self.block_max_priors.data())

    cdef inline int open_segments(self, uint32_t cue_id, SegmentCursor* row) except -1 nogil:
        cdef uint64_t start = self.starts[cue_id], stop = self.starts[cue_id + 1]
        row.next = row.end = NULL
        if start < stop <= self.n_units:
            verify_range(&self.checksums, 2 * start, 2 * stop)
            row.next = self.units + start
            row.end = row.next + (stop - start)
        return 0

    cdef void prefetch_cue(self, uint32_t cue_id) noexcept nogil:
        cdef const uint16_t* start = self.units + self.starts[cue_id]
        cdef size_t cache_line
        for cache_line in range(PREFETCHED_LINES):
            prefetch(start + LINE_UNITS * cache_line)
        prefetch(self.units + (self.starts[cue_id] + self.starts[cue_id + 1]) // 2)
        prefetch(self.units + self.starts[cue_id + 1] - 1)

    cdef int fill_row(self, uint32_t cue_id, bint offensive, Row* row) except -1 nogil:
        return self.unpack_row(cue_id, offensive, PAGE_SIZE, row)

    cdef int fill_top_entries(self, uint32_t cue_id, Row* row) except -1 nogil:
        return self.unpack_row(cue_id, False, TOP_GROUP_COUNT, row)

    cdef int unpack_row(self, uint32_t cue_id, bint offensive, uint32_t max_groups, Row* row) except -1 nogil:
        cdef SegmentCursor cursor
        cdef Segment segment
        self.open_segments(cue_id, &cursor)
        row.size = 0
        while read_next_segment(&cursor, (self.words.size - 1) // PAGE_SIZE, offensive, &segment):
            segment.group_count = min(segment.group_count, max_groups)
            reserve_entries(row, count_segment_entries(&segment))
            dispatch_simd(
                unpack_segment, &segment, self.codebook, self.scales[cue_id], self.words.size - 1,
                row.word_ids + row.size, row.values + row.size,
            )
            row.size += count_segment_entries(&segment)
        return 0

    cdef double compute_sum_scale(self, const QueryPlan* plan) noexcept nogil:
        """Return the scale of the 16-bit sums, or 0 if the query must be summed exactly.

        16-bit sums require that no hit counts are needed, and that each row's lowest code is at least one unit.
        """
        cdef double positive_total = 0, adjustment_total = 0, min_row_max = INFINITY, row_max
        cdef size_t i
        if plan.min_hits > 1 or plan.count_hits:
            return 0
        for i in range(plan.n_rows):
            row_max = fabs(plan.cues[i].weight) * self.scales[plan.cues[i].word]
            positive_total += row_max if i < plan.n_positive else 0
            adjustment_total += row_max if i >= plan.n_positive else 0
            min_row_max = min(min_row_max, row_max) if row_max else min_row_max
        cdef double sum_scale = max(positive_total, adjustment_total) / MAX_QUANTIZED_SUM
        return sum_scale if sum_scale <= min_row_max * min(self.codebook[1], 1.0 / (CODE_COUNT - 1)) else 0

    cdef int collect_candidates(self, const QueryPlan* plan, FilterBitset bitset, TopK* top_k) except -1 nogil:
        cdef QueryTerm terms[MAX_ROWS]
        cdef size_t i
        for i in range(plan.n_rows):
            prefetch(&self.starts[plan.cues[i].word])
            prefetch(&self.scales[plan.cues[i].word])
        for i in range(plan.n_rows):
            self.prefetch_cue(plan.cues[i].word)
        cdef double sum_scale = self.compute_sum_scale(plan)
        if not sum_scale > 0:
            return collect_exact_scores(self, plan, bitset, top_k)
        cdef float max_adjustment = 0
        for i in range(plan.n_rows):
            self.open_segments(plan.cues[i].word, &terms[i].row)
            terms[i].scale = self.scales[plan.cues[i].word]
            terms[i].multiplier = compute_multiplier(plan.cues[i], sum_scale)
            max_adjustment += terms[i].scale * plan.cues[i].weight + sum_scale if i >= plan.n_input else 0

        cdef PageAccumulator* scratch = get_page_accumulator()
        cdef int16_t* adjustments = scratch.adjustments if plan.n_rows > plan.n_positive else NULL
        cdef PageScan scan = PageScan(
            scratch.sums, adjustments, &self.priors[0], &self.block_max_priors[0], bitset.allowed_bits.data(), 0,
            self.words.size, sum_scale, plan.prior_weight, max_adjustment,
        )
        while scan.first_word_id < bitset.word_filter.limit:
            self.add_page(terms, plan, scan.first_word_id // PAGE_SIZE, scratch)
            collect_page(&scan, scratch.segments, plan, bitset, top_k)
            if scan.adjustments:
                memset(scratch.adjustments, 0, 2 * PAGE_SIZE)
            scan.first_word_id += PAGE_SIZE
        scratch.is_clear = True
        return 0

    cdef inline int add_page(
        self, QueryTerm* terms, const QueryPlan* plan, uint32_t page, PageAccumulator* scratch
    ) except -1 nogil:
        cdef Segment segment
        cdef size_t i
        scratch.segments.clear()
        for i in range(plan.n_rows):
            while read_next_segment(&terms[i].row, page, plan.offensive, &segment):
                if i < plan.n_positive:
                    scratch.segments.push_back(segment)
                    add_segment(&segment, self.codebook, &terms[i], 1, scratch.sums)
                else:
                    add_segment(&segment, self.codebook, &terms[i], 1 if i >= plan.n_input else -1, scratch.adjustments)
        return 0


cdef inline void add_segment(
    const Segment* segment, const float* codebook, const QueryTerm* term, int sign, int16_t* sums
) noexcept nogil:
    cdef const uint16_t* offsets = segment.offsets
    cdef const uint8_t* codes = segment.codes
    cdef size_t i, member_index, single_count = segment.single_count, group_count = segment.group_count
    cdef float scale = term.scale, multiplier = term.multiplier
    cdef int16_t value
    for i in range(single_count):
        sums[offsets[i]] += sign * quantize_value(codebook[codes[i]] * scale, multiplier)
    offsets += single_count
    for i in range(single_count, single_count + group_count):
        value = sign * quantize_value(codebook[codes[i]] * scale, multiplier)
        prefetch(offsets + LINE_UNITS * <size_t>PREFETCHED_LINES)
        for member_index in range(GROUP_SIZE):
            sums[offsets[member_index]] += value
        offsets += <size_t>GROUP_SIZE


cdef inline void unpack_segment(
    Width width, const Segment* segment, const float* codebook, float scale, uint32_t max_word_id, uint32_t* word_ids,
    double* values,
) noexcept nogil:
    cdef size_t i, member_index, single_count = segment.single_count
    cdef uint32_t first_word_id = segment.page * PAGE_SIZE
    cdef double value
    for i in range(count_segment_entries(segment)):
        word_ids[i] = min(first_word_id + segment.offsets[i], max_word_id)
    for i in range(single_count):
        values[i] = <float>(codebook[segment.codes[i]] * scale)
    for i in range(segment.group_count):
        value = <float>(codebook[segment.codes[single_count + i]] * scale)
        for member_index in range(GROUP_SIZE):
            values[single_count + GROUP_SIZE * i + member_index] = value


cdef inline void compute_block_maxima(
    Width width, const float* priors, size_t vocabulary_size, float* block_max_priors
) noexcept nogil:
    cdef size_t block, word_id
    cdef int32_t max_ordinal
    for block in range(vocabulary_size // LANES + 1):
        max_ordinal = encode_ordinal(-FLT_MAX)  # compared as integers, because a float maximum does not vectorise
        for word_id in range(block * LANES, min((block + 1) * LANES, vocabulary_size)):
            max_ordinal = max(max_ordinal, encode_ordinal(priors[word_id]))
        block_max_priors[block] = decode_ordinal(max_ordinal)
