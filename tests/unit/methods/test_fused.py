import numpy as np
import pytest

from multicue.methods import fused
from multicue.storage.resources import RESOURCES
from tests.helpers.samples import generate_topical_text
from tests.reference import fused as reference_fused


def test_row_values_equal_network_output(index):
    weights, word_features = fused.load_bundled_weights(), fused.compute_word_features(index.tables)
    rows = fused.create_fused_rows(index.tables, weights)
    for cue_id in (0, 7, 60):
        candidate_ids, pair_features = rows.compute_pair_features(cue_id)
        hidden_activations = (
            pair_features @ weights["pair"]
            + word_features[cue_id] @ weights["cue"]
            + word_features[candidate_ids] @ weights["candidate"]
        )
        network_output = hidden_activations.clip(0) @ weights["output"][:-1] + weights["output"][-1]
        [(row_ids, values)] = rows.read_rows([cue_id])
        assert row_ids.tolist() == sorted(candidate_ids)
        assert values == pytest.approx(
            ((network_output + np.sqrt(network_output**2 + 0.25)) / 2)[np.argsort(candidate_ids)], abs=1e-4
        )


@pytest.mark.parametrize("resources", [RESOURCES, *([name] for name in RESOURCES)], ids="+".join)
def test_find_returns_topic_with_each_resource(build, resources):
    results = build(generate_topical_text(), resources=resources, order=1).find(["dark", "beans", "cup", "roast"], 6)
    assert "coffee" in [word for word, _ in results]


@pytest.mark.parametrize("query", [{"dark": 1}, {"dark": 1, "cup": 1, "bank": 1}, {"wing": 3, "boat": 0.5}], ids=str)
@pytest.mark.parametrize("k", [1, 10, 30])
def test_confidence_matches_the_reference(finder, query, k):
    scores = [score for _, score in finder.find(query, 30)]
    calibration = finder.resources.get_ranking(None).calibration
    expected = reference_fused.compute_confidences(scores, list(query.values()), calibration)
    assert [suggestion.confidence for suggestion in finder.find(query, k)] == pytest.approx(expected[:k], rel=1e-4)


@pytest.mark.parametrize(
    ("token_count", "expected"), [(0, [1, 8]), (100, [1, 8]), (1_000, [2, 6]), (10_000, [3, 4]), (10**12, [3, 4])]
)
def test_calibration_is_interpolated_in_log_token_count(token_count, expected):
    knots = np.float32([[100, 1, 8], [10_000, 3, 4]])
    assert fused.interpolate_calibration(knots, token_count) == expected


@pytest.mark.parametrize(
    ("cue", "negative_cue", "expected_topic"), [("bank", "money", "river"), ("bank", "river", "money")]
)
def test_query_expansion_matches_the_reference(index, cue, negative_cue, expected_topic):
    ids, rows = dict(zip(index.words(), range(len(index)), strict=True)), index.searcher().rows
    stored_rows = [
        dict(zip(*(column.tolist() for column in row), strict=True)) for row in rows.read_rows(range(len(index)))
    ]

    def get_value(a, b):
        return stored_rows[ids[a]].get(ids[b], 0)

    query = {cue: 1, negative_cue: -1}
    candidates = [word for word, _ in index.find(query, 48, names=False, refocus=False)]
    expansion_terms = reference_fused.select_expansion_terms(candidates, [negative_cue], get_value)
    assert (
        max(("river", "money"), key=lambda topic: sum(get_value(topic, term) for term in expansion_terms))
        == expected_topic
    )

    for word, score in index.find(query):
        assert [
            contribution.cue for contribution in index.explain(query, word).shares if contribution.ally
        ] == expansion_terms
        expansion_score = 0.3 * sum(get_value(term, word) for term in expansion_terms)
        assert score == pytest.approx(get_value(cue, word) - get_value(negative_cue, word) + expansion_score, abs=1e-5)
