"""Accuracy regression tests. Each threshold is within 2 percentage points of the documented precision."""

import pytest

import multicue

pytestmark = pytest.mark.real_data


def compute_precision(finder, data, name, n=1, lenient=False, **options):
    evaluation = multicue.evaluate(finder, data / "items" / f"{name}.tsv", n=n, threads=None, **options)
    return 100 * evaluation.precision(n, lenient=lenient).value


@pytest.fixture(scope="module")
def corpus_index(data, tmp_path_factory):
    return multicue.build(data / "corpus", tmp_path_factory.mktemp("real") / "corpus.index")


@pytest.mark.parametrize(
    ("name", "n", "min_precision"),
    [
        ("eat-test", 1, 67),
        ("usf-test", 1, 78),
        ("rat-test", 1, 81.5),
        ("descriptions-test", 1, 59),
        ("descriptions-test", 10, 87),
    ],
)
def test_english_model_precision(english, data, name, n, min_precision):
    assert compute_precision(english, data, name, n, one_per_lemma=True) >= min_precision


def test_ets_precision(corpus_index, data):
    assert compute_precision(corpus_index, data, "eat-test", method="ets") >= 19
    assert compute_precision(corpus_index, data, "eat-test", lenient=True, method="ets") >= 25


def test_leipzig_precision_on_three_corpora(data, tmp_path):
    corpus_groups = [["simplewiki"], ["wikinews", "openstax"], ["tatoeba", "oanc", "genericskb", "stories-recipes"]]
    members = [
        multicue.build(
            [data / "corpus" / f"{name}.txt.xz" for name in names], tmp_path / names[0], resources=["sentence"], order=1
        )
        for names in corpus_groups
    ]
    assert compute_precision(multicue.Ensemble(members), data, "eat-test", method="leipzig") >= 9


def test_fused_and_compiled_precision(corpus_index, data, tmp_path):
    index_precision = compute_precision(corpus_index, data, "eat-test")
    assert index_precision >= 40
    assert compute_precision(corpus_index.compile(tmp_path / "corpus.model"), data, "eat-test") >= index_precision - 1.5


def test_indonesian_corpus(data, tmp_path):
    with pytest.raises(multicue.ArgumentError, match="does not look like English"):
        multicue.build(data / "leipzig", tmp_path / "id.index")
    index = multicue.build(data / "leipzig", tmp_path / "id.index", language="id")
    assert index.manifest["corpus"]["paragraphs"] == 10_000
    assert index.find(["sepak", "pemain", "klub"])[0].word == "bola"
