"""Tests of cue lists, entries and relations on the bundled model."""

import pytest

import multicue


def find_words(cues, k=10, **options):
    return [word for word, _ in multicue.find(cues, k, **options)]


def test_model_file_is_valid_and_within_size_limit(english):
    english.verify()
    assert english.info()["bytes"] <= 74 * 2**20
    assert len(english) >= 150_000
    assert english.path.with_name("NOTICE").exists()


def test_readme_query():
    assert "mocha" in find_words(["dark", "coffee", "beans", "Arabia"], 3)


@pytest.mark.parametrize(
    ("cues", "target"),
    [
        (["word", "reads", "same", "backwards"], "palindrome"),
        (["navigation", "instrument", "angle", "stars"], "sextant"),
        (["favouritism", "relatives", "jobs"], "nepotism"),
        (["frozen", "dessert", "cone", "vanilla"], "ice cream"),
        (["X-Rays", "broken", "skeleton"], "bones"),
        ("a device that measures air pressure", "barometer"),
    ],
)
def test_rare_words_terms_and_descriptions(cues, target):
    assert target in find_words(cues)


@pytest.mark.parametrize(
    ("cues", "target"),
    [
        (["highest", "mountain", "africa", "tanzania"], "kilimanjaro"),
        (["tesla", "spacex", "billionaire"], "elon musk"),
        (["photo", "yourself", "phone"], "selfie"),
        (["digital", "currency", "blockchain"], "bitcoin"),
    ],
)
def test_names_and_neologisms(cues, target):
    assert target in find_words(cues)


def test_idioms_are_matched_by_meaning():
    assert {"divulge", "blab"}.issubset(find_words(["spill the beans"]))
    assert {"beans", "coffee", "spillage"}.isdisjoint(find_words(["spill the beans"], 25))
    assert find_words(["native american"])[0] != "african-american"


def test_definitions_start_with_main_sense_and_record_provenance(english):
    main_definition = english.entry("ferrule").definitions[0]
    assert (main_definition.part_of_speech, main_definition.model_labelled, "metal cap" in main_definition.text) == (
        "noun",
        False,
        True,
    )
    assert english.entry("geese").definitions == english.entry("goose").definitions
    assert english.entry("selfie").definitions[0].model_labelled
    assert {item.part_of_speech for item in english.entry("mean").definitions} >= {"noun", "verb", "adjective"}


@pytest.mark.parametrize(
    ("word", "relation", "expected_word"),
    [
        ("big", "synonym", "large"),
        ("buy", "synonym", "purchase"),
        ("hot", "antonym", "cold"),
        ("generous", "antonym", "stingy"),
        ("transparent", "antonym", "opaque"),
        ("entrance", "antonym", "exit"),
    ],
)
def test_related_words_start_with_highest_score(english, word, relation, expected_word):
    assert english.related(word, relation)[0] == expected_word


def test_accents_and_spelling_variants_are_known(english):
    assert english.find(["naïve", "café"]) == english.find(["naive", "cafe"])
    assert english.find(["theatre", "theater", "odour", "odor"]).unknown == ()


def test_entries_have_lemmas_parts_of_speech_and_labels(english):
    assert english.entry("X ray").word == "x-ray"
    assert english.entry("wings").lemma == "wing"
    assert english.entry("colours").lemma == "color"
    assert english.entry("news").lemma == "news"
    assert english.entry("quickly").parts_of_speech == ("adverb",)
    assert english.entry("Paris").labels == ("name",)
    assert english.entry("sextant").labels == ()


def test_offensive_words_are_suggested_only_on_request():
    cues = ["crap", "dung", "excrement"]
    assert "shit" in find_words(cues, 100, offensive=True)
    assert "shit" not in find_words(cues, 100_000)
    assert multicue.find(["shit"]).unknown == ()


@pytest.mark.parametrize(
    ("cue", "negative_cue", "expected", "excluded_words"),
    [
        ("bank", "money", "river stream creek brook levee riverside waterside shore embankment", "loan cash savings"),
        ("crane", "bird", "hoist forklift dozer lift backhoe excavator jib derrick gantry bulldozer", "heron stork"),
    ],
)
def test_negative_cue_selects_other_sense(cue, negative_cue, expected, excluded_words):
    baseline_words, negated_query_words = find_words([cue]), find_words({cue: 1, negative_cue: -1})
    assert (
        len(set(expected.split()).intersection(negated_query_words))
        >= 4
        > len(set(expected.split()).intersection(baseline_words))
    )
    assert set(excluded_words.split()).isdisjoint(negated_query_words)


def test_suggestions_have_distinct_lemmas(english):
    lemmas = [english.entry(word).lemma for word in find_words(["bird", "feather", "fly"], 50)]
    assert len(set(lemmas)) == 50


def test_confidence_is_probability_independent_of_k():
    suggestions = multicue.find(["cottage", "swiss", "cheddar"], 10)
    assert 0.5 < suggestions[0].confidence <= sum(item.confidence for item in suggestions) <= 1
    assert suggestions[0].confidence == multicue.find(["cottage", "swiss", "cheddar"], 1)[0].confidence
    assert multicue.find(["umbrella", "algebra", "goat"])[0].confidence < 0.3
