"""Parses lines of n-gram counts into records of spelling ids, without the GIL.

A record is an n-gram's spelling ids followed by its 64-bit count, as n + 2 uint32 values. The parser accepts only
the strict form of each syntax, and returns any other line to the caller. See `multicue.corpus.count_dialects`.
"""

cimport cython
from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memchr, memcmp, memcpy, memset
from libcpp.vector cimport vector

from multicue.kernels.intrinsics cimport find_lowest_bit, load64, prefetch
from multicue.text._word_table cimport MAX_INLINE_BYTES, Key, Slot, WordTable, hash_key, make_short_key, mask_prefix

from multicue.text._word_table import TEXT_PADDING

cdef enum:
    MAX_ORDER = 5
    MAX_DIGITS = 16
    QUEUE_SIZE = 16  # Number of tokens whose hash slots are prefetched at a time.
    CACHE_BITS = 14
    MAX_TAG_BYTES = 4
    TAG_COUNT = 13

cpdef enum Syntax:
    COUNT = 0    # A line is an n-gram, a delimiter and a count. With a space delimiter, the count is the last token.
    YEAR = 1     # A line is an n-gram, a year, a count and optional further numbers, each after a delimiter.
    TRIPLES = 2  # A line is an n-gram, then "year,count,volumes" after each delimiter.

_TAGS = ("NOUN", "VERB", "ADJ", "ADV", "PRON", "DET", "ADP", "NUM", "CONJ", "PRT", "X", ".", "ROOT")

cdef uint64_t PACKED_TAGS[TAG_COUNT]
PACKED_TAGS[:] = [int.from_bytes(tag.encode(), "little") for tag in _TAGS]
cdef uint64_t SATURATED_COUNT = <uint64_t>1 << 62


cdef struct Span:
    const uint8_t* start
    const uint8_t* end

cdef struct Ngram:
    Span tokens[MAX_ORDER + 1]  # The last element is overwritten by every token beyond MAX_ORDER.
    size_t order

cdef struct PendingToken:
    Key key
    const uint8_t* start
    size_t length
    uint32_t* spelling_id  # Points to this token's element of its record.

cdef struct RejectedLine:
    size_t line_index
    Span span

cdef struct Statistics:
    uint64_t lines[MAX_ORDER + 2]  # Indexed by order. Index 0 counts tagged lines; MAX_ORDER + 1, longer n-grams.
    uint64_t min_counts[MAX_ORDER + 2]
    uint64_t total
    uint64_t fingerprint


def count_lines(bytes block not None):
    cdef const uint8_t* text = block
    cdef size_t i, start = 0, size = len(block), line_count = 0
    cdef uint8_t partial_count  # An 8-bit counter lets the compiler vectorize the inner loop without widening.
    with nogil:
        while start < size:
            partial_count = 0
            for i in range(start, min(start + 240, size)):
                partial_count += text[i] == 10
            line_count, start = line_count + partial_count, start + 240
    return line_count


cdef inline const uint8_t* find_token_end(const uint8_t* text, uint8_t delimiter) noexcept nogil:
    """Return the first space, tab, newline or `delimiter` from `text`. Tests eight bytes at a time (SWAR)."""
    cdef uint64_t low_bits = 0x0101010101010101, chunk, difference, match_mask
    while True:
        chunk = load64(text)
        difference = chunk ^ (low_bits * delimiter)
        match_mask = ((chunk - low_bits * 33) & ~chunk | (difference - low_bits) & ~difference) & (low_bits << 7)
        if not match_mask:
            text += 8
            continue
        text += find_lowest_bit(match_mask) >> 3
        if text[0] >= 32 or text[0] == 9 or text[0] == 10:
            return text
        text += 1


cdef inline const uint8_t* read_ngram(const uint8_t* text, uint8_t delimiter, Ngram* ngram) noexcept nogil:
    """Read tokens up to a newline, or up to `delimiter` unless it is a space. Return the position of that byte."""
    cdef const uint8_t* end
    cdef Span* token
    cdef size_t order = 0
    while True:
        end = find_token_end(text, delimiter)
        if end > text:
            token = &ngram.tokens[min(order, <size_t>MAX_ORDER)]
            token.start, token.end = text, end
            order += 1
        if end[0] != 32 and (end[0] == 10 or end[0] == delimiter):
            ngram.order = order
            return end
        text = end + 1


cdef inline const uint8_t* read_integer(const uint8_t* text, uint64_t* value) noexcept nogil:
    """Return the position after 1 to MAX_DIGITS digits at `text`, or NULL. Store the integer in `value`."""
    cdef const uint8_t* start = text
    cdef uint64_t result = 0
    while <uint8_t>(text[0] - 48) < 10:
        result = 10 * result + (text[0] - 48)
        text += 1
    value[0] = result
    return text if 0 < text - start <= MAX_DIGITS else NULL


