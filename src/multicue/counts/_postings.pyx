"""Phrase and proximity search on a positional inverted index. `concordance_format.py` describes the arrays."""

cimport cython
from libc.stdint cimport int64_t, uint8_t, uint32_t
from libcpp.algorithm cimport sort
from libcpp.vector cimport vector

from multicue.kernels.checksums cimport ChecksumState, get_checksum_state, verify_range

from multicue.errors import FormatError

cdef int64_t NO_POSITION = <int64_t>1 << 40  # A sentinel that is greater than every position.

cdef enum:
    SCAN_LENGTH = 16  # The number of postings in one cache line.


cdef struct LazyValues:  # A uint32 array whose blocks are verified on first read.
    const uint32_t* values
    size_t count
    ChecksumState checksums


cdef struct Cursor:  # The unread part of one term's postings.
    size_t index
    size_t stop
    int64_t offset  # The term's offset within its phrase, in words.


cdef LazyValues open_values(array) except *:
    """Return a view of `array`, which must outlive the result."""
    cdef const uint8_t[::1] data = array.unchecked
    cdef LazyValues view
    view.values, view.count, view.checksums = <const uint32_t*>NULL, data.shape[0] // 4, get_checksum_state(array)
    if view.count:
        view.values = <const uint32_t*>&data[0]
    return view


cdef inline int64_t read_value(const LazyValues* array, size_t index) except -1 nogil:
    if not array.checksums.checked[4 * index >> array.checksums.block_bits]:
        verify_range(&array.checksums, 4 * index, 4 * index + 4)
    return array.values[index]


cdef inline int64_t find_lower_bound(const LazyValues* array, size_t start, size_t stop, int64_t value) except -1 nogil:
    """Binary search: return the first index from `start` whose value is at least `value`, or `stop`."""
    cdef size_t middle
    while start < stop:
        middle = (start + stop) >> 1
        if read_value(array, middle) < value:
            start = middle + 1
        else:
            stop = middle
    return stop


cdef inline int64_t advance_cursor(const LazyValues* postings, Cursor* cursor, int64_t target) except -1 nogil:
    """Galloping search: move to the first position that is at least `target`, and return it, or NO_POSITION."""
    cdef size_t i, start = cursor.index, probe = cursor.index, step = SCAN_LENGTH
    cdef uint32_t skip_count = 0
    if start < cursor.stop and read_value(postings, start) >= target:
        return postings.values[start]
    if start + SCAN_LENGTH < cursor.stop and read_value(postings, start + SCAN_LENGTH) >= target:
        # Fast path for a short skip, without branches. The two reads above have verified every block of the range.
        for i in range(SCAN_LENGTH):
            skip_count += postings.values[start + i] < <uint32_t>target
        cursor.index += skip_count
        return max(<int64_t>postings.values[cursor.index], target)  # Never moves back, even in an unsorted list.
    while probe < cursor.stop and read_value(postings, probe) < target:
        start, probe, step = probe + 1, probe + step, 2 * step
    cursor.index = find_lower_bound(postings, start, min(probe, cursor.stop), target)
    return read_value(postings, cursor.index) if cursor.index < cursor.stop else NO_POSITION


cdef inline int64_t advance_phrase(
    const LazyValues* postings, vector[Cursor]& cursors, int64_t start, int64_t limit
) except -1 nogil:
    """Return the first position from `start` at which every term is at its offset, or NO_POSITION.

    The search ends once it passes `limit`, so a greater result is only a lower bound. `cursors` has the shortest list
    first, so a long list is probed only where all the shorter ones match.
    """
    cdef size_t i = 0
    cdef int64_t position
    start = max(start, <int64_t>0)
    while i < cursors.size() and start <= limit:
        position = advance_cursor(postings, &cursors[i], start + cursors[i].offset)
        if position == NO_POSITION:
            return NO_POSITION
        position -= cursors[i].offset
        i = 0 if i and position > start else i + 1
        start = position
    return start


cdef inline bint has_fewer_postings(const Cursor& left, const Cursor& right) noexcept nogil:
    return left.stop - left.index < right.stop - right.index


