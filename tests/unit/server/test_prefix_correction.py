from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import OSA

from multicue.server.prefix_correction import PrefixCorrector


@given(st.lists(st.text("abAé ", min_size=1, max_size=6)), st.text("abBé", max_size=5), st.integers(0, 2))
def test_completions_match_brute_force(words, prefix, max_edits):
    expected = {
        word
        for word in words
        if any(OSA.distance(word[:length].lower(), prefix.lower()) <= max_edits for length in range(len(word) + 1))
    }
    assert PrefixCorrector(words).find_completions(prefix, max_edits) == expected
