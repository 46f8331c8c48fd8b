# The layout of a model's row: impact-ordered segments, sorted by page. A segment is a sequence of 16-bit units:
#
#     page, single_count, group_count       the top bit of page marks entries that are used only with `offensive`
#     uint8 codes[single_count + group_count], padded to a whole unit
#     offsets[single_count + 8 * group_count]
#
# An entry's word id is its page's first id plus its offset, and its value is the row's scale times codebook[code]. A
# single entry has its own code, and a group of eight has one common code. Both are sorted by descending code.

cdef enum:
    GROUP_SIZE = 8
    SEGMENT_HEADER_UNITS = 3
    OFFENSIVE_FLAG = 0x8000


cdef struct Segment:
    const uint8_t* codes
    const uint16_t* offsets
    uint32_t single_count
    uint32_t group_count
    uint32_t page


cdef struct SegmentCursor:
    # The unread range of a row.
    const uint16_t* next
    const uint16_t* end


cdef inline size_t count_segment_units(size_t single_count, size_t group_count) noexcept nogil:
    return SEGMENT_HEADER_UNITS + (single_count + group_count + 1) // 2 + single_count + GROUP_SIZE * group_count


cdef inline size_t count_segment_entries(const Segment* segment) noexcept nogil:
    return segment.single_count + GROUP_SIZE * segment.group_count


cdef inline bint read_next_segment(
    SegmentCursor* row, uint32_t max_page, bint offensive, Segment* segment
) noexcept nogil:
    """Read the next segment. Return False if there is none, it is beyond `max_page`, or it overruns the row."""
    cdef const uint16_t* header
    while row.end - row.next >= SEGMENT_HEADER_UNITS:
        header = row.next
        segment.page, segment.single_count, segment.group_count = header[0] % OFFENSIVE_FLAG, header[1], header[2]
        if (
            segment.page > max_page
            or count_segment_units(segment.single_count, segment.group_count) > <size_t>(row.end - header)
        ):
            break
        row.next += count_segment_units(segment.single_count, segment.group_count)
        segment.codes = <const uint8_t*>(header + <size_t>SEGMENT_HEADER_UNITS)
        segment.offsets = row.next - count_segment_entries(segment)
        if offensive or header[0] < OFFENSIVE_FLAG:
            return True
    return False


cdef inline int64_t make_entry_key(uint32_t word_id, uint8_t code, bint offensive) noexcept nogil:
    """Return a sort key. Descending key order is the storage order of the entries."""
    cdef uint64_t section = word_id // PAGE_SIZE * 2 + offensive
    return ~(section << 24 | <uint64_t>(CODE_COUNT - 1 - code) << 16 | word_id % PAGE_SIZE)


cdef inline uint32_t get_entry_section(int64_t key) noexcept nogil:
    return ~key >> 24


cdef inline uint8_t get_entry_code(int64_t key) noexcept nogil:
    return key >> 16


cdef cppclass SegmentWriter:
    vector[int64_t] entries, sort_buffer  # one row's sort keys, from `make_entry_key`
    vector[uint16_t] offsets[2]           # one segment's offsets: [0] for single entries, [1] for groups
    vector[uint8_t] codes[2]


cdef int write_segments(SegmentWriter* writer, int max_code_range, vector[uint16_t]& out) except -1 nogil:
    """Append a row to `out`. Eight entries form a group if their code range is at most `max_code_range`."""
    cdef int64_t* entries = writer.entries.data()
    cdef size_t i, start = 0, stop, length, n = writer.entries.size()
    cdef uint32_t section, total
    cdef int is_grouped
    grow(writer.sort_buffer, n)
    partial_sort(entries, n, n, writer.sort_buffer.data())
    while start < n:
        section, stop = get_entry_section(entries[start]), start
        while stop < n and get_entry_section(entries[stop]) == section:
            stop += 1
        for is_grouped in range(2):
            writer.offsets[is_grouped].clear()
            writer.codes[is_grouped].clear()
        while start < stop:
            is_grouped = (
                start + GROUP_SIZE <= stop
                and get_entry_code(entries[start]) - get_entry_code(entries[start + GROUP_SIZE - 1]) <= max_code_range
            )
            length, total = GROUP_SIZE if is_grouped else 1, 0
            for i in range(start, start + length):
                writer.offsets[is_grouped].push_back(~entries[i])
                total += get_entry_code(entries[i])
            writer.codes[is_grouped].push_back((total + GROUP_SIZE // 2) // GROUP_SIZE if is_grouped else total)
            start += length
        append_segment(writer, section // 2 + section % 2 * OFFENSIVE_FLAG, out)
    return 0


cdef int append_segment(SegmentWriter* writer, uint16_t page, vector[uint16_t]& out) except -1 nogil:
    cdef size_t single_count = writer.codes[0].size(), group_count = writer.codes[1].size(), start = out.size()
    out.resize(start + count_segment_units(single_count, group_count))
    out[start], out[start + 1], out[start + 2] = page, single_count, group_count
    cdef uint8_t* codes = <uint8_t*>&out[start + SEGMENT_HEADER_UNITS]
    cdef uint16_t* offsets = out.data() + out.size() - single_count - GROUP_SIZE * group_count
    cdef int is_grouped
    for is_grouped in range(2):
        codes = copy_n(writer.codes[is_grouped].data(), writer.codes[is_grouped].size(), codes)
        offsets = copy_n(writer.offsets[is_grouped].data(), writer.offsets[is_grouped].size(), offsets)
    return 0
