import pytest

from multicue.methods import fused

PARAGRAPHS = [
    "Bees make honey in the hive.",
    "The honey from the hive is sweet.",
    "Sweet honey comes from bees.",
    "Cows give milk on the farm.",
    "The farm sells milk and cheese.",
    "Cheese is made from milk of cows.",
]
CUES = ["bees", "sweet", "hive"]
MIN_POSSIBLE_CONFIDENCE = 0.12  # The web UI reports no likely match below this confidence.


@pytest.fixture(scope="module")
def small_index(build):
    return build(PARAGRAPHS * 5)


def test_correct_result_of_small_index_exceeds_confidence_threshold(small_index):
    top_result = small_index.find(CUES)[0]
    assert top_result.word == "honey"
    assert top_result.confidence > MIN_POSSIBLE_CONFIDENCE


def test_compiled_model_stores_the_calibration_of_its_index(small_index, tmp_path, monkeypatch):
    expected = small_index.find(CUES)[0].confidence
    model = small_index.compile(tmp_path / "small.model")
    monkeypatch.setattr(fused, "interpolate_calibration", lambda knots, token_count: [1, 1, 20, 0, 0])
    assert model.find(CUES)[0].confidence == pytest.approx(expected, rel=0.05)


def test_fifth_calibration_parameter_defaults_to_zero(build, monkeypatch):
    def compute_confidence(calibration):
        monkeypatch.setattr(fused, "interpolate_calibration", lambda knots, token_count: calibration)
        return build(PARAGRAPHS * 5).find(CUES)[0].confidence

    assert compute_confidence([1, 1, 2, 1]) == compute_confidence([1, 1, 2, 1, 0]) > compute_confidence([1, 1, 2, 1, 1])
