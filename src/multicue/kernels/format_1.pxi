# Converts the rows of a format 1 model. A format 1 entry has 16 bits: a delta from the previous id (11 bits) and a code
# (5 bits). Code 0 has no value, and its delta is in units of 2,048, to encode a long gap.

def convert_rows(const uint16_t[::1] entries, const uint64_t[::1] offsets):
    """Return the rows as segments, with their codes unchanged, and the offset of each row."""
    cdef SegmentWriter writer
    cdef vector[uint16_t] rows
    cdef vector[uint64_t] starts = [0]
    cdef size_t cue_id, i, code, word_id, vocabulary_size = offsets.shape[0] - 1
    with nogil:
        rows.reserve(entries.shape[0] * 3 // 2)
        for cue_id in range(vocabulary_size):
            writer.entries.clear()
            word_id = 0
            for i in range(offsets[cue_id], min(offsets[cue_id + 1], <uint64_t>entries.shape[0])):
                code = entries[i] % 32
                word_id += entries[i] // 32 * (1 if code else 2048)
                if code and word_id < vocabulary_size:
                    writer.entries.push_back(make_entry_key(word_id, code, False))
            write_segments(&writer, 0, rows)
            starts.push_back(rows.size())
    return (<char*>rows.data())[:2 * rows.size()], (<char*>starts.data())[:8 * starts.size()]
