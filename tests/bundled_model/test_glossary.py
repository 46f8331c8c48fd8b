"""Tests of building and querying a glossary."""

import json
import pickle
import shutil

import numpy as np
import pytest

import multicue
from multicue.dense.packing import read_word_vectors
from multicue.search import resources
from multicue.server import create_app
from multicue.storage import container
from tests.helpers.serving import serve_app

LONG_TERM = " ".join(["the international convention for the prevention of pollution from ships"] * 5)
ROWS = [
    ("C", "A procedural systems language with manual memory management."),
    ("C++", "A compiled language with classes and templates."),
    ("C#", "Microsoft's language for .NET."),
    ("A*", "A shortest path search algorithm."),
    ("US", "The United States of America."),
    ("us", "A microsecond."),
    ("the", "The definite article."),
    ("shit", "A vulgar word for faeces."),
    ("你好", "A greeting in Chinese."),
    ("Falcon", "The service that sends invoices to customers."),
    ("Zorvix", "A predator with talons that hunts mice from the air."),
    ("head", "A marine toilet."),
    ("head", "The top corner of a sail."),
    ("reef", "To reduce the area of a sail."),
    ("Crème brûlée", "A custard with burnt sugar."),
    ("lonely", ""),
    (LONG_TERM, "A treaty against dumping oil at sea."),
]
TERMS = list(dict(ROWS))


@pytest.fixture(scope="module")
def glossary(tmp_path_factory):
    return multicue.build_glossary(ROWS, tmp_path_factory.mktemp("glossary") / "terms.model", threads=1)


def find_words(finder, cues, k=10, **options):
    return [word for word, _ in finder.find(cues, k, **options)]


def test_every_term_is_distinct_and_retrievable(glossary):
    assert sorted(find_words(glossary, "anything at all", 100)) == sorted(TERMS)
    assert [find_words(glossary, term, 1)[0] for term in TERMS] == TERMS
    assert [glossary.entry(term).word for term in [*TERMS, "c++", "FALCON"]] == [*TERMS, "C++", "Falcon"]
    assert "C--" not in glossary


@pytest.mark.parametrize(
    ("cues", "options", "expected"),
    [
        ("the thing that bills our clients", {}, "Falcon"),
        ("a bird of prey", {}, "Zorvix"),  # The user's definition of Falcon overrides the English sense.
        ("when you feel alone", {}, "lonely"),
        ("toilet boat", {}, "head"),
        (["sail", "smaller"], {}, "reef"),
        ({"sail": 1, "reef": -1}, {}, "head"),
        ("define C++", {}, "C++"),
        ("dessert, starts with c", {}, "Crème brûlée"),
        ("a programming language, 3 letters", {}, "C++"),
        ("top corner of a sail", {"pos": "verb"}, "reef"),
        ("rhymes with beef", {}, "reef"),
        ("sounds like falken", {}, "Falcon"),
        ("a programming language", {"pattern": "f*"}, "Falcon"),
        ("a programming language", {"prefer": ["microsoft"]}, "C#"),
        ("a programming language", {"within": ["c#", "US"]}, "C#"),
        ("a country", {"exclude": ["us"]}, "US"),
        ("a toilet on a boat", {"inflection": "plural"}, "heads"),
    ],
)
def test_find_and_explain_agree(glossary, cues, options, expected):
    suggestions = glossary.find(cues, **options)
    assert (suggestions[0].word, suggestions[0].confidence, suggestions.unknown) == (expected, None, ())
    explanation = glossary.explain(cues, expected, **options)
    assert explanation.score == pytest.approx(suggestions[0].score, abs=1e-4)
    assert explanation.score == pytest.approx(explanation.prior + sum(share.score for share in explanation.shares))


@pytest.mark.parametrize(
    ("cues", "options", "excluded_term"),
    [
        ("a language, not C++", {}, "C++"),
        ("a language", {"exclude": ["C#"]}, "C#"),
        ("another word for head", {}, "head"),
        ("the heads of a boat", {"avoid_cues": True}, "head"),
    ],
)
def test_exclusion_removes_exactly_one_term(glossary, cues, options, excluded_term):
    assert set(TERMS) - set(find_words(glossary, cues, 100, **options)) == {excluded_term}


def test_query_words_are_neither_corrected_nor_skipped(glossary):
    suggestions = glossary.find("the falcom sends kubernetes invoices", correct=True)
    assert (suggestions.corrected, suggestions.unknown) == ({}, ())
    assert suggestions.reading.description == "the falcom sends kubernetes invoices"
    assert glossary.find(["再见", "custard"]).unknown == ("再见",)
    with pytest.raises(multicue.UnknownCuesError):
        glossary.find("再见")


def test_define_returns_highest_scoring_row(glossary):
    first_definition, second_definition = (text for term, text in ROWS if term == "head")
    assert glossary.define(["head"], "the lavatory")[0].text == first_definition
    assert glossary.define(["head"], "the upper point of the mainsail")[0].text == second_definition
    assert glossary.define(["lonely", "absent"], "sad") == [None, None]
    assert [definition.text for definition in glossary.entry("head").definitions] == [
        first_definition,
        second_definition,
    ]


def test_term_in_english_vocabulary_scores_higher(tmp_path):
    rows = [("giraffe", "A large African mammal."), ("aaqz", "A large African mammal.")]
    known_term_hit, unknown_term_hit = multicue.build_glossary(rows, tmp_path / "animals.model").find(
        "it has a very long neck"
    )
    assert known_term_hit.word == "giraffe"
    assert known_term_hit.score > unknown_term_hit.score + 2


