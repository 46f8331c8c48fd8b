"""Converts UTF-8 text to word ids and boundary tokens. `multicue.text.settings` defines the rules."""

cimport cython
from cpython.bytearray cimport PyByteArray_AS_STRING, PyByteArray_FromStringAndSize
from cython.operator cimport dereference
from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t
from libc.stdlib cimport calloc, free
from libcpp.unordered_map cimport unordered_map
from libcpp.unordered_set cimport unordered_set
from libcpp.vector cimport vector

from multicue.kernels.intrinsics cimport pack_flags, load64, find_lowest_bit, prefetch
from multicue.text._word_table cimport (
    CAPITALIZED,
    CASE_COUNT,
    LOWERCASE,
    MAX_INLINE_BYTES,
    NO_WORD,
    SENTENCE_INITIAL,
    Key,
    WordTable,
    make_short_key,
)


cdef enum:
    MAX_WORD_BYTES = 1024  # Limit before normalization, which cannot shrink a longer run to a valid word length.
    PARAGRAPH_WORD_LIMIT = 1000
    TOO_LONG = NO_WORD
    END_OF_SENTENCE = NO_WORD + 1
    END_OF_PARAGRAPH = NO_WORD + 2
    SPELLING_BASE = 0x80000000  # Added to a spelling id, as the token of a word that is not normalized yet.
    WINDOW_BYTES = 64  # Number of bytes whose word boundaries are computed together.
    QUEUE_SIZE = 16  # Number of short words whose hash slots are prefetched at a time.

cdef enum:  # Character class flags. EXTEND and MID_LETTER follow Unicode's word segmentation (UAX 29).
    CLASSIFIED = 1
    LETTER = 2  # Starts or continues a word.
    EXTEND = 4  # Continues a word, as a combining mark does.
    MID_LETTER = 8  # Continues a word if a LETTER follows.
    IGNORABLE = 16  # Is removed from a word.
    UPPER = 32
    SPACE = 64
    TERMINATOR = 128  # Ends a sentence if a SPACE follows.
    HARD_TERMINATOR = 256  # Ends a sentence unconditionally.
    CLOSE_PUNCTUATION = 512  # May occur between a TERMINATOR and the following SPACE.
    DIGIT_SEPARATOR = 1024  # Continues a word between two digits.
    THOUSANDS_SPACE = 2048  # Is removed between a digit and a group of exactly three digits.
    ELISION = 4096  # Acts as MID_LETTER only after one of `unelided_prefixes`.
    UNSPACED = 8192  # Belongs to a script that is written without spaces.

MAX_PARAGRAPH_WORDS = PARAGRAPH_WORD_LIMIT
FIRST_SENTINEL = <uint32_t>NO_WORD  # Equals TOO_LONG. END_OF_SENTENCE and END_OF_PARAGRAPH are the next values.
CLASS_FLAGS = {
    "letter": LETTER, "extend": EXTEND, "mid letter": MID_LETTER, "ignorable": IGNORABLE, "upper": UPPER,
    "space": SPACE, "terminator": TERMINATOR, "hard terminator": HARD_TERMINATOR,
    "close punctuation": CLOSE_PUNCTUATION, "digit separator": DIGIT_SEPARATOR,
    "thousands space": THOUSANDS_SPACE, "elision": ELISION, "unspaced": UNSPACED,
}


