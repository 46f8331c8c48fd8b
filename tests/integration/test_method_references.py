"""Compares each method with its reference implementation. The property tests build one index per example."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from Stemmer import Stemmer
lazy from lemminflect import getAllLemmas

import multicue
from multicue import ETS, Leipzig
from multicue.methods import fused
from multicue.storage.resources import MEASURES, PAIR_TABLES
from multicue.text import languages
from multicue.text.inflection import get_inflector
from tests.helpers.samples import WORDS, corpora
from tests.reference import fused as reference_fused
from tests.reference import methods as reference

INFLECTION_GROUPS = [{"cat", "cats"}, {"dog", "dogs"}, {"run", "ran", "running"}]
cue_lists = st.lists(st.sampled_from(WORDS), min_size=1, max_size=4, unique=True)
ALL_RESULTS = {"k": 100, "one_per_lemma": False, "on_unknown": "empty"}


def assert_results_equal(results, expected):
    assert [word for word, _ in results] == [word for word, _ in expected]
    assert [score for _, score in results] == pytest.approx([score for _, score in expected], rel=1e-6)


@settings(max_examples=200)
@given(
    corpora,
    cue_lists,
    st.sampled_from(MEASURES),
    st.sampled_from(["ranks", "sum"]),
    st.integers(1, 2),
    st.booleans(),
    st.booleans(),
    st.lists(st.sampled_from(PAIR_TABLES), min_size=1, unique=True),
)
def test_ets_matches_the_reference(build, texts, cues, measure, aggregate, min_joint, stoplist, inflect, tables):
    counts = reference.Counts(texts)

    def get_forms(cue):
        return next((group for group in INFLECTION_GROUPS if inflect and cue in group), {cue}) & set(counts.words)

    common_settings = {"aggregate": aggregate, "min_joint": min_joint, "stoplist": stoplist}
    results = build(texts).find(
        cues, method=ETS(measure=measure, inflect=inflect, resources=tables, **common_settings), **ALL_RESULTS
    )
    known_cues = [cue for cue in cues if cue in counts.words]
    stopwords = languages.get_stopwords("en")
    assert_results_equal(
        results,
        reference.rank_ets(
            counts, known_cues, get_forms, stopwords, measure_name=measure, tables=tables, **common_settings
        ),
    )
    assert results.unknown == tuple(cue for cue in cues if cue not in known_cues)


def test_ets_ranks_long_rows_by_bounds_and_by_sorting(build):
    rng = np.random.default_rng(0)
    texts = [" ".join(f"w{i}" for i in rng.zipf(1.1, 12) % 20_000) for _ in range(4000)]
    index = build(texts, resources=["paragraph"], order=1)
    matrix, cues = index.to_scipy(measure="npmi"), [0, 3, 40]
    expected = np.zeros(len(index))
    for cue in cues:
        row = matrix[[cue]]
        scores = np.float32(row.data)
        expected[row.indices] += np.log(len(index) / (1 + np.searchsorted(np.sort(-scores), -scores)))
    ranked_ids = np.argsort(-np.float32(expected), kind="stable")[: np.count_nonzero(expected)]
    assert len(index) > 10_000
    for k in (1, 10, 64, 65, 10**9):
        results = index.find(index.words(cues), k, method=ETS(aggregate="ranks", stoplist=False, min_joint=1))
        assert_results_equal(results, list(zip(index.words(ranked_ids[:k]), expected[ranked_ids], strict=False)))


@settings(max_examples=150)
@given(
    corpora,
    cue_lists,
    st.booleans(),
    st.booleans(),
    st.integers(1, 3),
    st.integers(0, 6),
    st.integers(1, 3),
    st.sampled_from(["cues", "sum"]),
)
def test_leipzig_matches_the_reference(build, texts, cues, stoplist, stem, depth, deeper, min_hits, ranking):
    texts = texts * 4 + ["filler"] * 60  # The higher counts make some pairs statistically significant.
    counts = reference.Counts(texts)
    results = build(texts).find(
        cues,
        method=Leipzig(stoplist=stoplist, stem=stem, depth=depth, deeper=deeper, min_hits=min_hits, ranking=ranking),
        **ALL_RESULTS,
    )
    expected = reference.rank_leipzig(
        counts,
        [cue for cue in cues if cue in counts.words],
        languages.get_function_words("en") if stoplist else set(),
        depth=depth,
        deeper=deeper,
        min_joint=3,
        min_hits=min_hits,
        ranking=ranking,
        stem=Stemmer("porter").stemWord if stem else str,
    )
    assert_results_equal(results, expected)


@given(
    st.lists(st.tuples(corpora, st.sampled_from([0.5, 1, 3])), min_size=1, max_size=3),
    cue_lists,
    st.sampled_from(["ets", "fused"]),
)
def test_ensemble_matches_borda_count(build, members, cues, method):
    indexes, weights = [build(texts) for texts, _ in members], [weight for _, weight in members]
    ranked_lists = [[word for word, _ in index.find(cues, method=method, **ALL_RESULTS)] for index in indexes]
    results = multicue.load([index.path for index in indexes], weights=weights).find(
        iter(cues), method=method, **ALL_RESULTS
    )
    points = reference.compute_borda_points(ranked_lists, weights)
    ranked_words = sorted(points, key=lambda word: (-points[word], -sum(index.count(word) for index in indexes), word))
    assert_results_equal(results, [(word, points[word]) for word in ranked_words])
    assert set(results.unknown) == {cue for cue in cues if not any(cue in index for index in indexes)}


def test_english_lemmas_match_lemminflect():
    for word in ("better", "leaves", "is", "all", "saw", "data", "wings", "zzz"):
        expected = [lemma for lemmas in getAllLemmas(word).values() for lemma in lemmas]
        assert [analysis.lemma for analysis in get_inflector("en")(word)] == expected


def assert_features_match(index, counts, cue):
    words, features = fused.create_fused_rows(index.tables, fused.load_bundled_weights()).compute_pair_features(
        index.ids([cue])[0]
    )
    lemmas = {word: index.entry(word).lemma for word in counts.words}
    expected = reference_fused.compute_pair_features(counts, cue, [cue, *index.entry(cue).inflections], lemmas.get)
    assert sorted(index.words(words)) == sorted(expected)
    for word, row in zip(index.words(words), features, strict=True):
        assert dict(zip(fused.PAIR_FEATURES, row, strict=True)) == pytest.approx(
            {name: float(value) for name, value in expected[word].items()}, abs=1e-3
        )


@given(corpora, st.sampled_from(WORDS))
def test_every_feature_matches_the_reference(build, texts, cue):
    texts = [*texts, cue]
    assert_features_match(build(texts), reference.Counts(texts), cue)


def test_features_match_with_truncated_associates_and_common_prefix(build):
    texts = [f"milk w{i} and w{i + 1}. " * (1 + i % 5) + f"w{i} milkman or milk" for i in range(20)]
    assert_features_match(build(texts), reference.Counts(texts), "milk")
