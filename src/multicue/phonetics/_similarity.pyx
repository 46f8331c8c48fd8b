"""Phonetic similarity from 0 to 1: a weighted mean of features that speakers recall in a tip-of-the-tongue state.

Most features are normalized longest common subsequence (LCS) lengths, each under its own equivalence classes of
phonemes. They are computed by the bit-parallel LCS algorithm, with one SIMD lane per feature.
"""

from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memset
from libcpp.algorithm cimport partial_sort, sort, unique
from libcpp.pair cimport pair
from libcpp.vector cimport vector

from multicue.kernels.compaction cimport LANES as FLAG_PADDING
from multicue.kernels.compaction cimport compress_indices
from multicue.kernels.words cimport Text
from multicue.kernels.intrinsics cimport count_bits, prefetch
from multicue.kernels.simd cimport Width, dispatch_simd
from multicue.phonetics._pronunciations cimport CODE_COUNT, NO_ENTRY, PronunciationTable, get_word_id

from multicue.phonetics import phonemes as arpabet

cdef enum:
    EXACT, MANNERS, CONSONANTS, STRESSED, LANES
cdef enum:
    FIRST_PHONEME = LANES, PREFIX, SUFFIX, SYLLABLES, LETTERS, FEATURE_COUNT
cdef enum:
    MAX_PHONEMES = 32  # Longer pronunciations are truncated.
    AFFIX_LENGTH = 4  # Phonemes or letters compared for the prefix and suffix features.
    SAMPLE_STRIDE = 16  # Stride of the sample that estimates the Hamming radius.
    CHUNK_SIZE = 2048

FEATURES = (*arpabet.SIMILARITY_CLASSES, "first phoneme", "prefix", "suffix", "syllables", "letters")

cdef uint8_t CLASSES[CODE_COUNT][LANES]
cdef uint32_t HAS_CLASS[CODE_COUNT][LANES]
for lane, classes in enumerate(arpabet.SIMILARITY_CLASSES.values()):
    for code, class_id in enumerate(classes):
        CLASSES[code][lane], HAS_CLASS[code][lane] = class_id, class_id > 0
cdef uint8_t BROAD_CLASSES[CODE_COUNT]
BROAD_CLASSES = list(arpabet.SIMILAR_PHONEME_CLASSES)
cdef uint8_t ER = arpabet.CODES["ER0"], AH = arpabet.CODES["AH0"], R = arpabet.CODES["R"]


cdef struct PhonemeSequence:
    int size
    uint8_t codes[MAX_PHONEMES + 1]


cdef struct Pattern:
    PhonemeSequence sequence
    uint32_t counts[LANES]
    uint32_t match_masks[CODE_COUNT][LANES]  # Bit i is set if the code matches phoneme i of the pattern.


cdef class SketchIndex:
    """A 64-bit sketch of each pronunciation, scanned by Hamming distance to shortlist candidates."""

    cdef vector[uint64_t] bits

    def __init__(self, PronunciationTable table not None):
        cdef PhonemeSequence sequence
        cdef size_t entry
        self.bits.resize(table.size)
        for entry in range(table.size):
            encode_phonemes(
                &table.phonemes[table.offsets[entry]], table.offsets[entry + 1] - table.offsets[entry], &sequence
            )
            self.bits[entry] = compute_sketch(&sequence)


