"""Tests the filters, scores and arguments of `find` against reference implementations and across interfaces."""

import math
import multiprocessing
import os
import pickle
import re
import subprocess
import sys
import threading
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import multicue
from multicue import ETS, ArgumentError, ClosedError, UnknownCuesError, WordSet
from tests.helpers.interfaces import assert_interfaces_agree, assert_python_calls_agree, get_words, to_pairs
from tests.helpers.samples import TOPICS, generate_topical_text
from tests.reference.filters import apply_filters

VOCABULARY = sorted({*TOPICS, *" ".join(TOPICS.values()).lower().split()})
words = st.sampled_from(VOCABULARY)
cue_lists = st.lists(words, min_size=1, max_size=5, unique=True)
filters = st.fixed_dictionaries(
    {},
    optional={
        "pattern": st.sampled_from(["b*", "*s", "?????", "w*1?", "na?ve", "*a*e*", "f??", "#@*", "[^b]*,-e"]),
        "pos": st.sampled_from(["noun", "verb", "adjective"]),
        "names": st.booleans(),
        "within": st.lists(words, max_size=25),
        "exclude": st.lists(words),
        "commonest": st.integers(1, 200),
        "avoid_cues": st.booleans(),
        "one_per_lemma": st.booleans(),
    },
)
UNFILTERED = {"k": 10**9, "one_per_lemma": False, "offensive": True}
CUES = ["dark", "beans", "cup"]


@settings(max_examples=150)
@given(cue_lists, filters, st.sampled_from([1, 3, 10, 200]))
def test_filters_apply_before_top_k(finder, cues, options, k):
    expected = apply_filters(finder, cues, options)
    assert to_pairs(assert_python_calls_agree(finder, cues, k, **options)) == expected[:k]


@settings(max_examples=15)
@given(cue_lists, filters)
def test_filters_on_large_vocabulary(english, cues, options):
    cues = [cue.replace("ï", "i") for cue in cues]
    expected = apply_filters(english, cues, options)
    assert to_pairs(assert_python_calls_agree(english, cues, 10, **options)) == expected[:10]


@pytest.mark.parametrize("name", ["index", "model", "english"])
@settings(max_examples=30)
@given(
    st.dictionaries(words, st.sampled_from([-2, -0.5, 0.25, 1, 1000]), min_size=1, max_size=4),
    st.sampled_from(["sum", "min"]),
)
def test_scores_equal_weighted_row_sums(request, name, weights, combine):
    finder, weights = request.getfixturevalue(name), weights | {"coffee": 1}
    rows = finder.searcher().rows
    values = np.zeros((len(weights), len(finder)))
    for i, (candidates, row) in enumerate(rows.read_rows(finder.ids(weights), offensive=True)):
        values[i, candidates] = row
    weight_array = np.array(list(weights.values()), float)
    weighted_rows, prior = (weight_array[:, None] * values)[weight_array > 0], np.asarray(rows.prior)
    scores = (
        weighted_rows.sum(axis=0) + weight_array[weight_array > 0].sum() * prior
        if combine == "sum"
        else weighted_rows.min(axis=0) + weight_array[weight_array > 0].mean() * prior
    )
    scores += weight_array[weight_array < 0] @ values[weight_array < 0]
    candidates = weighted_rows.any(axis=0) if combine == "sum" else weighted_rows.all(axis=0)
    candidates[[*finder.ids(weights), *finder.resources.misspelling_ids]] = False

    suggestions = finder.find(weights, combine=combine, refocus=False, **UNFILTERED)
    ids = finder.ids([word for word, _ in suggestions])
    assert sorted(ids) == np.flatnonzero(candidates).tolist()
    np.testing.assert_allclose([score for _, score in suggestions], scores[ids], atol=1e-3 * abs(weight_array).sum())
    assert sorted(zip((-score for _, score in suggestions), ids, strict=True)) == [
        (-s, i) for (_, s), i in zip(suggestions, ids, strict=True)
    ]
    assert (
        finder.find(weights, 5, combine=combine, refocus=False, one_per_lemma=False, offensive=True) == suggestions[:5]
    )
    refocused_suggestions = finder.find(weights, combine=combine, **UNFILTERED)
    assert {word for word, _ in refocused_suggestions} == {word for word, _ in suggestions}
    assert finder.find(weights, 5, combine=combine, one_per_lemma=False, offensive=True) == refocused_suggestions[:5]
    for word, score in refocused_suggestions[:2]:
        assert finder.explain(weights, word, combine=combine, offensive=True).score == pytest.approx(
            score, abs=1e-5 * abs(weight_array).sum()
        )


def test_score_columns_sum_to_find_scores(finder):
    suggestions = finder.find(CUES)
    matrix = finder.scores([*CUES, "zzz"], [*(word for word, _ in suggestions), "zzz"])
    assert matrix[:3, :-1].sum(axis=0) == pytest.approx([score for _, score in suggestions], abs=2e-3)
    assert np.isnan(matrix[3]).all()
    assert np.isnan(matrix[:, -1]).all()


