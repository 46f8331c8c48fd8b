import math

import numpy as np
import pytest

from multicue._core import CONFIDENCE_CANDIDATE_COUNT, compute_confidences


@pytest.mark.parametrize("hit_count", [1, 3, CONFIDENCE_CANDIDATE_COUNT, 25])
@pytest.mark.parametrize("null_odds", [0, 0.5, 1e6])
def test_top_hits_and_null_hypothesis_sum_to_one(hit_count, null_odds):
    scores = 500 - np.arange(hit_count) / 4
    odds = np.exp(0.7 * (scores - scores[0]))
    hits = compute_confidences([(i, score, math.nan) for i, score in enumerate(scores)], 0.7, null_odds)
    assert [hit[:2] for hit in hits] == list(enumerate(scores))
    assert [hit[2] for hit in hits] == pytest.approx(
        odds / (odds[:CONFIDENCE_CANDIDATE_COUNT].sum() + null_odds), rel=1e-5
    )


def test_empty_list_has_no_confidences():
    assert compute_confidences([], 1, 1) == []


@pytest.mark.parametrize("query", [{"dark": 1}, {"wing": 3, "boat": 0.5}, {"bank": 1, "money": -1}], ids=str)
def test_confidence_slope_matches_the_results(finder, query):
    first_result, *_, last_result = finder.find(query)
    slope = finder.searcher().compute_confidence_slope(dict(zip(finder.ids(query), query.values(), strict=True)))
    assert slope * (first_result.score - last_result.score) == pytest.approx(
        math.log(first_result.confidence / last_result.confidence), rel=1e-4
    )


def test_confidence_slope_is_nan_without_calibration(index):
    assert math.isnan(index.searcher(method="ets").compute_confidence_slope({0: 1}))