@cython.final
cdef class CharacterTable:
    """Character classes and normalization rules. Each code point is classified on first use."""

    cdef uint16_t* classes
    cdef uint8_t ascii_map[256]  # The normalized form of each ASCII LETTER; 0 for other bytes.
    cdef uint64_t case_mask  # ORed with eight ASCII letters or digits to normalize their case.
    cdef bint is_maskable  # True if `case_mask` is valid for every ASCII letter and digit. False for Turkish.
    cdef uint8_t comma  # The byte of ",", or of a space if commas belong to words.
    cdef object classify_character, normalize_word
    cdef size_t max_word_chars
    cdef bint strips_possessive
    cdef WordTable unelided_prefixes

    def __cinit__(
        self, classify_character, normalize_word, size_t max_word_chars, bint strips_possessive, unelided_prefixes
    ):
        self.classify_character, self.normalize_word = classify_character, normalize_word
        self.max_word_chars = max_word_chars
        self.strips_possessive, self.unelided_prefixes = strips_possessive, WordTable()
        self.unelided_prefixes.add(unelided_prefixes)
        self.classes = <uint16_t*>calloc(0x200000, sizeof(uint16_t))
        if not self.classes:
            raise MemoryError
        self.case_mask, self.is_maskable = 0 if normalize_word("A") == "A" else 0x2020202020202020, True
        self.comma = 32 if self.get_class(44) & LETTER else 44
        for code in range(128):
            if self.get_class(code) & LETTER:
                normalized_char = normalize_word(chr(code))
                self.ascii_map[code] = ord(normalized_char) if normalized_char.isascii() else 0
                self.is_maskable &= normalized_char.isascii()

    def __dealloc__(self):
        free(self.classes)

    cdef inline uint16_t get_class(self, uint32_t code) except 0 nogil:
        if not self.classes[code]:
            self._cache_class(code)
        return self.classes[code]

    cdef int _cache_class(self, uint32_t code) except -1 with gil:
        class_names = self.classify_character(chr(code)) if code < 0x110000 else ()
        self.classes[code] = CLASSIFIED | sum([CLASS_FLAGS[name] for name in class_names])
        return 0

    cdef inline bint is_word_end(self, const uint8_t* text) noexcept nogil:
        """Return True if `text[0]` and `text[1]` suffice to show that no word continues at `text`."""
        if text[0] >= 0x80 or self.classes[text[0]] & (LETTER | EXTEND):
            return False
        return text[1] <= 32 or not self.classes[text[0]] & (MID_LETTER | DIGIT_SEPARATOR)


cdef inline const uint8_t* decode_utf8(const uint8_t* text, const uint8_t* end, uint32_t* code) noexcept nogil:
    """Decode one UTF-8 character into `code`, and return a pointer to the next."""
    cdef uint32_t lead_byte = text[0]
    if lead_byte < 0x80:
        code[0] = lead_byte
        return text + 1
    cdef int continuation_count = 1 + (lead_byte >= 0xE0) + (lead_byte >= 0xF0)
    code[0] = lead_byte & (0x3F >> continuation_count)
    text += 1
    while continuation_count and text < end and text[0] & 0xC0 == 0x80:
        code[0] = code[0] << 6 | (text[0] & 0x3F)
        text += 1
        continuation_count -= 1
    return text


cdef struct WindowMasks:
    # Bit i describes byte i of the window.
    uint64_t alphanumeric  # The bit is set for an ASCII letter or digit.
    uint64_t separators  # The bit is set for a space, or for `comma` followed by a space.


cdef inline WindowMasks classify_window(const uint8_t* text, uint8_t comma) noexcept nogil:
    cdef uint8_t alphanumeric[WINDOW_BYTES]
    cdef uint8_t separators[WINDOW_BYTES]
    cdef size_t i
    for i in range(WINDOW_BYTES):  # Branch-free, so that the compiler vectorizes it.
        alphanumeric[i] = (<uint8_t>((text[i] | 32) - 97) < 26) | (<uint8_t>(text[i] - 48) < 10)
        separators[i] = (text[i] == 32) | (text[i] == comma) & (text[i + 1] == 32)
    return WindowMasks(pack_flags(alphanumeric), pack_flags(separators))


cdef struct Span:  # The byte range of a word in the input.
    const uint8_t* start
    const uint8_t* end


cdef inline bint is_digit(uint8_t byte) noexcept nogil:
    return 48 <= byte <= 57


cdef struct PendingWord:
    Key key
    size_t token_index


