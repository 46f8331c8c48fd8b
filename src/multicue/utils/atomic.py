"""Atomic file output, and the rules for which existing files may be replaced. All writers use this module."""

import os
import stat
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

from multicue.errors import ArgumentError, MulticueError, OutputError
from multicue.utils.arguments import check_boolean
from multicue.utils.paths import StrPath

STANDARD_STREAM = "-"


class OutputKind(NamedTuple):
    """A type of output: its name in messages ("a model"), and a predicate that recognizes an existing file of it."""

    name: str
    is_same_kind: Callable[[Path], bool]
    is_streamable: bool = True


NEW_FILE = OutputKind("a new file", lambda path: False, is_streamable=False)


class Output:
    """An output path. The constructor validates it, so construct it before any slow computation.

    An existing file is replaced only if it is empty, or of the same `kind`, or `force` is set. One of `inputs`,
    where "-" is standard input, and a read-only file are never replaced. "-", a pipe or a device is a stream.
    """

    def __init__(
        self, path: StrPath, kind: OutputKind = NEW_FILE, *, inputs: Iterable[StrPath | None] = (), force: bool = False
    ) -> None:
        if not isinstance(path, str | os.PathLike) or not os.fspath(path) or "\0" in os.fspath(path):
            raise ArgumentError(
                f"the output path must be a non-empty str or PathLike without NUL characters, not {path!r}"
            )
        self.path, self._kind, self._force = path, kind, check_boolean("force", force)
        self._input_ids = set(map(_get_file_id, filter(None, inputs))) - {None}
        with self._report_errors():
            self.target = Path(os.path.realpath(path))
            self.is_stream = self._is_stream()
            self._check_target()

    @contextmanager
    def open(self, *, durable: bool = True) -> Iterator[BinaryIO]:
        """Write a temporary file and rename it to the target on success. Mappings of the old file stay valid."""
        with self._report_errors(), self._open_stream() if self.is_stream else self._open_file(durable) as file:
            yield file

    def _is_stream(self) -> bool:
        if self.path == STANDARD_STREAM:
            return True
        try:
            mode = Path(self.path).stat().st_mode
        except FileNotFoundError:
            return False
        return stat.S_ISFIFO(mode) or stat.S_ISCHR(mode) or _get_descriptor(Path(self.path)) is not None

    def _check_target(self) -> None:
        if self.is_stream and not self._kind.is_streamable:
            raise OutputError(f"cannot write {self.path}: {self._kind.name} must be written to a regular file")
        path = self.path if self.is_stream else self.target
        if _get_file_id(path, "stdout") in self._input_ids:
            raise OutputError(f"{self.path} is also an input: choose another output path")
        if self.is_stream:
            return
        if not self.target.exists():
            self.target.parent.stat()  # Raises if the output directory is missing.
            return
        stat_result = self.target.stat()
        if not stat.S_ISREG(stat_result.st_mode):
            raise OutputError(
                f"cannot write {self.path}: it is not a regular file (mode {stat.filemode(stat_result.st_mode)})"
            )
        # Check the mode bits too, because os.access always succeeds for root.
        if not (stat_result.st_mode & 0o222 and os.access(self.target, os.W_OK)):
            raise OutputError(f"{self.path} is read-only: choose another output path, or make it writable")
        if stat_result.st_size and not self._force and not self._has_same_kind():
            raise OutputError(
                f"{self.path} exists and is not {self._kind.name}: choose another output path, or use --force"
            )

    def _has_same_kind(self) -> bool:
        try:
            return self._kind.is_same_kind(self.target)
        except MulticueError:
            return False

    @contextmanager
    def _open_stream(self) -> Iterator[BinaryIO]:
        if self.path == STANDARD_STREAM:
            sys.stdout.flush()
            yield sys.stdout.buffer
            sys.stdout.buffer.flush()
        else:
            # Opening /dev/stdout by name would truncate a file that the shell opened for appending.
            descriptor = _get_descriptor(Path(self.path))
            with Path(self.path).open("wb") if descriptor is None else os.fdopen(os.dup(descriptor), "wb") as file:
                yield file

    @contextmanager
    def _open_file(self, durable: bool) -> Iterator[BinaryIO]:
        temporary_path = self.target.with_name(f".multicue-{os.urandom(4).hex()}.partial")
        try:
            with temporary_path.open("xb") as file:
                if self.target.exists():
                    temporary_path.chmod(self.target.stat().st_mode)
                yield file
                if durable:
                    file.flush()
                    os.fsync(file.fileno())
            try:
                with self._report_errors():
                    self._check_target()  # The target may have been created or modified since the first check.
                    self._replace_target(temporary_path)
            except OutputError as error:
                output_error = error
            else:
                return
        except BaseException:
            with suppress(OSError):
                temporary_path.unlink()
            raise
        raise OutputError(f"{output_error}. The finished output is in {self._preserve_output(temporary_path)}")

    def _replace_target(self, temporary_path: Path) -> None:
        try:
            temporary_path.replace(self.target)
        except PermissionError as error:  # Windows cannot replace a file that is open or memory-mapped.
            raise OutputError(
                f"cannot replace {self.path}: {error.strerror}."
                " If an Index, a Model or another program has it open, close it first"
            ) from error

    def _preserve_output(self, temporary_path: Path) -> Path:
        """Rename the finished file to a unique, non-hidden name, and return its path."""
        try:
            return temporary_path.rename(self.target.with_stem(f"{self.target.stem}-{os.urandom(4).hex()}"))
        except OSError:
            return temporary_path

    @contextmanager
    def _report_errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise OutputError(f"cannot write {self.path}: {error.strerror or error}") from error


def _get_file_id(path: StrPath, standard_stream: str = "stdin") -> tuple[int, int] | None:
    """Return the device and inode of a regular file, or None for any other path."""
    try:
        stat_result = (
            os.fstat(getattr(sys, standard_stream).fileno()) if str(path) == STANDARD_STREAM else Path(path).stat()
        )
    except OSError, ValueError, AttributeError:  # The file is missing, or the stream is closed or has no descriptor.
        return None
    return (stat_result.st_dev, stat_result.st_ino) if stat.S_ISREG(stat_result.st_mode) else None


def _get_descriptor(path: Path) -> int | None:
    """Return the file descriptor that a path such as /dev/stdout or /dev/fd/3 refers to, or None."""
    if path.name.isdecimal() and os.path.realpath(path.parent) == os.path.realpath("/dev/fd"):
        return int(path.name)
    return _get_descriptor(path.parent / path.readlink()) if path.is_symlink() else None
