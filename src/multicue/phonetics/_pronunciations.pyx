"""The pronunciations of a vocabulary, sorted by reversed phonemes so that rhymes are contiguous."""

from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport memcmp

from multicue.kernels.words cimport Text, Words

from multicue.phonetics import phonemes as arpabet

cdef uint8_t FIRST_VOWEL = arpabet.FIRST_VOWEL
RANK_SHIFT = WORD_ID_BITS


cdef class PronunciationTable:
    def __init__(
        self, Words vocabulary not None,
        const uint8_t[::1] phonemes, const uint8_t[::1] lengths, const uint32_t[::1] word_keys,
    ):
        cdef size_t entry, index, start = 0, phoneme_count = 0
        cdef uint32_t word_id
        cdef uint8_t max_code = 0, vowel_count
        for entry in range(lengths.shape[0]):
            phoneme_count += lengths[entry]
        for index in range(phonemes.shape[0]):
            max_code = max(max_code, phonemes[index])
        if phoneme_count != phonemes.shape[0] or lengths.shape[0] != word_keys.shape[0] or max_code >= CODE_COUNT:
            raise ValueError(
                f"expected {phoneme_count} phonemes with codes below {CODE_COUNT} and {lengths.shape[0]} word keys, "
                f"got {phonemes.shape[0]} phonemes with codes up to {max_code} and {word_keys.shape[0]} word keys"
            )
        self.vocabulary, self.size, self.phonemes, self.word_keys = vocabulary, lengths.shape[0], phonemes, word_keys
        self.first_entry.assign(vocabulary.size, NO_ENTRY)
        self.next_entry.resize(self.size)
        self.syllable_counts.resize(self.size)
        self.offsets.assign(self.size + 1, phoneme_count)
        for entry in range(self.size):
            word_id = get_word_id(word_keys[entry])
            if word_id >= vocabulary.size or not lengths[entry]:
                raise ValueError(
                    f"entry {entry}: expected a word id below {vocabulary.size} and a nonzero length, "
                    f"got word id {word_id} and length {lengths[entry]}"
                )
            self.next_entry[entry], self.first_entry[word_id] = self.first_entry[word_id], entry
            vowel_count = 0
            for index in range(start, start + lengths[entry]):
                vowel_count += phonemes[index] >= FIRST_VOWEL
            self.offsets[entry], self.syllable_counts[entry] = start, vowel_count
            start += lengths[entry]

    def __len__(self):
        return self.size

    def __getitem__(self, uint32_t entry):
        if entry >= self.size:
            raise IndexError(f"entry must be in range({self.size}), got {entry}")
        return (&self.phonemes[0])[self.offsets[entry]:self.offsets[entry + 1]]

    def get_pronunciations(self, uint32_t word_id):
        """Return the pronunciations of `word_id`, primary first."""
        cdef uint32_t entry = self.first_entry.at(word_id)
        ranked_entries = []
        while entry != NO_ENTRY:
            ranked_entries.append((self.word_keys[entry], self[entry]))
            entry = self.next_entry[entry]
        return [phonemes for _, phonemes in sorted(ranked_entries)]

    def get_word_ids(self, entries):
        cdef size_t entry
        return [get_word_id(self.word_keys[entry]) for entry in range(entries.start, min(entries.stop, self.size))]

    def build_rhyme_mask(self, ranges, homophone_ids, bytes last_word):
        """Return a byte per word id, which is 1 if the word has an entry in one of `ranges`.

        Excludes `homophone_ids` and terms whose last word is `last_word`.
        """
        cdef vector[uint8_t] mask = vector[uint8_t](self.vocabulary.size)
        cdef size_t entry, stop
        cdef uint32_t word_id
        cdef Text suffix = Text(last_word, len(last_word))
        for entries in ranges:
            stop = min(entries.stop, self.size)
            for entry in range(<size_t>entries.start, stop):
                word_id = get_word_id(self.word_keys[entry])
                mask[word_id] = not has_last_word(self.vocabulary.get_spelling(word_id), suffix)
        for word_id in homophone_ids:
            if word_id < mask.size():
                mask[word_id] = 0
        return mask.data()[:mask.size()]

    def build_syllable_mask(self, size_t minimum, size_t maximum):
        """Return a byte per word id, which is 1 if a pronunciation has `minimum` to `maximum` syllables."""
        cdef vector[uint8_t] mask = vector[uint8_t](self.vocabulary.size)
        cdef size_t entry
        for entry in range(self.size):
            mask[get_word_id(self.word_keys[entry])] |= minimum <= self.syllable_counts[entry] <= maximum
        return mask.data()[:mask.size()]


cdef inline bint has_last_word(Text term, Text last_word) noexcept nogil:
    if term.size < last_word.size or memcmp(term.start + term.size - last_word.size, last_word.start, last_word.size):
        return False
    return term.size == last_word.size or term.start[term.size - last_word.size - 1] in b" -"
