import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from multicue import ETS, ArgumentError, Leipzig

CUES = ["dark", "beans", "cup"]


@pytest.mark.parametrize("method", ["fused", ETS(aggregate="ranks"), ETS(measure="g2"), Leipzig()], ids=str)
def test_model_preserves_method_rows_and_rules(index, tmp_path, method):
    model = index.compile(tmp_path / "m", method=method)
    for cue in CUES:
        exact_scores, stored_scores = (
            finder.scores([cue], index.words(), method=method)[0] for finder in (index, model)
        )
        assert stored_scores == pytest.approx(exact_scores, abs=0.07 * np.ptp(exact_scores))
    word_sets = [
        {word for word, _ in finder.find(CUES, 10**6, method=method, one_per_lemma=False)} for finder in (index, model)
    ]
    assert word_sets[0] == word_sets[1]


@given(st.floats(0.7, 1))
def test_model_respects_size_limit(index, model, tmp_path, size_fraction):
    size = int(size_fraction * model.path.stat().st_size)
    model = index.compile(tmp_path / "m", size=size, threads=1)
    assert 0.9 * size < model.path.stat().st_size <= size
    assert model.find(CUES, 1)[0].word == index.find(CUES, 1)[0].word


def test_size_error_reports_minimum_size(index, tmp_path):
    with pytest.raises(ArgumentError, match=r"at least \d+K"):
        index.compile(tmp_path / "m", size="1K")
    assert list(tmp_path.iterdir()) == []


def test_model_rejects_other_method(model):
    with pytest.raises(ArgumentError, match="fixed to the fused method"):
        model.find(CUES, method=ETS())


def test_compile_is_deterministic(index, model, tmp_path):
    assert index.compile(tmp_path / "m", threads=3).path.read_bytes() == model.path.read_bytes()
