"""Answers each input line with one line of JSON, so that a program in any language can run `find` as a co-process."""

import sys
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path

from multicue.api.base import Finder
from multicue.errors import ArgumentError, InputError, MulticueError
from multicue.protocol.command_syntax import parse_line
from multicue.protocol.messages import (
    Request,
    answer_request,
    decode_request,
    encode_error,
    get_request_id,
    parse_request,
)

READ_BUFFER_BYTES = 1 << 16
MAX_LINE_BYTES = 1 << 20


def answer_lines(path: str, finder: Finder, defaults: Request) -> None:
    finder.find_many([], defaults.k, **defaults.options)  # Invalid flags fail once here, instead of on every line.
    output = sys.stdout.buffer
    for lines in _read_available_lines(path):
        output.write(b"".join([_answer_line(line, finder, defaults) for line in lines]))
        output.flush()


def _read_available_lines(path: str) -> Iterator[list[bytes]]:
    """Yield the complete lines of each read from `path`, without blocking for more input.

    A carriage return counts as whitespace, unless the input has no line feed and ends in a carriage return.
    """
    if path == "-" and sys.stdin is None:
        raise InputError("cannot read standard input: it is closed")
    try:
        with nullcontext(sys.stdin.buffer) if path == "-" else Path(path).open("rb") as file:
            partial_line, has_line_feeds = b"", False
            while chunk := file.read1(READ_BUFFER_BYTES):  # type: ignore[union-attr]
                *lines, partial_line = (partial_line[: MAX_LINE_BYTES + 1] + chunk).split(b"\n")
                has_line_feeds |= bool(lines)
                yield lines
            if partial_line.endswith(b"\r") and not has_line_feeds and len(partial_line) <= MAX_LINE_BYTES:
                yield partial_line.splitlines()
            elif partial_line:
                yield [partial_line]
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error


def _answer_line(line: bytes, finder: Finder, defaults: Request) -> bytes:
    request_id = None
    try:
        if len(line) > MAX_LINE_BYTES:  # The reader truncates a long line, so len(line) is a lower bound.
            raise ArgumentError(f"a line must have at most {MAX_LINE_BYTES:,} bytes, not {len(line):,} or more")
        text = line.decode().strip("\ufeff \t\r")
        if not text.startswith(("{", "[")):
            return answer_request(finder, defaults.with_typed_cues(parse_line(text)))
        message = decode_request(text)
        request_id = get_request_id(message)
        return answer_request(finder, parse_request(message, defaults))
    except UnicodeDecodeError as error:
        return encode_error(f"the line is not UTF-8: byte 0x{line[error.start]:02x} at offset {error.start}")
    except MulticueError as error:
        return encode_error(str(error), request_id)
