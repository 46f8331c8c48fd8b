# Top-k selection. Candidates are appended to an unsorted buffer, which is periodically pruned to the top k, raising the
# threshold. Filters are evaluated lazily, on the highest-scoring candidates only.

@cython.final
cdef class FilterBitset:
    """A filter with cached results, so that a scan can skip rejected words 64 at a time."""

    cdef Filter word_filter
    cdef Words words
    # One bit per word. Concurrent updates are a benign race: a lost update causes one repeated test.
    cdef vector[uint64_t] allowed_bits   # A word's bit is cleared once the filter rejects it.
    cdef vector[uint64_t] verified_bits  # A word's bit is set once it has matched the pattern.

    def __cinit__(self, Filter word_filter not None):
        self.word_filter, self.words = word_filter, word_filter.words
        self.allowed_bits.resize(self.words.size // LANES + 1)
        self.verified_bits.resize(0 if word_filter.parts.empty() else self.allowed_bits.size())
        word_filter.fill_bitset(self.allowed_bits.data())

    cdef inline bint is_allowed(self, uint32_t word_id) noexcept nogil:
        if not is_bit_set(self.allowed_bits.data(), word_id):
            return False
        # Without a pattern, `allowed_bits` is exact.
        if self.verified_bits.empty() or is_bit_set(self.verified_bits.data(), word_id):
            return True
        if self.word_filter.is_allowed(word_id):
            self.verified_bits[word_id // LANES] |= <uint64_t>1 << word_id % LANES
            return True
        self.allowed_bits[word_id // LANES] &= ~(<uint64_t>1 << word_id % LANES)
        return False

    cdef inline bint is_eligible(self, uint32_t word_id, const QueryPlan* plan) noexcept nogil:
        cdef size_t i
        if not self.is_allowed(word_id) or (plan.stoplist and self.words.flags[word_id] & plan.stoplist):
            return False
        for i in range(plan.n_input if plan.drop_cues else 0):
            if plan.cues[i].word == word_id:
                return False
        for i in range(plan.n_input if self.word_filter.avoid_cues else 0):
            if self.word_filter.is_cue_variant(word_id, plan.cues[i].word):
                return False
        return True


cdef inline bint is_bit_set(const uint64_t* bits, uint32_t word_id) noexcept nogil:
    return bits[word_id // LANES] >> word_id % LANES & 1


cdef cppclass TopK:
    # Thread-local scratch memory, reused between queries.
    size_t k, size
    bint is_deduplicated          # The flag is false for a shortlist that will be rescored.
    float threshold               # the minimum score of a new candidate
    vector[int64_t] keys, sort_buffer
    vector[uint64_t] seen_groups  # one bit per lemma or word id; all zeros between calls


cdef inline int reset_top_k(TopK* top_k, size_t k, size_t vocabulary_size) except -1 nogil:
    top_k.k, top_k.size, top_k.threshold, top_k.is_deduplicated = min(k, vocabulary_size), 0, -INFINITY, True
    grow(top_k.seen_groups, vocabulary_size // LANES + 1)
    return 0


cdef inline int64_t* reserve_keys(TopK* top_k, size_t count) except NULL nogil:
    """Reserve `count` keys and return a pointer to them. The caller increases `size` by the number that it retains."""
    grow(top_k.keys, top_k.size + count + 1)
    return top_k.keys.data() + top_k.size


cdef inline int prune_top_k_if_full(TopK* top_k, FilterBitset bitset, const QueryPlan* plan) except -1 nogil:
    return prune_top_k(top_k, bitset, plan) if top_k.size >= 2 * top_k.k else 0


cdef int prune_top_k(TopK* top_k, FilterBitset bitset, const QueryPlan* plan) except -1 nogil:
    """Retain the top k eligible candidates, sorted by descending score, and update the threshold."""
    cdef int64_t* keys = top_k.keys.data()
    cdef size_t i, output_count = 0, sorted_count = 0, batch_size
    cdef uint32_t word_id, group_id
    cdef bint by_lemma = top_k.is_deduplicated and bitset.word_filter.one_per_lemma
    grow(top_k.sort_buffer, top_k.size)
    while output_count < top_k.k and sorted_count < top_k.size:
        # `batch_size` exceeds the remaining count, because the filter may reject candidates.
        batch_size = min(top_k.k - output_count + top_k.k // 2 + sorted_count + 4, top_k.size - sorted_count)
        partial_sort(keys + sorted_count, top_k.size - sorted_count, batch_size, top_k.sort_buffer.data())
        for i in range(sorted_count, sorted_count + batch_size):
            prefetch(&bitset.words.spelling_offsets[get_key_word_id(keys[i])])  # `get_spelling` reads this offset.
            prefetch(&bitset.words.lemmas[get_key_word_id(keys[i])])
        for i in range(sorted_count, sorted_count + batch_size):
            word_id = get_key_word_id(keys[i])
            group_id = bitset.words.get_lemma(word_id) if by_lemma else word_id
            if not is_bit_set(top_k.seen_groups.data(), group_id) and bitset.is_eligible(word_id, plan):
                top_k.seen_groups[group_id // LANES] |= <uint64_t>1 << group_id % LANES
                keys[output_count] = keys[i]
                output_count += 1
                if output_count == top_k.k:
                    top_k.threshold = get_key_score(keys[i])
                    break
        # The filter is selective, so apply it before sorting the remaining keys.
        if not sorted_count and not output_count:
            top_k.size = batch_size + filter_keys(keys + batch_size, top_k.size - batch_size, bitset)
        sorted_count += batch_size
    for i in range(output_count):
        word_id = get_key_word_id(keys[i])
        top_k.seen_groups[(bitset.words.get_lemma(word_id) if by_lemma else word_id) // LANES] = 0
    top_k.size = output_count
    return 0


cdef size_t filter_keys(int64_t* keys, size_t n, FilterBitset bitset) noexcept nogil:
    cdef size_t i, output_count = 0
    for i in range(n):
        prefetch(&bitset.words.spelling_offsets[get_key_word_id(keys[min(i + 16, n - 1)])])
        prefetch(bitset.words.get_spelling(get_key_word_id(keys[min(i + 8, n - 1)])).start)
        if bitset.is_allowed(get_key_word_id(keys[i])):
            keys[output_count] = keys[i]
            output_count += 1
    return output_count
