# A sparse set (Briggs and Torczon): assigns consecutive slots to distinct word ids, so that per-word data can be stored
# in short, dense arrays. Clearing it takes time proportional to its size.

cdef cppclass SparseSet:
    # Thread-local scratch memory, reused between queries.
    vector[uint32_t] slots     # maps a word id to its 1-based slot, or to 0 if it is absent
    vector[uint32_t] word_ids  # maps a slot to its word id; slot 0 is unused
    size_t size                # the number of occupied slots


cdef int reset_sparse_set(SparseSet* sparse_set, size_t vocabulary_size) except -1 nogil:
    cdef uint32_t* slots = sparse_set.slots.data()
    cdef const uint32_t* word_ids = sparse_set.word_ids.data()
    cdef size_t slot
    for slot in range(1, sparse_set.size + 1):
        slots[word_ids[slot]] = 0
    sparse_set.size = 0
    grow(sparse_set.slots, vocabulary_size)
    grow(sparse_set.word_ids, vocabulary_size + 2)
    return 0


cdef inline uint32_t insert_word(uint32_t* slots, uint32_t* word_ids, size_t* size, uint32_t word_id) noexcept nogil:
    """Insert `word_id` if absent, and return its slot. Branch-free, because membership is unpredictable."""
    cdef uint32_t slot = slots[word_id], is_new = slot == 0
    word_ids[size[0] + 1] = word_id
    size[0] += is_new
    slots[word_id] = slot = slot | size[0] & -is_new
    return slot


cdef int gather_row_values(const Row* row, const SparseSet* word_set, vector[double]& values) except -1 nogil:
    """Set `values`, indexed by slot, to the values of `row` for the members of `word_set`."""
    cdef const uint32_t* slots = word_set.slots.data()
    cdef size_t i
    values.assign(word_set.size + 1, 0)
    cdef double* values_by_slot = values.data()
    for i in range(row.size):
        if slots[row.word_ids[i]]:
            values_by_slot[slots[row.word_ids[i]]] += row.values[i]
    return 0
