"""Tests the expansion of numerals into English words."""

import pytest

from multicue.phonetics.pronouncer import normalize_words


@pytest.mark.parametrize(
    ("spelling", "expected"),
    [
        ("0", "zero"),
        ("10", "ten"),
        ("１３", "thirteen"),
        ("21", "twenty one"),
        ("100", "one hundred"),
        ("1000", "one thousand"),
        ("1,984", "one thousand nine hundred eighty four"),
        ("2,000,015", "two million fifteen"),
        ("1,2", "one two"),
        ("1st", "first"),
        ("22ND", "twenty second"),
        ("12th", "twelfth"),
        ("40th", "fortieth"),
        ("1100th", "one thousand one hundredth"),
        ("1984", "nineteen eighty four"),
        ("1900", "nineteen hundred"),
        ("1905", "nineteen oh five"),
        ("2005", "two thousand five"),
        ("1990s", "nineteen nineties"),
        ("80’s", "eighties"),
        ("6s", "sixes"),
        ("3.14", "three point one four"),
        ("50%", "fifty percent"),
        ("007", "zero zero seven"),
        ("catch-22", "catch twenty two"),
        ("4star", "four star"),
        ("mp3", "mp three"),
        pytest.param("9" * 5000, "nine " * 5000, id="past the limit of int()"),
    ],
)
def test_numerals_are_expanded(spelling, expected):
    assert normalize_words(spelling) == expected.split()