cdef class PhoneticComparator:
    """Compares words with one spelling. The score is the maximum over all pairs of their pronunciations."""

    cdef PronunciationTable table
    cdef vector[Pattern] patterns
    cdef bytes spelling
    cdef Text letters
    cdef uint64_t letter_masks[256]
    cdef float weights[FEATURE_COUNT]

    def __init__(self, PronunciationTable table not None, bytes spelling, pronunciations, weights):
        cdef size_t index
        if not pronunciations or not all(pronunciations) or max(map(max, pronunciations)) >= CODE_COUNT:
            raise ValueError(
                f"pronunciations must be one or more nonempty strings of codes below {CODE_COUNT}, "
                f"got {pronunciations!r}"
            )
        self.table, self.spelling, self.weights = table, spelling, weights
        self.letters = Text(self.spelling, min(len(spelling), 64))
        for index in range(self.letters.size):
            self.letter_masks[self.letters.start[index]] |= <uint64_t>1 << index
        self.patterns.resize(len(pronunciations))
        for index, phonemes in enumerate(pronunciations):
            build_pattern(&self.patterns[index], <bytes?>phonemes, len(phonemes))

    def compute_similarities(self, vector[uint32_t] word_ids):
        return self._compute_scores(word_ids, NULL)

    def compute_features(self, vector[uint32_t] word_ids):
        """Return the float32 features of `word_ids` in row-major order, with the columns of `FEATURES`."""
        cdef vector[float] features = vector[float](word_ids.size() * FEATURE_COUNT)
        self._compute_scores(word_ids, features.data())
        return (<char*>features.data())[:features.size() * sizeof(float)]

    def find_nearest(self, SketchIndex sketches not None, size_t count, size_t shortlist_size):
        """Return the top `count` (word id, similarity) among about `shortlist_size` entries with the nearest sketches.
        """
        cdef vector[uint32_t] word_ids
        cdef vector[pair[float, uint32_t]] ranked_words
        cdef size_t index, result_count = 0
        if sketches.bits.size() != self.table.size:
            raise ValueError(f"sketches must have {self.table.size} entries, got {sketches.bits.size()}")
        word_ids.resize(min(self.table.size, 4 * shortlist_size) + 1)
        dispatch_simd(
            scan_sketches, &sketches.bits, compute_sketch(&self.patterns[0].sequence),
            shortlist_size, &word_ids, &result_count,
        )
        word_ids.resize(result_count)
        for index in range(result_count):
            word_ids[index] = get_word_id(self.table.word_keys[word_ids[index]])
        sort(word_ids.begin(), word_ids.end())
        word_ids.erase(unique(word_ids.begin(), word_ids.end()), word_ids.end())
        cdef vector[float] scores = self._compute_scores(word_ids, NULL)
        for index in range(word_ids.size()):
            ranked_words.push_back(pair[float, uint32_t](-scores[index], word_ids[index]))
        count = min(count, ranked_words.size())
        partial_sort(ranked_words.begin(), ranked_words.begin() + count, ranked_words.end())
        return [(ranked_words[index].second, -ranked_words[index].first) for index in range(count)]

    cdef vector[float] _compute_scores(self, const vector[uint32_t]& word_ids, float* features) except *:
        cdef vector[float] scores = vector[float](word_ids.size())
        cdef vector[Candidate] candidates
        cdef PronunciationTable table = self.table
        cdef uint32_t entry, index
        cdef Text phonemes, letters
        candidates.reserve(2 * word_ids.size())
        for index in range(word_ids.size()):
            if word_ids[index] >= table.vocabulary.size:
                raise IndexError(f"word id must be in range({table.vocabulary.size}), got {word_ids[index]}")
            prefetch(&table.first_entry[word_ids[index]])
            prefetch(&table.vocabulary.spelling_offsets[word_ids[index]])
        for index in range(word_ids.size()):
            if (entry := table.first_entry[word_ids[index]]) != NO_ENTRY:
                prefetch(&table.offsets[entry])
                prefetch(&table.next_entry[entry])
        for index in range(word_ids.size()):
            entry, letters = table.first_entry[word_ids[index]], table.vocabulary.get_spelling(word_ids[index])
            prefetch(letters.start)
            while entry != NO_ENTRY:
                phonemes = Text(
                    &table.phonemes[table.offsets[entry]], table.offsets[entry + 1] - table.offsets[entry]
                )
                prefetch(phonemes.start)
                candidates.push_back(Candidate(index, phonemes, letters))
                entry = table.next_entry[entry]
        cdef Query query = Query(&self.patterns, self.letters, &self.letter_masks[0], &self.weights[0])
        dispatch_simd(score_candidates, &query, &candidates, scores.data(), features)
        return scores


cdef struct Candidate:
    uint32_t score_index  # Index into `scores`.
    Text phonemes
    Text letters


cdef struct Query:
    vector[Pattern]* patterns
    Text letters
    const uint64_t* letter_masks
    const float* weights