cdef inline const uint8_t* read_count(
    const uint8_t* text, Syntax syntax, uint8_t delimiter, uint64_t* count
) noexcept nogil:
    """Read the numbers after an n-gram's delimiter. Return the position of the newline, or NULL if they are invalid."""
    cdef uint64_t unused_value, yearly_count
    if syntax == TRIPLES:
        count[0] = 0
        while True:
            text = read_integer(text, &unused_value)
            if not text or text[0] != 44:
                return NULL
            text = read_integer(text + 1, &yearly_count)
            if not text or text[0] != 44:
                return NULL
            text = read_integer(text + 1, &unused_value)
            count[0] = min(count[0] + yearly_count, SATURATED_COUNT)
            if not text or text[0] == 10:
                return text
            if text[0] != delimiter:
                return NULL
            text += 1
    if syntax == YEAR:
        text = read_integer(text, &unused_value)
        if not text or text[0] != delimiter:
            return NULL
        text += 1
    text = read_integer(text, count)
    while syntax == YEAR and text and text[0] == delimiter:
        text = read_integer(text + 1, &unused_value)
    return text if text and text[0] == 10 else NULL


cdef inline bint is_annotated(Span token) noexcept nogil:
    """Return True for a Google Books tag (word_NOUN, _NOUN_, _ROOT_) or dependency arc (head=>modifier)."""
    cdef const uint8_t* end = token.end - (token.start[0] == 95 and (token.end - 1)[0] == 95)
    cdef const uint8_t* position
    cdef Py_ssize_t length, i
    for length in range(1, min(<Py_ssize_t>MAX_TAG_BYTES + 1, end - token.start)):
        if (end - length - 1)[0] == 95:
            for i in range(TAG_COUNT):
                if mask_prefix(load64(end - length), length) == PACKED_TAGS[i]:
                    return True
    for length in range(1, token.end - token.start - 2):
        position = token.start + length
        if position[0] == 61 and position[1] == 62:
            return True
    return False


cdef inline bint has_annotation(const Ngram* ngram) noexcept nogil:
    cdef size_t i
    for i in range(min(ngram.order, <size_t>MAX_ORDER)):
        if is_annotated(ngram.tokens[i]):
            return True
    return False


