"""Tests of the Datamuse protocol, using the python-datamuse client connected to a local server."""

import re
from contextlib import contextmanager

import pytest
from datamuse import Datamuse
from hypothesis import given
from hypothesis import strategies as st

import multicue
from multicue.server import create_app
from multicue.server.datamuse_search import CONSTRAINTS
from tests.helpers.serving import serve_app

PARAMETER_VALUES = (
    st.sampled_from(["dog", "ice cream", "dpsrf", "sp", "ml", "7"]) | st.text("ab*?,-+/[] é\0") | st.text()
)


@contextmanager
def open_client(app):
    with serve_app(app) as server, pytest.MonkeyPatch.context() as patch:
        patch.setenv("no_proxy", "127.0.0.1")
        client = Datamuse()
        client.api_root = server.url.removesuffix("/")
        yield client


@pytest.fixture(scope="module")
def api(english):
    with open_client(create_app(english)) as client:
        yield client


def get_words(rows):
    return [row["word"] for row in rows]


@pytest.mark.parametrize(
    ("parameters", "word", "max_rank"),
    [
        ({"ml": "ringing in the ears"}, "tinnitus", 3),
        ({"ml": "ocean"}, "sea", 1),
        ({"ml": "duck", "sp": "b*"}, "bird", 20),
        ({"ml": "breakfast", "rel_rhy": "grape"}, "crepe", 3),
        ({"sl": "jirraf"}, "giraffe", 1),
        ({"sp": "hipopatamus"}, "hippopotamus", 1),
        ({"sp": "Flower"}, "flower", 1),
        ({"sp": "l?b?n?n"}, "lebanon", 1),
        ({"sp": "//soulbeat"}, "absolute", 1),
        ({"rel_syn": "ocean"}, "sea", 1),
        ({"rel_ant": "late"}, "early", 1),
        ({"rel_trg": "cow"}, "milk", 20),
        ({"rel_rhy": "spade"}, "aid", 20),
        ({"rel_hom": "course"}, "coarse", 1),
    ],
)
def test_constraint_finds_expected_word(api, parameters, word, max_rank):
    rows = api.words(**parameters)
    assert word in get_words(rows)[:max_rank]
    scores = [row["score"] for row in rows]
    assert scores == sorted(set(scores), reverse=True)
    assert scores[-1] > 0
    assert {type(score) for score in scores} == {int}


@pytest.mark.parametrize(
    ("pattern", "expression"),
    [
        ("tra#t", "tra[^aeiouy]t"),
        ("t@?k", "t[aeiouy].k"),
        ("?????,*y*", "(?=.*y).{5}"),
        ("sp???-ei", "sp[^ei]{3}"),
        ("?????+abcde", "[a-e]{5}"),
        ("well-b*", "wellb.*"),
    ],
)
def test_pattern_matches_are_sorted_by_frequency(api, english, pattern, expression):
    words = get_words(api.words(sp=pattern))
    assert words
    assert all(re.fullmatch(expression, re.sub(r"\W", "", word)) for word in words)
    frequencies = [english.entry(word).frequency for word in words]
    assert frequencies == sorted(frequencies, reverse=True)


@pytest.mark.parametrize(
    ("first_constraint", "second_constraint"),
    [
        (("rel_syn", "big"), ("rel_ant", "small")),
        (("rel_syn", "big"), ("rel_syn", "huge")),
        (("rel_syn", "big"), ("rel_rhy", "barge")),
        (("rel_hom", "course"), ("sp", "coa*")),
    ],
)
def test_constraints_intersect(api, first_constraint, second_constraint):
    first_words, second_words = (
        get_words(api.words(**dict([pair]), max=1000)) for pair in (first_constraint, second_constraint)
    )
    combined_parameters = (
        {first_constraint[0]: [first_constraint[1], second_constraint[1]]}
        if first_constraint[0] == second_constraint[0]
        else dict([first_constraint, second_constraint])
    )
    assert get_words(api.words(**combined_parameters)) == [word for word in first_words if word in second_words] != []


def test_topics_change_only_the_order(api):
    baseline_words, reordered_words = (
        get_words(api.words(sp="b??k", **topic_parameters)) for topic_parameters in ({}, {"topics": "bird, feather"})
    )
    assert sorted(baseline_words) == sorted(reordered_words)
    assert reordered_words.index("beak") < baseline_words.index("beak")


def test_max_limits_row_count(api):
    assert [len(api.words(sp="s*", **limit)) for limit in ({}, {"max": 3}, {"max": 1000})] == [100, 3, 1000]
    assert [len(api.suggest("s", max_count)) for max_count in (None, 3)] == [10, 3]


def test_rows_contain_requested_metadata(api, english):
    assert api.words(sp="ahead", max=1) == [{"word": "ahead", "score": 10_000}]
    [row] = api.words(sp="ahead", md="dpsrf", max=1)
    *pos_tags, pronunciation, frequency = row["tags"]
    assert (set(pos_tags), pronunciation, row["numSyllables"]) == ({"adv", "adj"}, "pron:AH0 HH EH1 D ", 2)
    assert frequency == f"f:{english.entry('ahead').frequency / 1000:.6f}"
    assert all(re.fullmatch(r"(n|v|adj|adv|u)\t.+", definition) for definition in row["defs"])
    assert "defHeadword" not in row
    assert api.words(sp="geese", md="d", max=1)[0]["defHeadword"] == "goose"
    assert "prop" in api.words(sp="lebanon", md="p", max=1)[0]["tags"]
    assert api.words(ml="ocean", max=1)[0]["tags"] == ["syn", "n"]


