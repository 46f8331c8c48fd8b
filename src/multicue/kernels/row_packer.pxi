# Static pruning and quantisation: truncates a row to a byte budget, and encodes it as segments.

cdef enum:
    # Doubling MAX_GROUP_CODE_RANGE reduces the size by 3%. Halving it does not improve training accuracy.
    MAX_GROUP_CODE_RANGE = 8
    CODE_TABLE_SIZE = 1 << 16

ROW_CODE_COUNT = <int>CODE_COUNT


@cython.final
cdef class RowPacker:
    """Packs rows. An entry's priority is its value plus `bonuses[word_id]`. Not thread-safe.

    A pruned entry contributes 0, although its value may be close to that of the last retained entry. To compensate,
    retained values are reduced by `floor_fraction` of the mean value of the highest-priority pruned entries.
    """

    cdef const float[::1] bonuses
    cdef double floor_fraction
    cdef float boundaries[CODE_COUNT]  # a value above boundaries[code] has a higher code
    cdef uint8_t initial_codes[CODE_TABLE_SIZE + 1]
    cdef vector[int64_t] priority_keys
    cdef vector[uint16_t] packed_units
    cdef SegmentWriter writer

    def __init__(self, const float[::1] codebook, const float[::1] bonuses, double floor_fraction):
        cdef size_t index, code
        self.bonuses, self.floor_fraction = bonuses, floor_fraction
        for code in range(1, CODE_COUNT):
            self.boundaries[code] = (codebook[code] + codebook[code + 1]) / 2 if code + 1 < CODE_COUNT else INFINITY
        code = 1
        for index in range(CODE_TABLE_SIZE + 1):
            while self.boundaries[code] < index / <float>CODE_TABLE_SIZE:
                code += 1
            self.initial_codes[index] = code

    def pack(self, const uint32_t[::1] word_ids, const double[::1] values, size_t inoffensive_count, size_t max_bytes):
        """Return the row packed in at most `max_bytes`, its scale, and its number of retained entries.

        The entries after the first `inoffensive_count` belong to offensive senses.
        """
        # The initial length assumes 2.25 bytes per entry.
        cdef size_t i, n = min(word_ids.shape[0], values.shape[0]), length = min(n, max_bytes * 4 // 9)
        cdef float scale = 0
        self.priority_keys.resize(n)
        grow(self.writer.sort_buffer, n)
        for i in range(n):
            if word_ids[i] >= self.bonuses.shape[0]:
                raise IndexError(f"word_ids[{i}] must be below {self.bonuses.shape[0]}, got {word_ids[i]}")
            self.priority_keys[i] = make_key(values[i] + self.bonuses[word_ids[i]], i)
        with nogil:
            partial_sort(self.priority_keys.data(), n, min(2 * length + 1, n), self.writer.sort_buffer.data())
            while True:
                scale = self.pack_entries(word_ids, values, inoffensive_count, length)
                if 2 * self.packed_units.size() <= max_bytes:
                    break
                length = min(length - 1, length * max_bytes * 49 // (100 * self.packed_units.size()))
        return (<char*>self.packed_units.data())[:2 * self.packed_units.size()], scale, self.writer.entries.size()

    cdef float pack_entries(
        self, const uint32_t[::1] word_ids, const double[::1] values, size_t inoffensive_count, size_t length
    ) except -1 nogil:
        """Pack the `length` entries of highest priority, and return their scale."""
        cdef size_t i, entry, code, pruned_count = min(self.priority_keys.size() - length, length + 1)
        cdef double floor_value = 0, scale = 0, fraction
        for i in range(length, length + pruned_count):
            floor_value += values[get_key_word_id(self.priority_keys[i])] * self.floor_fraction / pruned_count
        for i in range(length):
            scale = max(scale, values[get_key_word_id(self.priority_keys[i])] - floor_value)
        self.writer.entries.clear()
        for i in range(length):
            entry = get_key_word_id(self.priority_keys[i])
            fraction = (values[entry] - floor_value) / scale
            if 0 < fraction <= 1:
                code = self.initial_codes[<size_t>(fraction * CODE_TABLE_SIZE)]
                while self.boundaries[code] < fraction:
                    code += 1
                self.writer.entries.push_back(make_entry_key(word_ids[entry], code, entry >= inoffensive_count))
        self.packed_units.clear()
        write_segments(&self.writer, MAX_GROUP_CODE_RANGE, self.packed_units)
        return scale
