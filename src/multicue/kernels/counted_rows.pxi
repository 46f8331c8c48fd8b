# The base class of the methods on an index. It unpacks and scores pair tables one chunk at a time.

cdef extern from * nogil:
    """
    #if MC_X86
    MC_FOR_AVX2 static inline void mc_unpack_256(
        const uint8_t* packed, int bits, int id_bits, uint32_t base, uint32_t* other_ids, double* joint
    ) {
        int half_offset = bits / 2;  // eight records occupy `bits` bytes; the last four start at this byte
        __m256i bit_offsets = _mm256_mullo_epi16(
            _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7), _mm256_set1_epi32(bits));
        bit_offsets = _mm256_sub_epi32(
            bit_offsets, _mm256_set_m128i(_mm_set1_epi32(8 * half_offset), _mm_setzero_si128()));
        __m256i bytes = _mm256_add_epi32(
            _mm256_mullo_epi32(_mm256_srli_epi32(bit_offsets, 3), _mm256_set1_epi32(0x01010101)),
            _mm256_set1_epi32(0x03020100));
        for (int i = 0; i < 32; i += 8, packed += bits) {
            __m256i records = _mm256_loadu2_m128i((const __m128i*)(packed + half_offset), (const __m128i*)packed);
            records = _mm256_srlv_epi32(_mm256_shuffle_epi8(records, bytes), bit_offsets & _mm256_set1_epi32(7));
            __m256i counts = _mm256_srli_epi32(records & _mm256_set1_epi32((1 << bits) - 1), id_bits);
            records = _mm256_add_epi32(records & _mm256_set1_epi32((1 << id_bits) - 1), _mm256_set1_epi32(base));
            _mm256_storeu_si256((__m256i*)(other_ids + i), records);
            _mm256_storeu_pd(joint + i, _mm256_cvtepi32_pd(_mm256_castsi256_si128(counts)));
            _mm256_storeu_pd(joint + i + 4, _mm256_cvtepi32_pd(_mm256_extracti128_si256(counts, 1)));
        }
    }
    #else
    #define mc_unpack_256(...)
    #endif
    """
    # Unpack a block whose records have at most MAX_SIMD_RECORD_BITS bits. Reads up to MAX_SIMD_READ_BYTES bytes.
    void unpack_256 "mc_unpack_256"(
        const uint8_t* packed_records, int bits, int id_bits, uint32_t base, uint32_t* other_ids, double* joint_counts
    )


cdef enum:
    MAX_SIMD_RECORD_BITS = 25
    MAX_SIMD_READ_BYTES = 104
    CHUNK_PAIRS = 256
    LOG_TABLE_SIZE = 1024

cdef double[LOG_TABLE_SIZE] LOG_TABLE = [compute_log(max(count, 1)) for count in range(LOG_TABLE_SIZE)]
# Adding and subtracting this offset rounds away the error of a sum of four logarithms, so that independence gives 0.
cdef double ROUNDING_OFFSET = 768
cdef double MAX_VALUE = 1e30  # corrupt counts can produce arbitrarily large values


cdef struct PairTable:
    # A pair table with its marginal counts. A table that is absent from the index has zero rows.
    Table table
    ChecksumState checksums
    const uint64_t* margins        # the marginal counts, indexed by cue id
    const uint64_t* other_margins  # the marginal counts, indexed by candidate id
    const double* log_margins      # logarithms of `other_margins`, or NULL if not precomputed
    double total


cdef struct PairReader:
    PackedRow row
    size_t next_block
    const uint8_t* table_end
    uint32_t word_id
    uint32_t max_word_id


cdef class CountedRows(Rows):
    """Rows computed at query time from an index's count tables."""

    cdef list table_owners
    cdef PairTable resources[MAX_TABLES]
    cdef vector[double] log_margins
    cdef int n_resources

    cdef int set_tables(self, Words words, list tables) except -1:
        """Set the pair tables. Each element of `tables` is None or a (table, transpose) tuple."""
        cdef Counts table, transpose
        if len(tables) > MAX_TABLES:
            raise ValueError(f"tables: expected at most {<int>MAX_TABLES}, got {len(tables)}")
        self.words, self.table_owners, self.n_resources = words, tables, len(tables)
        for i, pair in enumerate(tables):
            if pair is not None:
                table, transpose = pair
                self.resources[i] = PairTable(
                    table.table, table.checksums, &table.margins[0], &transpose.margins[0], NULL, table.total
                )
        return self.set_prior(None)

    cdef int precompute_log_margins(self) except -1:
        """Precompute the candidates' log margins, so that NPMI needs no logarithm for most pairs."""
        cdef size_t word_id, vocabulary_size = self.words.size
        cdef int resource
        self.log_margins.resize(self.n_resources * vocabulary_size)
        for resource in range(self.n_resources):
            self.resources[resource].log_margins = &self.log_margins[resource * vocabulary_size]
            for word_id in range(vocabulary_size):
                self.log_margins[resource * vocabulary_size + word_id] = compute_log(
                    self.resources[resource].other_margins[word_id]
                )
        return 0

    @cython.final
    cdef inline int open_reader(self, int resource, uint32_t word_id, PairReader* reader) except -1 nogil:
        cdef const Table* table = &self.resources[resource].table
        check_row(table, &self.resources[resource].checksums, word_id)
        reader[0] = PairReader(open_row(table, word_id), 0, table.data + table.size, word_id, self.words.size - 1)
        return 0

    @cython.final
    cdef inline void prefetch_rows(self, const vector[uint32_t]& forms) noexcept nogil:
        cdef size_t i
        cdef int resource
        for resource in range(self.n_resources):
            for i in range(forms.size()):
                prefetch_row(&self.resources[resource], forms[i])