def test_qe_echoes_query_first_and_once(api):
    echoed_row, *remaining_rows = api.words(sp="flower", qe="sp", md="d", max=3)
    assert (echoed_row["word"], echoed_row["score"], echoed_row["tags"], len(remaining_rows)) == (
        "flower",
        2147483647,
        ["query"],
        2,
    )
    assert echoed_row["defs"]
    assert "flower" not in get_words(remaining_rows)
    assert api.words(sp="blorfing", qe="sp", md="s", max=1)[0]["numSyllables"] == 2


def test_sug_completes_or_corrects(api):
    assert get_words(api.suggest("hippopo"))[0] == "hippopotamus"
    assert get_words(api.suggest("hipopatamus"))[0] == "hippopotamus"


@pytest.mark.parametrize(
    "parameters",
    [{}, {"ml": "zzxqj"}, {"rel_syn": "zzxqj"}, {"sp": "qqq*"}, {"key": "abc"}, {"ml": "big", "rel_ant": "zzxqj"}],
)
def test_no_match_returns_empty_list(api, parameters):
    assert api.words(**parameters) == []


@pytest.mark.parametrize(
    "name",
    ["lc", "rc", "ipa", "v", *(f"rel_{code}" for code in ("spc", "gen", "com", "par", "jja", "bga", "nry", "x"))],
)
def test_rejects_unsupported_parameter_by_name(api, name):
    error = api.words(ml="ocean", **{name: "1"})
    assert (error["code"], f"'{name}'" in error["message"]) == (400, True)


@given(
    st.dictionaries(st.sampled_from([*CONSTRAINTS, "topics", "md", "qe", "max"]), PARAMETER_VALUES, max_size=4),
    PARAMETER_VALUES,
)
def test_any_request_returns_rows_or_400(api, parameters, prefix):
    for response in (api.words(**{"max": 5} | parameters), api.suggest(prefix)):
        assert isinstance(response, list) or response["code"] == 400


def test_no_route_returns_offensive_word(api, english):
    offensive_words = [
        word for word in english.words() if word.isalpha() and "offensive" in english.entry(word).labels
    ][:8]
    assert len(offensive_words) == 8
    for word in offensive_words:
        constraints = [("sp", word), ("sp", word + "x"), ("sp", word[:-1] + "?"), ("sp", "//" + word)]
        constraints += [(name, word) for name in ("ml", "sl", "rel_syn", "rel_ant", "rel_trg", "rel_rhy", "rel_hom")]
        rows = [row for name, text in constraints for row in api.words(**{name: text}, max=20)]
        rows += api.suggest(word[:-1], 20) + api.suggest(word + "x")
        assert rows
        assert not [result for result in get_words(rows) if "offensive" in english.entry(result).labels]


def test_custom_ensemble_applies_server_defaults(index, model):
    ensemble = multicue.load([index, model])
    with open_client(create_app(ensemble, exclude=["boat"])) as api:
        assert get_words(api.words(ml="dark beans", max=3)) == [word for word, _ in ensemble.find("dark beans", 3)]
        assert get_words(api.suggest("b")) == get_words(api.words(sp="b*", max=10)) != []
        assert "boat" not in get_words(api.suggest("boa") + api.words(sp="boat") + api.words(rel_trg="river"))
        assert [(row["word"], row["numSyllables"]) for row in api.words(rel_rhy="tank")] == [("bank", 1)]
        assert api.words(rel_syn="boat")["code"] == 400


def get_frequency(client, word):
    [row] = client.words(sp=word, md="f", max=1)
    return float(row["tags"][0].removeprefix("f:"))


def test_frequency_is_per_million_words(api, model):
    assert 45_000 < get_frequency(api, "the") < 65_000  # "the" is about 5.5% of English tokens.
    with open_client(create_app(model)) as client:
        expected = 1e6 * model.entry("coffee").frequency / model.info()["corpus"]["words"]
        assert get_frequency(client, "coffee") == pytest.approx(expected)


@pytest.mark.parametrize(
    ("parameters", "word", "syllable_count"), [({"rel_rhy": "spade"}, "afraid", 2), ({"sl": "elefint"}, "elephant", 3)]
)
def test_sound_constraints_include_syllable_count(api, parameters, word, syllable_count):
    assert {row["word"]: row["numSyllables"] for row in api.words(**parameters)}[word] == syllable_count


def test_score_is_ranker_score_and_independent_of_max(api, english):
    rows = api.words(rel_trg="cow", max=20)
    assert rows[0]["score"] == round(1000 * english.find(["cow"])[0].score)
    assert api.words(rel_trg="cow", max=3) == rows[:3]
    assert api.words(rel_syn="big", max=2) == api.words(rel_syn="big")[:2]


@pytest.mark.parametrize("pattern", ["d.g*", "d_g*", "d[o]g*", "d[*"])
def test_only_datamuse_wildcards_are_special(api, pattern):
    assert api.words(sp=pattern) == []


@pytest.mark.parametrize(
    ("prefix", "word"),
    [("hipopot", "hippopotamus"), ("Rhinocre", "rhinoceros"), ("xylofo", "xylophone"), ("ice crae", "ice cream")],
)
def test_sug_corrects_prefix_before_completing(api, prefix, word):
    assert word in get_words(api.suggest(prefix))[:3]


def test_sug_applies_server_filters_to_all_completions(english):
    with open_client(create_app(english, within=["sextant", "sea", "sun"], pattern="*t")) as client:
        assert get_words(client.suggest("s")) == ["sextant"]


def test_unknown_part_of_speech_is_tagged_u(api):
    assert api.words(sp="blorfing", qe="sp", md="p", max=1)[0]["tags"] == ["query", "u"]