def test_shortlist_keeps_best_terms_of_large_glossary(english, tmp_path):
    words = english.words(range(2000, 2450))
    rows = [(f"t{index // 2}", word) for index, word in enumerate(words * 2)]
    glossary = multicue.build_glossary(rows, tmp_path / "large.model")
    assert len(glossary.find(words[0], 1000)) == len(glossary) == 450
    for word in words[::50]:
        assert glossary.find(word, 2) == glossary.find(word, 1000)[:2]


def test_word_vectors_are_unpacked_in_dimension_order(english):
    word_ids = english.ids(["giraffe", "violin"]).tolist()
    vectors = read_word_vectors(english.resources.sidecars["encoder"], word_ids)
    cosines = vectors @ english.encode_texts(["an animal with a long neck", "a bowed string instrument"]).T
    assert (cosines > 0.35).tolist() == [[True, False], [False, True]]


@pytest.mark.parametrize("options", [{"encoder": False}, {"combine": "min"}, {"method": "ets"}])
def test_unsupported_option_is_rejected(glossary, options):
    with pytest.raises(multicue.ArgumentError, match="glossary"):
        glossary.find("a language", **options)


def test_ensemble_keeps_terms_and_definitions(glossary):
    ensemble = multicue.load(["english", glossary])
    assert {"C", "C++", "C#"} <= set(find_words(ensemble, "a programming language", 20))
    assert ensemble.define(["head"], "part of the body")[0] in glossary.entry("head").definitions
    words = find_words(ensemble, "a bird of prey that dives", 30)
    assert "Falcon" in words
    assert "falcon" not in words


def test_pickle_and_reload_give_same_results(glossary):
    expected = glossary.find("a language, starts with c")
    assert pickle.loads(pickle.dumps(glossary)).find("a language, starts with c") == expected
    assert multicue.load(glossary.path).find_many(["a language, starts with c"] * 8, threads=2) == [expected] * 8
    assert str(pickle.loads(pickle.dumps(expected)).reading) == 'description "a language"; pattern c*'


def test_results_are_independent_of_bundled_encoder(glossary, english, tmp_path, monkeypatch):
    expected, source = glossary.find("the thing that bills our clients"), english.resources.sidecars["encoder"]
    shutil.copy(english.path, model_path := tmp_path / "english.model")
    with container.write_container(model_path.with_suffix(".encoder")) as writer:
        for name in source.manifest["arrays"]:
            writer.add(name, bytes(source.get_array(name))[:: -1 if name == "projection" else 1])
        writer.manifest = source.manifest | {"arrays": writer.manifest["arrays"]}
    monkeypatch.setattr(resources, "BUNDLED_MODEL", model_path)
    resources.get_bundled_resources.cache_clear()
    try:
        changed_embedding = resources.get_bundled_resources().encoder("a tall bird")
        assert np.dot(changed_embedding, english.encode_texts(["a tall bird"])[0]) < 0.5
        assert multicue.load(glossary.path).find("the thing that bills our clients") == expected
    finally:
        resources.get_bundled_resources.cache_clear()


def test_format_2_reader_rejects_file(glossary, monkeypatch):
    monkeypatch.setattr(container, "MAX_FORMAT_VERSION", 2)
    with pytest.raises(multicue.FormatError, match="upgrade multicue"):
        multicue.load(glossary.path)


def test_build_is_deterministic_and_reports_progress(glossary, tmp_path):
    calls = []
    rebuilt_glossary = multicue.build_glossary(
        ROWS, tmp_path / "other.model", threads=2, progress=lambda *call: calls.append(call)
    )
    assert rebuilt_glossary.content_id == glossary.content_id
    assert (calls[0], calls[-1]) == (("encoding", 0, len(ROWS)), ("encoding", len(ROWS), len(ROWS)))


def test_commands_build_query_and_evaluate(cli, tmp_path):
    table_path, output_path, items_path = tmp_path / "terms.csv", tmp_path / "terms.model", tmp_path / "items.tsv"
    table_path.write_text("Code,Notes\nFalcon,Sends invoices.\nOtter,Resets passwords.\n")
    arguments = "build-glossary", table_path, "--term-column", "code", "--definition-column", "notes", "-o"
    assert "is also an input" in cli(*arguments, table_path)[2]
    output_path.write_text("unrelated")
    assert "is not a glossary" in cli(*arguments, output_path)[2]
    assert cli(*arguments, output_path, "--force")[0] == cli(*arguments, output_path)[0] == 0
    assert "glossary, format 3" in cli("info", output_path, "--verify")[1]
    [suggestion] = json.loads(cli("find", "-i", output_path, "-k", 1, "--json", "--define", "I forgot my login")[1])
    assert (suggestion["word"], suggestion["definition"]) == ("Otter", "Resets passwords.")
    items_path.write_text("target\tdescription\nFalcon\tit bills the customers\n")
    assert multicue.evaluate(multicue.load(output_path), items_path).results[0].strict_rank == 1


def test_server_returns_definitions(glossary):
    with serve_app(create_app(glossary)) as client:
        health = client.get_json("/api/health")
        assert (health["definitions"], health["descriptions"]) == (True, True)
        response = client.get_json("/api/find", cues="the lavatory on a boat", define=1, explain=1)
        assert response["suggestions"][0]["definition"] == "A marine toilet."
        assert client.get_json("/api/entry", word="C++")["word"] == "C++"
        assert client.get_json("/words", ml="C#", md="dfp")[0]["word"] == "C#"
