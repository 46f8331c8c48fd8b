"""Tests that option validation is identical in every interface."""

import json

import numpy as np
import pytest

import multicue
from multicue import ArgumentError, MulticueError
from multicue.protocol.messages import PARAMETERS, parse_query_string
from multicue.search.options import OPTIONS
from tests.helpers.interfaces import run_batch

CUES = ["dark", "beans", "cup"]
WRONG_TYPE_VALUES = {
    "boolean": ["false", 1, 0, [], 1.0],
    "integer": ["3", 2.0, True, [1]],
    "string": [3, True, ["m*"], {}],
    "array": ["coffee", 3, [3.5], True],
    None: [3, True, [3]],
}
WRONG_TYPE_CASES = [
    (name, value) for name, option in PARAMETERS.items() for value in WRONG_TYPE_VALUES[option.schema.get("type")]
]


def test_wrong_type_raises_multicue_error_and_type_error(index, model):
    # This call populates the option cache, in whose keys 1 == True.
    model.find(CUES, offensive=True, commonest=1, names=False, syllables=None)
    for finder in (model, multicue.load([index, model])):
        for name, value in [*WRONG_TYPE_CASES, ("offensve", True), ("offensive", None)]:
            for call in (finder.find, lambda cues, finder=finder, **options: finder.find_many([cues], **options)):
                with pytest.raises(MulticueError, match=name) as exception_info:
                    call(CUES, **{name: value})
                assert isinstance(exception_info.value, TypeError), (name, value)


def test_option_cache_distinguishes_equal_values_of_different_types(model):
    assert model.find(CUES, offensive=True) == model.find(CUES, offensive=np.True_)
    with pytest.raises(TypeError, match="true or false"):
        model.find(CUES, offensive=1)


def test_json_options_are_validated_like_python_options(model):
    lines = [json.dumps({"cues": CUES, name: value}) for name, value in WRONG_TYPE_CASES]
    for (name, _), response in zip(WRONG_TYPE_CASES, run_batch(lines, "-i", model.path), strict=True):
        assert response["error"].removeprefix("an index in ").startswith(f"{name} must be")


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("k", -1, "k must be at least 0"),
        ("commonest", 0, "commonest must be at least 1"),
        ("syllables", 99, "from 1 to 20"),
        ("pos", "nuon", "pos must be one of"),
        ("pattern", " ", "pattern must be"),
        ("pattern", "?" * 255, "pattern must be"),
        ("pattern", "[ab", "no letters and ] after it"),
        ("pattern", ",", "is empty"),
        ("pattern", "[z-a]", "reversed"),
        ("combine", "max", "combine must be"),
        ("rhymes_with", "a" * 65, "1 to 64 characters"),
    ],
)
def test_invalid_value_gives_same_message_in_all_interfaces(model, cli, name, value, message):
    with pytest.raises(ArgumentError, match=message) as exception_info:
        model.find(CUES, **{name: value})
    flag = "-k" if name == "k" else "--" + name.replace("_", "-")
    assert cli("find", *CUES, "-i", model.path, flag, value) == (2, "", f"multicue: {exception_info.value}\n")
    assert run_batch([json.dumps({"cues": CUES, name: value})], "-i", model.path) == [
        {"error": str(exception_info.value)}
    ]


def test_unknown_option_error_suggests_close_match(model):
    with pytest.raises(TypeError, match=r"no option is called 'patern' \(did you mean pattern\?\)"):
        model.find(CUES, patern="m*")


def test_declared_defaults_match_actual_defaults(model):
    query = {"bank": 1, "the dark cofee": 1, "money": -1}
    assert model.find(query, **{name: option.default for name, option in OPTIONS.items()}) == model.find(query)


def test_query_string_is_parsed_by_option_declarations():
    pairs = [("cues", "bank river:2"), ("like", "shore"), ("not", "money"), ("k", "3"), ("names", "false"), ("pos", "")]
    request = parse_query_string([*pairs, ("exclude", "a,b"), ("exclude", "c"), ("pattern", "b*"), ("pattern", "*k")])
    assert (request.cues, request.k) == ({"bank": 1, "river": 2, "shore": 1, "money": -1}, 3)
    assert list(request.options.pop("exclude")) == ["a", "b", "c"]
    assert request.options == {"correct": True, "names": False, "pattern": "b*,*k"}
    for pair in [("offensive", "nope"), ("k", "1.5"), ("kk", "1")]:
        with pytest.raises(ArgumentError, match=pair[0]):
            parse_query_string([pair])


@pytest.mark.parametrize("name", ["exclude", "within", "prefer"])
def test_quoted_list_item_keeps_its_comma(name):
    request = parse_query_string([("cues", "founder"), (name, '"Smith, John"'), (name, "a,b")])
    assert list(request.options[name]) == ["Smith, John", "a", "b"]
