"""Decompresses gzip, bzip2, xz and zstd files, and validates them to the last byte.

A file may contain several concatenated streams. BZ2File and LZMAFile silently stop at the first stream with an
invalid header, so this module iterates over the streams itself.
"""

import bz2
import io
import lzma
from collections.abc import Callable
from pathlib import PurePath
from typing import IO, Any, NamedTuple
lazy from compression import zstd

lazy from xopen import xopen

from multicue.corpus.errors import make_corruption_error

_READ_SIZE = 1 << 16


def _open_gzip(file: IO[bytes]) -> IO[bytes]:
    # xopen selects the fastest gzip library, and each of those rejects trailing data after a stream.
    return xopen(file, "rb", threads=0, format="gz")


def _create_zstd_decompressor() -> Any:
    parameter = zstd.DecompressionParameter.window_log_max  # Corpora are often compressed with --long=31.
    return zstd.ZstdDecompressor(options={parameter: parameter.bounds()[1]})


def _make_opener(create_decompressor: Callable[[], Any]) -> Callable[[IO[bytes]], IO[bytes]]:
    return lambda file: io.BufferedReader(_MultiStreamReader(file, create_decompressor))


class _Codec(NamedTuple):
    magic_numbers: tuple[bytes, ...]
    open_stream: Callable[[IO[bytes]], IO[bytes]]


_CODECS = {
    ".gz": _Codec((b"\x1f\x8b",), _open_gzip),
    ".bz2": _Codec(tuple(b"BZh%d" % level for level in range(1, 10)), _make_opener(bz2.BZ2Decompressor)),
    ".xz": _Codec((b"\xfd7zXZ\0",), _make_opener(lzma.LZMADecompressor)),
    # pzstd output starts with a skippable frame, which has the second magic number.
    ".zst": _Codec((b"\x28\xb5\x2f\xfd", b"P*M\x18"), _make_opener(_create_zstd_decompressor)),
}


def get_uncompressed_name(path: PurePath) -> PurePath:
    """Return the file name of `path` without its compression suffix."""
    return PurePath(path.stem if path.suffix.lower() in _CODECS else path.name)


def open_decompressed(file: io.BufferedReader, path: PurePath) -> IO[bytes] | None:
    """Return a decompressing reader for `file`, or None if it has no known magic number and `path` no known suffix."""
    prefix = file.peek()
    matching_codecs = (codec for codec in _CODECS.values() if prefix.startswith(codec.magic_numbers))
    codec = next(matching_codecs, None) or _CODECS.get(path.suffix.lower())
    if codec and not prefix:
        raise make_corruption_error("expected a compressed stream, got 0 bytes")
    return codec.open_stream(file) if codec else None


class _MultiStreamReader(io.RawIOBase):
    """Reads concatenated streams. Only zero padding or another complete stream may follow a stream."""

    def __init__(self, file: IO[bytes], create_decompressor: Callable[[], Any]) -> None:
        self._file, self._create_decompressor = file, create_decompressor
        self._decompressor = create_decompressor()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        output = b""
        while not output and (compressed_bytes := self._read_input()) is not None:
            output = self._decompressor.decompress(compressed_bytes, len(buffer))
        buffer[: len(output)] = output
        return len(output)

    def _read_input(self) -> bytes | None:
        """Return the next input for the decompressor, or None at end of file."""
        if self._decompressor is None:
            return None
        if self._decompressor.eof:
            compressed_bytes: bytes = self._decompressor.unused_data.lstrip(b"\0")
            while not compressed_bytes and (chunk := self._file.read(_READ_SIZE)):
                compressed_bytes = chunk.lstrip(b"\0")
            self._decompressor = self._create_decompressor() if compressed_bytes else None
            return compressed_bytes or None
        if not self._decompressor.needs_input:
            return b""
        if compressed_bytes := self._file.read(_READ_SIZE):
            return compressed_bytes
        raise EOFError("unexpected end of file inside a compressed stream")
