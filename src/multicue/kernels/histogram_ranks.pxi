# Ranks within a row of associations. An equal-width histogram gives a lower bound on every rank at a third of the cost
# of a sort, and is also the first pass of that bucket sort. Tied associations all get the minimum rank.

cdef enum:
    BIN_COUNT = 1024  # an extra bin holds the missing values


cdef cppclass RowAssociations:
    # `values[i]` is the association of the row's `word_ids[i]`, or -infinity for a repeated id.
    vector[float] values
    vector[size_t] run_ends  # word ids are ascending within each run


cdef cppclass Histogram:
    # Thread-local scratch memory, reused between queries.
    vector[uint16_t] entry_bins
    uint32_t starts[BIN_COUNT + 2]  # the number of entries in bins of higher values
    double bounds[BIN_COUNT + 1]
    vector[int64_t] keys, sort_buffer


cdef Histogram* build_histogram(const float* values, size_t n) except NULL nogil:
    cdef Histogram* histogram = get_thread_local[Histogram]()
    grow(histogram.entry_bins, n)
    cdef uint16_t* entry_bins = histogram.entry_bins.data()
    cdef size_t i
    dispatch_simd(assign_bins, values, n, entry_bins)
    memset(histogram.starts, 0, sizeof(histogram.starts))
    for i in range(n):
        histogram.starts[<size_t>entry_bins[i] + 1] += 1
    for i in range(BIN_COUNT):
        histogram.starts[i + 1] += histogram.starts[i]
    return histogram


cdef inline void assign_bins(Width width, const float* values, size_t n, uint16_t* entry_bins) noexcept nogil:
    # Relative to the lowest finite value, -infinity wraps around to the maximum, so the minimum excludes it.
    cdef uint32_t base_ordinal = encode_ordinal(-FLT_MAX), min_ordinal = UINT32_MAX
    cdef int32_t max_ordinal = encode_ordinal(-FLT_MAX)
    cdef size_t i
    for i in range(n):
        max_ordinal = max(max_ordinal, encode_ordinal(values[i]))
    for i in range(n):
        min_ordinal = min(min_ordinal, <uint32_t>encode_ordinal(values[i]) - base_ordinal)
    cdef float max_value = decode_ordinal(max_ordinal), last_bin = BIN_COUNT - 1
    cdef float scale = last_bin / (max_value - decode_ordinal(min_ordinal + base_ordinal))
    cdef float bin_index
    for i in range(n):
        bin_index = (max_value - values[i]) * scale
        bin_index = bin_index if bin_index < last_bin else last_bin  # NaN also maps to the last bin
        entry_bins[i] = <int32_t>(bin_index + (<float>1 if values[i] < -FLT_MAX else <float>0))


cdef int add_rank_bounds(
    const float* values, const double* rank_values, const Row* row, double weight, double* sums
) except -1 nogil:
    """For each entry, add the value of the minimum rank in its bin, an upper bound on the value of its rank."""
    cdef Histogram* histogram = build_histogram(values, row.size)
    cdef const uint16_t* entry_bins = histogram.entry_bins.data()
    cdef const uint32_t* word_ids = row.word_ids
    cdef size_t i
    for i in range(BIN_COUNT):
        histogram.bounds[i] = weight * rank_values[histogram.starts[i]]
    histogram.bounds[<size_t>BIN_COUNT] = 0
    for i in range(row.size):
        sums[word_ids[i]] += histogram.bounds[entry_bins[i]]
    return 0


cdef int write_ranks(const float* values, const double* rank_values, Row* row) except -1 nogil:
    """Sort `row` by descending `values`, and set each entry to the value of its rank."""
    cdef Histogram* histogram = build_histogram(values, row.size)
    cdef size_t i, tie_start = 0
    grow(histogram.keys, row.size)
    grow(histogram.sort_buffer, row.size)
    cdef int64_t* keys = histogram.keys.data()
    for i in range(row.size):
        keys[histogram.starts[histogram.entry_bins[i]]] = make_key(values[i], row.word_ids[i])
        histogram.starts[histogram.entry_bins[i]] += 1
    row.size = histogram.starts[BIN_COUNT - 1]
    sort_buckets(keys, histogram.starts, BIN_COUNT, row.size, histogram.sort_buffer.data())
    for i in range(row.size):
        tie_start += (i - tie_start) & -<size_t>(keys[i] >> 32 != keys[i - (i > 0)] >> 32)
        row.word_ids[i], row.values[i] = get_key_word_id(keys[i]), rank_values[tie_start]
    return 0


cdef double find_rank_value(
    const RowAssociations* associations, const Row* row, const double* rank_values, uint32_t word_id
) noexcept nogil:
    """Return the value of the rank of `word_id`, or 0 if it is not in `row`."""
    cdef const float* values = associations.values.data()
    cdef uint32_t* start = row.word_ids
    cdef uint32_t* position
    cdef size_t run
    for run in range(associations.run_ends.size()):
        position = lower_bound(start, row.word_ids + associations.run_ends[run], word_id)
        start = row.word_ids + associations.run_ends[run]
        if position < start and position[0] == word_id:
            return rank_values[
                dispatch_simd_count(count_higher_values, values, row.size, values[position - row.word_ids])
            ]
    return 0


cdef inline size_t count_higher_values(Width width, const float* values, size_t n, float value) noexcept nogil:
    cdef uint32_t higher_count = 0
    cdef size_t i
    for i in range(n):
        higher_count += values[i] > value
    return higher_count
