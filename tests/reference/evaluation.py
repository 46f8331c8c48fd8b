"""Naive reference implementations of the evaluation metrics, and a fake finder with predefined results."""

from collections import namedtuple
from fractions import Fraction
from hashlib import sha256
from itertools import product

INFLECTION_GROUPS = [{"cat", "cats"}, {"mouse", "mice"}, {"sing", "sang", "sings"}, {"ice cream"}, {"x-ray"}, {"null"}]
WORDS = sorted(set().union(*INFLECTION_GROUPS))

Suggestion = namedtuple("Suggestion", "word score")


class Suggestions(list):
    unknown = ()


class FakeFinder:
    """A finder stub that looks up the query's first cue, or the whole str query, in `results_by_cue`."""

    language = "en"

    def __init__(self, results_by_cue):
        self.results_by_cue = results_by_cue

    def __contains__(self, word):
        return any(
            word.lower() == result_word.lower() for words in self.results_by_cue.values() for result_word in words
        )

    def find_many(self, queries, k=10, *, threads=1, **options):
        self.queries, self.options = queries, options
        return [self._find_suggestions([query] if isinstance(query, str) else query, k) for query in queries]

    def _find_suggestions(self, cues, k):
        words = self.results_by_cue.get(cues[0], [])
        suggestions = Suggestions(Suggestion(word, float(len(words) - index)) for index, word in enumerate(words[:k]))
        suggestions.unknown = tuple(cue for cue in cues if cue not in self.results_by_cue)
        return suggestions


def is_hit(target, words, lenient):
    inflection_group = next(
        inflection_group for inflection_group in INFLECTION_GROUPS if target.lower() in inflection_group
    )
    return any(word.lower() in inflection_group if lenient else word.lower() == target.lower() for word in words)


def compute_precision(cases, n, lenient):
    return sum(is_hit(target, words[:n], lenient) for target, words in cases) / len(cases)


def compute_mrr(cases, depth, lenient):
    """Return the MRR of `cases` at `depth`. P@n - P@(n-1) is the fraction of cases whose target has rank n."""
    return sum(
        (compute_precision(cases, n, lenient) - compute_precision(cases, n - 1, lenient)) / n
        for n in range(1, depth + 1)
    )


def compute_sign_flip_p_value(outcomes_a, outcomes_b):
    """Run an exact paired permutation test: swap the two systems' outcomes on every subset of the items."""
    differences = [a - b for a, b in zip(outcomes_a, outcomes_b, strict=True)]
    permuted_sums = [
        sum(map(int.__mul__, signs, differences, strict=False)) for signs in product((1, -1), repeat=len(differences))
    ]
    return sum(abs(total) >= abs(sum(differences)) for total in permuted_sums) / len(permuted_sums)


def compute_kappa(pairs):
    if not pairs:
        return None
    observed_agreement = Fraction(sum(a == b for a, b in pairs), len(pairs))
    expected_agreement = Fraction(sum(a == b for a, _ in pairs for _, b in pairs), len(pairs) ** 2)
    return (
        None if expected_agreement == 1 else float((observed_agreement - expected_agreement) / (1 - expected_agreement))
    )


def build_items(pairs, cue_count):
    items = []
    for stimulus in sorted({pair[0] for pair in pairs}, key=lambda word: sha256(word.encode()).hexdigest()):
        responses = [response for word, response in pairs if word == stimulus]
        top_responses = sorted(
            set(responses), key=lambda response: (-responses.count(response), responses.index(response))
        )[:cue_count]
        if len(top_responses) == cue_count and (stimulus + "".join(top_responses)).isalpha():
            items.append((stimulus, tuple(top_responses)))
    return items
