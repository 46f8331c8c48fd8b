"""The identifier that binds a sidecar to the vocabulary of its model."""

from collections.abc import Buffer

from zlib_ng.zlib_ng import crc32


def compute_vocabulary_id(spellings: Buffer, offsets: Buffer) -> str:
    """Return the CRC-32 of the concatenated `spellings` followed by that of their `offsets`, in hexadecimal."""
    return f"{crc32(spellings):08x}{crc32(offsets):08x}"
