"""Tests spelling, definition, synonym and antonym lookups on a small model with a dictionary sidecar."""

import json
import shutil
import sys

import numpy as np
import pytest

import multicue
from multicue import ArgumentError
from multicue.storage.container import write_sidecar
from multicue.storage.dictionary import Definition
from recipes.english.dictionary_writer import write_dictionary
from tests.helpers.interfaces import assert_interfaces_agree, get_words, run_batch
from tests.helpers.samples import generate_topical_text
from tests.reference.encoder import add_random_encoder

DEFINITIONS = {
    "bank": [
        Definition("a firm that keeps savings and gives loans", "noun"),
        Definition("the shore of a river", "noun"),
        Definition("to fly with one wing low", "verb"),
    ],
    "mocha": [
        Definition("a slur", "noun", offensive=True),
        Definition("a drink of coffee " + "and more " * 30, "noun"),
    ],
    "nest": [Definition("a heap of shit", "noun"), Definition("the home of a bird", "noun")],
    "shit": [Definition("dung", "noun", offensive=True)],
}
# An upper-case word in LINKS is related through an offensive sense.
LINKS = {
    "synonym": {"cash": "money savings LOAN shit", "money": "cash", "bitter": "dark", "sky": "fly"},
    "antonym": {"bitter": "sky NEST shit", "cash": "loans"},
}


@pytest.fixture(scope="module")
def dictionary_model(build):
    index = build(
        [*generate_topical_text(), "shit cash. shit bitter."] + ["café naïve colour color colours colors cup"] * 40
    )
    with index.compile(index.path.with_suffix(".model")) as model:
        words = model.words()
        relations = {
            relation: [[(words.index(w.lower()), w.isupper()) for w in links.get(word, "").split()] for word in words]
            for relation, links in LINKS.items()
        }
        with write_sidecar(model.path, "dictionary", model.manifest["vocabulary"]["id"]) as writer:
            write_dictionary(writer, [DEFINITIONS.get(word, []) for word in words], relations)
    return multicue.load(model.path)


@pytest.mark.parametrize(
    ("variant", "stored_spelling"), [("centre", "center"), ("Naive", "naïve"), ("cóffee", "coffee")]
)
def test_spelling_variant_resolves_identically_in_all_calls(finder, variant, stored_spelling):
    assert variant in finder
    assert finder.entry(variant) == finder.entry(stored_spelling)
    assert finder.ids([variant]) == finder.ids([stored_spelling])
    assert finder.find([variant]) == finder.find(f"the {variant}") == finder.find([stored_spelling])
    np.testing.assert_array_equal(
        finder.scores([variant], [variant, "cup"]), finder.scores([stored_spelling], [stored_spelling, "cup"])
    )
    cues = ["cup", "wing", "cash"]
    assert get_words(finder.find(cues, within=[variant])) == [stored_spelling]
    assert stored_spelling not in get_words(finder.find(cues, 999, exclude=[variant]))


@pytest.mark.parametrize("excluded_word", ["color", "colour"])
def test_exclude_covers_spelling_variants_and_inflections(dictionary_model, english, excluded_word):
    for finder, cues in ((dictionary_model, ["café"]), (english, ["hue", "paint", "rainbow"])):
        spellings = {"color", "colour", "colors", "colours"}
        assert spellings <= set(get_words(finder.find(cues, 999, one_per_lemma=False)))
        assert spellings.isdisjoint(get_words(finder.find(cues, 999, exclude=[excluded_word])))


def test_excluding_inflection_keeps_lemma(model):
    assert "wing" in get_words(model.find(["nest"], 99, exclude=["wings", "winged"]))


def test_entry_omits_offensive_definitions_by_default(dictionary_model):
    for word, senses in DEFINITIONS.items():
        stripped_definitions = [definition._replace(text=definition.text.strip()) for definition in senses]
        assert list(dictionary_model.entry(word, offensive=True).definitions) == stripped_definitions
        assert list(dictionary_model.entry(word).definitions) == (
            stripped_definitions if word == "bank" else stripped_definitions[1:]
        )
        assert dictionary_model.define([word]) == [next(iter(dictionary_model.entry(word).definitions), None)]


def test_related_omits_offensive_words_by_default(dictionary_model):
    assert dictionary_model.related("Cash", "synonym") == ["money", "savings"]
    assert dictionary_model.related("cash", "synonym", offensive=True) == ["money", "savings", "loan", "shit"]
    assert dictionary_model.related("bitter", "antonym") == ["sky"]


def test_related_without_dictionary_raises(model):
    assert (model.entry("bank").definitions, model.define(["bank"])) == ((), [None])
    with pytest.raises(ArgumentError, match="has no dictionary"):
        model.related("bank", "synonym")


