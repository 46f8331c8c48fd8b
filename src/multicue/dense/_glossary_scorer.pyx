"""Candidate retrieval and scoring for a glossary, run without the GIL.

A row's score is its prior, plus its weighted cosine with the query, plus, for each cue, the cue's maximum association
with a token of the definition and its maximum association with a token of the term. A term's score is its best row's.
"""

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport int64_t, uint32_t
from libcpp.vector cimport vector

from multicue._core cimport Cue, Hit, Searcher
from multicue.dense._embedding_index cimport EmbeddingIndex, QueryVector
from multicue.dense.top_k cimport prune_top_k
from multicue.kernels.keys cimport get_key_word_id, make_key

from multicue.dense.arrays import read_sized_array
from multicue.errors import FormatError


cdef struct TokenCue:
    int64_t token_id  # Token id in the glossary, or -1 if absent.
    int64_t english_id  # Word id in the English model, or -1 if absent.
    float weight


cdef cppclass Candidates:
    vector[uint32_t] row_ids
    vector[Hit] tokens  # The English ids of the rows' tokens, in order, with 0 for a token that has none.
    vector[float] similarities  # Weighted cosine of each row with the query.
    vector[float] contributions  # Contribution of each cue to each row, in cue-major order.


@cython.final
cdef class GlossaryScorer:
    """`english_ids` maps each token id to a word id of the model behind `english_searcher`, or to -1. Thread-safe."""

    cdef EmbeddingIndex index
    cdef Searcher english_searcher
    cdef vector[int64_t] english_ids
    cdef size_t term_count, row_count
    cdef const uint32_t[::1] row_offsets, row_terms
    # Row i has its term's tokens from token_offsets[2 * i], and its definition's from token_offsets[2 * i + 1].
    cdef const uint32_t[::1] token_offsets, token_ids
    cdef const float[::1] priors, agreements, token_weights
    cdef float cosine_weight, definition_weight, definition_match, term_weight, term_match

    def __init__(self, container, Searcher english_searcher not None, english_ids):
        self.index, self.english_searcher, self.english_ids = EmbeddingIndex(container), english_searcher, english_ids
        self.term_count, self.row_count = container.manifest["vocabulary"]["size"], container.manifest["corpus"]["rows"]
        self.row_offsets = read_sized_array(container, "row_offsets", "I", self.term_count + 1)
        self.row_terms = read_sized_array(container, "row_terms", "I", self.row_count)
        self.priors = read_sized_array(container, "row_priors", "f", self.row_count)
        self.agreements = read_sized_array(container, "row_agreements", "f", self.row_count)
        self.token_offsets = read_sized_array(container, "token_offsets", "I", 2 * self.row_count + 1)
        self.token_ids = container.get_array("token_ids", "I")
        self.token_weights = read_sized_array(container, "token_weights", "f", self.english_ids.size())
        if not (
            self.row_count <= self.index.vector_count
            and are_all_at_most(self.row_offsets, self.row_count)
            and are_all_at_most(self.token_offsets, self.token_ids.shape[0])
            and are_all_at_most(self.token_ids, <int64_t>self.english_ids.size() - 1)
        ):
            raise FormatError(
                f"{container.name} is damaged: expected at least {self.row_count} vectors, row_offsets at most "
                f"{self.row_count}, token_offsets at most {self.token_ids.shape[0]} and token_ids below "
                f"{self.english_ids.size()}, but a value is out of range"
            )
        weights = container.manifest["weights"]
        self.cosine_weight = weights["cosine"]
        self.definition_weight, self.definition_match = weights["definition_association"], weights["definition_match"]
        self.term_weight, self.term_match = weights["term_association"], weights["term_match"]

    def find_nearest_terms(self, Searcher searcher not None, const float[::1] embedding, size_t k):
        """Return the ids of the top `k` terms by coarse cosine and prior that pass the filters of `searcher`."""
        cdef QueryVector query
        cdef vector[float] cosines
        cdef vector[int64_t] keys
        cdef float score, threshold = -INFINITY
        cdef uint32_t term_id
        cdef size_t row_id
        self.index.quantize_query(embedding, &query)
        with nogil:
            self.index.scan_vectors(&query, False, cosines)
            for row_id in range(self.row_count):
                score = self.cosine_weight * cosines[row_id] + self.priors[row_id]
                if score <= threshold:
                    continue
                term_id = self.row_terms[row_id]
                if keys.size() and get_key_word_id(keys.back()) == term_id:  # A term's rows are adjacent.
                    keys[keys.size() - 1] = max(keys.back(), make_key(score, term_id))
                elif searcher.is_allowed(term_id):
                    if keys.size() >= 2 * k:
                        threshold = prune_top_k(keys, k)
                    keys.push_back(make_key(score, term_id))
            prune_top_k(keys, k)
        return [get_key_word_id(key) for key in keys]

    def score_terms(self, const float[::1] embedding, cues, term_ids):
        """Return a dict of each term's score. A cue is (token id or -1, English word id or -1, weight)."""
        cdef Candidates candidates
        cdef size_t i, start = 0
        self.score_rows(embedding, cues, term_ids, &candidates)
        scores = {}
        for term_id in term_ids:
            i = self.select_row(&candidates, start, self.count_rows(term_id))
            scores[term_id] = self.sum_components(&candidates, i)
            start += self.count_rows(term_id)
        return scores

    def explain_term(self, const float[::1] embedding, cues, uint32_t term_id):
        """Return a term's best row as (index among its rows, each cue's contribution, cosine contribution, prior)."""
        cdef Candidates candidates
        self.score_rows(embedding, cues, [term_id], &candidates)
        cdef size_t row_count = candidates.row_ids.size(), i = self.select_row(&candidates, 0, row_count)
        contributions = [candidates.contributions[cue * row_count + i] for cue in range(len(cues))]
        return i, contributions, candidates.similarities[i], self.priors[candidates.row_ids[i]]

    cdef Py_ssize_t count_rows(self, size_t term_id) except -1:
        if term_id >= self.term_count or self.row_offsets[term_id] >= self.row_offsets[term_id + 1]:
            raise IndexError(f"term_id must be below {self.term_count} and have a row, got {term_id}")
        return self.row_offsets[term_id + 1] - self.row_offsets[term_id]

    cdef int score_rows(self, const float[::1] embedding, cues, term_ids, Candidates* candidates) except -1:
        cdef QueryVector query
        cdef vector[TokenCue] token_cues = [TokenCue(cue[0], cue[1], cue[2]) for cue in cues]
        cdef size_t term_id, i, token
        cdef uint32_t row_id
        self.index.quantize_query(embedding, &query)
        for term_id in term_ids:
            for i in range(<size_t>self.count_rows(term_id)):
                candidates.row_ids.push_back(self.row_offsets[term_id] + i)
        with nogil:
            for row_id in candidates.row_ids:
                candidates.similarities.push_back(self.cosine_weight * self.index.compute_cosine(&query, row_id))
                for i in range(2):
                    for token in range(self.token_offsets[2 * row_id + i], self.token_offsets[2 * row_id + i + 1]):
                        candidates.tokens.push_back(Hit(max(self.english_ids[self.token_ids[token]], 0), 0, 0))
            for i in range(token_cues.size()):
                self.append_contributions(token_cues[i], candidates)
        return 0

    cdef int append_contributions(self, TokenCue cue, Candidates* candidates) except -1 nogil:
        cdef Cue negated_cue = Cue(cue.english_id, -1)  # A negative weight yields the row's values without the prior.
        cdef const Hit* hit = candidates.tokens.data()
        cdef float term_value, definition_value
        cdef uint32_t row_id
        if cue.english_id >= 0:
            self.english_searcher.score(&negated_cue, 1, candidates.tokens.data(), candidates.tokens.size())
        for row_id in candidates.row_ids:
            term_value = self.pool_tokens(
                cue, 2 * row_id, self.term_weight * self.agreements[row_id], self.term_match, &hit
            )
            definition_value = self.pool_tokens(
                cue, 2 * row_id + 1, self.definition_weight, self.definition_match, &hit
            )
            candidates.contributions.push_back(cue.weight * (term_value + definition_value))
        return 0

    cdef inline float pool_tokens(
        self, TokenCue cue, size_t field, float association_weight, float match_value, const Hit** hit
    ) noexcept nogil:
        """Return the maximum value of the tokens from `token_offsets[field]`, and advance `hit` past them."""
        cdef float max_value = 0, value
        cdef uint32_t token_id
        cdef size_t token
        for token in range(self.token_offsets[field], self.token_offsets[field + 1]):
            token_id, value = self.token_ids[token], 0
            if token_id == cue.token_id:
                value = match_value
            elif cue.english_id >= 0 and self.english_ids[token_id] >= 0:
                value = -association_weight * hit[0].score
            max_value = max(max_value, value * self.token_weights[token_id])
            hit[0] += 1
        return max_value

    cdef size_t select_row(self, Candidates* candidates, size_t start, size_t count) noexcept:
        """Return the index of the highest-scoring candidate in [start, start + count). The first wins ties."""
        cdef size_t i, best_index = start
        for i in range(start + 1, start + count):
            if self.sum_components(candidates, i) > self.sum_components(candidates, best_index):
                best_index = i
        return best_index

    cdef float sum_components(self, Candidates* candidates, size_t index) noexcept:
        cdef float total = candidates.similarities[index] + self.priors[candidates.row_ids[index]]
        while index < candidates.contributions.size():
            total += candidates.contributions[index]
            index += candidates.row_ids.size()
        return total


cdef bint are_all_at_most(const uint32_t[::1] values, int64_t max_value) noexcept:
    cdef Py_ssize_t i
    for i in range(values.shape[0]):
        if values[i] > max_value:
            return False
    return True
