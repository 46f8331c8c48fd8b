"""Tests the parser's accuracy on the model-labelled phrasings."""

import pytest

from bench.phrasings import PHRASING_FILES, Outcome, score_phrasings


@pytest.mark.parametrize("path", PHRASING_FILES, ids=lambda path: path.stem)
def test_phrasings_are_parsed_and_never_reversed(english, path):
    outcomes = score_phrasings(english, path)
    assert sum(outcome.is_correct for outcome in outcomes) >= 0.92 * len(outcomes) > 0
    assert [outcome.text for outcome in outcomes if outcome.is_reversed] == []


@pytest.mark.parametrize(
    ("expected", "actual"),
    [
        (("letters", frozenset(["l*"]), True), ("letters", frozenset(["l*"]), False)),
        (("antonym", frozenset(["hot"]), False), ("synonym", frozenset(["hot"]), False)),
        (("length", frozenset([1, 2, 3]), False), ("length", frozenset([4, 5]), False)),
    ],
)
def test_reversal_is_detected(expected, actual):
    assert Outcome("", frozenset([expected]), frozenset([actual])).is_reversed
