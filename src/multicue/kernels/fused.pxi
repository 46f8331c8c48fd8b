# The fused ranker: a small neural network over each pair's counts in every table. methods/fused.py names the pair
# features, and supplies the weights and the word features.

cdef enum:
    HIDDEN_SIZE = 48
    SECOND_ORDER_TABLE_COUNT = 2
    ASSOCIATE_COUNT = 16  # the number of first-order associates per second-order table
    BATCH_SIZE = 32       # the number of candidates in a batch
    VECTOR_SIZE = 8       # the number of features per SIMD vector

    # The offset of each feature group. The first vector describes the lemma, and the second the exact form.
    POOLED_OFFSET = 0  # ln(1 + O) between the two lemmas, for each table
    SECOND_ORDER_OFFSET = POOLED_OFFSET + MAX_TABLES  # ln(1 + second-order score), for each second-order table
    EXACT_OFFSET = VECTOR_SIZE  # ln(1 + O) between the two forms, for each table
    SAME_LEMMA_OFFSET = EXACT_OFFSET + MAX_TABLES
    SAME_PREFIX_OFFSET = SAME_LEMMA_OFFSET + 1  # The feature is 1 if the first four bytes are equal.
    RATIO_OFFSET = 2 * VECTOR_SIZE  # ln((O + 1) / (E + 1)) between the two lemmas, for each table
    PAIR_FEATURE_COUNT = RATIO_OFFSET + MAX_TABLES

    COLUMN_COUNT = 3 * VECTOR_SIZE

FUSED_SHAPE = <int>PAIR_FEATURE_COUNT, <int>HIDDEN_SIZE


cdef struct Network:
    float pair_weights[PAIR_FEATURE_COUNT][HIDDEN_SIZE]
    float output_weights[HIDDEN_SIZE + 1]  # the last element is the bias
    const float* units  # each candidate's HIDDEN_SIZE inputs to the hidden layer, indexed by word id


cdef struct Candidate:
    # The per-word inputs of the pair features, in one record of VECTOR_SIZE floats.
    float relative_margins[MAX_TABLES]  # the lemma's margin divided by N
    float prefix[2]                     # the first four bytes, two per float; 0 for a shorter word


cdef struct SecondOrderTerm:
    # The per-word inputs of a second-order feature.
    uint32_t lemma
    float relative_margin


cdef cppclass FusedScratch:
    # Thread-local counts for one cue and its candidates, reused between queries.
    uint32_t cue_id, cue_lemma
    vector[uint32_t] forms
    float margins[VECTOR_SIZE]  # the marginal count of the cue's lemma in each table
    SparseSet candidates
    # These vectors are indexed by slot in `candidates`. Each count vector has VECTOR_SIZE elements per slot.
    vector[float] pooled_counts, exact_counts
    vector[uint32_t] lemma_slots
    vector[int64_t] keys, sort_buffer


