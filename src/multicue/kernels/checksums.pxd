# Lazy checksum verification: each block of a large array is verified when a kernel first reads it.
#
# The kernels do not import the storage layer. They accept any array object with these members:
#
#     unchecked           a buffer of the array's bytes, unverified
#     checked             a bytearray with one flag per block, nonzero once the block is verified
#     block_bits          log2 of the block size in bytes
#     read_range(start, stop)  verifies the blocks of that byte range and sets their flags, or raises FormatError

from cpython.object cimport PyObject
from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memchr

from multicue.kernels.packed_tables cimport Table


cdef struct ChecksumState:
    const uint8_t* checked  # one flag per block; flags are set and never cleared
    int block_bits
    PyObject* array         # a borrowed reference; the owner of this struct keeps the array alive


cdef inline ChecksumState get_checksum_state(array) except *:
    """Return the verification state of `array`, which must outlive the result."""
    return ChecksumState(<bytearray>array.checked, array.block_bits, <PyObject*>array)


cdef inline int verify_range(const ChecksumState* checksums, uint64_t start, uint64_t stop) except -1 nogil:
    """Raise FormatError if the non-empty, in-bounds byte range from `start` to `stop` fails its checksum."""
    cdef size_t first_block = start >> checksums.block_bits, last_block = (stop - 1) >> checksums.block_bits
    if not checksums.checked[first_block] or (
        last_block > first_block and memchr(checksums.checked + first_block, 0, last_block - first_block + 1)
    ):
        verify_blocks(checksums, start, stop)
    return 0


cdef inline int check_row(const Table* table, const ChecksumState* checksums, uint32_t word_id) except -1 nogil:
    if word_id < table.rows and table.offsets[word_id] < table.offsets[word_id + 1] <= table.size:
        verify_range(checksums, table.offsets[word_id], table.offsets[word_id + 1])
    return 0


cdef inline int verify_blocks(const ChecksumState* checksums, uint64_t start, uint64_t stop) except -1 with gil:
    (<object>checksums.array).read_range(start, stop)
    return 0
