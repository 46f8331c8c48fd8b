"""The predicate that decides which words a query may return."""

cimport cython
from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memset
from libcpp.unordered_set cimport unordered_set
from libcpp.vector cimport vector

from multicue.kernels.compaction cimport LANES, compute_mask
from multicue.kernels.words cimport Text, Words, has_substring
from multicue.kernels.intrinsics cimport find_lowest_bit
from multicue.kernels.simd cimport Width, dispatch_simd

# A pattern element is a bitset of character codes. Below DIRECT_CODE_COUNT, a character's code is its code point.
cdef enum:
    DIRECT_CODE_COUNT = 0x300
    OTHER_CODE = 1022  # any character outside the direct range and `extra_code_points`
    WILDCARD_CODE = 1023  # marks the element as the wildcard *
    ELEMENT_BYTES = 1024 // 8

cdef enum:
    SAMPLE_ID_RANGE = 32768
    SAMPLE_SIZE = 256
    CHUNK_WORDS = 32 * LANES

WILDCARD, DIRECT_CODE_LIMIT, PATTERN_ELEMENT_BYTES = <int>WILDCARD_CODE, <int>DIRECT_CODE_COUNT, <int>ELEMENT_BYTES
SEPARATORS = " -'"


cdef inline bint is_separator(uint8_t byte) noexcept nogil:
    return byte == b" " or byte == b"-" or byte == b"'"


cdef inline bint has_code(const uint8_t* element, uint32_t code) noexcept nogil:
    return element[code >> 3] >> (code & 7) & 1


cdef inline bint has_flags(uint32_t flags, FlagTest flag_test) noexcept nogil:
    return (flags & flag_test.fixed == flag_test.expected) & (flags & flag_test.any_of != 0)