@cython.final
cdef class FusedRows(CountedRows):
    """Rows scored by the network.

    `second_order_tables` holds indices into `tables`. `relative_margins[table, word_id]` is the margin of the word's
    lemma divided by N.
    """

    cdef int second_order_tables[SECOND_ORDER_TABLE_COUNT]
    cdef const float[:, ::1] word_features, cue_weights, candidate_units
    cdef vector[Candidate] candidates
    cdef vector[SecondOrderTerm] terms[SECOND_ORDER_TABLE_COUNT]
    cdef Network network

    def __init__(
        self, Words words not None, list tables, second_order_tables, const float[:, ::1] relative_margins,
        word_features, cue_weights, candidate_units, pair_weights, output_weights, prior,
    ):
        cdef size_t word_id, i
        cdef Text text
        self.set_tables(words, tables)
        self.set_prior(prior)
        self.second_order_tables = second_order_tables
        self.word_features, self.cue_weights, self.candidate_units = word_features, cue_weights, candidate_units
        self.network.pair_weights, self.network.output_weights = pair_weights, output_weights
        self.network.units = &self.candidate_units[0, 0]
        self.candidates.resize(words.size)
        for word_id in range(words.size):
            for i in range(MAX_TABLES):
                self.candidates[word_id].relative_margins[i] = relative_margins[i, word_id]
            text = words.get_spelling(word_id)
            for i in range(2 if text.size >= 4 else 0):
                self.candidates[word_id].prefix[i] = 1 + 256 * text.start[2 * i] + text.start[2 * i + 1]
            for i in range(SECOND_ORDER_TABLE_COUNT):
                self.terms[i].push_back(
                    SecondOrderTerm(words.get_lemma(word_id), relative_margins[self.second_order_tables[i], word_id])
                )

    def compute_pair_features(self, uint32_t cue_id):
        """Return the cue's candidates and the features of each pair, for training."""
        import numpy as np

        cdef FusedScratch* scratch = get_thread_local[FusedScratch]()
        cdef size_t start
        self.words.decode_word(cue_id)  # raises IndexError for an invalid id
        self.count_pairs(cue_id, scratch)
        size = scratch.candidates.size
        features = np.empty((size + BATCH_SIZE, COLUMN_COUNT), np.float32)
        cdef float[:, ::1] out = features
        for start in range(0, size, BATCH_SIZE):
            dispatch_simd(compute_features, scratch, self.candidates.data(), start, &out[start, 0])
        candidate_ids = np.frombuffer((<char*>&scratch.candidates.word_ids[1])[:4 * size], np.uint32)
        return candidate_ids, features[:size, :PAIR_FEATURE_COUNT]

    cdef int fill_row(self, uint32_t cue_id, bint offensive, Row* row) except -1 nogil:
        cdef FusedScratch* scratch = get_thread_local[FusedScratch]()
        cdef float cue_units[HIDDEN_SIZE]
        cdef size_t i, unit
        memset(cue_units, 0, sizeof(cue_units))
        for i in range(<size_t>self.cue_weights.shape[0]):
            for unit in range(HIDDEN_SIZE):
                cue_units[unit] += self.word_features[cue_id, i] * self.cue_weights[i, unit]
        self.count_pairs(cue_id, scratch)
        row.size = 0
        reserve_entries(row, scratch.candidates.size + 2 * BATCH_SIZE)
        row.size = scratch.candidates.size
        memcpy(row.word_ids, &scratch.candidates.word_ids[1], 4 * row.size)
        memset(row.word_ids + row.size, 0, 4 * 2 * BATCH_SIZE)
        dispatch_simd(score_pairs, scratch, self.candidates.data(), &self.network, cue_units, row)
        return 0

    cdef int count_pairs(self, uint32_t cue_id, FusedScratch* scratch) except -1 nogil:
        """Accumulate the counts of the words that co-occur with any form of `cue_id`, and of their lemmas."""
        cdef size_t sizes[MAX_TABLES]
        cdef size_t i
        cdef double margin
        cdef int table
        scratch.cue_id, scratch.cue_lemma = cue_id, self.words.get_lemma(cue_id)
        reset_sparse_set(&scratch.candidates, self.words.size)
        self.words.list_forms(cue_id, True, scratch.forms)
        self.prefetch_rows(scratch.forms)
        scratch.pooled_counts.clear()
        scratch.exact_counts.clear()
        scratch.lemma_slots.assign(1, 0)
        memset(scratch.margins, 0, sizeof(scratch.margins))
        for table in range(MAX_TABLES):
            margin = 0
            for i in range(scratch.forms.size() if self.resources[table].table.rows else 0):
                self.count_row(table, scratch.forms[i], scratch)
                margin += self.resources[table].margins[scratch.forms[i]]
            self.insert_lemmas(scratch)
            scratch.margins[table], sizes[table] = margin, scratch.candidates.size
        dispatch_simd(pool_counts, scratch)
        for i in range(SECOND_ORDER_TABLE_COUNT):
            self.add_second_order_feature(i, sizes[self.second_order_tables[i]], scratch)
        return 0

    cdef int count_row(self, int table, uint32_t form_id, FusedScratch* scratch) except -1 nogil:
        cdef PairReader reader
        cdef uint32_t other_ids[CHUNK_PAIRS]
        cdef double joint_counts[CHUNK_PAIRS]
        cdef uint32_t* slots = scratch.candidates.slots.data()
        cdef uint32_t* word_ids = scratch.candidates.word_ids.data()
        cdef size_t i, length, size = scratch.candidates.size
        self.open_reader(table, form_id, &reader)
        while has_next_block(&reader):
            length = dispatch_simd_count(read_chunk, &reader, 1.0, other_ids, joint_counts)
            for i in range(length):
                other_ids[i] = insert_word(slots, word_ids, &size, other_ids[i])
            resize_counts(scratch, size)
            add_counts(&scratch.pooled_counts[table], other_ids, joint_counts, length)
            add_counts(
                &scratch.exact_counts[table], other_ids, joint_counts, length if form_id == scratch.cue_id else 0
            )
        return 0

    cdef int insert_lemmas(self, FusedScratch* scratch) except -1 nogil:
        cdef uint32_t* slots = scratch.candidates.slots.data()
        cdef uint32_t* word_ids = scratch.candidates.word_ids.data()
        cdef size_t slot, first_slot = scratch.lemma_slots.size()
        cdef size_t form_count = scratch.candidates.size, size = form_count
        scratch.lemma_slots.resize(form_count + 1)
        cdef uint32_t* lemma_slots = scratch.lemma_slots.data()
        for slot in range(first_slot, form_count + 1):
            lemma_slots[slot] = self.words.get_lemma(word_ids[slot])
        for slot in range(first_slot, form_count + 1):
            lemma_slots[slot] = insert_word(slots, word_ids, &size, lemma_slots[slot])
        resize_counts(scratch, size)
        for slot in range(form_count + 1, size + 1):
            scratch.lemma_slots.push_back(slot)
        return 0

    cdef int add_second_order_feature(
        self, int table_index, size_t candidate_count, FusedScratch* scratch
    ) except -1 nogil:
        """Score each lemma by second-order co-occurrence: synonyms rarely co-occur, but have common associates.

        Only the first `candidate_count` candidates have counts in the table.
        """
        cdef int table = self.second_order_tables[table_index]
        cdef const SecondOrderTerm* terms = self.terms[table_index].data()
        cdef size_t i, rank, size = 0
        cdef uint32_t lemma
        cdef float joint_count
        grow(scratch.keys, candidate_count + 1)
        grow(scratch.sort_buffer, candidate_count)
        for i in range(1, candidate_count + 1):
            joint_count, lemma = scratch.pooled_counts[VECTOR_SIZE * i + table], scratch.candidates.word_ids[i]
            scratch.keys[size] = make_key(
                compute_count_ratio(joint_count, scratch.margins[table] * terms[lemma].relative_margin), lemma
            )
            size += (joint_count > 0) & (scratch.lemma_slots[i] == i) & (lemma != scratch.cue_lemma)
        partial_sort(scratch.keys.data(), size, ASSOCIATE_COUNT, scratch.sort_buffer.data())
        size = min(size, <size_t>ASSOCIATE_COUNT)
        for rank in range(size):
            prefetch_row(&self.resources[table], get_key_word_id(scratch.keys[rank]))
        for rank in range(size):
            self.add_associate(table_index, get_key_word_id(scratch.keys[rank]), <float>4 / (rank + 4), scratch)
        return 0

    cdef int add_associate(
        self, int table_index, uint32_t associate_id, float weight, FusedScratch* scratch
    ) except -1 nogil:
        cdef PairReader reader
        cdef float margin = self.resources[self.second_order_tables[table_index]].margins[associate_id]
        self.open_reader(self.second_order_tables[table_index], associate_id, &reader)
        while has_next_block(&reader):
            dispatch_simd(
                add_second_order_scores, &reader, self.terms[table_index].data(), margin, weight,
                scratch.candidates.slots.data(), &scratch.pooled_counts[SECOND_ORDER_OFFSET + table_index],
            )
        return 0


