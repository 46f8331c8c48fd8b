from math import sqrt

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from multicue.errors import ArgumentError
from multicue.evaluation import (
    Item,
    compare,
    evaluate,
    items_from_norms,
    metrics,
)
from multicue.evaluation.statistics import estimate_mean, estimate_proportion
from tests.reference import evaluation as reference
from tests.reference.evaluation import WORDS, FakeFinder

seeded_settings = settings(derandomize=True, deadline=None, max_examples=60)
words = st.sampled_from(WORDS + [word.upper() for word in WORDS])
cases = st.lists(st.tuples(words, st.lists(words, max_size=6)), min_size=1, max_size=8)

ITEMS = [Item("cat", ("purr", "zzz")), Item("mouse", ("squeak",)), Item("dog", ("zzz",)), Item("sing", ("sum",))]
FINDER = FakeFinder({"purr": ["cat"], "squeak": ["mice", "cat", "mouse"], "sum": ["=1+1"]})


def evaluate_cases(cases, **options):
    finder = FakeFinder({f"cue{index}": result_words for index, (_, result_words) in enumerate(cases)})
    return evaluate(finder, (Item(target, (f"cue{index}",)) for index, (target, _) in enumerate(cases)), **options)


@seeded_settings
@given(cases, st.integers(1, 7), st.booleans())
def test_precision_and_mrr_match_reference(cases, depth, lenient):
    evaluation = evaluate_cases(cases, n=depth)
    for n in range(1, depth + 1):
        assert evaluation.precision(n, lenient=lenient).value == pytest.approx(
            reference.compute_precision(cases, n, lenient)
        )
    assert evaluation.mrr(lenient=lenient).value == pytest.approx(reference.compute_mrr(cases, depth, lenient))
    assert evaluation.precision(depth).value <= evaluation.coverage.value


@seeded_settings
@given(st.lists(st.tuples(st.booleans(), st.booleans()), min_size=1, max_size=9))
def test_mcnemar_matches_permutation_test(outcomes):
    outcomes_a, outcomes_b = zip(*outcomes, strict=True)
    systems = {"a": outcomes_a, "b": outcomes_b}
    (comparison,) = compare(
        {name: evaluate_cases([("cat", ["cat"] * hit) for hit in systems[name]]) for name in systems}
    ).values()
    assert comparison.wins - comparison.losses == sum(outcomes_b) - sum(outcomes_a)
    assert comparison.p_value == pytest.approx(reference.compute_sign_flip_p_value(outcomes_a, outcomes_b))


@seeded_settings
@given(st.lists(st.booleans(), min_size=1, max_size=200))
def test_wilson_bounds_satisfy_score_equation(outcomes):
    value, lower_bound, upper_bound = estimate_proportion(outcomes)
    assert 0 <= lower_bound <= value <= upper_bound <= 1
    assert lower_bound < upper_bound
    for bound in (lower_bound, upper_bound):
        assert abs(value - bound) == pytest.approx(1.959964 * sqrt(bound * (1 - bound) / len(outcomes)), abs=1e-6)


def test_mean_has_normal_interval():
    assert estimate_mean([0.0, 1.0] * 5000) == pytest.approx((0.5, 0.5 - 1.96 * 0.005, 0.5 + 1.96 * 0.005), abs=1e-5)
    assert estimate_mean([0.5]) == (0.5, 0, 1)


def test_coverage_requires_known_target_and_suggestion():
    results = evaluate(FINDER, [*ITEMS, Item("cat", ("zzz",))]).results
    assert [result.covered for result in results] == [True, True, False, False, False]


def test_evaluate_forwards_queries_and_options():
    finder = FakeFinder({})
    evaluate(finder, [Item("toast", "cooked bread"), Item("cat", ("purr",))], within=["cat"])
    assert finder.queries == ["cooked bread", ["purr"]]
    assert finder.options == {"within": ["cat"], "one_per_lemma": False}
    evaluate(finder, ITEMS, one_per_lemma=True)
    assert finder.options == {"one_per_lemma": True}


@pytest.mark.parametrize(
    "call",
    [
        lambda: evaluate(FINDER, []),
        lambda: evaluate(FINDER, ITEMS, n=0),
        lambda: evaluate(FINDER, ITEMS, n=()),
        lambda: evaluate(FINDER, ITEMS, n=1.5),
        lambda: evaluate(FINDER, ITEMS, n=3).precision(4),
        lambda: compare({}),
        lambda: compare({"a": evaluate(FINDER, ITEMS), "b": evaluate(FINDER, ITEMS[::-1])}),
        lambda: items_from_norms("norms.tsv", cues=0),
        lambda: items_from_norms("norms.tsv", skip=-1),
    ],
)
def test_invalid_argument_raises(call):
    with pytest.raises(ArgumentError):
        call()


def test_deep_evaluation_bounds_batch_size(monkeypatch):
    finder, recorded_calls = FakeFinder({"purr": ["dog", "cat"]}), []
    find_many = finder.find_many
    monkeypatch.setattr(
        finder,
        "find_many",
        lambda queries, k, **options: (
            recorded_calls.append((len(queries) * k, options["within"])) or find_many(queries, k, **options)
        ),
    )
    evaluation = evaluate(finder, [Item("cat", ("purr",))] * 50, n=(1, 100_000), within=iter(["cat", "dog"]))
    assert recorded_calls == [(metrics.MAX_BATCH_SUGGESTIONS, ["cat", "dog"])] * 50
    assert evaluation.precision(100_000).value == 1
