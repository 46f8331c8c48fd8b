"""Tests of `encode_texts` and `compute_similarity`."""

import numpy as np
import pytest

import multicue

TEXTS = ["boat", "a small vessel for travelling on water", "", "Zoë’s café", "word " * 200, "opera"]


@pytest.fixture(scope="module")
def model():
    return multicue.load()


def test_encode_texts_returns_unit_float32_rows(model):
    embeddings = model.encode_texts(iter(TEXTS))
    assert embeddings.dtype == np.float32
    assert np.linalg.norm(embeddings, axis=1) == pytest.approx([1] * len(TEXTS), abs=1e-5)
    assert model.encode_texts([]).shape == (0, embeddings.shape[1])


def test_embedding_is_independent_of_batch_and_thread_count(model):
    expected = np.concatenate([model.encode_texts([text]) for text in TEXTS])
    assert np.array_equal(model.encode_texts(TEXTS * 12, threads=2), np.tile(expected, (12, 1)))


def test_similarity_is_symmetric_cosine(model):
    matrix = model.compute_similarity(TEXTS)
    embeddings = model.encode_texts(TEXTS)
    assert matrix == pytest.approx(embeddings @ embeddings.T, abs=1e-6)
    assert model.compute_similarity(TEXTS[2:], TEXTS[:2]) == pytest.approx(matrix[:2, 2:].T, abs=1e-6)
    assert matrix[0, 1] > matrix[0, -1] + 0.2
    assert model.compute_similarity([], TEXTS).shape == (0, len(TEXTS))


@pytest.mark.parametrize(
    ("texts", "message"), [("boat", "must be a list of str"), ([1], "type int"), (["x" * 10_001], "at most 10,000")]
)
def test_invalid_texts_are_rejected(model, texts, message):
    with pytest.raises(multicue.MulticueError, match=f"other_texts .*{message}"):
        model.compute_similarity(["boat"], texts)


def test_only_english_index_uses_bundled_encoder(model, tmp_path):
    english_index = multicue.build(texts=["dark coffee"], out=tmp_path / "en.index", inflections="none")
    assert np.array_equal(english_index.encode_texts(["tea"]), model.encode_texts(["tea"]))
    non_english_index = multicue.build(texts=["kopi hitam"], out=tmp_path / "id.index", language="none")
    with pytest.raises(multicue.ArgumentError, match="no sentence encoder"):
        non_english_index.encode_texts(["teh"])