def test_index_explanation_has_form_resource_and_counts(index):
    [contribution] = index.explain(["boats"], "river", method=ETS(aggregate="sum")).shares
    top_evidence = contribution.evidence[0]
    assert top_evidence.form in ("boat", "boats")
    assert top_evidence.joint == index.cooccurrence(top_evidence.form, "river", top_evidence.resource)
    assert top_evidence.association == pytest.approx(contribution.score)


def test_ordered_cues_have_decreasing_weights(finder):
    weights = [contribution.weight for contribution in finder.explain(CUES, "coffee", ordered=True).shares]
    assert weights[0] > weights[1] > weights[2]
    assert sum(weights) == pytest.approx(3)


@pytest.mark.parametrize(
    "cues",
    [
        ("dark", "beans", "cup"),
        ["Dark", " beans,", "CUP\n"],
        list(np.array(CUES)),
        np.array(CUES),
        "a dark cup of beans, the dark",
        {"dark": np.float32(1), "beans": 1, "cup": 1.0, "river": 0},
    ],
)
def test_all_cue_containers_give_same_result(finder, cues):
    assert [word for word, _ in finder.find(cues, np.int64(5))] == [word for word, _ in finder.find(iter(CUES), 5)]


def test_unknown_cues_are_reported(finder):
    suggestions = finder.find(["dark", "Zzz", "!!", "dark\udce9"])
    assert suggestions == finder.find(["dark"])
    assert suggestions.unknown == ("Zzz", "!!", "dark\udce9")
    with pytest.raises(UnknownCuesError, match="zzz"):
        finder.find({"zzz": 1, "dark": -1})
    assert finder.find(["zzz"], on_unknown="empty") == []
    assert [(list(item), item.unknown) for item in finder.find_many([["zzz"], []])] == [([], ("zzz",)), ([], ())]


def test_suggestion_is_pair_with_confidence(model):
    [top_suggestion] = model.find(CUES, 1)
    assert (len(top_suggestion), top_suggestion[0], top_suggestion[-1]) == (2, *top_suggestion)
    assert multicue.Suggestion(**top_suggestion._asdict()) == top_suggestion


def test_ensemble_prefix_is_stable_across_k(index, model):
    ensemble = multicue.load([index, model], weights=[0.5, 3])
    suggestions = ensemble.find(CUES, 60)
    assert len(suggestions) == 60
    assert sorted(suggestions, key=lambda item: -item.score) == suggestions
    assert all(ensemble.find(CUES, k) == suggestions[:k] for k in (3, 15, 16, 30))
    assert len(ensemble.find(["coffee"], 60, method=None)) == 60
    assert len(multicue.load([index, index]).find(["bank"], 60, method="leipzig")) == 15


def test_ensemble_corrects_only_words_unknown_to_all_members(build, model):
    ensemble = multicue.load([model, build(["dark cofee"] * 3)])
    assert model.find("dark cofee").corrected == {"cofee": "coffee"}
    assert (ensemble.find("dark cofee").corrected, ensemble.find("dark cofee").unknown) == ({}, ())
    assert ensemble.read("cofee").cues == ensemble.find("cofee!").reading.cues == {"cofee": 1}
    with pytest.raises(UnknownCuesError):
        ensemble.find("zzz")


def test_within_accepts_index(build, model, cli):
    allowlist_index = build(["mocha espresso", "espresso tea"])
    expected = model.find(CUES, within=["mocha", "espresso"])
    assert model.find(CUES, within=allowlist_index) == expected
    assert cli("find", *CUES, "-i", model.path, "--within", allowlist_index.path)[1].split()[::2] == get_words(expected)


def test_boundary_values_of_k(finder):
    assert finder.find(CUES, 0) == []
    assert finder.find(CUES, 10**30) == finder.find(CUES, len(finder))
    assert finder.find(CUES, 1) == finder.find(CUES, 3)[:1] == finder.find(CUES, 500)[:1]


@pytest.mark.parametrize(
    ("query", "options"),
    [
        (CUES, {}),
        ([*CUES, "zzz"], {"pattern": "co*,*e", "pos": ["noun", "verb"]}),
        ({"bank": 1, "water": 2, "money": -0.5}, {"refocus": False}),
        ({"bank": 1, "money": -1}, {"names": False, "commonest": 100}),
        (CUES, {"within": ["mocha", "roast", "drinks"], "exclude": ["roast"], "one_per_lemma": False}),
        (CUES, {"combine": "min", "avoid_cues": True}),
        ("cup dark beans", {"ordered": True}),
        ("the dark beans of a cup", {}),
        ("dark beans, starts with m", {}),
        ("dark beans, starts with m", {"literal": True}),
        ("dark cofee", {}),
        ("dark cofee", {"correct": False}),
        ("dogs' dark cup at 12:00", {}),
        ("", {"pattern": "b@*"}),
    ],
)
def test_all_interfaces_agree(finder, query, options):
    assert assert_interfaces_agree(finder, query, 5, **options)


