"""Newline normalization and line unwrapping on UTF-8 bytes, without the GIL."""

from cpython.bytes cimport PyBytes_FromStringAndSize
from libc.stdint cimport uint8_t
from libc.string cimport memchr, memcmp, memcpy
from libcpp.string cimport string
from libcpp.vector cimport vector

HYPHENS = "-\u2010\u00ad"
HYPHENATION_MARKER = b"\r"  # Replaces the newline after a line-final hyphen until dehyphenation.

cdef vector[string] HYPHEN_BYTES = [hyphen.encode() for hyphen in HYPHENS]
cdef vector[string] SPACE_BYTES = [chr(code).encode() for code in range(0x3001) if chr(code).isspace()]


cdef struct Span:
    const char* start
    const char* end


def normalize_newlines(bytes chunk not None):
    """Replace CR CR LF, CRLF and CR with LF. CR CR LF results from writing CRLF to a Windows text stream."""
    cdef Span line, remainder = Span(chunk, <const char*>chunk + len(chunk))
    cdef bytes output = PyBytes_FromStringAndSize(NULL, len(chunk) + 1)
    cdef char* cursor = output
    with nogil:
        while pop_line(&remainder, b"\r", &line):
            cursor = copy_span(line, cursor)
            cursor[0] = b"\n"
            cursor += line.end < remainder.end and not has_leading_newline(remainder.start)
    return output[:cursor - <char*>output]


def unwrap_lines(bytes block not None):
    """Strip each line of `block`. A blank line becomes LF; any other ends with a space or HYPHENATION_MARKER."""
    cdef Span line, remainder = Span(block, <const char*>block + len(block))
    cdef bytes output = PyBytes_FromStringAndSize(NULL, len(block) + 1)
    cdef char* cursor = output
    with nogil:
        while pop_line(&remainder, b"\n", &line):
            strip_span(&line)
            cursor = copy_span(line, cursor)
            cursor[0] = b"\n" if line.start == line.end else b"\r" if match_suffix(line, HYPHEN_BYTES) else b" "
            cursor += 1
    return output[:cursor - <char*>output]


cdef inline bint has_leading_newline(const char* text) noexcept nogil:
    """Return True if the NUL-terminated `text` starts with LF or CRLF."""
    return text[0] == b"\n" or (text[0] == b"\r" and text[1] == b"\n")


cdef inline bint pop_line(Span* remainder, char terminator, Span* line) noexcept nogil:
    if remainder.start == remainder.end:
        return False
    cdef const char* line_end = <const char*>memchr(remainder.start, terminator, remainder.end - remainder.start)
    line[0], remainder.start = remainder[0], remainder.end
    if line_end:
        line.end, remainder.start = line_end, line_end + 1
    return True


cdef inline char* copy_span(Span text, char* destination) noexcept nogil:
    memcpy(destination, text.start, text.end - text.start)
    return destination + (text.end - text.start)


cdef inline void strip_span(Span* line) noexcept nogil:
    cdef size_t size = 1
    while size and line.start < line.end and not is_visible_ascii(line.start[0]):
        size = match_prefix(line[0], SPACE_BYTES)
        line.start += size
    size = 1
    while size and line.start < line.end and not is_visible_ascii((line.end - 1)[0]):
        size = match_suffix(line[0], SPACE_BYTES)
        line.end -= size


cdef inline bint is_visible_ascii(uint8_t byte) noexcept nogil:
    return 32 < byte < 128


cdef inline size_t match_prefix(Span text, const vector[string]& candidates) noexcept nogil:
    """Return the length of the first of `candidates` that is a prefix of `text`, or 0."""
    cdef size_t i
    for i in range(candidates.size()):
        if has_substring_at(text, text.start, candidates[i]):
            return candidates[i].size()
    return 0


cdef inline size_t match_suffix(Span text, const vector[string]& candidates) noexcept nogil:
    cdef size_t i
    for i in range(candidates.size()):
        if has_substring_at(text, text.end - candidates[i].size(), candidates[i]):
            return candidates[i].size()
    return 0


cdef inline bint has_substring_at(Span text, const char* position, const string& substring) noexcept nogil:
    if substring.size() > <size_t>(text.end - text.start):
        return False
    return position[0] == substring.data()[0] and memcmp(position, substring.data(), substring.size()) == 0
