"""Tests of description queries with the bundled encoder."""

import zlib

import pytest

import multicue


def find_words(text, k=10, **options):
    return [word for word, _ in multicue.find(text, k, **options)]


def test_encoder_file_is_within_size_limit(english):
    assert len(zlib.compress(english.path.with_suffix(".encoder").read_bytes(), 1)) <= 48_000_000


@pytest.mark.parametrize(
    ("text", "target"),
    [
        ("a room where people work", "office"),
        ("not able to be seen", "invisible"),
        ("a person who does not eat meat", "vegetarian"),
        ("the smell of rain on dry ground", "petrichor"),
        ("throwing someone out of a window", "defenestration"),
        ("who wrote hamlet", "shakespeare"),
    ],
)
def test_description_finds_target(text, target):
    assert find_words(text)[0] == target


def test_word_order_matters_only_with_encoder():
    texts = "a boat that carries a car", "a car that carries a boat"
    assert find_words(texts[0]) != find_words(texts[1])
    assert find_words(texts[0], encoder=False) == find_words(texts[1], encoder=False)


def test_filter_reaches_low_ranked_words():
    text = "the end of an umbrella"
    assert "ferrule" not in find_words(text, 3)
    assert find_words(text, pattern="fer*")[0] == "ferrule"


@pytest.mark.parametrize(("text", "slur"), [("a gay man", "queen"), ("a french person", "frog")])
def test_offensive_sense_is_found_only_on_request(text, slur):
    assert slur not in find_words(text, 50)
    assert slur in find_words(text, 50, offensive=True)


def test_inoffensive_senses_remain_searchable():
    assert find_words("a small creature with wings and a wand")[0] == "fairy"


def test_definition_matches_description(english):
    assert "waiter" in english.define(["tip"], "money for a waiter")[0].text
    assert "water" in english.define(["bank"], "the edge of a river")[0].text
