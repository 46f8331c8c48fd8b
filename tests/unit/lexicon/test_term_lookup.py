"""Tests exact term lookup, its cache, and the edit-distance prefilter."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import OSA

from multicue.lexicon._prefilter import EditDistancePrefilter

LETTERS = "abciéяж水"  # "i" and "é" hash to the same bit of the prefilter's signature.


@pytest.fixture(scope="module")
def vocabulary(build):
    rng = random.Random(0)
    words = ("".join(rng.choices(LETTERS[:-1], k=rng.randint(1, 7))) for _ in range(5000))
    shared_prefix_words = ("x" * length + suffix for length in range(10, 40) for suffix in "ab")
    return build([*words, *shared_prefix_words, "水"], language="none", inflections="none").resources.vocabulary


def test_cached_lookup_returns_same_id(vocabulary):
    for _ in range(3):
        assert list(map(vocabulary.get_id, vocabulary.all_words)) == list(range(vocabulary.size))
        vocabulary.warm_term_cache()


def test_lookup_is_correct_when_words_exceed_cache_capacity(english):
    vocabulary = english.resources.vocabulary
    stored_ids = english.resources.container.get_array("trie_ids", "I")
    ids = {key: stored_ids[slot] for key, slot in vocabulary.trie.items()}
    assert len(ids) > 2**17
    for _ in range(2):
        assert {key: vocabulary.get_id(key) for key in ids} == ids


@pytest.mark.parametrize("unknown_key", ["", "\0", "a\0", "\0a", "x" * 26, "x" * 26 + "c", "\ud800"])
def test_similar_key_does_not_hit_cache(vocabulary, unknown_key):
    assert min(vocabulary.get_id("a"), vocabulary.get_id("x" * 26 + "a")) >= 0
    assert vocabulary.get_id(unknown_key) == -1


@given(st.text(LETTERS, max_size=8), st.integers(0, 3))
def test_prefilter_keeps_every_word_within_edit_distance(vocabulary, query_term, max_edits):
    expected = {i for i, word in enumerate(vocabulary.all_words) if OSA.distance(query_term, word) <= max_edits}
    candidates = EditDistancePrefilter(vocabulary).find_near(query_term, max_edits)
    assert expected <= set(candidates)
    assert all(abs(len(vocabulary.get_word(i)) - len(query_term)) <= max_edits for i in candidates)
