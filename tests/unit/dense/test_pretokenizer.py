"""Tests text normalization and word splitting for the encoder."""

import string

import pytest

from multicue.dense.pretokenizer import split_words


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A ﬁsh’s “naïve” co\u00adlour — ＯＫ. ", 'a fish \' s " naive " colour - ok'),
        ("\ufeffum\u200bbrel\u200dla\u2060s\x00", "umbrellas"),
        ("one\ttwo\u00a0three\x0cfour\u2028five", "one two three four five"),
        ("Encyclopædia, œuvre, SMØRREBRØD", "encyclopaedia , oeuvre , smorrebrod"),
        ("Straße Łódź Þór kırmızı", "strasse lodz thor kirmizi"),
        ("the £ sign", "the pound sign"),
        ("€5 at 20°", "euro 5 at 20 degree"),
        ("π or Λ", "pi or lambda"),
        ("• «cup»🙂of tea. 🙂", "cup of tea"),
        ("λόγος 中文", "λογος 中 文"),
    ],
)
def test_split_words_with_ascii_vocabulary(text, expected):
    assert split_words(text, set(string.printable)) == expected.split()


def test_characters_in_vocabulary_are_preserved():
    assert split_words("£5 «Ærø» π", set("£«»æøπ")) == ["£5", "«", "ærø", "»", "π"]


def test_ascii_fast_path_matches_general_path():
    text = f"a{'b'.join(map(chr, range(32, 127)))} end . ."
    assert split_words(text, ()) == split_words(text + "\u200b", ())
