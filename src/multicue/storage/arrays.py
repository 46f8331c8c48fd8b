"""Memory-mapped arrays whose blocks are verified against their checksums on first read."""

import mmap
from collections.abc import Sequence

from zlib_ng.zlib_ng import crc32

from multicue.errors import FormatError

BLOCK_BITS = 14
SINGLE_BLOCK_BITS = 62  # Makes the whole array one block, with one checksum.
MAX_RESIDENT_BYTES = 16 << 20  # Limit on resident pages during `Array.verify`.


class Array:
    """A lazily verified byte array. `padded_bytes` holds its `size` bytes and the alignment padding.

    `checked` has a flag for each verified block. Kernels test it, and call `read_range` to verify the other blocks.
    """

    def __init__(
        self, padded_bytes: memoryview, size: int, checksums: Sequence[int], block_bits: int, error_prefix: str
    ) -> None:
        self.unchecked = padded_bytes[:size]
        self.block_bits = block_bits
        self.checked = bytearray(len(checksums))
        self._padded_bytes, self._checksums, self._error_prefix = padded_bytes, checksums, error_prefix

    @classmethod
    def from_bytes(cls, content: bytes) -> Array:
        array = cls(memoryview(content), len(content), [0], SINGLE_BLOCK_BITS, "")
        array.checked[0] = True
        return array

    def read_range(self, start: int = 0, stop: int | None = None) -> memoryview:
        """Return the bytes from `start` to `stop`. Raise FormatError if a block in that range fails its checksum."""
        stop = len(self.unchecked) if stop is None else stop
        block_index, last_block_index = start >> self.block_bits, (stop - 1) >> self.block_bits
        while (block_index := self.checked.find(False, block_index, last_block_index + 1)) >= 0:
            self._check_block(
                block_index,
                crc32(self._padded_bytes[block_index << self.block_bits : (block_index + 1) << self.block_bits]),
            )
        return self.unchecked[start:stop]

    def verify(self) -> None:
        """Verify every block again, releasing pages to bound resident memory."""
        for block_index in range(len(self.checked)):
            checksum, stop = 0, min((block_index + 1) << self.block_bits, len(self._padded_bytes))
            for start in range(block_index << self.block_bits, stop, MAX_RESIDENT_BYTES):
                if start and not start % MAX_RESIDENT_BYTES:
                    release_pages(self._padded_bytes)
                checksum = crc32(self._padded_bytes[start : min(start + MAX_RESIDENT_BYTES, stop)], checksum)
            self._check_block(block_index, checksum)

    def _check_block(self, block_index: int, checksum: int) -> None:
        if checksum != self._checksums[block_index]:
            raise make_checksum_error(self._error_prefix, self._checksums[block_index], checksum)
        self.checked[block_index] = True


def make_checksum_error(description: str, expected: int, actual: int) -> FormatError:
    return FormatError(f"{description} fails its checksum: expected CRC-32 {expected:08x}, got {actual:08x}")


def release_pages(view: memoryview) -> None:
    """Release the resident pages of the whole mapping behind `view`. A later read faults them in again."""
    if isinstance(view.obj, mmap.mmap) and hasattr(mmap, "MADV_DONTNEED"):
        view.obj.madvise(mmap.MADV_DONTNEED)