def find_floor(array, int64_t value):
    """Return the index and the value of the last item of the ascending uint32 `array` that is at most `value`."""
    cdef LazyValues values = open_values(array)
    cdef int64_t index = find_lower_bound(&values, 0, values.count, value + 1) - 1
    if index < 0:
        raise FormatError(f"the index is damaged: no sentence contains the position {value:,}")
    return index, read_value(&values, index)


@cython.final
cdef class PositionIterator:
    """Yields the ascending start positions of a phrase. Not thread-safe.

    `phrase` and `near` each hold a word count and the keys of the terms at word offsets 0, 1 and so on. If `near` has
    words, it must occur outside the phrase, at a distance of at most `max_distance`.
    """

    cdef tuple arrays  # Keeps the memory of the three LazyValues alive.
    cdef LazyValues term_keys, term_offsets, postings
    cdef vector[Cursor] phrase_cursors, near_cursors
    cdef int64_t phrase_length, near_length, max_distance, next_start

    def __cinit__(self, term_keys, term_offsets, postings, tuple phrase, tuple near, int64_t max_distance):
        self.arrays, self.max_distance = (term_keys, term_offsets, postings), max_distance
        self.term_keys, self.term_offsets = open_values(term_keys), open_values(term_offsets)
        self.postings = open_values(postings)
        if self.term_offsets.count != self.term_keys.count + 1:
            raise FormatError(
                f"the index is damaged: it has {self.term_offsets.count:,} term offsets,"
                f" expected {self.term_keys.count + 1:,}"
            )
        self.phrase_length, self.near_length = phrase[0], near[0]
        self.open_cursors(phrase[1], self.phrase_cursors)
        self.open_cursors(near[1], self.near_cursors)

    def __iter__(self):
        return self

    def __next__(self):
        cdef int64_t position
        with nogil:
            if self.near_length:
                position = self.find_pair(self.next_start)
            else:
                position = advance_phrase(&self.postings, self.phrase_cursors, self.next_start, NO_POSITION)
        self.next_start = position + 1
        if position == NO_POSITION:
            raise StopIteration
        return position

    cdef int open_cursors(self, keys, vector[Cursor]& cursors) except -1:
        cdef size_t term_index, start, stop
        for offset, key in enumerate(keys):
            term_index, start, stop = find_lower_bound(&self.term_keys, 0, self.term_keys.count, key), 0, 0
            if term_index < self.term_keys.count and read_value(&self.term_keys, term_index) == key:
                start, stop = read_value(&self.term_offsets, term_index), read_value(&self.term_offsets, term_index + 1)
            if not start <= stop <= self.postings.count:
                raise FormatError(
                    f"the index is damaged: the postings range {start:,} to {stop:,} of term {term_index:,}"
                    f" must be within {self.postings.count:,} postings"
                )
            cursors.push_back(Cursor(start, stop, offset))
        sort(cursors.begin(), cursors.end(), has_fewer_postings)
        return 0

    cdef int64_t find_pair(self, int64_t start) except -1 nogil:
        """Leapfrog join. Each side stops at a lower bound, so most steps read only the shortest list of each."""
        cdef int64_t position, near_position, limit
        # The maximum differences between the two start positions, if `near` precedes or follows the phrase.
        cdef int64_t max_offset_before = self.near_length - 1 + self.max_distance
        cdef int64_t max_offset_after = self.phrase_length - 1 + self.max_distance
        cdef vector[Cursor] lookahead_cursors
        while start < NO_POSITION:
            limit = start + max_offset_after
            near_position = advance_phrase(&self.postings, self.near_cursors, start - max_offset_before, limit)
            if near_position == NO_POSITION:
                break
            position = max(start, near_position - max_offset_after)
            position = advance_phrase(&self.postings, self.phrase_cursors, position, position)
            if position > start:
                start = position
                continue
            if start - self.near_length < near_position < start + self.phrase_length:
                # The phrases overlap. The next `start` may still match `near_position`, so advance copied cursors.
                lookahead_cursors = self.near_cursors
                near_position = advance_phrase(&self.postings, lookahead_cursors, start + self.phrase_length, limit)
            if near_position <= limit:
                return start
            start += 1
        return NO_POSITION