cdef inline int resize_counts(FusedScratch* scratch, size_t size) except -1 nogil:
    scratch.candidates.size = size
    grow(scratch.pooled_counts, VECTOR_SIZE * (1 + size))
    grow(scratch.exact_counts, VECTOR_SIZE * (1 + size))
    return 0


cdef inline void add_counts(float* column, const uint32_t* slots, const double* counts, size_t n) noexcept nogil:
    cdef size_t i
    for i in range(n):
        column[VECTOR_SIZE * <size_t>slots[i]] += <float>counts[i]


cdef inline void pool_counts(Width width, FusedScratch* scratch) noexcept nogil:
    """Add each inflected form's counts to its lemma's."""
    cdef float* counts = scratch.pooled_counts.data()
    cdef float pooled_sum[VECTOR_SIZE]
    cdef float is_form
    cdef size_t slot, lemma, lane
    for slot in range(1, scratch.candidates.size + 1):
        lemma = scratch.lemma_slots[slot]
        is_form = lemma != slot
        for lane in range(VECTOR_SIZE):
            pooled_sum[lane] = counts[VECTOR_SIZE * lemma + lane] + is_form * counts[VECTOR_SIZE * slot + lane]
        memcpy(counts + VECTOR_SIZE * lemma, pooled_sum, sizeof(pooled_sum))


