"""The file format of indexes, models and sidecars: a header, aligned little-endian arrays, then a JSON manifest."""

import json
import mmap
import struct
from array import array
from collections.abc import Buffer, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, Literal

from zlib_ng.zlib_ng import crc32

from multicue.errors import FormatError
from multicue.storage.arrays import BLOCK_BITS, SINGLE_BLOCK_BITS, Array, make_checksum_error, release_pages
from multicue.utils.atomic import Output
from multicue.utils.paths import StrPath
lazy from multicue.storage.manifest import Manifest
lazy from multicue.storage.migrations.format_1 import migrate_format_1

MAGIC = b"MULTICUE"
FORMAT_VERSION = 2  # The format version of every file kind except a glossary.
MAX_FORMAT_VERSION = 3
ALIGNMENT = 64
BLOCK_BYTES = 1 << BLOCK_BITS
# The header fields are the magic number, format version, manifest CRC-32, manifest offset and file size.
HEADER = struct.Struct("<8sIIQQ32x")

type ItemType = Literal["B", "b", "H", "h", "I", "i", "Q", "f"]


class ContainerWriter:
    """Streams arrays to `file`. `finish` appends `manifest` and writes the header."""

    def __init__(self, file: BinaryIO, version: int = FORMAT_VERSION) -> None:
        self._file, self._version = file, version
        self.manifest: Manifest = {"arrays": {}}
        file.write(bytes(HEADER.size))

    @property
    def size(self) -> int:
        return self._file.tell()

    def add(self, name: str, data: Buffer) -> None:
        self.add_chunks(name, [data])

    def add_chunks(self, name: str, chunks: Iterable[Buffer]) -> None:
        offset, checksums = self.size, array("I")
        size = 0
        for chunk in chunks:
            size = self._write_chunk(chunk, size, checksums)
        self._write_chunk(_make_padding(size), size, checksums)
        checksum_bytes = checksums.tobytes() + _make_padding(4 * len(checksums))
        self._file.write(checksum_bytes)
        self.manifest["arrays"][name] = {"offset": offset, "size": size, "crc32": crc32(checksum_bytes)}

    def finish(self) -> None:
        offset = self.size
        manifest = json.dumps(self.manifest, sort_keys=True, separators=(",", ":")).encode()
        self._file.write(manifest)
        self._file.seek(0)
        self._file.write(HEADER.pack(MAGIC, self._version, crc32(manifest), offset, offset + len(manifest)))

    def _write_chunk(self, chunk: Buffer, size: int, checksums: array[int]) -> int:
        """Append `chunk` to an array of `size` bytes, update `checksums`, and return the new size."""
        remaining_bytes = memoryview(chunk).cast("B") if self._file.write(chunk) else b""
        while remaining_bytes:
            if not size % BLOCK_BYTES:
                checksums.append(0)
            segment, remaining_bytes = (
                remaining_bytes[: BLOCK_BYTES - size % BLOCK_BYTES],
                remaining_bytes[BLOCK_BYTES - size % BLOCK_BYTES :],
            )
            checksums[-1] = crc32(segment, checksums[-1])
            size += len(segment)
        return size


@contextmanager
def write_container(
    output: Output | StrPath, *, durable: bool = True, version: int = FORMAT_VERSION
) -> Iterator[ContainerWriter]:
    """Write a container atomically. A plain path denotes an internal file, such as a spill file, and is overwritten."""
    with (output if isinstance(output, Output) else Output(output, force=True)).open(durable=durable) as file:
        writer = ContainerWriter(file, version)
        yield writer
        writer.finish()


@contextmanager
def write_sidecar(model_path: StrPath, kind: str, vocabulary_id: str) -> Iterator[ContainerWriter]:
    """Write the `kind` sidecar of the model at `model_path`, whose vocabulary has the id `vocabulary_id`."""
    with write_container(_get_sidecar_path(model_path, kind)) as writer:
        writer.manifest["kind"], writer.manifest["for_vocabulary"] = kind, vocabulary_id
        yield writer


