"""Removes Project Gutenberg's boilerplate header and licence, which would dominate the counts of a short book."""

import codecs
import re
from collections.abc import Iterator
from itertools import chain

from multicue.corpus.chunking import read_prefix
from multicue.text.characters import SENTENCE_BREAK

_WINDOW_CHARS = 25_000  # Maximum distance of boilerplate from its marker. The licence has about 19,000 characters.
_MAX_LINE_CHARS = 1000  # Bounds the text removed from a book that has no newlines.
_MARKER = re.compile(
    r"\*(?:\*\* ?(?P<boundary>START|END) OF TH(?:E|IS) (?:COPYRIGHTED )?PROJECT GUTENBERG[^*]{0,300}\*\*\*"
    r"|END[ *]+THE SMALL PRINT![^\n]{0,100}\*END\*)"
)
_CLOSING_LINE = re.compile(r"End of (?:th(?:e|is) )?Project Gutenberg", re.IGNORECASE)
_LINE_TERMINATORS = ("\n", SENTENCE_BREAK)


def strip_gutenberg_boilerplate(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """Yield `chunks` without boilerplate. If the first 2 * _WINDOW_CHARS bytes have no marker, nothing is removed."""
    prefix = read_prefix(chunks, 2 * _WINDOW_CHARS)
    chunks = chain([prefix], chunks)
    if _MARKER.search(prefix[: 2 * _WINDOW_CHARS].decode(errors="ignore")):
        chunks = map(str.encode, _remove_marked_spans(codecs.iterdecode(chunks, "utf-8")))
    yield from chunks


def _remove_marked_spans(chunks: Iterator[str]) -> Iterator[str]:
    """Remove the span between each marker and the farthest "Gutenberg" before a header marker or after an end marker.

    Other text in a file of concatenated books is therefore preserved.
    """
    buffer, is_eof = "", False
    while not is_eof:
        chunk = next(chunks, None)
        is_eof = chunk is None
        buffer += chunk or ""
        while (marker := _MARKER.search(buffer)) and (
            is_eof or len(buffer) - marker.end() > _WINDOW_CHARS + _MAX_LINE_CHARS
        ):
            find_span = _find_licence_span if marker["boundary"] == "END" else _find_header_span
            start, end = find_span(buffer, marker)
            yield buffer[:start] + "\n"
            buffer = buffer[end:]
        if not marker and len(buffer) > 2 * _WINDOW_CHARS:
            yield buffer[: -2 * _WINDOW_CHARS]
            buffer = buffer[-2 * _WINDOW_CHARS :]
    yield buffer


def _find_header_span(text: str, marker: re.Match[str]) -> tuple[int, int]:
    first_offset = text.find("Project Gutenberg", max(marker.start() - _WINDOW_CHARS, 0), marker.start())
    return _find_line_start(text, marker.start() if first_offset < 0 else first_offset), marker.end()


def _find_licence_span(text: str, marker: re.Match[str]) -> tuple[int, int]:
    closing_line = _CLOSING_LINE.search(text, max(marker.start() - _MAX_LINE_CHARS, 0), marker.start())
    start = (closing_line or marker).start()
    if next_marker := _MARKER.search(text, marker.end(), marker.end() + _WINDOW_CHARS + _MAX_LINE_CHARS):
        return start, next_marker.start()
    last_offset = text.rfind("Gutenberg", marker.end(), marker.end() + _WINDOW_CHARS)
    return start, marker.end() if last_offset < 0 else _find_line_end(text, last_offset)


def _find_line_start(text: str, offset: int) -> int:
    min_offset = max(offset - _MAX_LINE_CHARS, 0)
    return max(min_offset, *(text.rfind(terminator, min_offset, offset) + 1 for terminator in _LINE_TERMINATORS))


def _find_line_end(text: str, offset: int) -> int:
    ends = (text.find(terminator, offset, offset + _MAX_LINE_CHARS) for terminator in _LINE_TERMINATORS)
    return min((end for end in ends if end >= 0), default=offset + _MAX_LINE_CHARS)
