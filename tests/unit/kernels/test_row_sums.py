"""Compares the accumulation of a model's rows with a dense NumPy reference."""

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from multicue.indexing.model_writer import SplitRow
from tests.helpers import synthetic_models
from tests.helpers.synthetic_models import CUE_COUNT, FORMS_PER_LEMMA, VOCABULARY_SIZE

typical_weights = st.sampled_from([1, 1, 1, 0.5, 2, 3, -1])
extreme_weights = st.sampled_from([1e-6, 1e-3, 1, 1e3, 1e6, -1e6, -1e-6])
cue_ids = st.integers(0, CUE_COUNT - 1)
queries = st.one_of(
    st.dictionaries(cue_ids, typical_weights, max_size=8), st.dictionaries(cue_ids, extreme_weights, max_size=5)
)


@pytest.fixture(scope="module")
def large_model(tmp_path_factory):
    return synthetic_models.write_random_model(tmp_path_factory.mktemp("large") / "large.model")


def compute_reference_scores(model, query, combine):
    """Return each word's score (NaN for a non-candidate), and a bound on the 16-bit rounding error."""
    rows = model.searcher().rows
    positive_scores, negative_scores = np.zeros((2, VOCABULARY_SIZE))
    hit_counts, tolerance = np.zeros(VOCABULARY_SIZE, int), 0
    weights = [weight for weight in query.values() if weight > 0]
    for (word_ids, values), weight in zip(rows.read_rows(query), query.values(), strict=True):
        tolerance += abs(weight) * values.max(initial=0) * len(query) / 32_000
        if weight < 0:
            negative_scores[word_ids] += weight * values
        elif combine == "min":
            positive_scores[word_ids] = np.where(
                hit_counts[word_ids], np.minimum(positive_scores[word_ids], weight * values), weight * values
            )
        else:
            positive_scores[word_ids] += weight * values
        hit_counts[word_ids] += weight > 0
    scores = (
        positive_scores
        + negative_scores
        + np.array(rows.prior, float) * (np.mean if combine == "min" else np.sum)(weights)
    )
    scores[hit_counts < (len(weights) if combine == "min" else 1)] = scores[list(query)] = np.nan
    return scores, tolerance + 1e-5 * sum(weights)


@settings(max_examples=150)
@given(queries, st.sampled_from([1, 10, 65, 200, 10**6]), st.sampled_from(["sum", "sum", "min"]), st.booleans())
@example(dict.fromkeys(range(256), 1), 10, "sum", True)
@example({cue_id: 1e6 for cue_id in range(CUE_COUNT) if cue_id % 10 and cue_id < 280}, 10, "sum", False)
@example({cue_id: 1 for cue_id in range(70) if cue_id % 10}, 200, "sum", True)
def test_top_k_matches_dense_reference(large_model, query, k, combine, one_per_lemma):
    query = {1: 1} | query if len(query) < 200 and not any(weight > 0 for weight in query.values()) else query
    cue_weights = {f"w{cue_id}": weight for cue_id, weight in query.items()}
    results = large_model.find(
        cue_weights, k, combine=combine, one_per_lemma=one_per_lemma, refocus=False, on_unknown="empty"
    )
    if max(query.values()) < 0:
        assert not results
        return
    scores, tolerance = compute_reference_scores(large_model, query, combine)
    ids, actual_scores = (
        np.array([int(word[1:]) for word, _ in results], int),
        np.array([score for _, score in results]),
    )
    np.testing.assert_allclose(actual_scores, scores[ids], atol=tolerance)
    assert np.lexsort((ids, -actual_scores)).tolist() == list(range(len(ids)))

    group_size = FORMS_PER_LEMMA if one_per_lemma else 1
    group_maxima = np.fmax.reduceat(scores, np.arange(0, VOCABULARY_SIZE, group_size))
    assert len(set(ids // group_size)) == len(ids)
    np.testing.assert_allclose(actual_scores, np.sort(group_maxima[~np.isnan(group_maxima)])[::-1][:k], atol=tolerance)


@given(
    queries.filter(lambda query: max(query.values(), default=0) > 0),
    st.sampled_from([{"pattern": "*7"}, {"pattern": "*123*"}, {"commonest": 70_001}, {"commonest": 64}]),
)
def test_filtered_search_equals_post_filtering(large_model, query, options):
    cue_weights = {f"w{cue_id}": weight for cue_id, weight in query.items()}
    common_options = {"one_per_lemma": False, "refocus": False}
    pattern = options.get("pattern", "*")

    def is_allowed(word):
        matches_pattern = word.endswith("7") if pattern == "*7" else pattern.strip("*") in word
        return matches_pattern and int(word[1:]) < options.get("commonest", VOCABULARY_SIZE)

    expected = [
        suggestion
        for suggestion in large_model.find(cue_weights, VOCABULARY_SIZE, **common_options)
        if is_allowed(suggestion.word)
    ][:10]
    assert list(large_model.find(cue_weights, **options, **common_options)) == expected


@given(st.dictionaries(cue_ids, typical_weights, min_size=1, max_size=6))
def test_explain_score_equals_search_score(large_model, query):
    cue_weights = {f"w{cue_id}": weight for cue_id, weight in query.items()}
    for word, score in large_model.find(cue_weights, 3, on_unknown="empty"):
        assert large_model.explain(cue_weights, word).score == pytest.approx(score, rel=1e-6, abs=1e-5)


def test_quantization_error_is_bounded(tmp_path):
    rng = np.random.default_rng(0)
    word_ids = np.unique(
        [0, 65_535, 65_536, 131_072, VOCABULARY_SIZE - 1, *rng.integers(VOCABULARY_SIZE, size=5000)]
    ).astype(np.uint32)
    values = 0.1 + rng.exponential(size=len(word_ids))
    [(stored_ids, stored_values)] = (
        synthetic_models.write_model(tmp_path / "m", [(word_ids, values)]).searcher().rows.read_rows([0])
    )
    assert stored_ids.tolist() == word_ids.tolist()
    assert stored_values == pytest.approx(values, abs=values.max() / 31)
    assert np.abs(stored_values - values).mean() < values.max() / 500


@pytest.mark.parametrize("combine", ["sum", "min"])
def test_offensive_entries_require_offensive_option(tmp_path, combine):
    row = SplitRow(np.array([30, 100_000, 60, 120_000], np.uint32), np.array([1.0, 2, 3, 4]), safe_count=2)
    model = synthetic_models.write_model(tmp_path / "m", [row, row])

    def find_words(**options):
        return [word for word, _ in model.find(["w0", "w1"], combine=combine, **options)]

    assert find_words() == ["w100000", "w30"]
    assert find_words(offensive=True) == ["w120000", "w60", "w100000", "w30"]
    assert model.explain(["w0"], "w60").score == 0
