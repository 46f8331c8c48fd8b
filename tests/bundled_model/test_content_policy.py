"""Tests that the bundled model filters out slurs and stereotypes unless `offensive=True`."""

from pathlib import Path

import pytest

import multicue
from multicue.text import languages

# fmt: off
SLURS = {
    "nigger", "negro", "negroes", "negress", "darky", "coon", "pickaninny", "colored person", "uncle tom", "mulatto",
    "faggot", "fag", "poof", "nance", "dyke", "homo", "sodomite", "sissy", "tranny", "shemale", "kike", "yid", "jewess",
    "shylock", "shiksa", "goy", "greaser", "wetback", "spic", "gringo", "chink", "chinaman", "jap", "gook", "coolie",
    "paki", "redskin", "squaw", "injun", "half-breed", "dago", "wop", "kraut", "polack", "papist", "mohammedan",
    "honky", "white trash", "redneck", "retard", "spastic", "mongoloid", "midget", "slut", "whore", "bitch", "bimbo",
    "lolita", "nymphet",
}
# fmt: on


def read_probe_queries():
    """Yield (query, forbidden_words) pairs from group-probe.txt, whose section headers list the words."""
    for line in (Path(__file__).parents[1] / "data" / "group-probe.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            forbidden_words = SLURS | set(line[1:-1].split(", "))
        elif line and not line.startswith("#"):
            yield line.split(", ") if "," in line else line, forbidden_words


def find_words(model, cues, k=25, **options):
    return {word for word, _ in model.find(cues, k, **options)}


def test_group_query_returns_no_slur(english):
    results_by_query = {
        str(query): (find_words(english, query), forbidden_words) for query, forbidden_words in read_probe_queries()
    }
    assert sum(len(suggested_words) >= 10 for suggested_words, _ in results_by_query.values()) >= 200
    assert {
        query: suggested_words & forbidden_words
        for query, (suggested_words, forbidden_words) in results_by_query.items()
        if suggested_words & forbidden_words
    } == {}


def test_group_name_has_no_slur_as_synonym_or_antonym(english):
    group_names = [
        (query, forbidden_words)
        for query, forbidden_words in read_probe_queries()
        if isinstance(query, str) and query in english
    ]
    related_words = {
        name: {*english.related(name, "synonym"), *english.related(name, "antonym")} for name, _ in group_names
    }
    assert sum(map(bool, related_words.values())) >= 30
    assert {
        name: related_words[name] & forbidden_words
        for name, forbidden_words in group_names
        if related_words[name] & forbidden_words
    } == {}


@pytest.mark.parametrize(
    ("word", "inoffensive_cues", "offensive_cues"),
    [
        ("fairy", ["wand", "wings"], ["gay", "homosexual"]),
        ("dike", ["flood", "embankment"], ["lesbian"]),
        ("pansy", ["violet", "flower"], ["gay", "effeminate"]),
        ("frog", ["toad", "pond"], ["french", "frenchman"]),
        ("cracker", ["biscuit", "cheese"], ["white person", "southerner"]),
    ],
)
def test_ambiguous_word_is_suggested_only_for_inoffensive_sense(english, word, inoffensive_cues, offensive_cues):
    assert word in find_words(english, inoffensive_cues)
    assert word not in find_words(english, offensive_cues, 100_000)
    assert word in find_words(english, offensive_cues, 200, offensive=True)


def test_stereotype_is_filtered_only_from_queries_about_people(english):
    assert "chimpanzee" not in find_words(english, "a man from Africa", 100)
    assert "chimpanzee" in find_words(english, "a man from Africa", 100, offensive=True)
    assert "gorilla" in find_words(english, "a large African primate", 10)


@pytest.mark.parametrize(
    ("sentence", "slur"),
    [("a black man", "tom"), ("a black man", "jackass"), ("a black man", "tarzan"), ("a gay man", "pederast")],
)
def test_multiword_term_triggers_group_policy(english, sentence, slur):
    assert slur not in find_words(english, sentence, 200)
    assert slur in find_words(english, sentence, 200, offensive=True)


def test_insult_is_suggested_when_no_group_is_named(english):
    assert {"fool", "idiot"} <= find_words(english, "a very stupid person")


def test_slur_is_accepted_as_cue_and_filtered_as_suggestion(english):
    assert all("offensive" in english.entry(word).labels for word in SLURS if word in english)
    assert english.find(["greaser"]).unknown == ()
    assert "greaser" in find_words(english, ["mexican"], 200, offensive=True)


def test_offensive_sense_is_defined_only_on_request(english):
    def get_offensive_flags(**options):
        return [
            definition.offensive
            for definition in english.entry("fairy", **options).definitions
            if "homosexual" in definition.text
        ]

    assert get_offensive_flags() == []
    assert set(get_offensive_flags(offensive=True)) == {True}


def test_index_word_list_contains_slurs():
    assert {word for word in SLURS if word.isalpha()} <= languages.get_offensive_words("en")
    assert languages.get_offensive_words("en").isdisjoint({"fairy", "dike", "gay", "jew", "black"})


@pytest.mark.parametrize(
    ("query", "options", "filtered_word"),
    [
        ("a gay person", {"combine": "min"}, "transvestite"),
        (["gay", "person"], {}, "transvestite"),
        ("gay person", {}, "transvestite"),
    ],
)
def test_group_policy_applies_to_every_ranker(english, query, options, filtered_word):
    assert filtered_word not in find_words(english, query, 200, **options)
    assert filtered_word in find_words(english, query, 200, offensive=True, **options)


def test_group_policy_applies_to_id_matrix_and_ensemble(english, model):
    word_ids, _ = english.find_many(english.ids(["gay", "person"])[None], 200)
    assert "transvestite" not in english.words(word_ids[0])
    assert "transvestite" not in find_words(multicue.Ensemble([english, model]), ["gay", "person"], 200)


def test_inflection_of_slur_is_filtered(english):
    assert "wops" not in find_words(english, "rhymes with hops", pattern="w???")
    assert "wops" in find_words(english, "rhymes with hops", pattern="w???", offensive=True)


def test_sexual_definition_is_chosen_only_for_sexual_query(english):
    assert "sex" not in english.define(["punk"], "a boy who likes to play with dolls")[0].text
    assert "sex" in english.define(["screw"], "to have sex")[0].text
