# Block-max pruning: finds the words of a page whose 16-bit sums can reach the top k, given the maximum prior of each
# block of LANES ids, and clears the sums for the next page.

cdef extern from * nogil:
    """
    #if MC_X86
    MC_FOR_AVX512 static inline uint32_t mc_filter_sums_512(int16_t* sums, int16_t threshold) {
        __m512i values = _mm512_load_si512(sums);
        __mmask32 mask = _mm512_cmpgt_epi16_mask(values, _mm512_set1_epi16(threshold));
        _mm512_store_si512(sums, _mm512_maskz_mov_epi16(mask, values));
        return mask;
    }
    MC_FOR_AVX2 static inline uint32_t mc_filter_sums_256(int16_t* sums, int16_t threshold) {
        __m256i *vectors = (__m256i*)sums, thresholds = _mm256_set1_epi16(threshold);
        __m256i low = _mm256_cmpgt_epi16(vectors[0], thresholds), high = _mm256_cmpgt_epi16(vectors[1], thresholds);
        vectors[0] &= low, vectors[1] &= high;
        return _mm256_movemask_epi8(_mm256_permute4x64_epi64(_mm256_packs_epi16(low, high), 0xD8));
    }
    #else
    #define mc_filter_sums_512(sums, threshold) 0
    #define mc_filter_sums_256(sums, threshold) 0
    #endif
    """
    # These functions implement `filter_sums` for 32 sums.
    uint32_t filter_sums_512 "mc_filter_sums_512"(int16_t* sums, int16_t threshold)
    uint32_t filter_sums_256 "mc_filter_sums_256"(int16_t* sums, int16_t threshold)


cdef enum:
    PAGE_BLOCKS = 1024         # the number of blocks of LANES ids in a page
    CHUNK_BLOCKS = 128         # the number of blocks scanned with one top-k threshold
    MAX_CHUNK_SIZE = CHUNK_BLOCKS * LANES
    MIN_CHUNK_SIZE = 8 * LANES
    MAX_SPARSE_ENTRIES = 2560  # below this count per full page, revisiting entries is faster than a scan


cdef cppclass PageAccumulator:
    # Thread-local scratch memory, reused between queries.
    vector[int16_t] memory
    int16_t* sums         # the 64-byte aligned sums of the positive cues' rows
    int16_t* adjustments  # the sums of the negative cues and expansion terms, which add no candidates
    bint is_clear
    vector[Segment] segments


cdef struct PageScan:
    int16_t* sums
    int16_t* adjustments          # NULL if the query has only positive cues
    const float* priors
    const float* block_max_priors
    const uint64_t* allowed_bits  # points to FilterBitset.allowed_bits
    size_t first_word_id          # the lowest word id in the page
    size_t vocabulary_size
    float sum_scale
    float prior_weight
    float max_adjustment          # an upper bound on the adjustment of a score


cdef PageAccumulator* get_page_accumulator() except NULL nogil:
    cdef PageAccumulator* scratch = get_thread_local[PageAccumulator]()
    if not scratch.is_clear:  # `is_clear` is false on first use and after an exception.
        scratch.memory.assign(2 * PAGE_SIZE + LANES, 0)
        scratch.sums = <int16_t*>((<size_t>scratch.memory.data() + 63) & ~<size_t>63)
        scratch.adjustments = scratch.sums + <size_t>PAGE_SIZE
    scratch.is_clear = False
    return scratch


