"""Tests of rhymes and pronunciations on the bundled model."""

import pytest


def find_rhymes(model, spelling):
    return {suggestion.word for suggestion in model.find(k=100, rhymes_with=spelling)}


@pytest.mark.parametrize(
    ("spelling", "expected", "excluded_words"),
    [
        ("dog", {"frog", "hog", "jog", "log"}, {"dog", "bag"}),
        ("frog", {"dog", "hog", "log"}, {"frog"}),
        ("car", {"far", "star"}, {"core", "more", "for"}),
        ("hold me", {"be", "see"}, {"me"}),
    ],
)
def test_rhymes_include_vowel_variants(english, spelling, expected, excluded_words):
    rhymes = find_rhymes(english, spelling)
    assert expected <= rhymes
    assert not excluded_words & rhymes


@pytest.mark.parametrize(
    ("numeral", "words", "rhyme"),
    [("10", "ten", "men"), ("8", "eight", "late"), ("21", "twenty one", "sun"), ("1st", "first", "worst")],
)
def test_numeral_rhymes_like_its_words(english, numeral, words, rhyme):
    assert english.pronounce(numeral) == english.pronounce(words)
    assert rhyme in find_rhymes(english, numeral) == find_rhymes(english, words)


@pytest.mark.parametrize(
    ("spelling", "syllable_count"), [("tpu", 3), ("npu", 3), ("dvi", 3), ("blo", 1), ("stra", 1), ("schmu", 1)]
)
def test_unknown_word_is_initialism_only_if_unpronounceable(english, spelling, syllable_count):
    assert sum(map(str.isdigit, english.pronounce(spelling))) == syllable_count
