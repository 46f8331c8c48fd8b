"""Wrappers for the standard streams: UTF-8 output, escaped control characters and one-line I/O errors."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, NoReturn

from multicue.errors import InputError, MulticueError, OutputError
from multicue.utils.terminal import escape_control_characters


class ClosedStream:
    """Replaces a closed standard stream, which Python sets to None. Raises `error` on the first read or write."""

    def __init__(self, error: MulticueError) -> None:
        self._error = error

    def isatty(self) -> bool:
        return False

    def flush(self) -> None:
        pass

    close = flush

    def __getattr__(self, name: str) -> NoReturn:
        raise self._error


class EscapingStream:
    """Escapes control characters. Corpus words and file names are untrusted, and piped output may reach a terminal."""

    def __init__(self, stream: Any, *, raise_errors: bool) -> None:
        self._stream, self._raise_errors = stream, raise_errors
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")

    def write(self, text: str) -> int:
        with self._translate_errors():
            self._stream.write(escape_control_characters(text))
        return len(text)

    def flush(self) -> None:
        with self._translate_errors():
            self._stream.flush()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    @contextmanager
    def _translate_errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            # Redirect to the null device, or the interpreter would flush the failed stream again at exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), self._stream.fileno())
            if self._raise_errors:
                raise OutputError(f"cannot write to standard output: {error.strerror}") from error


@contextmanager
def wrap_standard_streams() -> Iterator[None]:
    original_streams = sys.stdin, sys.stdout, sys.stderr
    wrapped_streams: Any = (
        sys.stdin or ClosedStream(InputError("standard input is closed")),
        EscapingStream(sys.stdout or ClosedStream(OutputError("standard output is closed")), raise_errors=True),
        EscapingStream(sys.stderr or io.StringIO(), raise_errors=False),
    )
    sys.stdin, sys.stdout, sys.stderr = wrapped_streams
    try:
        yield
    finally:
        with suppress(OutputError):  # The command has already reported its error.
            sys.stdout.flush()
        sys.stdin, sys.stdout, sys.stderr = original_streams
