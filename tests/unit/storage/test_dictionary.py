"""Tests the dictionary sidecar: definitions, synonyms, antonyms and slurs."""

import pytest

from multicue.storage.container import Container, write_container
from multicue.storage.dictionary import Definition, Dictionary
from recipes.english.dictionary_writer import write_dictionary

PLAIN_SENSE = Definition("a small being with wings – and a wand", "noun")
OFFENSIVE_SENSE = Definition("(offensive) a gay man", "noun", offensive=True)
MODEL_LABELED_SENSE = Definition("typed to show amusement", "interjection", model_labelled=True)


@pytest.fixture
def dictionary(tmp_path):
    definitions = [
        [PLAIN_SENSE, OFFENSIVE_SENSE],
        [PLAIN_SENSE, OFFENSIVE_SENSE],
        [],
        [MODEL_LABELED_SENSE, Definition("on two\nlines")],
    ]
    relations = {"synonym": [[(3, False), (2, True), (1, False)], [], [], [(0, False)] * 300], "antonym": [[]] * 4}
    with write_container(tmp_path / "a.dictionary") as writer:
        write_dictionary(writer, definitions, relations, slurs={2: [0, 1]}, people=[3])
    return Dictionary(Container(tmp_path / "a.dictionary"))


def test_definitions_preserve_order_and_flags(dictionary):
    assert (
        dictionary.get_definitions(0, offensive=True)
        == dictionary.get_definitions(1, offensive=True)
        == [PLAIN_SENSE, OFFENSIVE_SENSE]
    )
    assert dictionary.get_definitions(2) == []
    assert dictionary.get_definitions(3) == [MODEL_LABELED_SENSE, Definition("on two lines", None)]


def test_offensive_senses_and_relations_are_omitted_by_default(dictionary):
    assert dictionary.get_definitions(0) == [PLAIN_SENSE]
    assert dictionary.get_related_ids(0, "synonym") == [3, 1]
    assert dictionary.get_related_ids(0, "synonym", offensive=True) == [3, 2, 1]


def test_related_returns_0_to_255_items(dictionary):
    assert dictionary.get_related_ids(0, "antonym") == []
    assert dictionary.get_related_ids(3, "synonym") == [0] * 255


def test_slurs_require_a_group_cue_and_a_person_cue(dictionary):
    assert dictionary.get_slurs([2, 3]) == {0, 1}
    assert dictionary.get_slurs([2]) == dictionary.get_slurs([3]) == set()