cdef inline float compute_count_ratio(float joint_count, float expected_count) noexcept nogil:
    return (joint_count + <float>1) / (expected_count + <float>1)


cdef inline void add_second_order_scores(
    Width width, PairReader* reader, const SecondOrderTerm* terms, float margin, float weight, const uint32_t* slots,
    float* column,
) noexcept nogil:
    """For each candidate in the next chunk of an associate's row, add the weighted log count ratio if positive."""
    cdef uint32_t other_ids[CHUNK_PAIRS]
    cdef double joint_counts[CHUNK_PAIRS]
    cdef float scores[CHUNK_PAIRS]
    cdef uint8_t is_positive[CHUNK_PAIRS + LANES]
    cdef uint16_t indices[CHUNK_PAIRS + LANES]
    cdef size_t i, n = read_chunk(width, reader, 1, other_ids, joint_counts)
    for i in range(n):
        scores[i], other_ids[i] = terms[other_ids[i]].relative_margin, slots[terms[other_ids[i]].lemma]
    for i in range(n):
        scores[i] = approximate_log(compute_count_ratio(joint_counts[i], margin * scores[i])) * weight
        is_positive[i] = (scores[i] > 0) & (other_ids[i] != 0)
    for i in range(compress_indices(width, is_positive, n, indices)):
        column[VECTOR_SIZE * <size_t>other_ids[indices[i]]] += scores[indices[i]]


cdef inline void compute_features(
    Width width, const FusedScratch* scratch, const Candidate* word_records, size_t start, float* features
) noexcept nogil:
    """Write COLUMN_COUNT features per candidate of a batch. Padding rows use the features of slot 0."""
    cdef const uint32_t* word_ids = scratch.candidates.word_ids.data()
    cdef const uint32_t* lemma_slots = scratch.lemma_slots.data()
    cdef const float* pooled_counts = scratch.pooled_counts.data()
    cdef const float* exact_counts = scratch.exact_counts.data()
    cdef uint64_t cue_prefix = load64(word_records[scratch.cue_id].prefix)
    cdef const Candidate* candidate
    cdef float raw_features[BATCH_SIZE * COLUMN_COUNT]
    cdef float match_flags[BATCH_SIZE][2]
    cdef float record[VECTOR_SIZE]
    cdef size_t i, lane, slot, cue_lemma = scratch.candidates.slots[scratch.cue_lemma]
    for i in range(BATCH_SIZE):
        slot = start + i + 1 if start + i < scratch.candidates.size else 0
        candidate = &word_records[word_ids[slot]]
        memcpy(
            &raw_features[COLUMN_COUNT * i + POOLED_OFFSET], pooled_counts + VECTOR_SIZE * <size_t>lemma_slots[slot],
            sizeof(record),
        )
        memcpy(&raw_features[COLUMN_COUNT * i + EXACT_OFFSET], exact_counts + VECTOR_SIZE * slot, sizeof(record))
        memcpy(record, candidate, sizeof(record))
        for lane in range(VECTOR_SIZE):
            raw_features[COLUMN_COUNT * i + RATIO_OFFSET + lane] = scratch.margins[lane] * record[lane]
        match_flags[i][0] = lemma_slots[slot] == cue_lemma
        match_flags[i][1] = (load64(candidate.prefix) == cue_prefix) & (cue_prefix != 0)
    for i in range(BATCH_SIZE * COLUMN_COUNT):
        features[i] = approximate_log(raw_features[i] + <float>1)
    for i in range(BATCH_SIZE):
        for lane in range(VECTOR_SIZE):
            record[lane] = (
                features[COLUMN_COUNT * i + POOLED_OFFSET + lane] - features[COLUMN_COUNT * i + RATIO_OFFSET + lane]
            )
        memcpy(features + COLUMN_COUNT * i + <size_t>RATIO_OFFSET, record, sizeof(record))
        memcpy(features + COLUMN_COUNT * i + <size_t>SAME_LEMMA_OFFSET, match_flags[i], sizeof(match_flags[i]))


