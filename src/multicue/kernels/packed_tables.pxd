# Readers for the bit-packed count tables that store pairs and n-grams, in indexes and in spill files.
#
# A table has one row per first word. A row lists (key, count) in key order, where a key is the `width` ids that follow.
# An empty row takes no bytes. The layout of any other row is
#
#     uint32 entries
#     for each block but the first:   uint32 first key[width], uint32 offset from the row's start
#     for each block of 32 entries:   uint8 bits[width + 1], then records whose fields have those bit widths
#
# A record's first id is stored relative to that of its block's first key (frame-of-reference coding). The bytes are
# untrusted: an out-of-bounds row or block reads as empty. Callers check ids against their vocabulary size.

from libc.stdint cimport uint8_t, uint32_t, uint64_t

from multicue.kernels.intrinsics cimport load32, load64


cdef enum:
    BLOCK_ENTRIES = 32
    MAX_WIDTH = 4
    MAX_FIELD_BITS = 56  # one unaligned 64-bit load can read any field
    PADDING_BYTES = 8    # padding bytes after the last row, which keep that load in bounds


cdef struct Table:
    const uint8_t* data
    const uint64_t* offsets  # `rows` + 1 byte offsets into `data`
    size_t size              # the size of `data` in bytes, excluding the padding
    uint32_t rows            # the row count
    int width                # the number of ids in a key


cdef struct PackedRow:
    const uint8_t* start
    size_t size       # the size of the row in bytes
    size_t blocks     # the block count; 0 for an empty or malformed row
    uint32_t entries  # the entry count
    int width


cdef struct Block:
    const uint8_t* records
    uint32_t entries                # the entry count; if it is 0, the other fields are invalid
    uint32_t base                   # the value added to the first id of each record
    uint32_t record_bits
    uint32_t shifts[MAX_WIDTH + 1]  # the bit offset of each field within a record
    uint64_t masks[MAX_WIDTH + 1]


cdef inline Table open_table(const uint8_t[::1] data, const uint64_t[::1] offsets, int width) except *:
    """Return a view of `data` and `offsets`. The caller keeps both buffers alive."""
    if data.shape[0] < PADDING_BYTES or offsets.shape[0] < 1 or not 1 <= width <= MAX_WIDTH:
        raise ValueError(
            f"malformed table: expected at least {<int>PADDING_BYTES} data bytes, at least 1 offset and a width"
            f" from 1 to {<int>MAX_WIDTH}, got {data.shape[0]} bytes, {offsets.shape[0]} offsets and width {width}"
        )
    return Table(&data[0], &offsets[0], data.shape[0] - PADDING_BYTES, offsets.shape[0] - 1, width)


cdef inline size_t get_directory_end(size_t blocks, int width) noexcept nogil:
    return 4 + (blocks - 1) * (width + 1) * 4


cdef inline PackedRow open_row(const Table* table, uint32_t word_id) noexcept nogil:
    cdef PackedRow row = PackedRow(table.data, 0, 0, 0, table.width)
    if word_id >= table.rows:
        return row
    cdef uint64_t start = table.offsets[word_id], stop = table.offsets[word_id + 1]
    if start >= stop or stop > table.size:
        return row
    cdef uint32_t entries = load32(table.data + start)
    cdef size_t blocks = (<size_t>entries + BLOCK_ENTRIES - 1) // BLOCK_ENTRIES
    if blocks and get_directory_end(blocks, table.width) <= stop - start:
        return PackedRow(table.data + start, stop - start, blocks, entries, table.width)
    return row


cdef inline void open_block(const PackedRow* row, size_t block_index, Block* block) noexcept nogil:
    cdef const uint8_t* directory_entry = row.start + get_directory_end(block_index, row.width) if block_index else NULL
    cdef size_t offset = (
        load32(directory_entry + 4 * row.width) if block_index else get_directory_end(row.blocks, row.width)
    )
    cdef uint32_t bits, entries = min(<size_t>BLOCK_ENTRIES, row.entries - block_index * BLOCK_ENTRIES)
    cdef int field
    block.entries = block.record_bits = 0
    if offset + row.width + 1 > row.size:
        return
    for field in range(row.width + 1):
        bits = min(row.start[offset + field], <uint8_t>MAX_FIELD_BITS)
        block.shifts[field] = block.record_bits
        block.masks[field] = (<uint64_t>1 << bits) - 1
        block.record_bits += bits
    offset += row.width + 1
    if offset + (entries * block.record_bits + 7) // 8 <= row.size:
        block.records = row.start + offset
        block.base = load32(directory_entry) if block_index else 0
        block.entries = entries


cdef inline uint64_t read_field(const Block* block, uint32_t entry, int field) noexcept nogil:
    """Return one field of a record. Field `width` is the count."""
    cdef uint32_t bit_offset = entry * block.record_bits + block.shifts[field]
    return (load64(block.records + (bit_offset >> 3)) >> (bit_offset & 7)) & block.masks[field]


