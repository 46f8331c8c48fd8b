"""Opens files, pipes and tar archives as decompressed byte streams."""

import io
import sys
import tarfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path, PurePosixPath
from typing import IO, Any

from multicue.corpus.compression import open_decompressed
from multicue.corpus.errors import NotProseError, make_corruption_error
from multicue.errors import InputError

BUFFER_SIZE = 1 << 16  # A chunk of this size stays in the CPU cache through every stage.
STDIN = Path("-")

_PEEK_SIZE = 4096


class MissingTableError(NotProseError):
    """A Leipzig download lacks a required table."""


class CountingReader(io.RawIOBase):
    """Counts the bytes read from `file`, which may be a pipe that does not support `tell`."""

    def __init__(self, file: Any) -> None:
        self._file = file
        self.byte_count = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        size: int = self._file.readinto(buffer)
        self.byte_count += size
        return size


class _CorruptionCheckingReader(CountingReader):
    """Converts the exceptions of a decompressor or an archive member to InputError."""

    def readinto(self, buffer: Any) -> int:
        try:
            return super().readinto(buffer)
        except InputError:
            raise
        except Exception as error:  # The compression libraries have no common exception class.
            raise make_corruption_error(error) from error


@contextmanager
def open_stream(path: Path) -> Iterator[tuple[io.BufferedReader, CountingReader]]:
    """Yield the decompressed stream of `path` and the counter of its raw bytes.

    The stream's `peek` returns a full buffer even if `path` is a pipe.
    """
    if path == STDIN and (not hasattr(sys.stdin, "buffer") or sys.stdin.closed):
        raise InputError("the stream is closed")
    with nullcontext(sys.stdin.buffer) if path == STDIN else path.open("rb") as file:
        counter = CountingReader(file)
        stream: io.BufferedReader = io.BufferedReader(counter, _PEEK_SIZE)
        decompressed_stream = open_decompressed(stream, path)
        yield stream if decompressed_stream is None else _wrap_stream(decompressed_stream), counter


def _wrap_stream(file: IO[bytes] | None) -> io.BufferedReader:
    return io.BufferedReader(_CorruptionCheckingReader(file), _PEEK_SIZE)


def is_tar(stream: io.BufferedReader) -> bool:
    return stream.peek()[257:263] in (b"ustar\0", b"ustar ")


def iter_tar_members(stream: io.BufferedReader) -> Iterator[tuple[PurePosixPath, io.BufferedReader]]:
    """Yield the path and content of each regular, non-hidden file in the tar archive `stream`."""
    try:
        with tarfile.open(fileobj=stream, mode="r|") as archive:
            for member in archive:
                if member.isfile() and not (path := PurePosixPath(member.name)).name.startswith("."):
                    yield path, _wrap_stream(archive.extractfile(member))
    except tarfile.TarError as error:
        raise make_corruption_error(error) from error
    for _ in read_chunks(stream):  # The decompressor verifies the checksum at end of file.
        pass


def read_chunks(stream: IO[bytes]) -> Iterator[bytes]:
    return iter(lambda: stream.read(BUFFER_SIZE), b"")


def encode_chunks(text: str) -> Iterator[bytes]:
    return (text[start : start + BUFFER_SIZE].encode() for start in range(0, len(text), BUFFER_SIZE))
