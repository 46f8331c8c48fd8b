"""Answers a query of known words without the parser, and without running Python code."""

cimport cython
from libc.math cimport fabs
from libc.stdint cimport int64_t, uint8_t
from libcpp.vector cimport vector

from multicue._core cimport Cue, Hit, Searcher
from multicue.kernels.words cimport Words
from multicue.search._suggestions cimport make_suggestions

from multicue._core import MAX_CUES, WEIGHT_RANGE
from multicue.lexicon.term_lookup import MAX_QUERY_CHARS
from multicue.query.keywords import MAX_PHRASE_WORDS, MODIFIER_FLAGS, PARSED_WORDS, is_modified_phrase
from multicue.storage.vocabulary import STOPWORD
from multicue.utils.arguments import check_integer

cdef enum:
    TYPICAL_CUE_COUNT = 8

cdef double MIN_WEIGHT = WEIGHT_RANGE[0], MAX_WEIGHT = WEIGHT_RANGE[1]
cdef size_t CUE_LIMIT = MAX_CUES, CHARACTER_LIMIT = MAX_QUERY_CHARS, PHRASE_WORD_LIMIT = MAX_PHRASE_WORDS
cdef unsigned MODIFIER_MASK = MODIFIER_FLAGS
cdef frozenset PARSED_WORD_SET = PARSED_WORDS