class Container:
    """A read-only memory map of a file, which stays mapped while any of its arrays is referenced."""

    def __init__(self, path: StrPath) -> None:
        self.path = Path(path).absolute()
        self.name = str(path)
        try:
            with self.path.open("rb") as file:
                header = file.read(HEADER.size)
                if not header.startswith(MAGIC):
                    raise FormatError(
                        f"{path} is not a multicue index or model: expected the magic number {MAGIC!r}, "
                        f"got {header[: len(MAGIC)]!r}"
                    )
                self._mapping = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        except OSError as error:
            raise FormatError(f"cannot open {path}: {error.strerror}") from error
        self._view = memoryview(self._mapping)
        self.size = len(self._view)

        if len(header) < HEADER.size:
            raise FormatError(f"{path} is truncated: it has {len(header)} of {HEADER.size} header bytes")
        _, self.version, checksum, offset, size = fields = HEADER.unpack(header)
        if self.version > MAX_FORMAT_VERSION:
            raise FormatError(
                f"{path} has format {self.version}, expected at most {MAX_FORMAT_VERSION}: upgrade multicue"
            )
        if self.size < size:
            raise FormatError(f"{path} is truncated: it has {self.size:,} of {size:,} bytes")
        manifest = self._view[offset:]
        if self.size > size:
            raise FormatError(f"{path} is damaged: it has {self.size:,} bytes, expected {size:,}")
        if not (self.version and manifest and HEADER.pack(*fields) == header):
            raise FormatError(
                f"{path} is damaged: its header (format {self.version}, manifest offset {offset:,}) must have a "
                f"nonzero format, an offset below {size:,} and zero padding"
            )
        if (actual_checksum := crc32(manifest)) != checksum:
            raise make_checksum_error(f"{path} is damaged: its manifest", checksum, actual_checksum)
        self.manifest: Manifest = json.loads(bytes(manifest))
        if (self.version > FORMAT_VERSION) != ((kind := self.manifest.get("kind")) == "glossary"):
            raise FormatError(f"{path} is damaged: format {self.version} is not valid for its kind, {kind!r}")
        # The manifest includes every array's checksum, so its checksum identifies the whole content.
        self.content_id = f"{checksum:08x}{size:x}"
        self._open_arrays: dict[str, Array] = {}
        if self.version == 1:
            self._open_arrays.update(migrate_format_1(self.manifest, self.get_array))

    def __contains__(self, name: str) -> bool:
        return name in self.manifest["arrays"]

    def get_array(self, name: str, item_type: ItemType = "B") -> memoryview[Any]:
        """Return the array `name`, with every block verified."""
        return self.open_lazy_array(name).read_range().cast(item_type)

    def open_lazy_array(self, name: str) -> Array:
        """Return the array `name`, whose blocks are verified on first read. Use this for large arrays."""
        return self._open_arrays.get(name) or self._open_arrays.setdefault(name, self._open_array(name))

    def open_sidecar(self, kind: str) -> Container | None:
        """Open this model's sidecar, whose path has the suffix `kind`.

        Return None if that path is absent or holds an unrelated file. Raise FormatError if it holds a sidecar that is
        corrupt, or that has a different kind or vocabulary id.
        """
        path = _get_sidecar_path(self.path, kind)
        if self.manifest["kind"] != "model" or path == self.path or not _has_container_header(path):
            return None
        sidecar = Container(path)
        if "for_vocabulary" not in sidecar.manifest:  # `path` is an index or a model, not a sidecar.
            return None
        if (actual_kind := sidecar.manifest.get("kind")) != kind:
            raise FormatError(f"{path}: sidecar kind must be {kind!r}, not {actual_kind!r}")
        actual_id, expected_id = sidecar.manifest.get("for_vocabulary"), self.manifest["vocabulary"]["id"]
        if actual_id != expected_id:
            raise FormatError(f"{path}: vocabulary id {actual_id} does not match {expected_id} of {self.name}")
        return sidecar

    def verify(self) -> None:
        """Verify every block of every array, including those that are already verified."""
        for name in self.manifest["arrays"]:
            self.open_lazy_array(name).verify()
            release_pages(self._view)

    def prefault(self) -> None:
        for name in self.manifest["arrays"]:
            self.get_array(name)

    def _open_array(self, name: str) -> Array:
        entry = self.manifest["arrays"][name]
        size, end = entry["size"], entry["offset"] + _align_size(entry["size"])
        error_prefix = f"{self.name} is damaged: its array {name!r}"
        if self.version == 1:
            return Array(self._view[entry["offset"] : end], size, [entry["crc32"]], SINGLE_BLOCK_BITS, error_prefix)
        block_count = -(-size // BLOCK_BYTES)
        checksum_bytes = self._view[end : end + _align_size(4 * block_count)]
        if (actual_checksum := crc32(checksum_bytes)) != entry["crc32"]:
            raise make_checksum_error(error_prefix, entry["crc32"], actual_checksum)
        return Array(
            self._view[entry["offset"] : end], size, checksum_bytes.cast("I")[:block_count], BLOCK_BITS, error_prefix
        )


def _has_container_header(path: Path) -> bool:
    """Return True if `path` is a regular file whose magic number or size field identifies it as a container.

    Either field is sufficient, so that a container with a corrupt header is not mistaken for an unrelated file.
    """
    if not path.is_file():
        return False
    try:
        with path.open("rb") as file:
            header, file_size = file.read(HEADER.size), path.stat().st_size
    except OSError as error:
        raise FormatError(f"cannot open {path}: {error.strerror}") from error
    has_magic = header.startswith(MAGIC) and b"\0" in header  # Text that starts with MAGIC has no NUL byte.
    return has_magic or (len(header) == HEADER.size and HEADER.unpack(header)[-1] == file_size)


def _make_padding(size: int) -> bytes:
    return bytes(-size % ALIGNMENT)


def _align_size(size: int) -> int:
    return size + -size % ALIGNMENT


def _get_sidecar_path(model_path: StrPath, kind: str) -> Path:
    return Path(model_path).with_suffix(f".{kind}")