@cython.final
cdef class Tokenizer:
    """Assigns each word of a text an id in `lexicon`. Not thread-safe."""

    cdef readonly WordTable lexicon
    cdef readonly uint64_t unsplit_bytes  # Bytes of the last block in over-long runs of an UNSPACED script.
    cdef uint64_t word_count, sentence_count, paragraph_count, split_count, long_word_count
    cdef CharacterTable characters
    cdef WordTable spellings  # Non-ASCII words before normalization, so that each is normalized once.
    cdef vector[uint32_t] normalized_ids  # Maps each spelling id to its word id.
    cdef unordered_map[uint32_t, bint] abbreviations  # Maps a word id to True if it must be capitalized.
    cdef size_t max_abbreviation_length
    cdef unordered_set[uint32_t] phrases
    cdef unordered_map[uint64_t, uint32_t] phrase_trie  # Maps (prefix id, word id) to the extended prefix id.
    cdef bytearray buffer  # Backs `tokens` and `casings`, which each hold `token_count` items.
    cdef uint32_t* tokens
    cdef uint8_t* casings
    cdef size_t token_count, paragraph_length, sentence_length
    cdef PendingWord queue[QUEUE_SIZE]  # Ring buffer of words whose `tokens` entries are not set yet.
    cdef size_t queued_count
    cdef bint records_spans  # True while `scan_text` fills `spans`, which disables its fast path.
    cdef vector[uint32_t] spans  # The start and end byte offsets of each token.

    def __cinit__(self, CharacterTable characters not None, dict abbreviations=None, phrases=()):
        self.characters, self.lexicon, self.spellings = characters, WordTable(), WordTable()
        for word in sorted(abbreviations or ()):
            self.abbreviations[self.lexicon.intern_text(word)] = abbreviations[word]
            self.max_abbreviation_length = max(self.max_abbreviation_length, len(word))
        cdef uint64_t prefix_id, edge
        for words in phrases:
            prefix_id = self.lexicon.intern_text(words[0])
            for length in range(2, len(words) + 1):
                edge = prefix_id << 32 | self.lexicon.intern_text(words[length - 1])
                prefix_id = self.lexicon.intern_text(" ".join(words[:length]))
                self.phrase_trie[edge] = prefix_id
            self.phrases.insert(prefix_id)

    @property
    def nbytes(self):
        return self.lexicon.nbytes + self.spellings.nbytes

    def get_totals(self):
        """Return the running totals of words, sentences, paragraphs, split paragraphs and over-long words."""
        return self.word_count, self.sentence_count, self.paragraph_count, self.split_count, self.long_word_count

    def feed(self, bytes block not None):
        """Tokenize and count `block`, which holds complete paragraphs.

        Return the tokens as a buffer of uint32 values, which is valid until the next call.
        """
        cdef const uint8_t* text = block
        cdef size_t size = len(block)
        self.reserve_buffer(size)
        with nogil:
            self.scan_text(text, text + size)
            if self.phrase_trie.size():
                self.join_phrases()
            self.count_tokens()
        return memoryview(self.buffer)[:4 * self.token_count]

    def split_words(self, bytes text not None):
        """Return the words of `text`, with "" for each word that is too long."""
        cdef const uint8_t* start = text
        self.reserve_buffer(len(text))
        self.scan_text(start, start + len(text))
        cdef uint32_t* tokens = self.tokens
        return [
            self.lexicon.get_word(token) if token < NO_WORD else ""
            for token in tokens[:self.token_count]
            if token <= TOO_LONG
        ]

    def locate_tokens(self, bytes block not None):
        """Return the tokens of `block`, and their start and end byte offsets, as two buffers of uint32 values.

        Nothing is counted, and phrases are not joined. A boundary token ends where the next sentence's text starts.
        """
        self.scan_spans(block)
        return self.buffer[:4 * self.token_count], (<char*>self.spans.data())[:4 * self.spans.size()]

    def locate_words(self, bytes text not None, size_t start, size_t stop):
        """Return `split_words(text)[start:stop]`, and the start and end byte offsets of each, as a flat list."""
        self.scan_spans(text)
        cdef size_t i, word_index = 0
        cdef list words = [], offsets = []
        for i in range(self.token_count):
            if self.tokens[i] > TOO_LONG:
                continue
            if start <= word_index < stop:
                words.append(self.lexicon.get_word(self.tokens[i]) if self.tokens[i] < NO_WORD else "")
                offsets.append(self.spans[2 * i])
                offsets.append(self.spans[2 * i + 1])
            word_index += 1
        return words, offsets

    cdef scan_spans(self, bytes text):
        cdef const uint8_t* start = text
        cdef size_t size = len(text)
        self.reserve_buffer(size)
        self.spans.clear()
        self.records_spans = True
        try:
            with nogil:
                self.scan_text(start, start + size)
        finally:
            self.records_spans = False
        self.spans.resize(2 * self.token_count, size)  # The end of `text` may have added a boundary token.

    cdef int record_spans(self, const uint8_t* base, Span word, const uint8_t* boundary) except -1 nogil:
        """Record the new tokens: a word has the span `word`, and a boundary token has an empty span at `boundary`."""
        cdef size_t i
        for i in range(self.spans.size() // 2, self.token_count):
            self.spans.push_back((word.start if self.tokens[i] <= TOO_LONG else boundary) - base)
            self.spans.push_back((word.end if self.tokens[i] <= TOO_LONG else boundary) - base)
        return 0

    cdef reserve_buffer(self, size_t text_bytes):
        cdef size_t capacity = text_bytes + 1  # Every token except the last consumes at least one byte.
        if self.buffer is None or len(self.buffer) < 5 * capacity:
            capacity += capacity // 8
            self.buffer = PyByteArray_FromStringAndSize(NULL, 5 * capacity)
            self.tokens = <uint32_t*>PyByteArray_AS_STRING(self.buffer)
            self.casings = <uint8_t*>(self.tokens + capacity)

    cdef void count_tokens(self) noexcept nogil:
        cdef const uint32_t* tokens = self.tokens
        cdef const uint8_t* casings = self.casings
        cdef uint64_t* counters = self.lexicon.case_counts.data()
        cdef uint64_t unused_count = 0
        cdef uint32_t long_word_count = 0, sentence_count = 0, paragraph_count = 0
        cdef size_t i, token_count = self.token_count
        for i in range(token_count):
            long_word_count += tokens[i] == TOO_LONG
            sentence_count += tokens[i] > TOO_LONG
            paragraph_count += tokens[i] == END_OF_PARAGRAPH
        for i in range(token_count):
            (counters + <size_t>CASE_COUNT * tokens[i] + casings[i] if tokens[i] < NO_WORD else &unused_count)[0] += 1
        self.long_word_count += long_word_count
        self.sentence_count += sentence_count
        self.paragraph_count += paragraph_count
        self.word_count += token_count - sentence_count

    cdef int scan_text(self, const uint8_t* text, const uint8_t* end) except -1 nogil:
        """Fill `tokens` from `text`. The byte at `end` must be NUL, as it is in a bytes object."""
        cdef Span word = Span(NULL, NULL)  # The most recent word.
        cdef const uint8_t* base = text
        cdef const uint8_t* next_char
        cdef uint32_t code = 0
        cdef uint16_t char_class
        cdef bint is_after_terminator = False, records_spans = self.records_spans
        cdef size_t i, initial_spelling_count = self.spellings.size()
        self.token_count = self.queued_count = self.unsplit_bytes = 0
        while text < end:
            next_char = decode_utf8(text, end, &code)
            char_class = self.characters.get_class(code)
            if char_class & LETTER:
                if code >= 0x80 or records_spans or not self.read_short_words(text, end, &word):
                    word = Span(text, self.read_word(text, end, char_class & UPPER))
                next_char = word.end + (word.end[0] == 32)  # Fast path: skip a single space.
                is_after_terminator = False
            elif code == 10:
                self.end_paragraph()
            elif char_class & HARD_TERMINATOR or (is_after_terminator and char_class & SPACE):
                self.end_sentence()
            elif char_class & TERMINATOR:
                is_after_terminator = not (
                    code == 46 and text == word.end and self.is_abbreviation(word.start, word.end)
                )
            elif not char_class & (CLOSE_PUNCTUATION | IGNORABLE):
                is_after_terminator = False
            if records_spans:
                self.record_spans(base, word, text if char_class & LETTER else next_char)
            text = next_char
        self.end_paragraph()
        for i in range(min(self.queued_count, <size_t>QUEUE_SIZE)):
            self.resolve_pending_word(&self.queue[i])
        if self.spellings.size() > initial_spelling_count:
            self.normalize_spellings()
            for i in range(self.token_count):
                self.tokens[i] = self.resolve_token(self.tokens[i])
        return 0

    cdef inline bint is_abbreviation(self, const uint8_t* start, const uint8_t* end) except -1 nogil:
        """Return True if the last word is a known abbreviation (Dr.), an initial (J.) or a dotted letter (e.g.)."""
        if end - start == 1 and self.sentence_length > 1 and (start - 1)[0] == 46 and 97 <= start[0] <= 122:
            return True
        if end - start == 1 and 65 <= start[0] <= 90:
            return True
        cdef PendingWord* last_word = &self.queue[(self.queued_count - 1) % QUEUE_SIZE]
        if self.queued_count and last_word.token_index == self.token_count - 1:
            if <size_t>(end - start) > self.max_abbreviation_length:
                return False
            self.resolve_pending_word(last_word)
        cdef unordered_map[uint32_t, bint].iterator entry
        entry = self.abbreviations.find(self.resolve_token(self.tokens[self.token_count - 1]))
        if entry == self.abbreviations.end():
            return False
        return not dereference(entry).second or self.casings[self.token_count - 1] != LOWERCASE

    cdef int read_short_words(self, const uint8_t* text, const uint8_t* end, Span* last_word) except -1 nogil:
        """Fast path: tokenize a run of short ASCII words, and return their count.

        Word boundaries come from bit masks, so there is no data dependency between consecutive words.
        """
        if (
            end - text <= WINDOW_BYTES + 16
            or self.paragraph_length + WINDOW_BYTES > PARAGRAPH_WORD_LIMIT
            or not self.characters.is_maskable
        ):
            return 0
        cdef WindowMasks window = classify_window(text, self.characters.comma)
        cdef int limit = find_lowest_bit(~(window.alphanumeric | window.separators) | <uint64_t>1 << (WINDOW_BYTES - 1))
        cdef uint64_t valid_mask = ((<uint64_t>1 << limit) << self.characters.is_word_end(text + limit)) - 1
        cdef uint64_t starts = window.alphanumeric & ~(window.alphanumeric << 1)
        cdef uint64_t ends = ~window.alphanumeric & window.alphanumeric << 1 & valid_mask
        cdef uint64_t case_mask = self.characters.case_mask
        cdef size_t length, token_count = self.token_count, word_index = self.queued_count
        cdef uint8_t upper_casing = CAPITALIZED if self.sentence_length else SENTENCE_INITIAL
        cdef const uint8_t* start
        cdef PendingWord* pending_word
        cdef Key key
        cdef Span word = last_word[0]
        while ends:
            start, length = text + find_lowest_bit(starts), find_lowest_bit(ends) - find_lowest_bit(starts)
            if length > MAX_INLINE_BYTES:
                break
            starts, ends, word = starts & (starts - 1), ends & (ends - 1), Span(start, start + length)
            pending_word = &self.queue[word_index % QUEUE_SIZE]
            if word_index >= QUEUE_SIZE:
                self.resolve_pending_word(pending_word)
            key = make_short_key(load64(start) | case_mask, load64(start + 8) | case_mask, length)
            prefetch(self.lexicon.get_home_slot(key))
            pending_word[0] = PendingWord(key, token_count)
            self.casings[token_count] = upper_casing * (start[0] & 0x60 == 0x40)
            upper_casing, token_count, word_index = CAPITALIZED, token_count + 1, word_index + 1
        cdef size_t read_count = token_count - self.token_count
        last_word[0], self.token_count, self.queued_count = word, token_count, word_index
        self.sentence_length += read_count
        self.paragraph_length += read_count
        return read_count

    cdef inline int resolve_pending_word(self, const PendingWord* word) except -1 nogil:
        self.tokens[word.token_index] = self.lexicon.intern_short(word.key)
        return 0

    cdef const uint8_t* read_word(self, const uint8_t* text, const uint8_t* end, bint is_upper) except NULL nogil:
        cdef uint8_t word[MAX_WORD_BYTES + 16]
        cdef const uint8_t* ascii_map = self.characters.ascii_map
        cdef const uint8_t* next_char
        cdef size_t length = 0
        cdef uint32_t code = 0, token = TOO_LONG
        cdef uint16_t char_class, seen_classes = 0
        cdef bint is_normalized = True
        # An over-long word wraps around in `word`, whose content is then unused.
        while True:
            while ascii_map[text[0]]:
                word[length % MAX_WORD_BYTES] = ascii_map[text[0]]
                length += 1
                text += 1
            if text[0] == 32 or text == end:
                break
            next_char = decode_utf8(text, end, &code)
            char_class = self.characters.get_class(code)
            if char_class & (MID_LETTER | DIGIT_SEPARATOR | THOUSANDS_SPACE):
                char_class |= self.get_contextual_class(char_class, word, length, next_char, end)
            if not char_class & (LETTER | EXTEND | IGNORABLE):
                break
            seen_classes |= char_class
            if char_class & MID_LETTER and code == 0x2019:
                word[length % MAX_WORD_BYTES] = 39
                length += 1
            elif not char_class & IGNORABLE:
                is_normalized &= code < 0x80 and not char_class & UPPER
                while text < next_char:
                    word[length % MAX_WORD_BYTES] = text[0]
                    length += 1
                    text += 1
            text = next_char

        if self.characters.strips_possessive and 2 < length <= MAX_WORD_BYTES:
            length -= 2 * (word[length - 2] == 39 and word[length - 1] | 32 == 115)  # Strip the suffix "'s".
        if length <= (self.characters.max_word_chars if is_normalized else <size_t>MAX_WORD_BYTES):
            token = self.lexicon.intern(word, length) if is_normalized else self.intern_spelling(word, length)
        if seen_classes & UNSPACED and self.resolve_token(token) == TOO_LONG:
            self.unsplit_bytes += length
        self.add_word(token, is_upper)
        return text

    cdef inline int get_contextual_class(
        self, uint16_t char_class, const uint8_t* word, size_t length, const uint8_t* next_char, const uint8_t* end
    ) except -1 nogil:
        """Return the class flags of a context-dependent character between `word` and `next_char`."""
        cdef uint32_t next_code = 0
        if is_digit(next_char[0]) and is_digit(word[(length - 1) % MAX_WORD_BYTES]):
            if char_class & DIGIT_SEPARATOR:
                return LETTER
            if char_class & THOUSANDS_SPACE and (
                is_digit(next_char[1]) and is_digit(next_char[2]) and not is_digit(next_char[3])
            ):
                return IGNORABLE
        if not char_class & MID_LETTER or next_char == end:
            return 0
        if char_class & ELISION and (
            length > MAX_WORD_BYTES or self.characters.unelided_prefixes.find(word, length) == NO_WORD
        ):
            return 0
        decode_utf8(next_char, end, &next_code)
        return self.characters.get_class(next_code) & LETTER

    cdef uint32_t intern_spelling(self, const uint8_t* word, size_t length) except? END_OF_SENTENCE nogil:
        cdef uint32_t spelling_id = self.spellings.intern(word, length)
        if spelling_id < self.normalized_ids.size():
            return self.normalized_ids[spelling_id]
        return SPELLING_BASE + spelling_id

    cdef inline uint32_t resolve_token(self, uint32_t token) except? SPELLING_BASE nogil:
        """Return the word id if `token` is a spelling, and otherwise `token`."""
        if not SPELLING_BASE <= token < NO_WORD:
            return token
        if token - SPELLING_BASE >= self.normalized_ids.size():
            self.normalize_spellings()
        return self.normalized_ids[token - SPELLING_BASE]

    cdef int normalize_spellings(self) except -1 with gil:
        """Normalize all pending spellings in one batch, because acquiring the GIL can be slow."""
        for spelling_id in range(self.normalized_ids.size(), len(self.spellings)):
            text = self.characters.normalize_word(self.spellings.get_word(spelling_id))
            self.normalized_ids.push_back(self.lexicon.intern_text(text) if text else TOO_LONG)
        return 0

    cdef inline void add_word(self, uint32_t word_id, bint is_upper) noexcept nogil:
        if self.paragraph_length == PARAGRAPH_WORD_LIMIT:
            self.split_paragraph()
        self.tokens[self.token_count] = word_id
        self.casings[self.token_count] = (
            (CAPITALIZED if self.sentence_length else SENTENCE_INITIAL) if is_upper else LOWERCASE
        )
        self.token_count += 1
        self.sentence_length += 1
        self.paragraph_length += 1

    cdef inline void end_sentence(self) noexcept nogil:
        if self.sentence_length:
            self.tokens[self.token_count] = END_OF_SENTENCE
            self.token_count += 1
        self.sentence_length = 0

    cdef inline void end_paragraph(self) noexcept nogil:
        self.end_sentence()
        if self.paragraph_length:
            self.tokens[self.token_count - 1] = END_OF_PARAGRAPH
        self.paragraph_length = 0

    cdef void split_paragraph(self) noexcept nogil:
        """End the paragraph at its last sentence boundary, or at the current token if it has none."""
        if self.sentence_length == self.paragraph_length:
            self.end_sentence()
        self.tokens[self.token_count - self.sentence_length - 1] = END_OF_PARAGRAPH
        self.paragraph_length = self.sentence_length
        self.split_count += 1

    cdef void join_phrases(self) noexcept nogil:
        """Replace each phrase with one token, by greedy longest match from left to right."""
        cdef size_t i = 0, output_count = 0, lookahead, stop
        cdef uint64_t prefix_id
        cdef uint32_t term_id
        cdef unordered_map[uint64_t, uint32_t].iterator edge
        while i < self.token_count:
            prefix_id = term_id = self.tokens[i]
            stop = i + 1
            for lookahead in range(i + 1, self.token_count):
                edge = self.phrase_trie.find(prefix_id << 32 | self.tokens[lookahead])
                if edge == self.phrase_trie.end():
                    break
                prefix_id = dereference(edge).second
                if self.phrases.count(prefix_id):
                    term_id, stop = prefix_id, lookahead + 1
            self.tokens[output_count], self.casings[output_count] = term_id, self.casings[i]
            output_count += 1
            i = stop
        self.token_count = output_count