@cython.final
cdef class FastPath:
    """Each method returns None for a query that needs the parser or the content policy.

    `get_withheld_ids` takes a query's word ids. It is called only if a cue has several words or is in `people_mask`.
    """

    cdef Searcher searcher
    cdef Words words
    cdef object get_successors, get_withheld_ids
    cdef const uint8_t[::1] people_mask
    cdef unsigned excluded_flags
    cdef bint ignore_case, has_policy

    def __init__(self, Searcher searcher not None, lookup, people_mask, get_withheld_ids):
        self.searcher, self.words, self.get_successors = searcher, lookup.vocabulary, lookup.get_successors
        self.ignore_case = not lookup.text.keep_case and lookup.text.lower("I") == "i"
        self.excluded_flags = 0 if lookup.text.language == "en" else STOPWORD
        self.people_mask, self.get_withheld_ids = people_mask, get_withheld_ids
        self.has_policy = people_mask is not None

    def find(self, query, k):
        cdef vector[Cue] cues
        cues.reserve(TYPICAL_CUE_COUNT)
        cdef size_t count = self.clamp_count(k)
        cdef bint needs_policy = False
        if not self.append_cues(query, cues, &needs_policy):
            return None
        cdef vector[Hit] hits = vector[Hit](count)
        with nogil:
            count = self.searcher.search(cues.data(), cues.size(), hits.data(), count)
        if needs_policy and self.has_withheld_hit(cues.data(), cues.size(), hits.data(), count):
            return None
        return make_suggestions(self.words, hits.data(), count)

    def find_many(self, list queries, k):
        """Return the result of `find` for each query. The GIL is released once for all of them."""
        cdef vector[Cue] cues
        cdef vector[Hit] hits
        cdef vector[size_t] cue_starts = [0], hit_starts = [0]
        cdef size_t i, cue_count, hit_count, query_count = len(queries), max_count = self.clamp_count(k)
        cdef vector[bint] needs_policy = vector[bint](query_count)
        for i in range(query_count):
            self.append_cues(queries[i], cues, &needs_policy[i])
            cue_starts.push_back(cues.size())
        with nogil:
            for i in range(query_count):
                hits.resize(hit_starts[i] + max_count)
                cue_count = cue_starts[i + 1] - cue_starts[i]
                hit_count = self.searcher.search(
                    cues.data() + cue_starts[i], cue_count, hits.data() + hit_starts[i], max_count
                )
                hit_starts.push_back(hit_starts[i] + hit_count)
        results = [None] * query_count
        for i in range(query_count):
            cue_count, hit_count = cue_starts[i + 1] - cue_starts[i], hit_starts[i + 1] - hit_starts[i]
            query_cues, query_hits = cues.data() + cue_starts[i], hits.data() + hit_starts[i]
            if not cue_count or needs_policy[i] and self.has_withheld_hit(query_cues, cue_count, query_hits, hit_count):
                continue
            results[i] = make_suggestions(self.words, query_hits, hit_count)
        return results

    def accepts(self, query):
        """Return True if `query` is only known words, which need no parsing."""
        cdef vector[Cue] cues
        cdef bint needs_policy = False
        return bool(self.append_cues(query, cues, &needs_policy))

    cdef inline size_t clamp_count(self, k) except? 0:
        if type(k) is not int or k < 0:
            k = check_integer("k", k)
        return k if k < self.words.size else self.words.size

    cdef int has_withheld_hit(self, const Cue* cues, size_t cue_count, const Hit* hits, size_t hit_count) except -1:
        cdef size_t i
        withheld_ids = self.get_withheld_ids([cues[i].word for i in range(cue_count) if cues[i].weight > 0])
        return bool(withheld_ids) and not withheld_ids.isdisjoint([hits[i].word for i in range(hit_count)])

    cdef int append_cues(self, query, vector[Cue]& cues, bint* needs_policy) except -1:
        """Append the cues of `query` to `cues` and return 1. If `query` needs parsing, append none and return 0."""
        cdef size_t i, start = cues.size()
        cdef bint is_accepted = False
        if type(query) is list or type(query) is tuple:
            is_accepted = 0 < len(query) <= CUE_LIMIT and self.append_list(query, cues, needs_policy)
        elif type(query) is dict:
            is_accepted = len(query) <= CUE_LIMIT and self.append_dict(query, cues, needs_policy)
        elif type(query) is str:
            is_accepted = len(query) <= CHARACTER_LIMIT and self.append_keywords(query, cues)
        if not is_accepted:
            cues.resize(start)
        if not self.has_policy:
            needs_policy[0] = False
            return is_accepted
        for i in range(start, cues.size()):
            needs_policy[0] |= self.people_mask[cues[i].word]
        return is_accepted

    cdef int append_list(self, query, vector[Cue]& cues, bint* has_phrase) except -1:
        cdef int64_t word_id
        for cue in query:
            self.words.prefetch_term(cue)
        for cue in query:
            word_id = self.get_cue_id(cue, has_phrase)
            if word_id < 0:
                return 0
            cues.push_back(Cue(word_id, 1))
        return 1

    cdef int append_dict(self, dict query, vector[Cue]& cues, bint* has_phrase) except -1:
        cdef int64_t word_id
        cdef double weight
        cdef bint has_positive = False
        for cue, value in query.items():
            word_id = self.get_cue_id(cue, has_phrase)
            if word_id < 0 or not (type(value) is float or (type(value) is int and abs(value) < 2**31)):
                return 0
            if has_phrase[0] and not PARSED_WORD_SET.isdisjoint(cue.lower().split()):  # A dict key is free text.
                return 0
            weight = value
            if not MIN_WEIGHT <= fabs(weight) <= MAX_WEIGHT:
                return 0
            has_positive |= weight > 0
            cues.push_back(Cue(word_id, weight))
        return has_positive

    cdef int append_keywords(self, str text, vector[Cue]& cues) except -1:
        """Append the words of `text` if they are distinct, known, not in PARSED_WORDS, and form no multiword term."""
        cdef size_t i, start = cues.size()
        cdef int64_t word_id
        cdef str word, previous_word = None
        if not (self.ignore_case and text.isascii()):
            return 0
        for word in text.lower().split():
            if len(word) < 2 or not word.isalpha() or word in PARSED_WORD_SET:
                return 0
            word_id = self.words.find_id(word)
            if word_id < 0 or self.words.flags[word_id] & self.excluded_flags or cues.size() - start == CUE_LIMIT:
                return 0
            if previous_word is not None and word in self.get_successors(previous_word):
                return 0
            for i in range(start, cues.size()):
                if cues[i].word == word_id:
                    return 0
            cues.push_back(Cue(word_id, 1))
            previous_word = word
        if 1 < cues.size() - start <= PHRASE_WORD_LIMIT and self.words.flags[cues[start].word] & MODIFIER_MASK:
            return not is_modified_phrase([self.words.flags[cues[i].word] for i in range(start, cues.size())])
        return previous_word is not None

    cdef inline int64_t get_cue_id(self, cue, bint* has_phrase) except -2:
        if type(cue) is not str:
            return -1
        has_phrase[0] |= u" " in <str>cue
        cdef int64_t word_id = self.words.find_id(cue)
        return self.words.find_id((<str>cue).lower()) if word_id < 0 and self.ignore_case and cue.isascii() else word_id
