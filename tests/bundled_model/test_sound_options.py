"""Tests of `sounds_like`, `rhymes_with` and `syllables` on the bundled model and on a custom index."""

import pytest

from multicue import ArgumentError
from tests.helpers.interfaces import assert_interfaces_agree, get_words


@pytest.mark.parametrize(
    ("query", "options", "expected_word"),
    [
        ("give up a throne", {"sounds_like": "abdomen"}, "abdicate"),
        ("give up a throne, sounds like abdomen", {}, "abdicate"),
        (["big", "animal", "africa"], {"sounds_like": "element"}, "elephant"),
        ("sadness, four syllables", {}, "melancholy"),
        (["tardy"], {"rhymes_with": "gate", "syllables": 1}, "late"),
        ("", {"sounds_like": "jirraf"}, "giraffe"),
        ("what rhymes with cat", {}, "that"),
    ],
)
def test_sound_options_find_expected_word_in_all_interfaces(english, query, options, expected_word):
    [(word, score), *_] = assert_interfaces_agree(english, query, 3, **options)
    explanation = english.explain(query, word, **options)
    assert word == expected_word
    assert explanation.prior + sum(share.score for share in explanation.shares) == pytest.approx(score, abs=1e-2)


def test_rhyme_and_syllable_options_filter_without_rescoring(english):
    suggestions = english.find(["time", "day"], 20, rhymes_with="gate", syllables=2)
    unfiltered_scores = dict(english.find(["time", "day"], 10**6, one_per_lemma=False))
    assert len(suggestions) > 2
    for word, score in suggestions:
        assert english.pronounce(word).rstrip("T ")[:-1].endswith("EY")
        assert unfiltered_scores[word] == score


def test_sounds_like_rescores_without_filtering(english):
    cues = ["cottage", "swiss", "cheddar", "mouse"]
    assert "cheese" in get_words(english.find(cues, 3, sounds_like="xylophone"))
    baseline_hits, phonetic_hits = (english.find(cues, **options) for options in ({}, {"sounds_like": "cheeze"}))
    assert phonetic_hits[0].word == "cheese"
    assert (
        baseline_hits[0].confidence
        < phonetic_hits[0].confidence
        <= sum(hit.confidence for hit in phonetic_hits)
        <= 1 + 1e-6
    )
    assert english.find(cues, 2, sounds_like="cheeze") == phonetic_hits[:2]


def test_query_without_cues_sorts_by_frequency(english):
    frequencies = [english.entry(word).frequency for word, _ in english.find(k=30, rhymes_with="nation", syllables=4)]
    assert len(frequencies) == 30
    assert frequencies == sorted(frequencies, reverse=True)


@pytest.mark.parametrize("options", [{"rhymes_with": "bit"}, {"sounds_like": "shitt"}, {"pattern": "s#it"}])
def test_sound_options_exclude_offensive_words_by_default(english, options):
    assert "shit" in get_words(english.find(k=50, offensive=True, **options))
    assert "shit" not in get_words(english.find(k=5000, **options)) + english.related("shitt", "homophone")


def test_known_and_unknown_words_have_pronunciations(english):
    assert (english.entry("ferrule").pronunciation, english.entry("ferrule").syllables) == (
        english.pronounce("ferrule"),
        2,
    )
    assert english.pronounce("blorp") == "B L AO1 R P"
    assert english.related("course", "homophone")[0] == "coarse"
    with pytest.raises(ArgumentError, match="cannot tell how"):
        english.find_many([], sounds_like="中文")


def test_only_english_index_uses_bundled_pronunciations(finder, build):
    assert get_words(finder.find(["river"], 1, rhymes_with="goat")) == ["boat"]
    assert get_words(finder.find(["dark", "cup"], 1, sounds_like="moka", commonest=45)) == ["mocha"]
    with pytest.raises(ArgumentError, match="has no pronunciations"):
        build(["satu dua tiga"], language="none").find(syllables=2)