cdef int collect_page(
    const PageScan* scan, const vector[Segment]& segments, const QueryPlan* plan, FilterBitset bitset, TopK* top_k
) except -1 nogil:
    cdef size_t i, prefix_length, block_count, start = 0, entry_count = 0
    cdef size_t id_count = min(scan.vocabulary_size - scan.first_word_id, <size_t>PAGE_SIZE)
    for i in range(segments.size()):
        entry_count += count_segment_entries(&segments[i])
    reserve_keys(top_k, entry_count)
    if top_k.threshold == -INFINITY and entry_count:
        # Segments are impact-ordered, so their first entries establish a high threshold early.
        for i in range(segments.size()):
            prefix_length = min(count_segment_entries(&segments[i]), 3 * top_k.k // segments.size() + 2)
            collect_offsets(scan, segments[i].offsets, prefix_length, top_k)
        prune_top_k_if_full(top_k, bitset, plan)
    if entry_count * PAGE_SIZE < id_count * MAX_SPARSE_ENTRIES:
        dispatch_simd(
            collect_sparse_page, scan, segments.data(), segments.size(), (id_count + LANES - 1) // LANES, top_k
        )
        return prune_top_k_if_full(top_k, bitset, plan)
    # If the filter rejected the first entries, small chunks establish a threshold before the buffer fills.
    cdef size_t chunk_size = MIN_CHUNK_SIZE if top_k.threshold == -INFINITY else MAX_CHUNK_SIZE
    while start < id_count:
        block_count = (min(id_count - start, chunk_size) + LANES - 1) // LANES
        reserve_keys(top_k, MAX_CHUNK_SIZE)
        dispatch_simd(collect_chunk, scan, start, block_count, top_k)
        prune_top_k_if_full(top_k, bitset, plan)
        start += chunk_size
        chunk_size = min(2 * chunk_size, <size_t>MAX_CHUNK_SIZE)
    return 0


cdef inline void compute_thresholds(
    const PageScan* scan, size_t start, size_t block_count, float threshold, int16_t* thresholds
) noexcept nogil:
    """Write to `thresholds` the highest sum per block that scores below `threshold` with the block's maximum prior."""
    cdef const float* block_max_priors = scan.block_max_priors + (scan.first_word_id + start) // LANES
    cdef const uint64_t* allowed_bits = scan.allowed_bits + (scan.first_word_id + start) // LANES
    cdef float inverse_scale = 1 / scan.sum_scale, prior_weight = scan.prior_weight, sum_threshold
    cdef float min_score = threshold - scan.max_adjustment - <float>1e-6 * <float>fabs(threshold)
    cdef size_t block
    for block in range(block_count):
        # Subtracting 2 here, and 1e-6 of the threshold above, allows for rounding error.
        sum_threshold = (min_score - block_max_priors[block] * prior_weight) * inverse_scale - 2
        sum_threshold = sum_threshold if allowed_bits[block] else <float>INFINITY
        # `sum_threshold` is clamped to 0, so that only positive sums are candidates.
        thresholds[block] = <int>min(sum_threshold if sum_threshold > 0 else <float>0, <float>32767)


cdef inline void collect_sparse_page(
    Width width, const PageScan* scan, const Segment* segments, size_t n_segments, size_t block_count, TopK* top_k
) noexcept nogil:
    """Collect the entries of a sparse page that exceed their block thresholds, and clear all sums."""
    cdef int16_t thresholds[PAGE_BLOCKS]
    cdef uint8_t is_above_threshold[MAX_SPARSE_ENTRIES + LANES]
    cdef uint16_t candidates[MAX_SPARSE_ENTRIES + LANES]
    cdef int16_t* sums = scan.sums
    cdef const uint16_t* offsets
    cdef size_t i, segment, n, candidate_count = 0
    memset(thresholds, 0, sizeof(thresholds))  # a corrupt offset can exceed the last block
    compute_thresholds(scan, 0, block_count, top_k.threshold, thresholds)
    for segment in reversed(range(n_segments)):  # the most recently updated sums are still cached
        offsets, n = segments[segment].offsets, count_segment_entries(&segments[segment])
        for i in range(n):
            is_above_threshold[i] = sums[offsets[i]] > thresholds[offsets[i] // LANES]
        n = compress_indices(width, is_above_threshold, n, candidates + candidate_count)
        for i in range(candidate_count, candidate_count + n):
            candidates[i] = offsets[candidates[i]]
            prefetch(scan.priors + scan.first_word_id + candidates[i])
        candidate_count += n
    collect_offsets(scan, candidates, candidate_count, top_k)
    for segment in range(n_segments):
        offsets = segments[segment].offsets
        for i in range(count_segment_entries(&segments[segment])):
            sums[offsets[i]] = 0


cdef inline void collect_chunk(
    Width width, const PageScan* scan, size_t start, size_t block_count, TopK* top_k
) noexcept nogil:
    """Collect the words of `block_count` blocks that exceed their block thresholds, and clear all sums."""
    cdef int16_t thresholds[CHUNK_BLOCKS]
    cdef uint64_t masks[CHUNK_BLOCKS]
    cdef uint8_t needs_clearing[CHUNK_BLOCKS + LANES]
    cdef uint8_t has_candidate[CHUNK_BLOCKS + LANES]
    cdef uint16_t block_indices[CHUNK_BLOCKS + LANES]
    cdef uint16_t candidates[MAX_CHUNK_SIZE + LANES]
    cdef size_t i, block, candidate_count = 0, first_block = (scan.first_word_id + start) // LANES
    cdef int16_t* sums = scan.sums + start
    compute_thresholds(scan, start, block_count, top_k.threshold, thresholds)
    for block in range(block_count):
        masks[block] = filter_sums(width, sums + LANES * block, thresholds[block])
    for block in range(block_count):
        needs_clearing[block] = masks[block] != 0
        masks[block] &= scan.allowed_bits[first_block + block]
        has_candidate[block] = masks[block] != 0
    for i in range(compress_indices(width, has_candidate, block_count, block_indices)):
        candidate_count += list_set_bits(
            width, masks[block_indices[i]], start + LANES * block_indices[i], candidates + candidate_count
        )
    collect_offsets(scan, candidates, candidate_count, top_k)
    for i in range(compress_indices(width, needs_clearing, block_count, block_indices)):
        memset(sums + LANES * <size_t>block_indices[i], 0, 2 * LANES)


cdef inline uint64_t filter_sums(Width width, int16_t* sums, int16_t threshold) noexcept nogil:
    """Return a mask of the LANES sums that exceed `threshold`, and zero the remaining sums."""
    if width == AVX512:
        return filter_sums_512(sums, threshold) | <uint64_t>filter_sums_512(sums + 32, threshold) << 32
    if width == AVX2:
        return filter_sums_256(sums, threshold) | <uint64_t>filter_sums_256(sums + 32, threshold) << 32
    cdef uint8_t flags[LANES]
    cdef size_t lane
    for lane in range(LANES):
        flags[lane] = sums[lane] > threshold
        sums[lane] = sums[lane] if sums[lane] > threshold else 0
    return pack_flags(flags)


cdef inline void collect_offsets(const PageScan* scan, const uint16_t* offsets, size_t n, TopK* top_k) noexcept nogil:
    """Add the words at `offsets` to `top_k`, which must have capacity. Clearing their sums prevents duplicates."""
    cdef int64_t* keys = top_k.keys.data() + top_k.size
    cdef PageScan page = scan[0]  # a local copy can stay in registers
    cdef float score, threshold = top_k.threshold
    cdef size_t i, offset, word_id, output_count = 0
    cdef int positive_sum, total
    for i in range(n):
        offset = offsets[i]
        word_id = min(page.first_word_id + offset, page.vocabulary_size - 1)
        positive_sum, page.sums[offset] = page.sums[offset], 0
        total = positive_sum + page.adjustments[offset] if page.adjustments else positive_sum
        score = total * page.sum_scale + page.priors[word_id] * page.prior_weight
        if score >= threshold:
            keys[output_count] = make_key(score, word_id)
            output_count += (positive_sum > 0) & is_bit_set(page.allowed_bits, word_id)
    top_k.size += output_count