@cython.final
cdef class CountParser:
    """Assigns each distinct token an id in `spellings`. Not thread-safe."""

    cdef readonly WordTable spellings
    cdef vector[vector[uint32_t]] records  # `records[order]` holds `record_lengths[order]` valid elements.
    cdef size_t record_lengths[MAX_ORDER + 1]
    cdef vector[RejectedLine] rejected_lines
    cdef Statistics statistics
    cdef PendingToken queue[QUEUE_SIZE + MAX_ORDER]
    cdef size_t queued_count
    # A direct-mapped cache of recent short tokens. Their slots in `spellings` are scattered, and miss the TLB.
    cdef Slot cache[1 << CACHE_BITS]

    def __cinit__(self):
        self.spellings = WordTable()
        self.records.resize(MAX_ORDER + 1)

    def parse_block(self, bytes block not None, Syntax syntax, uint8_t delimiter, bint is_tagged):
        """Append the records of `block`, and return the index and the bytes of each line that was not accepted.

        `block` is newline-terminated lines followed by TEXT_PADDING. If `is_tagged`, annotated n-grams are skipped.
        """
        if not block.endswith(b"\n" + TEXT_PADDING):
            raise ValueError(f"block must end with a newline and TEXT_PADDING, not {block[-len(TEXT_PADDING) - 1:]!r}")
        cdef const uint8_t* text = block
        cdef const uint8_t* end = text + <size_t>(len(block) - len(TEXT_PADDING))
        self.rejected_lines.clear()
        with nogil:
            self.scan_lines(text, end, syntax, delimiter, is_tagged)
            self.resolve_tokens()
        return [
            (line.line_index, (<const char*>line.span.start)[:line.span.end - line.span.start])
            for line in self.rejected_lines
        ]

    def pop_results(self):
        """Return and reset the records' bytes by order, and the statistics of the lines since the last call.

        The statistics are the line counts and the minimum counts by order, the sum of the counts, and a fingerprint:
        a 64-bit sum of count times n-gram hash, which is independent of the syntax and of the order of the lines.
        """
        cdef size_t order
        records = {}
        for order in range(1, MAX_ORDER + 1):
            if self.record_lengths[order]:
                records[order] = (<char*>self.records[order].data())[:4 * self.record_lengths[order]]
                self.record_lengths[order] = 0
        statistics = self.statistics
        memset(&self.statistics, 0, sizeof(Statistics))
        return records, statistics.lines, statistics.min_counts, statistics.total, statistics.fingerprint

    cdef int scan_lines(
        self, const uint8_t* text, const uint8_t* end, Syntax syntax, uint8_t delimiter, bint is_tagged
    ) except -1 nogil:
        cdef Ngram ngram
        cdef const uint8_t* ngram_end
        cdef const uint8_t* line_end
        cdef const uint8_t* next_end
        cdef Span last_token
        cdef uint64_t count = 0, next_count = 0
        cdef size_t line_index = 0, line_count, prefix_bytes
        cdef bint is_skipped
        while text < end:
            ngram_end, line_count, is_skipped = read_ngram(text, delimiter, &ngram), 1, False
            line_end = NULL
            if text[0] == 34 and max(text[1], delimiter) > 32:  # The cell may be quoted.
                pass
            elif delimiter == 32:
                if ngram.order > 1:
                    ngram.order -= 1
                    last_token = ngram.tokens[min(ngram.order, <size_t>MAX_ORDER)]
                    if read_integer(last_token.start, &count) == last_token.end:
                        line_end = ngram_end
                    is_skipped = is_tagged and has_annotation(&ngram)
            elif ngram.order and ngram_end[0] == delimiter:
                is_skipped = is_tagged and has_annotation(&ngram)
                if is_skipped:
                    line_end = <const uint8_t*>memchr(ngram_end, 10, end - ngram_end)
                else:
                    line_end = read_count(ngram_end + 1, syntax, delimiter, &count)
            if not line_end:
                line_end = <const uint8_t*>memchr(text, 10, end - text)
                self.rejected_lines.push_back(RejectedLine(line_index, Span(text, line_end)))
            else:
                # An n-gram's years are usually consecutive lines, which are summed here without tokenizing them.
                prefix_bytes = ngram_end + 1 - text
                while (
                    syntax == YEAR
                    and <size_t>(end - line_end) > prefix_bytes
                    and memcmp(line_end + 1, text, prefix_bytes) == 0
                ):
                    if is_skipped:
                        next_end = <const uint8_t*>memchr(line_end + 1, 10, end - line_end - 1)
                    else:
                        next_end = read_count(line_end + 1 + prefix_bytes, syntax, delimiter, &next_count)
                    if not next_end:
                        break
                    line_end, count, line_count = next_end, min(count + next_count, SATURATED_COUNT), line_count + 1
                self.statistics.lines[0 if is_skipped else min(ngram.order, <size_t>MAX_ORDER + 1)] += line_count
                if count and not is_skipped and ngram.order <= MAX_ORDER:
                    self.append_record(&ngram, count)
            text = line_end + 1
            line_index += line_count
        return 0

    cdef inline int append_record(self, const Ngram* ngram, uint64_t count) except -1 nogil:
        cdef size_t i, length, order = ngram.order, start = self.record_lengths[order]
        cdef uint64_t hash_value = 0
        cdef const uint8_t* text
        cdef Key key
        if start + order + 2 > self.records[order].size():
            self.resolve_tokens()  # The queue points into the records, which may move.
            self.records[order].resize(2 * start + order + 2)
        cdef uint32_t* record = &self.records[order][start]
        cdef const Slot* slot
        cdef PendingToken* token
        memcpy(record + order, &count, 8)
        for i in range(order):
            text, length = ngram.tokens[i].start, ngram.tokens[i].end - ngram.tokens[i].start
            key = make_short_key(load64(text), load64(text + 8), min(length, <size_t>MAX_INLINE_BYTES))
            slot = &self.cache[hash_key(key) >> (64 - CACHE_BITS)]
            record[i] = slot.word_id
            if (slot.head != key.head) | (slot.tail != key.tail) | (length > MAX_INLINE_BYTES):
                prefetch(self.spellings.get_home_slot(key))
                token = &self.queue[self.queued_count]
                token.key.head, token.key.tail = key.head, key.tail
                token.start, token.length, token.spelling_id = text, length, record + i
                self.queued_count += 1
            hash_value = hash_key(Key(hash_value ^ key.head, key.tail))
            if length > MAX_INLINE_BYTES:
                hash_value = hash_key(Key(hash_value ^ (hash_value >> 32) ^ load64(text + length - 8), length))
            hash_value ^= hash_value >> 32
        self.record_lengths[order] += order + 2
        self.statistics.fingerprint += (hash_value | 1) * count
        self.statistics.total = min(self.statistics.total + count, SATURATED_COUNT)
        # The unset value, 0, wraps to UINT64_MAX when decremented.
        self.statistics.min_counts[order] = min(self.statistics.min_counts[order] - 1, count - 1) + 1
        return self.resolve_tokens() if self.queued_count >= QUEUE_SIZE else 0

    cdef int resolve_tokens(self) except -1 nogil:
        cdef PendingToken* token
        cdef Slot* slot
        cdef size_t i
        for i in range(self.queued_count):
            token = &self.queue[i]
            if token.length <= MAX_INLINE_BYTES:
                token.spelling_id[0] = self.spellings.intern_short(token.key)
                slot = &self.cache[hash_key(token.key) >> (64 - CACHE_BITS)]
                slot.head, slot.tail, slot.word_id = token.key.head, token.key.tail, token.spelling_id[0]
            else:
                token.spelling_id[0] = self.spellings.intern(token.start, token.length)
        self.queued_count = 0
        return 0
