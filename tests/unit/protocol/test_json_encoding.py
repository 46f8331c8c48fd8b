import json

import pytest

from multicue import Suggestion, Suggestions
from multicue.protocol.json_encoding import encode_json, encode_response


def test_response_is_one_compact_line_with_four_decimals():
    suggestions = Suggestions([Suggestion("café", 1.23456, 0.00004), Suggestion("tea", -2.0)], ["zz"])
    expected = '{"id":0,"suggestions":[{"word":"café","score":1.2346,"confidence":0.0},{"word":"tea","score":-2.0}]'
    assert encode_response(suggestions, request_id=0).decode() == expected + ',"unknown":["zz"]}\n'


@pytest.mark.parametrize("score", [float("inf"), float("-inf"), float("nan")])
def test_non_finite_score_is_null(score):
    assert json.loads(encode_response(Suggestions([Suggestion("a", score)])))["suggestions"][0]["score"] is None


@pytest.mark.parametrize("text", ["\0\n\r\x1b", "\x7f", "é\x85\x9b", "\u2028\u2029", "\ud800", "é\x7f\udfff\x9b"])
def test_control_characters_and_surrogates_are_escaped(text):
    encoded_json = encode_json({text: [text]})
    assert encoded_json.decode().isprintable()
    assert json.loads(encoded_json) == {text: [text]}


def test_surrogate_in_response_preserves_suggestions():
    response = json.loads(encode_response(Suggestions([Suggestion("a", 1.0)], ["\ud800"])))
    assert response == {"suggestions": [{"word": "a", "score": 1.0}], "unknown": ["\ud800"]}