cdef inline void prefetch_row(const PairTable* resource, uint32_t word_id) noexcept nogil:
    cdef size_t cache_line
    if word_id < resource.table.rows:
        for cache_line in range(4):
            prefetch(resource.table.data + resource.table.offsets[word_id] + 64 * cache_line)
        prefetch(resource.margins + word_id)


cdef inline bint has_next_block(const PairReader* reader) noexcept nogil:
    return reader.next_block < reader.row.blocks


cdef inline size_t read_chunk(
    Width width, PairReader* reader, double min_joint, uint32_t* other_ids, double* joint_counts
) noexcept nogil:
    """Unpack up to CHUNK_PAIRS pairs, and return the number that have distinct, valid ids and reach `min_joint`."""
    cdef Block block
    cdef uint8_t is_valid[CHUNK_PAIRS + LANES]
    cdef uint16_t indices[CHUNK_PAIRS + LANES]
    cdef uint32_t word_id = reader.word_id, max_word_id = reader.max_word_id
    cdef size_t i, size = 0
    while has_next_block(reader) and size + BLOCK_ENTRIES <= CHUNK_PAIRS:
        open_block(&reader.row, reader.next_block, &block)
        reader.next_block += 1
        if not block.entries:
            continue
        prefetch(block.records + 768)
        prefetch(block.records + 832)
        if (
            width != BASELINE
            and block.record_bits <= MAX_SIMD_RECORD_BITS
            and reader.table_end - block.records >= MAX_SIMD_READ_BYTES
        ):
            unpack_256(
                block.records, block.record_bits, block.shifts[1], block.base, other_ids + size, joint_counts + size
            )
        else:
            for i in range(block.entries):
                other_ids[size + i], joint_counts[size + i] = read_id(&block, i, 0), <int64_t>read_field(&block, i, 1)
        size += block.entries
    for i in range(size):
        is_valid[i] = (joint_counts[i] >= min_joint) & (other_ids[i] != word_id) & (other_ids[i] <= max_word_id)
    cdef size_t output_count = compress_indices(width, is_valid, size, indices)
    for i in range(output_count if output_count < size else 0):
        other_ids[i], joint_counts[i] = other_ids[indices[i]], joint_counts[indices[i]]
    return output_count


cdef inline size_t score_chunk(
    Width width, PairReader* reader, const PairTable* resource, Measure measure, double min_joint, uint32_t* other_ids,
    double* scores,
) noexcept nogil:
    """Read a chunk from `reader`, write each pair's association to `scores`, and return the pair count."""
    cdef double joint_counts[CHUNK_PAIRS]
    cdef double other_margins[CHUNK_PAIRS]
    cdef double margin = resource.margins[reader.word_id]
    cdef size_t size = read_chunk(width, reader, min_joint, other_ids, joint_counts)
    if resource.log_margins:
        score_pairs_by_logs(resource, margin, other_ids, joint_counts, size, scores)
    else:
        read_margins(resource, other_ids, size, other_margins)
        score_pairs_by_counts(width, measure, joint_counts, margin, other_margins, resource.total, size, scores)
    return size


cdef inline void read_margins(
    const PairTable* resource, const uint32_t* other_ids, size_t n, double* other_margins
) noexcept nogil:
    cdef const uint64_t* margins = resource.other_margins
    cdef size_t i
    for i in range(n):
        other_margins[i] = <int64_t>margins[other_ids[i]]


cdef inline void score_pairs_by_counts(
    Width width, Measure measure, double* joint_counts, double margin, double* other_margins, double total, size_t n,
    double* scores,
) noexcept nogil:
    """Score `n` pairs. The arrays are padded to a multiple of 8, which is faster than a scalar remainder loop."""
    cdef double cue_margins[CHUNK_PAIRS]
    cdef size_t i, padded_count = (n + 7) // 8 * 8
    for i in range(n, padded_count):
        joint_counts[i] = other_margins[i] = 1
    for i in range(padded_count):
        cue_margins[i] = margin
    score_tables(width, measure, joint_counts, cue_margins, other_margins, total, padded_count, scores)


cdef inline void score_pairs_by_logs(
    const PairTable* resource, double margin, const uint32_t* other_ids, const double* joint_counts, size_t n,
    double* scores,
) noexcept nogil:
    """Compute the NPMI of `n` pairs from precomputed logarithms."""
    cdef double log_joint_counts[CHUNK_PAIRS]
    cdef double log_other_margins[CHUNK_PAIRS]
    cdef const double* log_margins = resource.log_margins
    cdef double log_total = compute_log(resource.total)
    cdef double log_inverse_probability = log_total - compute_log(margin), raw_pmi
    cdef double rounding_offset = ROUNDING_OFFSET
    cdef int32_t clamped_counts[CHUNK_PAIRS]
    cdef int32_t max_count = 0
    cdef size_t i
    for i in range(n):
        clamped_counts[i] = <int32_t>min(joint_counts[i], <double>(LOG_TABLE_SIZE - 1))
        max_count = max(max_count, clamped_counts[i])
    for i in range(n):
        log_joint_counts[i], log_other_margins[i] = LOG_TABLE[clamped_counts[i]], log_margins[other_ids[i]]
    for i in range(n if max_count == LOG_TABLE_SIZE - 1 else 0):
        log_joint_counts[i] = compute_log(joint_counts[i])
    for i in range(n):
        raw_pmi = (
            log_inverse_probability + (log_joint_counts[i] - log_other_margins[i]) + rounding_offset - rounding_offset
        )
        scores[i] = normalize_pmi(raw_pmi, log_total - log_joint_counts[i])


cdef inline double clip_association(double value) noexcept nogil:
    """Return `value`, or 0 if it is negative, NaN or at least MAX_VALUE."""
    return value if (value > 0) & (value < MAX_VALUE) else 0
