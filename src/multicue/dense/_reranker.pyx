"""Candidate retrieval and linear reranking for a description, run without the GIL.

The candidates are the top words by association rows and the nearest neighbours by embedding. A candidate's score, in
log odds, is its prior plus a weighted sum of its `FEATURES`.
"""

cimport cython
from libc.math cimport INFINITY, exp, log, sqrtf
from libc.stdint cimport int64_t, uint8_t, uint16_t, uint32_t
from libc.string cimport memcmp
from libcpp.algorithm cimport sort, unique
from libcpp.vector cimport vector

from multicue._core cimport CONFIDENCE_TOP_K, Cue, Hit, Searcher
from multicue.dense._embedding_index cimport EmbeddingIndex, QueryVector
from multicue.dense.top_k cimport prune_top_k
from multicue.kernels.compaction cimport LANES, compress_indices
from multicue.kernels.keys cimport get_key_word_id, make_key
from multicue.kernels.words cimport Text, Words, has_substring
from multicue.kernels.simd cimport Width, dispatch_simd_count
from multicue.kernels.softmax cimport apply_softmax

from multicue.dense.arrays import read_sized_array


cdef enum:
    # Row features: the sum over positive cues of (value in the cue's row * cue weight) / sqrt(cue count).
    ROW
    ROW_MEAN  # ROW divided by sqrt(cue count) a second time.
    ROW_COSINE  # ROW weighted by the cue's cosine with the query, which is low for "thing" or "person".
    ROW_LOG_RANK  # ROW weighted by the log of the cue's frequency rank.
    ROW_FIRST  # ROW restricted to the first cue.
    ROW_LAST
    ROW_SQRT  # ROW computed from sqrt(value), which favours words associated with many cues.
    ROW_NEGATIVE  # Sum over the negative cues, which contribute to no other feature.
    # Word features.
    COSINE
    SENSE_COSINE  # Maximum of COSINE and the cosines of the word's senses.
    SAME_LEMMA  # 1 if the word has the same lemma as a cue.
    CONTAINS_CUE  # 1 if the word contains a cue's lemma as a substring.
    SAME_PREFIX  # 1 if the word shares its first PREFIX_BYTES with a cue's lemma.
    FEATURE_COUNT

# Keys of the weights in the manifest, in the order of the enum.
FEATURES = (
    "row", "row_mean", "row_telling", "row_rare", "row_first", "row_last", "row_root", "row_against",
    "cosine", "sense_cosine", "same_lemma", "holds_cue", "same_start",
)


cdef enum:
    # Larger shortlists did not improve accuracy on the descriptions used to fit the weights.
    ROW_TOP_K = 100
    DENSE_TOP_K = 200
    CHUNK_SIZE = 512
    MIN_SUBSTRING_BYTES = 3
    PREFIX_BYTES = 4
    RANK_OFFSET = 50  # Added to a word id to flatten the log rank of the most frequent words.


cdef cppclass QueryState:
    QueryVector query
    vector[Cue] cues
    vector[uint32_t] positive_ids  # Word ids of the cues with a positive weight.
    float mean_weight  # Mean of the positive weights.
    vector[uint32_t] extra_ids  # Candidates included regardless of their score.
    vector[float] coarse_cosines  # Cosines from the high bits, indexed by vector id.


cdef inline bint has_long_substring(Text text, Text substring) noexcept nogil:
    return substring.size >= MIN_SUBSTRING_BYTES and has_substring(text, substring)


cdef inline bint has_common_prefix(Text a, Text b) noexcept nogil:
    return min(a.size, b.size) >= PREFIX_BYTES and memcmp(a.start, b.start, PREFIX_BYTES) == 0


cdef inline size_t select_above_threshold(
    Width width, const float* cosines, const uint32_t* vector_ids, uint32_t max_vector_id, float weight,
    const float* priors, size_t count, float threshold, float* scores, uint16_t* indices,
) noexcept nogil:
    cdef uint8_t is_selected[CHUNK_SIZE + LANES]
    cdef size_t i
    for i in range(count):
        scores[i] = cosines[min(vector_ids[i], max_vector_id)]
    for i in range(count):
        scores[i] = weight * scores[i] + priors[i]
        is_selected[i] = scores[i] > threshold
    return compress_indices(width, is_selected, count, indices)


