"""Python wrappers of the `Searcher` kernel, for the rankers. A hit is (word id, score, confidence)."""

from libc.math cimport NAN
from libc.stdint cimport uint32_t
from libcpp.vector cimport vector

from multicue._core cimport Cue, Hit, Searcher


def search_rows(Searcher searcher not None, dict weights, size_t k):
    """Return the best `k` hits for the cues in `weights`. `k` must not exceed the vocabulary's size by much."""
    cdef vector[Cue] cues = build_cues(weights)
    cdef vector[Hit] hits = vector[Hit](k)
    with nogil:
        hits.resize(searcher.search(cues.data(), cues.size(), hits.data(), hits.size()))
    return [(hit.word, hit.score, hit.confidence) for hit in hits]


def score_words(Searcher searcher not None, dict weights, word_ids):
    """Return the score of each of `word_ids`, whether or not it passes the filters."""
    cdef vector[Cue] cues = build_cues(weights)
    cdef vector[Hit] hits = [Hit(word_id, 0, NAN) for word_id in word_ids]
    with nogil:
        searcher.score(cues.data(), cues.size(), hits.data(), hits.size())
    return {hit.word: hit.score for hit in hits}


def select_top(Searcher searcher not None, dict weights, dict scores, size_t k):
    """Return the best `k` of the words in `scores` that pass the filters, as hits with no confidence."""
    cdef vector[Cue] cues = build_cues(weights)
    cdef vector[Hit] hits = [Hit(word_id, score, NAN) for word_id, score in scores.items()]
    hits.resize(searcher.select_top_k(cues.data(), cues.size(), hits.data(), hits.size(), k) if k else 0)
    return [(hit.word, hit.score, hit.confidence) for hit in hits]


def is_allowed(Searcher searcher not None, uint32_t word_id):
    """Return True if a word passes the filters that do not depend on the cues."""
    return searcher.is_allowed(word_id)


cdef vector[Cue] build_cues(dict weights) except *:
    return [Cue(word_id, weight) for word_id, weight in weights.items()]