def test_all_interfaces_agree_for_ensemble(index, model):
    assert assert_interfaces_agree(multicue.load([index, model]), "the dark cofee, 5 letters")


@given(st.lists(st.sampled_from([*VOCABULARY, "the", "of", "Dark", "letters", "zzz"]), min_size=1, max_size=5))
def test_fast_path_equals_parser_for_keywords(finder, keywords):
    class StrSubclass(str):  # The fast path requires the exact type str.
        pass

    text = " ".join(keywords)
    assert finder.find(text, on_unknown="empty") == finder.find(StrSubclass(text), on_unknown="empty")


@pytest.mark.parametrize(
    ("cues", "message"),
    [
        *(
            ({"dark": weight}, "weight of 'dark'")
            for weight in (math.nan, math.inf, 1e30, 1e-30, 1e-60, 10**400, "1", None)
        ),
        (["dark"] * 1000, "at most 256"),
        ("dark " * 5000, "10,000 characters"),
        ([1, 2], "has type int"),
        (b"dark", "not bytes"),
        (None, "not NoneType"),
    ],
)
def test_invalid_query_error_names_cause(finder, cues, message):
    with pytest.raises(ArgumentError, match=message):
        finder.find(cues)


def test_invalid_ids_and_weights_are_rejected(finder):
    with pytest.raises(ArgumentError, match="id must be below"):
        finder.find_many(np.array([[2**40]]))
    with pytest.raises(ArgumentError, match="weight"):
        finder.find_many(np.array([[1]]), weights=np.nan)
    with pytest.raises(ArgumentError, match="list of queries"):
        finder.find_many("dark")


def test_list_is_not_cached_and_word_set_works_on_any_file(index, model):
    allowed_words = ["coffee"]
    assert [word for word, _ in model.find(CUES, within=allowed_words)] == ["coffee"]
    allowed_words[0] = "mocha"
    assert [word for word, _ in model.find(CUES, within=allowed_words)] == ["mocha"]
    word_set = WordSet(word for word in ["Mocha", "zzz"])
    assert [word for finder in (index, model, model) for word, _ in finder.find(CUES, within=word_set)] == ["mocha"] * 3


@pytest.mark.parametrize("start_method", multiprocessing.get_all_start_methods()[:2])
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_finder_pickles_by_path_into_pool(finder, start_method):
    assert len(pickle.dumps(finder)) < 400
    with multiprocessing.get_context(start_method).Pool(1) as pool:
        [suggestions] = pool.map(partial(finder.find, k=3), [[*CUES, "zzz"]])
    assert (suggestions, suggestions.unknown) == (finder.find(CUES, 3), ("zzz",))


def test_close_during_queries_raises_closed_error(finder):
    expected, outcomes = finder.find(CUES), []

    def query_until_closed(open_finder, has_started):
        try:
            while open_finder.find(CUES) == expected:
                has_started.set()
        except ClosedError:
            outcomes.append("closed")

    for _ in range(5):
        has_started = threading.Event()
        with multicue.load(finder.path).prefault() as open_finder:
            threads = [threading.Thread(target=query_until_closed, args=(open_finder, has_started)) for _ in range(3)]
            for thread in threads:
                thread.start()
            assert has_started.wait(30)
        for thread in threads:
            thread.join()
    assert outcomes == ["closed"] * 15


def test_model_query_does_not_import_numpy():
    code = "import sys, multicue; multicue.find('a dark Coffee', pattern='m*'); sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_output_is_independent_of_hash_seed(tmp_path):
    (tmp_path / "corpus.txt").write_text("\n".join(generate_topical_text(100)), encoding="utf-8")
    code = "import multicue; i = multicue.build('corpus.txt', 'x'); print(i.content_id, i.find('dark cup', 50))"
    outputs = {
        subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, env=os.environ | {"PYTHONHASHSEED": seed})
        for seed in ("1", "2")
    }
    assert len(outputs) == 1


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_model_queries_keep_private_memory_constant(english):
    def read_private_kib():
        return int(re.search(r"RssAnon:\s*(\d+)", Path("/proc/self/status").read_text())[1])

    queries = np.arange(len(english) // 5 * 5).reshape(-1, 5)  # The queries read every row of the model.
    baseline_kib = read_private_kib()
    english.find_many(queries, 1)
    assert read_private_kib() - baseline_kib < 8 * 1024


def test_ensemble_closes_only_members_that_it_opened(index, model):
    with multicue.load(index.path) as borrowed_finder:
        with multicue.load([borrowed_finder, model.path]) as ensemble:
            owned_finder = ensemble.members[1]
        assert borrowed_finder.find(CUES) == index.find(CUES)
        with pytest.raises(ClosedError):
            owned_finder.find(CUES)