cdef inline void score_pairs(
    Width width, const FusedScratch* scratch, const Candidate* word_records, const Network* network,
    const float* cue_units, Row* row,
) noexcept nogil:
    cdef float features[BATCH_SIZE * COLUMN_COUNT]
    cdef size_t start = 0
    while start < row.size:
        compute_features(width, scratch, word_records, start, features)
        run_network(width, network, word_records, cue_units, row.word_ids + start, features, row.values + start)
        start += BATCH_SIZE


cdef inline void run_network(
    Width width, const Network* network, const Candidate* word_records, const float* cue_units,
    const uint32_t* word_ids, const float* features, double* values,
) noexcept nogil:
    """Score a batch. SIMD lanes span the hidden units, and the candidate loop is unrolled to fill the registers."""
    cdef size_t unroll_count = 4 if width == AVX512 else 2 if width == AVX2 else 1
    cdef float activations[4][HIDDEN_SIZE]
    cdef float sums[2][BATCH_SIZE * 16]
    cdef uint32_t nonzero_bits[COLUMN_COUNT]
    cdef uint8_t active_features[COLUMN_COUNT]
    cdef size_t i, j, unit, feature, first_index, active_count = 0
    cdef float value
    # Most candidates co-occur with the cue in only one or two tables, so skip features that are 0 in the whole batch.
    memset(nonzero_bits, 0, sizeof(nonzero_bits))
    for i in range(BATCH_SIZE):
        for feature in range(COLUMN_COUNT):
            nonzero_bits[feature] |= load32(features + COLUMN_COUNT * i + feature)
    for feature in range(PAIR_FEATURE_COUNT):
        active_features[active_count] = feature
        active_count += nonzero_bits[feature] != 0

    for i in range(BATCH_SIZE // unroll_count):
        first_index = i * unroll_count
        for j in range(unroll_count):
            prefetch_word(network, word_records, word_ids[first_index + j + BATCH_SIZE])
            for unit in range(HIDDEN_SIZE):
                activations[j][unit] = (
                    cue_units[unit] + network.units[HIDDEN_SIZE * <size_t>word_ids[first_index + j] + unit]
                )
        for feature in range(active_count):
            for j in range(unroll_count):
                value = features[COLUMN_COUNT * (first_index + j) + active_features[feature]]
                for unit in range(HIDDEN_SIZE):
                    activations[j][unit] += network.pair_weights[active_features[feature]][unit] * value
        for j in range(unroll_count):
            for unit in range(HIDDEN_SIZE):
                activations[j][unit] = network.output_weights[unit] * max(activations[j][unit], <float>0)
            for unit in range(16):
                sums[0][16 * (first_index + j) + unit] = (
                    activations[j][unit] + activations[j][16 + unit] + activations[j][32 + unit]
                )
    add_adjacent_pairs(sums[0], sums[1], 8 * BATCH_SIZE)
    add_adjacent_pairs(sums[1], sums[0], 4 * BATCH_SIZE)
    add_adjacent_pairs(sums[0], sums[1], 2 * BATCH_SIZE)
    add_adjacent_pairs(sums[1], sums[0], BATCH_SIZE)
    for i in range(BATCH_SIZE):  # squareplus activation, so that every candidate has a positive value
        value = sums[0][i] + network.output_weights[<int>HIDDEN_SIZE]
        values[i] = clip_association(<float>((value + sqrtf(value * value + <float>0.25)) * <float>0.5))


cdef inline void prefetch_word(const Network* network, const Candidate* word_records, size_t word_id) noexcept nogil:
    cdef size_t cache_line
    prefetch(word_records + word_id)
    for cache_line in range(HIDDEN_SIZE // 16):
        prefetch(network.units + HIDDEN_SIZE * word_id + 16 * cache_line)


cdef inline void add_adjacent_pairs(const float* pairs, float* sums, size_t n) noexcept nogil:
    cdef size_t i
    for i in range(n):
        sums[i] = pairs[2 * i] + pairs[2 * i + 1]
