"""Unoptimised reference implementations of the kernels, used as oracles by the property tests."""

import math
from collections import Counter, defaultdict
from itertools import permutations

import numpy as np

from tests.reference.tokenizer import split_sentences


class Counts:
    """The frequencies and co-occurrence counts of a list of paragraphs."""

    def __init__(self, texts, min_count=1, min_pair_count=1, window=4):
        paragraphs = [paragraph_sentences for text in texts if (paragraph_sentences := split_sentences(text))]
        self.sentences = [sentence for paragraph in paragraphs for sentence in paragraph]
        token_counts = Counter(word for sentence in self.sentences for word in sentence if word)
        self.frequencies = {word: count for word, count in token_counts.items() if count >= min_count}
        self.words = sorted(self.frequencies, key=lambda word: (-token_counts[word], word))
        self.min_pair_count = min_pair_count

        pairs = defaultdict(Counter)
        for sentence in self.sentences:
            for (i, a), (j, b) in permutations(enumerate(sentence), 2):
                if a != b and a in self.frequencies and b in self.frequencies:
                    pairs["bigram-right"][a, b] += j == i + 1
                    pairs["bigram-left"][a, b] += j == i - 1
                    pairs["window"][a, b] += abs(i - j) <= window
                    pairs["conjunct"][a, b] += abs(i - j) == 2 and sentence[(i + j) // 2] in ("and", "or")
        self.units = {
            "sentence": [set(sentence) & set(self.words) for sentence in self.sentences],
            "paragraph": [set().union(*paragraph) & set(self.words) for paragraph in paragraphs],
        }
        for name, units in self.units.items():
            pairs[name].update(pair for unit in units for pair in permutations(unit, 2))
        self.pairs = pairs

    def get_joint_count(self, table, a, b):
        count = self.pairs[table][a, b]
        return count if count >= self.min_pair_count else 0

    def get_contingency_table(self, name, a, b):
        """Return the contingency table of `a` and `b` as (O, margin of a, margin of b, N)."""
        if name in self.units:
            units = self.units[name]
            return (
                self.get_joint_count(name, a, b),
                sum(a in unit for unit in units),
                sum(b in unit for unit in units),
                len(units),
            )
        pairs = self.pairs[name]
        margin_a = sum(count for (left_word, _), count in pairs.items() if left_word == a)
        margin_b = sum(count for (_, right_word), count in pairs.items() if right_word == b)
        return self.get_joint_count(name, a, b), margin_a, margin_b, pairs.total()

    def count_ngrams(self, order):
        ngram_counts = Counter(
            tuple(sentence[i : i + order]) for sentence in self.sentences for i in range(len(sentence) - order + 1)
        )
        min_count = self.min_pair_count if order > 1 else 1
        return {
            ngram: count
            for ngram, count in ngram_counts.items()
            if count >= min_count and set(ngram) <= set(self.words)
        }

    def sort_by_score(self, scores):
        return sorted(scores.items(), key=lambda item: (-np.float32(item[1]), self.words.index(item[0])))


def compute_measure(name, joint_count, margin_a, margin_b, total):
    expected = margin_a * margin_b / total
    sign = -1 if joint_count < expected else 1
    if name == "pmi":
        return math.log(joint_count * total / (margin_a * margin_b)) if joint_count else -math.inf
    if name == "npmi":
        return (
            -1
            if not joint_count
            else 1
            if joint_count == total
            else compute_measure("pmi", joint_count, margin_a, margin_b, total) / math.log(total / joint_count)
        )
    if name == "sll":
        return sign * abs(
            2 * ((joint_count * math.log(joint_count / expected) if joint_count else 0) - (joint_count - expected))
        )
    cells = [
        (joint_count, margin_a * margin_b),
        (margin_a - joint_count, margin_a * (total - margin_b)),
        (margin_b - joint_count, (total - margin_a) * margin_b),
        (total - margin_a - margin_b + joint_count, (total - margin_a) * (total - margin_b)),
    ]
    return sign * abs(
        2
        * math.fsum(
            observed_count * math.log(observed_count * total / margin_product)
            for observed_count, margin_product in cells
            if observed_count
        )
    )


def rank_ets(counts, cues, get_forms, stopwords, *, measure_name, aggregate, min_joint, stoplist, tables):
    scores = defaultdict(float)
    for cue in cues:
        max_associations = {}
        for word in counts.words:
            contingency_tables = [
                counts.get_contingency_table(name, form, word) for name in tables for form in get_forms(cue)
            ]
            if values := [
                np.float32(compute_measure(measure_name, *table))
                for table in contingency_tables
                if table[0] >= min_joint
            ]:
                max_associations[word] = float(max(values))
        for word, value in max_associations.items():
            rank = 1 + sum(other_value > value for other_value in max_associations.values())
            if (contribution := math.log(len(counts.words) / rank) if aggregate == "ranks" else value) > 0:
                scores[word] += contribution
    excluded_words = {*cues, *(stopwords if stopwords.isdisjoint(cues) else ())} if stoplist else ()
    return counts.sort_by_score({word: score for word, score in scores.items() if word not in excluded_words})


def rank_leipzig(counts, cues, stopwords, *, depth, deeper, min_joint, min_hits, ranking, stem=lambda word: word):
    def get_most_frequent_form(word):
        return next(candidate for candidate in counts.words if stem(candidate) == stem(word))

    scores, matching_cues, threshold = defaultdict(float), defaultdict(set), {"sum": 6.63, "cues": 15.13}[ranking]
    for cue in cues:
        for form, word in permutations(counts.words, 2):
            is_eligible = (
                stem(form) == stem(cue) != stem(word) and counts.get_joint_count("sentence", form, word) >= min_joint
            )
            if (
                is_eligible
                and (significance := compute_measure("g2", *counts.get_contingency_table("sentence", form, word)))
                >= threshold
            ):
                scores[get_most_frequent_form(word)] += significance
                matching_cues[get_most_frequent_form(word)].add(cue)
    if ranking == "cues":
        scores = {word: len(matching_cues[word]) + math.log1p(total) / 64 for word, total in scores.items()}
    ranking_entries = counts.sort_by_score(
        {
            word: score
            for word, score in scores.items()
            if len(matching_cues[word]) >= min(min_hits, len(cues)) and word not in cues
        }
    )
    filtered_entries = [entry for entry in ranking_entries[:depth] if entry[0] not in stopwords]
    return (filtered_entries or [entry for entry in ranking_entries[:deeper] if entry[0] not in stopwords])[:depth]


def compute_borda_points(ranked_lists, weights):
    points = defaultdict(float)
    for words, weight in zip(ranked_lists, weights, strict=True):
        for rank, word in enumerate(words[:15], 1):
            points[word] += weight * (16 - rank)
    return dict(points)
