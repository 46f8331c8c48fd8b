# Query execution: maps cue ids to ranked word ids.

cdef class Searcher:
    """A method and its filters. `Finder.searcher` creates one, and _core.pxd documents its methods."""

    cdef Py_ssize_t search(self, const Cue* cues, size_t n_cues, Hit* hits, size_t k) except -1 nogil:
        return 0

    cdef int score(self, const Cue* cues, size_t n_cues, Hit* hits, size_t n_hits) except -1 nogil:
        return 0

    cdef Py_ssize_t select_top_k(
        self, const Cue* cues, size_t n_cues, Hit* hits, size_t n_hits, size_t k
    ) except -1 nogil:
        return 0

    cdef bint is_allowed(self, uint32_t word_id) noexcept nogil:
        return False

    cdef bint is_offensive_allowed(self) noexcept nogil:
        return False


@cython.final
cdef class RowSearcher(Searcher):
    """Searches `rows`. A query with negative cues is expanded with words that pass `expansion_terms`, if set."""

    cdef readonly Rows rows
    cdef FilterBitset bitset, expansion_terms
    cdef Rules rules
    cdef vector[double] calibration
    cdef bint use_minimum, ordered, is_calibrated

    def __init__(
        self, Rows rows not None, Filter word_filter not None, Rules rules, *, FilterBitset expansion_terms,
        calibration, use_minimum, ordered,
    ):
        self.rows, self.bitset, self.rules, self.calibration = rows, FilterBitset(word_filter), rules, calibration
        self.expansion_terms = expansion_terms
        self.use_minimum, self.ordered = use_minimum, ordered
        self.is_calibrated = self.calibration.size() >= MIN_CALIBRATION_SIZE and not self.use_minimum
        self.calibration.resize(CALIBRATION_SIZE)

    cdef Py_ssize_t search(self, const Cue* cues, size_t n_cues, Hit* hits, size_t k) except -1 nogil:
        cdef Cue plan_cues[MAX_ROWS]
        cdef QueryPlan plan
        self.make_plan(cues, n_cues, plan_cues, &plan)
        if not k or not plan.n_positive:
            return 0
        self.expand_query(&plan)
        cdef size_t i, list_length = max(self.rules.depth, self.rules.deeper) if self.rules.depth else k
        if self.is_calibrated:
            list_length = max(list_length, <size_t>CONFIDENCE_TOP_K)
        cdef TopK* top_k = compute_top_k(self.rows, &plan, self.bitset, list_length)
        cdef size_t result_count = (
            self.apply_late_stoplist(top_k.keys.data(), top_k.size) if self.rules.depth else top_k.size
        )
        k = min(k, result_count)
        write_hits(top_k, hits, k)
        for i in range(k):  # the caller reads these spellings next
            prefetch(self.rows.words.get_spelling(hits[i].word).start)
        if self.is_calibrated and k:
            estimate_confidence(self.calibration.data(), &plan, top_k, result_count, hits, k)
        return k

    cdef int score(self, const Cue* cues, size_t n_cues, Hit* hits, size_t n_hits) except -1 nogil:
        cdef Cue plan_cues[MAX_ROWS]
        cdef QueryPlan plan
        cdef size_t i
        self.make_plan(cues, n_cues, plan_cues, &plan)
        self.expand_query(&plan)
        cdef Contributions* contributions = init_contributions(self.rows, hits, n_hits)
        for i in range(plan.n_rows):
            add_contribution(contributions, self.rows, &plan, i)
        for i in range(n_hits):
            hits[i].score = compute_total_score(contributions, self.rows, &plan, hits[i].word)
        return 0

    cdef Py_ssize_t select_top_k(
        self, const Cue* cues, size_t n_cues, Hit* hits, size_t n_hits, size_t k
    ) except -1 nogil:
        cdef Cue plan_cues[MAX_ROWS]
        cdef QueryPlan plan
        cdef TopK* top_k = get_thread_local[TopK]()
        cdef size_t i
        self.make_plan(cues, n_cues, plan_cues, &plan)
        reset_top_k(top_k, k, self.rows.words.size)
        cdef int64_t* keys = reserve_keys(top_k, n_hits)
        for i in range(n_hits):
            check_id(self.rows.words, hits[i].word)
            keys[i] = make_key(hits[i].score, hits[i].word)
        top_k.size = n_hits
        prune_top_k(top_k, self.bitset, &plan)
        write_hits(top_k, hits, top_k.size)
        return top_k.size

    cdef bint is_allowed(self, uint32_t word_id) noexcept nogil:
        return word_id < self.rows.words.size and self.bitset.is_allowed(word_id)

    cdef bint is_offensive_allowed(self) noexcept nogil:
        return self.bitset.word_filter.offensive

    def find_ids(
        self, const int64_t[:, ::1] queries, const float[:, ::1] weights, int64_t[:, ::1] ids, float[:, ::1] scores
    ):
        """Write each query's results to the start of its row of `ids` and `scores`. Negative query ids are padding."""
        cdef vector[Cue] cues
        cdef vector[Hit] hits = vector[Hit](ids.shape[1])
        cdef Py_ssize_t i, j
        with nogil:
            for i in range(queries.shape[0]):
                cues.clear()
                for j in range(queries.shape[1]):
                    if queries[i, j] >= 0:
                        cues.push_back(Cue(min(queries[i, j], <int64_t>UINT32_MAX), weights[i, j]))
                for j in range(self.search(cues.data(), cues.size(), hits.data(), hits.size())):
                    ids[i, j], scores[i, j] = hits[j].word, hits[j].score

    def compute_confidence_slope(self, dict weights not None):
        """Return the change in a word's log odds per unit of score, or NaN if the query has no confidence."""
        cdef vector[Cue] cues = [Cue(cue_id, weight) for cue_id, weight in weights.items()]
        cdef Cue plan_cues[MAX_ROWS]
        cdef QueryPlan plan
        self.make_plan(cues.data(), cues.size(), plan_cues, &plan)
        if not self.is_calibrated or not plan.n_positive:
            return NAN
        return compute_confidence_slope(self.calibration.data(), &plan)

    def explain(self, ids, weights, word_ids):
        """Decompose the scores of `word_ids` for the cues with `ids` and `weights`.

        Return the summed rows as (cue id, weight, is expansion term); each row's contribution to each word; each word's
        weighted prior; and each word's score.
        """
        cdef vector[Cue] cues = [Cue(cue_id, weight) for cue_id, weight in zip(ids, weights)]
        cdef vector[Hit] hits = [Hit(word_id, 0, 0) for word_id in word_ids]
        cdef vector[vector[double]] values
        cdef Cue plan_cues[MAX_ROWS]
        cdef QueryPlan plan
        cdef Contributions* scratch
        cdef size_t i, j, slot
        with nogil:
            self.make_plan(cues.data(), cues.size(), plan_cues, &plan)
            self.expand_query(&plan)
            scratch = init_contributions(self.rows, hits.data(), hits.size())
            values.resize(plan.n_rows + 2)
            for i in range(plan.n_rows):
                add_contribution(scratch, self.rows, &plan, i)
                for j in range(hits.size()):
                    values[i].push_back(scratch.values[scratch.word_set.slots[hits[j].word]])
            for j in range(hits.size()):
                slot = scratch.word_set.slots[hits[j].word]
                for i in range(plan.n_rows if plan.count_hits else 0):
                    values[i][j] = compute_hit_contribution(scratch, &plan, slot, values[i][j], values[i][j] > 0)
                values[plan.n_rows].push_back(self.rows.priors[hits[j].word] * plan.prior_weight)
                values[plan.n_rows + 1].push_back(compute_total_score(scratch, self.rows, &plan, hits[j].word))
        *contributions, priors, scores = values
        rows = [(plan_cues[i].word, plan_cues[i].weight, i >= plan.n_input) for i in range(plan.n_rows)]
        return rows, contributions, priors, scores

    cdef inline int make_plan(self, const Cue* cues, size_t n_cues, Cue* plan_cues, QueryPlan* plan) except -1 nogil:
        cdef uint32_t cue_flags = 0
        cdef size_t i
        plan.cues, plan.positive_weight = plan_cues, 0
        normalize_cues(self.rows.words, cues, n_cues, plan)
        if self.ordered:
            apply_order_decay(plan)
        for i in range(plan.n_positive):
            cue_flags |= self.rows.words.flags[plan_cues[i].word] if self.rules.stoplist else 0
            plan.positive_weight += plan_cues[i].weight
        plan.stoplist = self.rules.stoplist & ~cue_flags  # a stopword cue enables stopword results
        plan.use_minimum, plan.count_hits = self.use_minimum, self.rules.count_hits
        plan.drop_cues, plan.offensive = self.rules.drop_cues, self.bitset.word_filter.offensive
        plan.min_hits = plan.n_positive if self.use_minimum else min(self.rules.min_hits, plan.n_positive)
        plan.prior_weight = plan.positive_weight / (max(plan.n_positive, <size_t>1) if self.use_minimum else 1)
        return 0

    cdef inline int expand_query(self, QueryPlan* plan) except -1 nogil:
        if self.expansion_terms is not None and 0 < plan.n_positive < plan.n_input:
            add_expansion_terms(plan, self.rows, self.expansion_terms)
        return 0

    cdef size_t apply_late_stoplist(self, int64_t* ranked_keys, size_t size) noexcept nogil:
        """Remove stopwords from the first `depth` keys, or from all keys if none remains. Return the new size."""
        cdef size_t i, output_count = 0
        for i in range(size):
            if i == self.rules.depth and output_count:
                break
            if not self.rows.words.flags[get_key_word_id(ranked_keys[i])] & self.rules.late_stoplist:
                ranked_keys[output_count] = ranked_keys[i]
                output_count += 1
        return min(output_count, self.rules.depth)


cdef TopK* compute_top_k(Rows rows, const QueryPlan* plan, FilterBitset bitset, size_t k) except NULL nogil:
    """Run `plan`, and return the thread-local TopK with the results sorted by descending score."""
    cdef TopK* top_k = get_thread_local[TopK]()
    reset_top_k(top_k, k, rows.words.size)
    rows.collect_candidates(plan, bitset, top_k)
    prune_top_k(top_k, bitset, plan)
    return top_k


cdef inline void write_hits(const TopK* top_k, Hit* hits, size_t n) noexcept nogil:
    cdef size_t i
    for i in range(n):
        hits[i] = Hit(get_key_word_id(top_k.keys[i]), get_key_score(top_k.keys[i]), NAN)