cdef inline void encode_phonemes(const uint8_t* phonemes, size_t size, PhonemeSequence* sequence) noexcept nogil:
    """Copy `phonemes` into `sequence`, expanding ER to AH R so that "giraffe" is similar to "jirraf"."""
    cdef size_t index
    cdef int length = 0
    cdef bint has_r
    for index in range(size):
        if length >= MAX_PHONEMES:
            break
        has_r = ER <= phonemes[index] < ER + 3
        sequence.codes[length], sequence.codes[length + 1] = phonemes[index] + has_r * (AH - ER), R
        length += 1 + has_r
    sequence.size = min(length, MAX_PHONEMES)


cdef void build_pattern(Pattern* pattern, const uint8_t* phonemes, size_t size) noexcept nogil:
    cdef int index, code, lane, pattern_code
    encode_phonemes(phonemes, size, &pattern.sequence)
    for index in range(pattern.sequence.size):
        pattern_code = pattern.sequence.codes[index]
        for lane in range(LANES):
            pattern.counts[lane] += HAS_CLASS[pattern_code][lane]
        for code in range(CODE_COUNT):
            for lane in range(LANES):
                pattern.match_masks[code][lane] |= (
                    HAS_CLASS[pattern_code][lane] & (CLASSES[code][lane] == CLASSES[pattern_code][lane])
                ) << index


cdef inline float compute_dice(float common_length, float total_length) noexcept nogil:
    return 2 * common_length / total_length if total_length else 1


cdef inline void compare_phonemes(
    const Pattern* pattern, const PhonemeSequence* sequence, float* features
) noexcept nogil:
    cdef uint32_t unmatched_bits[LANES]
    cdef uint32_t counts[LANES]
    cdef uint32_t matches
    cdef int index, lane, prefix_length = 0, suffix_length = 0, size = pattern.sequence.size
    cdef bint prefix_matches = True, suffix_matches = True
    for lane in range(LANES):
        unmatched_bits[lane], counts[lane] = 0xFFFFFFFF, 0
    for index in range(sequence.size):
        for lane in range(LANES):
            matches = unmatched_bits[lane] & pattern.match_masks[sequence.codes[index]][lane]
            unmatched_bits[lane] = (unmatched_bits[lane] + matches) | (unmatched_bits[lane] - matches)
            counts[lane] += HAS_CLASS[sequence.codes[index]][lane]
    for lane in range(LANES):
        features[lane] = compute_dice(
            count_bits(<uint32_t>~unmatched_bits[lane]), counts[lane] + pattern.counts[lane]
        )
    for index in range(min(AFFIX_LENGTH, size, sequence.size)):
        prefix_matches &= BROAD_CLASSES[sequence.codes[index]] == BROAD_CLASSES[pattern.sequence.codes[index]]
        suffix_matches &= (
            BROAD_CLASSES[sequence.codes[sequence.size - 1 - index]]
            == BROAD_CLASSES[pattern.sequence.codes[size - 1 - index]]
        )
        prefix_length, suffix_length = prefix_length + prefix_matches, suffix_length + suffix_matches
    features[FIRST_PHONEME] = pattern.match_masks[sequence.codes[0]][EXACT] & 1
    features[PREFIX] = prefix_length / <float>min(AFFIX_LENGTH, max(size, sequence.size))
    features[SUFFIX] = suffix_length / <float>min(AFFIX_LENGTH, max(size, sequence.size))
    features[SYLLABLES] = sequence.size - counts[CONSONANTS] == size - pattern.counts[CONSONANTS]


cdef inline void compare_letters(const Query* query, Text letters, float* features) noexcept nogil:
    cdef uint64_t unmatched_bits = ~<uint64_t>0, matches
    cdef size_t index, prefix_length = 0
    cdef bint prefix_matches = True
    for index in range(letters.size):
        matches = unmatched_bits & query.letter_masks[letters.start[index]]
        unmatched_bits = (unmatched_bits + matches) | (unmatched_bits - matches)
    for index in range(min(<size_t>AFFIX_LENGTH, letters.size, query.letters.size)):
        prefix_matches &= letters.start[index] == query.letters.start[index]
        prefix_length += prefix_matches
    features[LETTERS] = compute_dice(count_bits(~unmatched_bits), letters.size + query.letters.size)
    features[PREFIX] = prefix_length / <float>min(<size_t>AFFIX_LENGTH, max(letters.size, query.letters.size))