cdef inline void compute_filter_bits(
    Width width, const uint32_t* word_flags, FlagTest flag_test, const vector[const uint8_t*]* masks, size_t word_count,
    uint64_t* bits,
) noexcept nogil:
    cdef uint8_t flags[CHUNK_WORDS + LANES]
    cdef const uint8_t* mask
    cdef size_t i, mask_index, n, start = 0
    while start < word_count:
        n = min(word_count - start, <size_t>CHUNK_WORDS)
        for i in range(n):
            flags[i] = has_flags(word_flags[start + i], flag_test)
        for mask_index in range(masks.size()):
            mask = masks[0][mask_index] + start
            for i in range(n):
                flags[i] &= mask[i]
        memset(flags + n, 0, LANES)
        for i in range((n + LANES - 1) // LANES):
            bits[start // LANES + i] = compute_mask(width, flags + LANES * i)
        start += n


@cython.final
cdef class Filter:
    def __init__(
        self, Words words not None, *, FlagTest flags, uint32_t limit, parts, extra_code_points, masks, bint avoid_cues,
        bint one_per_lemma, bint offensive,
    ):
        cdef bytes data
        self.words, self.flags, self.limit = words, flags, min(limit, words.size)
        self.extra_code_points = extra_code_points
        self.avoid_cues, self.one_per_lemma, self.offensive = avoid_cues, one_per_lemma, offensive
        self.buffer_owners = tuple(parts), tuple(masks)
        for data, must_match, skips_separators in parts:
            self.parts.push_back(PatternPart(data, <const uint8_t*>data + len(data), must_match, skips_separators))
        for data in masks:
            if len(data) != words.size:
                raise ValueError(f"masks: expected {words.size} bytes per mask, one per word, got {len(data)}")
            self.masks.push_back(data)

    def get_most_frequent(self, size_t k):
        """Return the ids of the `k` most frequent allowed words."""
        cdef vector[uint32_t] word_ids
        cdef unordered_set[uint32_t] lemmas
        cdef vector[uint64_t] bits = vector[uint64_t](self.limit // LANES + 1)
        cdef uint32_t word_id
        cdef size_t block
        with nogil:
            self.fill_bitset(bits.data())
            for block in range(bits.size()):
                while bits[block] and word_ids.size() < k:
                    word_id = block * LANES + find_lowest_bit(bits[block])
                    bits[block] &= bits[block] - 1
                    if not self.is_allowed(word_id):
                        continue
                    if not self.one_per_lemma or lemmas.insert(self.words.get_lemma(word_id)).second:
                        word_ids.push_back(word_id)
        return word_ids

    def estimate_selectivity(self):
        """Estimate the fraction of likely targets that are allowed, from a sample biased towards frequent words."""
        cdef size_t i, allowed_count = 0, id_range = min(<size_t>self.words.size, <size_t>SAMPLE_ID_RANGE)
        for i in range(SAMPLE_SIZE):
            allowed_count += self.is_allowed(id_range * i * (i + 1) // (SAMPLE_SIZE * SAMPLE_SIZE))
        return (allowed_count + 0.5) / (SAMPLE_SIZE + 0.5)

    cdef bint is_allowed(self, uint32_t word_id) noexcept nogil:
        cdef size_t i
        if word_id >= self.limit or not has_flags(self.words.flags[word_id], self.flags):
            return False
        for i in range(self.masks.size()):
            if not self.masks[i][word_id]:
                return False
        for i in range(self.parts.size()):
            if self.match_pattern(self.words.get_spelling(word_id), &self.parts[i]) != self.parts[i].must_match:
                return False
        return True

    cdef void fill_bitset(self, uint64_t* bits) noexcept nogil:
        dispatch_simd(compute_filter_bits, &self.words.flags[0], self.flags, &self.masks, self.limit, bits)

    cdef bint is_cue_variant(self, uint32_t word_id, uint32_t cue_id) noexcept nogil:
        """Return True if `word_id` is an inflection of `cue_id`, or contains its spelling or that of its lemma."""
        cdef Text text = self.words.get_spelling(word_id)
        return (
            self.words.get_lemma(word_id) == self.words.get_lemma(cue_id)
            or self.words.has_variant(word_id, cue_id)
            or has_substring(text, self.words.get_spelling(cue_id))
            or has_substring(text, self.words.get_spelling(self.words.get_lemma(cue_id)))
        )

    cdef bint match_pattern(self, Text term, const PatternPart* part) noexcept nogil:
        """Match a glob pattern. On a mismatch, backtrack so that the last * consumes one more character."""
        cdef const uint8_t* text = term.start
        cdef const uint8_t* end = text + term.size
        cdef const uint8_t* element = part.elements
        cdef const uint8_t* resume_element = NULL
        cdef const uint8_t* resume_text = NULL
        while text < end:
            if element < part.end and has_code(element, WILDCARD_CODE):
                element = resume_element = element + ELEMENT_BYTES
                resume_text = text
                if element == part.end:
                    return True
            elif part.skips_separators and is_separator(text[0]) and term.start < text < end - 1:
                text += 1
            elif element < part.end and has_code(element, self.read_character_code(&text, end)):
                element += ELEMENT_BYTES
            elif resume_element:
                self.read_character_code(&resume_text, end)
                text, element = resume_text, resume_element
            else:
                return False
        while element < part.end and has_code(element, WILDCARD_CODE):
            element += ELEMENT_BYTES
        return element == part.end

    cdef uint32_t read_character_code(self, const uint8_t** text, const uint8_t* end) noexcept nogil:
        """Advance `text` by one UTF-8 character, and return its code."""
        cdef uint32_t code_point = text[0][0]
        cdef size_t i
        text[0] += 1
        if code_point < 0x80:
            return code_point
        code_point &= 0x1F if code_point < 0xE0 else 0x0F if code_point < 0xF0 else 0x07
        while text[0] < end and text[0][0] & 0xC0 == 0x80:
            code_point = code_point << 6 | text[0][0] & 0x3F
            text[0] += 1
        if code_point < DIRECT_CODE_COUNT:
            return code_point
        for i in range(min(self.extra_code_points.size(), <size_t>(OTHER_CODE - DIRECT_CODE_COUNT))):
            if self.extra_code_points[i] == code_point:
                return DIRECT_CODE_COUNT + i
        return OTHER_CODE