def test_antonym_list_holds_only_antonyms(dictionary_model):
    words = get_words(assert_interfaces_agree(dictionary_model, "what is the opposite of bitter?", 99, commonest=50))
    assert words == ["sky"]
    assert get_words(dictionary_model.find("not bitter", 1, pattern="f*")) == []
    assert "shit" in get_words(dictionary_model.find("not bitter", 99, offensive=True))
    assert "loans" not in get_words(dictionary_model.find({"the opposite of bitter": 1, "cash": 0.1}, 3, commonest=50))
    assert dictionary_model.find("the opposite of river") == []
    assert dictionary_model.find("another word for river") == dictionary_model.find(["river"])


def test_synonyms_rank_first_and_antonyms_are_excluded(dictionary_model):
    words = get_words(assert_interfaces_agree(dictionary_model, "another word for cash", 99, one_per_lemma=False))
    assert words[:2] == ["money", "savings"]
    assert {"cash", "loans", "shit"}.isdisjoint(words)
    assert "savings" not in get_words(dictionary_model.find({"another word for cash": 1, "savings": -1}))


def test_explanation_includes_relation_contribution(dictionary_model):
    for word, score in dictionary_model.find("opposite of bitter", 3):
        explanation = dictionary_model.explain("opposite of bitter", word)
        assert explanation.shares[-1].source == "relation"
        assert explanation.prior + sum(contribution.score for contribution in explanation.shares) == pytest.approx(
            score, abs=1e-3
        )


@pytest.mark.parametrize(
    ("cues", "options", "sense_index"),
    [
        (["cash"], {}, 0),
        (["water", "boat"], {}, 1),
        ("feather sky", {}, 2),
        (["cash"], {"pos": "verb"}, 2),
        ((), {}, 0),
    ],
)
def test_define_selects_matching_sense(dictionary_model, cues, options, sense_index):
    assert dictionary_model.define(["bank", "zzz", "cup"], cues, **options) == [
        DEFINITIONS["bank"][sense_index],
        None,
        None,
    ]


def test_definitions_are_printed_on_terminal_or_on_request(dictionary_model, cli, monkeypatch):
    arguments = ("find", "water", "boat", "--pattern", "bank", "-i", dictionary_model.path)
    assert cli(*arguments)[1].count("\t") == 1
    assert cli(*arguments, "--define")[1].endswith("\tthe shore of a river\n")
    [entry] = json.loads(cli(*arguments, "--define", "--json")[1])
    assert (entry["definition"], entry["part_of_speech"]) == ("the shore of a river", "noun")
    assert run_batch(["water boat"], *arguments[3:], "--define")[0]["suggestions"] == [entry]

    monkeypatch.setattr(type(sys.stdout), "isatty", lambda self: True, raising=False)
    monkeypatch.setenv("COLUMNS", "60")
    assert "the shore of a river" in cli(*arguments)[1]
    assert "shore" not in cli(*arguments, "--no-define")[1]
    line = cli("find", "dark", "--pattern", "mocha", "-i", dictionary_model.path)[1].splitlines()[1]
    assert (line[-1], 50 < len(line) <= 60) == ("…", True)


@pytest.fixture(scope="module")
def encoder_model(dictionary_model, tmp_path_factory):
    directory = tmp_path_factory.mktemp("encoded")
    model, _, _ = add_random_encoder(dictionary_model, directory)
    shutil.copy(dictionary_model.path.with_suffix(".dictionary"), model.path.with_suffix(".dictionary"))
    return multicue.load(model.path)


@pytest.mark.parametrize(
    ("query", "sources"),
    [
        ("the dark beans of a cup", ["description"]),
        ({"the shore of a river": 1, "cash": -1}, ["description"]),
        ("another word for cash", ["description", "relation"]),
        ("the opposite of bitter", ["relation"]),
        ("river shore", []),
    ],
)
def test_sentence_uses_encoder_and_contributions_sum_to_score(encoder_model, dictionary_model, query, sources):
    for word, score in assert_interfaces_agree(encoder_model, query, 2):
        explanation = encoder_model.explain(query, word)
        assert [contribution.source for contribution in explanation.shares if contribution.source != "row"] == sources
        assert explanation.prior + sum(contribution.score for contribution in explanation.shares) == pytest.approx(
            score, abs=1e-2
        )
    assert encoder_model.define(["bank"], query)[0] in DEFINITIONS["bank"]
    assert encoder_model.find(query, encoder=False) == dictionary_model.find(query)


def test_keywords_do_not_load_encoder(encoder_model):
    with multicue.load(encoder_model.path) as model:
        for query in (["the shore of a river", "zzz"], "river shore zzz", {"river": 1, "cash": -1}):
            model.define([word for word, _ in model.find(query)], query)
        assert "retriever" not in vars(model.resources)