cdef inline uint32_t read_id(const Block* block, uint32_t entry, int field) noexcept nogil:
    return <uint32_t>read_field(block, entry, field) + (block.base if field == 0 else 0)


cdef inline size_t find_block(const PackedRow* row, const uint32_t* key) noexcept nogil:
    """Return the index of the last block whose first key is at most `key`. `row` must be non-empty."""
    cdef size_t position = 0, span = row.blocks, half_span
    cdef const uint8_t* directory_entry
    cdef bint is_less_or_equal
    cdef int field
    while span > 1:
        half_span = span // 2
        directory_entry = row.start + get_directory_end(position + half_span, row.width)
        is_less_or_equal = True
        for field in range(row.width - 1, -1, -1):
            is_less_or_equal = load32(directory_entry + 4 * field) < <uint64_t>key[field] + is_less_or_equal
        position += half_span * is_less_or_equal
        span -= half_span
    return position


cdef inline uint64_t find_count(const Table* table, uint32_t word_id, const uint32_t* key, int width) noexcept nogil:
    cdef PackedRow row = open_row(table, word_id)
    row.width = width  # equals `table.width`; a constant argument lets the compiler unroll the loops
    if not row.blocks:
        return 0
    cdef Block block
    open_block(&row, find_block(&row, key), &block)
    if not block.entries:
        return 0
    cdef uint32_t position = 0, span = block.entries, half_span
    cdef bint is_less_or_equal
    cdef int field
    while span > 1:
        half_span = span // 2
        is_less_or_equal = True
        for field in range(row.width - 1, -1, -1):
            is_less_or_equal = read_id(&block, position + half_span, field) < <uint64_t>key[field] + is_less_or_equal
        position += half_span * is_less_or_equal
        span -= half_span
    for field in range(row.width):
        if read_id(&block, position, field) != key[field]:
            return 0
    return read_field(&block, position, row.width)


cdef inline size_t read_pairs(
    const PackedRow* row, size_t block_index, uint32_t vocabulary_size, uint64_t min_count, uint32_t* other_ids,
    uint64_t* counts,
) noexcept nogil:
    """Unpack a block into arrays of BLOCK_ENTRIES elements. Return the number of valid pairs reaching `min_count`."""
    cdef Block block
    cdef size_t output_count = 0
    cdef uint32_t entry, other_id, bit_offset = 0
    cdef uint64_t record, count
    open_block(row, block_index, &block)
    cdef uint32_t id_bits = block.shifts[1] if block.entries else 0
    for entry in range(block.entries):
        if block.record_bits <= MAX_FIELD_BITS:  # the common case: one load reads both fields
            record = load64(block.records + (bit_offset >> 3)) >> (bit_offset & 7)
            other_id, count = block.base + (record & block.masks[0]), (record >> id_bits) & block.masks[1]
            bit_offset += block.record_bits
        else:
            other_id, count = read_id(&block, entry, 0), read_field(&block, entry, 1)
        other_ids[output_count], counts[output_count] = other_id, count
        output_count += (other_id < vocabulary_size) & (count >= min_count)
    return output_count


cdef struct Entry:
    uint32_t key[MAX_WIDTH]  # Elements beyond the table's width are 0.
    uint64_t count

cdef struct Cursor:
    # Iterates over one row in key order. `current` is valid after `advance_cursor` returns True.
    PackedRow row
    Block block
    size_t next_block
    uint32_t next_entry
    Entry current


cdef inline bint is_key_less(const Entry& left, const Entry& right) noexcept nogil:
    cdef int field
    for field in range(MAX_WIDTH):
        if left.key[field] != right.key[field]:
            return left.key[field] < right.key[field]
    return False


cdef inline void start_cursor(Cursor* cursor, const Table* table, uint32_t word_id) noexcept nogil:
    cdef int field
    cursor.row = open_row(table, word_id)
    cursor.next_block = cursor.next_entry = cursor.block.entries = 0
    for field in range(MAX_WIDTH):
        cursor.current.key[field] = 0


cdef inline bint advance_cursor(Cursor* cursor) noexcept nogil:
    cdef int field
    while cursor.next_entry == cursor.block.entries:
        if cursor.next_block == cursor.row.blocks:
            return False
        open_block(&cursor.row, cursor.next_block, &cursor.block)
        cursor.next_block += 1
        cursor.next_entry = 0
    for field in range(cursor.row.width):
        cursor.current.key[field] = read_id(&cursor.block, cursor.next_entry, field)
    cursor.current.count = read_field(&cursor.block, cursor.next_entry, cursor.row.width)
    cursor.next_entry += 1
    return True
