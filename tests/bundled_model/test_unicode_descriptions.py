"""Tests descriptions with non-ASCII characters on the bundled encoder."""

import pytest


@pytest.mark.parametrize(
    ("text", "ascii_text"),
    [
        ("a person who writes an encyclopædia", "a person who writes an encyclopaedia"),
        ("a narrow fjørd in the north", "a narrow fjord in the north"),
        ("the handle of an um\u200bbrella", "the handle of an umbrella"),
    ],
)
def test_embedding_equals_that_of_ascii_spelling(english, text, ascii_text):
    assert english.resources.retriever.encode(text) == english.resources.retriever.encode(ascii_text)


@pytest.mark.parametrize(("symbol", "expected"), [("£", "pound"), ("€", "euro"), ("¥", "yen")])
def test_currency_symbol_finds_its_name(english, symbol, expected):
    assert expected in [suggestion.word for suggestion in english.find(f"the name of the {symbol} sign", 3)]