@cython.final
cdef class LinearReranker:
    """Ranks the vocabulary for a query embedding and its cues. Thread-safe."""

    cdef Words vocabulary
    cdef EmbeddingIndex index
    cdef const float[::1] priors
    cdef float weights[FEATURE_COUNT]
    cdef readonly double inverse_temperature
    cdef double tail_logit, tail_slope, absent_logit

    def __init__(self, container, Words vocabulary not None, EmbeddingIndex index not None):
        self.vocabulary, self.index = vocabulary, index
        self.priors = read_sized_array(container, "priors", "f", vocabulary.size)
        self.weights = [container.manifest["weights"][name] for name in FEATURES]
        calibration = container.manifest["calibration"]
        self.inverse_temperature, self.tail_logit, self.tail_slope, self.absent_logit = calibration

    def rank_words(
        self, Searcher searcher not None, const float[::1] embedding, cue_ids, weights, size_t k, extra_ids=()
    ):
        """Return the top `k` as (word id, score, confidence). `extra_ids` are added to the candidates."""
        cdef QueryState state
        cdef vector[Hit] hits
        cdef size_t i
        self.prepare_query(searcher, embedding, cue_ids, weights, &state)
        state.extra_ids = [self.check_word_id(word_id) for word_id in extra_ids]
        k = min(k, <size_t>self.vocabulary.size)
        with nogil:
            self.find_top_k(searcher, &state, max(k, <size_t>CONFIDENCE_TOP_K), hits)
            self.estimate_confidence(hits)
        return [(hits[i].word, hits[i].score, hits[i].confidence) for i in range(min(k, hits.size()))]

    def explain_score(self, Searcher searcher not None, const float[::1] embedding, cue_ids, weights, word_id):
        """Return the score of `word_id` as (contribution of each cue, cosine contribution, prior contribution)."""
        cdef QueryState state
        cdef vector[Hit] hits = vector[Hit](1, Hit(self.check_word_id(word_id), 0, 0))
        cdef vector[float] features = vector[float](<size_t>FEATURE_COUNT)
        cdef size_t i
        self.prepare_query(searcher, embedding, cue_ids, weights, &state)
        contributions = []
        for i in range(state.cues.size()):
            features.assign(<size_t>FEATURE_COUNT, 0)
            self.add_row_features(searcher, &state, state.cues[i], hits, features.data())
            contributions.append(self.sum_weighted_features(features.data(), ROW, COSINE))
        self.set_word_features(&state, word_id, features.data())
        prior = self.priors[hits[0].word] + self.sum_weighted_features(features.data(), SAME_LEMMA, FEATURE_COUNT)
        return contributions, self.sum_weighted_features(features.data(), COSINE, SAME_LEMMA), prior

    def extract_features(self, Searcher searcher not None, const float[::1] embedding, cue_ids, weights):
        """Return the candidates' word ids and their `FEATURES` in row-major order, for fitting the weights."""
        cdef QueryState state
        cdef vector[Hit] hits
        cdef vector[float] features
        self.prepare_query(searcher, embedding, cue_ids, weights, &state)
        self.retrieve_candidates(searcher, &state, DENSE_TOP_K, hits)
        self.compute_features(searcher, &state, hits, features)
        return [hit.word for hit in hits], features

    cdef uint32_t check_word_id(self, word_id) except? 0:
        if not 0 <= word_id < self.vocabulary.size:
            raise IndexError(f"word_id must be in range({self.vocabulary.size}), got {word_id}")
        return word_id

    cdef int prepare_query(
        self, Searcher searcher, const float[::1] embedding, cue_ids, weights, QueryState* state
    ) except -1:
        cdef double positive_weight = 0
        for word_id, weight in zip(cue_ids, weights, strict=True):
            state.cues.push_back(Cue(self.check_word_id(word_id), weight))
            if weight > 0:
                state.positive_ids.push_back(word_id)
                positive_weight += weight
        state.mean_weight = positive_weight / state.positive_ids.size() if positive_weight else 1
        self.index.quantize_query(embedding, &state.query)
        with nogil:
            self.index.scan_vectors(&state.query, searcher.is_offensive_allowed(), state.coarse_cosines)
        return 0

    cdef int find_top_k(self, Searcher searcher, QueryState* state, size_t k, vector[Hit]& hits) except -1 nogil:
        cdef size_t candidate_count = max(<size_t>DENSE_TOP_K, k + k // 2), i
        cdef vector[float] features
        cdef bint is_exhaustive
        while True:
            is_exhaustive = self.retrieve_candidates(searcher, state, candidate_count, hits)
            self.compute_features(searcher, state, hits, features)
            for i in range(hits.size()):
                hits[i].score = self.priors[hits[i].word] + self.sum_weighted_features(
                    &features[i * FEATURE_COUNT], ROW, FEATURE_COUNT
                )
            hits.resize(searcher.select_top_k(state.cues.data(), state.cues.size(), hits.data(), hits.size(), k))
            if hits.size() == k or is_exhaustive:
                return 0
            candidate_count *= 4  # Filters that depend on the cues or on other results left fewer than `k`.

    cdef bint retrieve_candidates(
        self, Searcher searcher, QueryState* state, size_t candidate_count, vector[Hit]& hits
    ) except -1 nogil:
        """Fill `hits` with the candidates. Return True if they include every word that passes the filters."""
        cdef vector[uint32_t] word_ids = state.extra_ids
        cdef size_t i
        cdef size_t nearest_count = self.append_nearest_words(
            searcher, state.coarse_cosines.data(), candidate_count, word_ids
        )
        hits.resize(ROW_TOP_K)
        for i in range(searcher.search(state.cues.data(), state.cues.size(), hits.data(), ROW_TOP_K)):
            word_ids.push_back(hits[i].word)
        sort(word_ids.begin(), word_ids.end())
        hits.resize(unique(word_ids.begin(), word_ids.end()) - word_ids.begin())
        for i in range(hits.size()):
            hits[i] = Hit(word_ids[i], 0, 0)
        return nearest_count < candidate_count

    cdef Py_ssize_t append_nearest_words(
        self, Searcher searcher, const float* cosines, size_t k, vector[uint32_t]& word_ids
    ) except -1 nogil:
        """Append up to `k` nearest words that pass the filters to `word_ids`, and return their count."""
        cdef float weight = self.weights[<int>COSINE] + self.weights[<int>SENSE_COSINE], threshold = -INFINITY
        cdef float scores[CHUNK_SIZE]
        cdef uint16_t indices[CHUNK_SIZE + LANES]
        cdef vector[int64_t] keys
        cdef size_t i, selected_count, start = 0
        while start < self.vocabulary.size:
            selected_count = dispatch_simd_count(
                select_above_threshold, cosines, &self.index.vector_ids[start], self.index.vector_count - 1,
                weight, &self.priors[start], min(self.vocabulary.size - start, <size_t>CHUNK_SIZE),
                threshold, scores, indices,
            )
            for i in range(selected_count):
                if searcher.is_allowed(start + indices[i]):
                    keys.push_back(make_key(scores[indices[i]], start + indices[i]))
            if keys.size() >= 2 * k:
                threshold = prune_top_k(keys, k)
            start += CHUNK_SIZE
        prune_top_k(keys, k)
        for i in range(keys.size()):
            word_ids.push_back(get_key_word_id(keys[i]))
        return keys.size()

    cdef int compute_features(
        self, Searcher searcher, QueryState* state, vector[Hit]& hits, vector[float]& features
    ) except -1 nogil:
        cdef size_t i
        features.assign(hits.size() * FEATURE_COUNT, 0)
        for i in range(hits.size()):
            self.index.prefetch_vectors(self.index.get_vector_id(hits[i].word))
        for i in range(state.cues.size()):
            self.add_row_features(searcher, state, state.cues[i], hits, features.data())
        for i in range(hits.size()):
            self.set_word_features(state, hits[i].word, &features[i * FEATURE_COUNT])
        return 0

    cdef int add_row_features(
        self, Searcher searcher, QueryState* state, Cue cue, vector[Hit]& hits, float* features
    ) except -1 nogil:
        cdef Cue negated_cue = Cue(cue.word, -1)  # A negative weight yields the row's values without the prior.
        cdef float sqrt_count = sqrtf(state.positive_ids.size()), weight = cue.weight / state.mean_weight
        cdef float gates[FEATURE_COUNT]
        cdef float value
        cdef size_t i, feature
        searcher.score(&negated_cue, 1, hits.data(), hits.size())
        if cue.weight <= 0:
            for i in range(hits.size()):
                features[i * FEATURE_COUNT + ROW_NEGATIVE] -= weight * hits[i].score
            return 0
        gates[<int>ROW], gates[<int>ROW_MEAN] = 1, 1 / sqrt_count
        gates[<int>ROW_COSINE] = self.compute_cosine(state, self.index.get_vector_id(cue.word))
        gates[<int>ROW_LOG_RANK] = log(cue.word + RANK_OFFSET)
        gates[<int>ROW_FIRST] = cue.word == state.positive_ids.front()
        gates[<int>ROW_LAST] = cue.word == state.positive_ids.back()
        for i in range(hits.size()):
            value = max(-hits[i].score, <float>0)
            for feature in range(ROW_SQRT):
                features[i * FEATURE_COUNT + feature] += gates[feature] * value * weight / sqrt_count
            features[i * FEATURE_COUNT + ROW_SQRT] += sqrtf(value) * weight / sqrt_count
        return 0

    cdef void set_word_features(self, QueryState* state, uint32_t word_id, float* features) noexcept nogil:
        cdef Text spelling = self.vocabulary.get_spelling(word_id)
        cdef uint32_t vector_id = self.index.get_vector_id(word_id), lemma_id
        cdef float cosine = self.compute_cosine(state, vector_id)
        cdef bint same_lemma = False, contains_cue = False, same_prefix = False
        cdef size_t i
        for i in range(state.positive_ids.size()):
            lemma_id = self.vocabulary.get_lemma(state.positive_ids[i])
            same_lemma |= lemma_id == self.vocabulary.get_lemma(word_id)
            contains_cue |= has_long_substring(spelling, self.vocabulary.get_spelling(lemma_id))
            same_prefix |= has_common_prefix(spelling, self.vocabulary.get_spelling(lemma_id))
        features[<int>COSINE] = cosine
        features[<int>SENSE_COSINE] = max(
            cosine, self.index.compute_max_sense_cosine(&state.query, vector_id)
        )
        features[<int>SAME_LEMMA] = same_lemma
        features[<int>CONTAINS_CUE] = contains_cue
        features[<int>SAME_PREFIX] = same_prefix

    cdef inline float compute_cosine(self, QueryState* state, uint32_t vector_id) noexcept nogil:
        return state.coarse_cosines[vector_id] + self.index.compute_residual(&state.query, vector_id)

    cdef inline float sum_weighted_features(self, const float* features, size_t start, size_t stop) noexcept nogil:
        cdef float total = 0
        cdef size_t i
        for i in range(start, stop):
            total += self.weights[i] * features[i]
        return total

    cdef void estimate_confidence(self, vector[Hit]& hits) noexcept nogil:
        """Set each confidence by a softmax over the top hits, the tail, and the event that the target is absent.

        The tail's mass is estimated from the last of the top hits, so confidence grows as filters remove competitors.
        """
        cdef double null_odds = exp(self.absent_logit)
        if hits.size() >= CONFIDENCE_TOP_K:
            null_odds += exp(self.tail_logit + self.tail_slope * (hits[CONFIDENCE_TOP_K - 1].score - hits[0].score))
        apply_softmax(hits.data(), hits.size(), self.inverse_temperature, null_odds)
