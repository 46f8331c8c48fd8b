"""Regroups chunks of text at line boundaries, in bounded memory."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

from multicue.corpus.limits import get_max_item_count, make_length_error
from multicue.text.characters import HARD_TERMINATORS, SENTENCE_END

MAX_PARAGRAPH_BYTES = 1 << 20
_BATCH_CHARS = 1 << 16
# The first pattern matches up to the last sentence boundary. The fallback matches up to the last whitespace.
_SPLIT_PATTERNS = [re.compile(rf".*(?:{SENTENCE_END}\s|[{HARD_TERMINATORS}])", re.S), re.compile(r".*\s", re.S)]


class ParagraphSplitter:
    """Regroups UTF-8 chunks into complete lines. `split_count` counts the lines split at MAX_PARAGRAPH_BYTES."""

    def __init__(self) -> None:
        self.split_count = 0

    def split_chunks(self, chunks: Iterable[bytes]) -> Iterator[bytes]:
        buffer, max_size = b"", MAX_PARAGRAPH_BYTES
        is_counted = False  # True if the first line of `buffer` is already included in `split_count`.
        for segment in (
            chunk[start : start + max_size] for chunk in chunks for start in range(0, len(chunk), max_size)
        ):
            buffer += segment
            while True:
                # The window starts at a line start or a split, so split offsets do not depend on the chunk size.
                if end := buffer.rfind(b"\n", 0, max_size + 1) + 1:
                    is_counted = False
                    yield buffer[:end]
                elif len(buffer) > max_size:
                    self.split_count += not is_counted
                    is_counted = True
                    end = _find_split_offset(buffer[:max_size])
                    yield buffer[:end] + b"\n"
                else:
                    break
                buffer = buffer[end:]
        if buffer:
            yield buffer + b"\n"


def _find_split_offset(window: bytes) -> int:
    text = window.decode(errors="ignore")  # `window` may end inside a multibyte character.
    matches = (pattern.match(text) for pattern in _SPLIT_PATTERNS)
    return len(next((match[0] for match in matches if match), text).encode())


def read_prefix(chunks: Iterator[bytes], min_size: int) -> bytes:
    """Consume and concatenate `chunks` until the result has at least `min_size` bytes or `chunks` is exhausted."""
    consumed_chunks: list[bytes] = []
    while min_size > 0 and (chunk := next(chunks, None)) is not None:
        consumed_chunks.append(chunk)
        min_size -= len(chunk)
    return b"".join(consumed_chunks)


def align_to_lines(chunks: Iterable[str], memory: int) -> Iterator[str]:
    """Regroup `chunks` into blocks of complete lines. Raise InputError for a line that exceeds the `memory` budget."""
    segments: list[str] = []
    line_length, max_length, chunks = 0, get_max_item_count(memory), iter(chunks)
    for chunk in chunks:
        first_newline = chunk.find("\n")
        if line_length + (len(chunk) if first_newline < 0 else first_newline) > max_length:
            raise make_length_error("a record", line_length, _iter_lengths_until_newline(chain([chunk], chunks)))
        lines, newline, remainder = chunk.rpartition("\n")
        if newline:
            segments, line_length = ["".join([*segments, lines, newline])], 0
            yield segments.pop()
        segments.append(remainder)
        line_length += len(remainder)
    if line_length:
        yield "".join([*segments, "\n"])


def _iter_lengths_until_newline(chunks: Iterable[str]) -> Iterator[int]:
    for chunk in chunks:
        line, newline, _ = chunk.partition("\n")
        yield len(line)
        if newline:
            return


def split_lines(blocks: Iterable[str]) -> Iterator[str]:
    for block in blocks:
        yield from block[:-1].split("\n")


def batch_texts(texts: Iterable[str], terminator: str = "\n") -> Iterator[str]:
    """Concatenate `texts`, each followed by `terminator`, into blocks of about _BATCH_CHARS characters."""
    batch: list[str] = []
    remaining_chars = _BATCH_CHARS
    for text in texts:
        batch.append(text)
        remaining_chars -= len(text) + 1
        if remaining_chars <= 0:
            yield terminator.join([*batch, ""])
            batch, remaining_chars = [], _BATCH_CHARS
    yield terminator.join([*batch, ""])