cdef inline void score_candidates(
    Width width, const Query* query, vector[Candidate]* candidates, float* scores, float* best_features
) noexcept nogil:
    cdef float features[FEATURE_COUNT]
    cdef Candidate* candidate
    cdef PhonemeSequence sequence
    cdef size_t candidate_index, pattern, index
    cdef float score, letter_similarity, letter_prefix
    for candidate_index in range(candidates.size()):
        candidate = &candidates[0][candidate_index]
        encode_phonemes(candidate.phonemes.start, candidate.phonemes.size, &sequence)
        compare_letters(query, candidate.letters, features)
        letter_similarity, letter_prefix = features[LETTERS], features[PREFIX]
        for pattern in range(query.patterns.size()):
            compare_phonemes(&query.patterns[0][pattern], &sequence, features)
            # Spelling can only increase the similarity, so homophones such as "ate" and "eight" score 1.
            features[LETTERS] = max(letter_similarity, features[EXACT])
            features[PREFIX] = max(letter_prefix, features[PREFIX])
            score = 0
            for index in range(FEATURE_COUNT):
                score += query.weights[index] * features[index]
            if best_features and score >= scores[candidate.score_index]:
                for index in range(FEATURE_COUNT):
                    best_features[candidate.score_index * FEATURE_COUNT + index] = features[index]
            scores[candidate.score_index] = min(max(scores[candidate.score_index], score), 1)


cdef inline uint64_t compute_sketch(const PhonemeSequence* sequence) noexcept nogil:
    """Return a sketch in which similar pronunciations have a small Hamming distance.

    From the lowest bit: 22 bits for the phoneme classes present, 6 for the syllable count, 10 for the first phoneme,
    and 26 for hashed consonant bigrams.
    """
    cdef uint64_t bits = 0
    cdef int index, syllable_count = 0, consonant, previous_consonant = 0
    cdef int first_class = BROAD_CLASSES[sequence.codes[0]]
    for index in range(sequence.size):
        consonant = CLASSES[sequence.codes[index]][CONSONANTS]
        bits |= <uint64_t>1 << BROAD_CLASSES[sequence.codes[index]] >> 1
        bits |= <uint64_t>(consonant > 0) << 38 + (7 * previous_consonant + consonant) % 26
        previous_consonant = consonant or previous_consonant
        syllable_count += not consonant
    return bits | ((<uint64_t>1 << min(syllable_count, 7)) - 1) >> 1 << 22 | <uint64_t>3 << 28 + 2 * (first_class % 5)


cdef inline void scan_sketches(
    Width width, vector[uint64_t]* sketches, uint64_t query_sketch, size_t target_count,
    vector[uint32_t]* entries, size_t* result_count,
) noexcept nogil:
    """Fill `entries` with about `target_count` entries whose sketches are nearest to `query_sketch`."""
    cdef size_t histogram[65]
    cdef uint8_t is_selected[CHUNK_SIZE + FLAG_PADDING]
    cdef uint16_t indices[CHUNK_SIZE + FLAG_PADDING]
    cdef size_t index, start, chunk_size, size = sketches.size()
    cdef size_t capacity = entries.size() - 1, match_count = capacity + 1, estimated_count = 0
    cdef int radius = 0
    cdef const uint64_t* bits = sketches.data()
    cdef uint32_t* output = entries.data()
    memset(histogram, 0, sizeof(histogram))
    for index in range(size // SAMPLE_STRIDE):
        histogram[count_bits(bits[index * SAMPLE_STRIDE] ^ query_sketch)] += SAMPLE_STRIDE
    while radius < 64 and estimated_count + histogram[radius] // 2 < target_count:
        estimated_count += histogram[radius]
        radius += 1
    while match_count > capacity and radius >= 0:  # Repeats only if the sample underestimated the count.
        match_count = start = 0
        while start < size:
            chunk_size = min(size - start, <size_t>CHUNK_SIZE)
            for index in range(chunk_size):
                is_selected[index] = count_bits(bits[start + index] ^ query_sketch) < <size_t>max(radius, 1)
            for index in range(compress_indices(width, is_selected, chunk_size, indices)):
                output[min(match_count, capacity)] = start + indices[index]
                match_count += 1
            start += chunk_size
        radius -= 1
    result_count[0] = min(match_count, capacity)
