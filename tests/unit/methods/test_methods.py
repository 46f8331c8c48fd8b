import pytest

import multicue
from multicue import ETS, ArgumentError, Ensemble, Leipzig


def test_ensemble_rejects_unknown_cues_and_wrong_weight_count(index, model):
    with pytest.raises(multicue.UnknownCuesError, match="zzz"):
        Ensemble([index, model]).find(["zzz"])
    with pytest.raises(ArgumentError, match="a weight for each"):
        Ensemble([index, model], [1])


@pytest.mark.parametrize("method", ["leipzig", Leipzig(ranking="sum"), ETS(aggregate="ranks")], ids=str)
def test_contributions_sum_to_score(index, method):
    cues = ["dark", "beans", "bank", "boat"]
    results = index.find(cues, method=method)
    matrix = index.scores(cues, [word for word, _ in results], method=method)
    assert len(results) == 10
    assert matrix.sum(axis=0) == pytest.approx([score for _, score in results], rel=1e-6)


def test_rank_shortlist_retains_top_form_per_lemma(index):
    cues, method = ["wing", "boat", "drink"], ETS(aggregate="ranks")
    assert index.find(cues, 30, method=method) == index.find(cues, 1000, method=method)[:30]


@pytest.mark.parametrize(
    "create_method", [lambda: ETS(stoplist="no"), lambda: Leipzig(stem=1), lambda: Leipzig(min_significance="7")]
)
def test_method_rejects_setting_of_wrong_type(create_method):
    with pytest.raises(ArgumentError):
        create_method()


def test_error_names_missing_resource(build):
    with pytest.raises(ArgumentError, match="without the sentence resource"):
        build(["a b"], resources=["window"]).find(["a"], method="leipzig")


@pytest.mark.parametrize(
    ("word", "lemma", "unrelated_word"),
    [
        ("singing", "sing", "singe"),
        ("dying", "dying", "dye"),
        ("news", "news", "new"),
        ("better", "better", "welled"),
        ("winged", "wing", "win"),
    ],
)
def test_inflections_exclude_unrelated_words(build, word, lemma, unrelated_word):
    entry = build(["sing singing singe die dying dye new news good better well welled wing winged win"]).entry(word)
    assert entry.lemma == lemma
    assert unrelated_word not in entry.inflections
