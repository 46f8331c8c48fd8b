"""Unoptimised reference implementations of the fused ranker's features, confidence and query expansion."""

import math

import numpy as np

from multicue.storage.resources import PAIR_TABLES

ASSOCIATE_COUNT = 16


def compute_pair_features(counts, cue, forms, get_lemma):
    """Return each candidate's features by name. `forms` are the cue and its inflections."""

    def list_forms(lemma):
        return [word for word in counts.words if get_lemma(word) == lemma]

    def count_pooled_pairs(table, words, lemma):
        return sum(counts.get_joint_count(table, a, b) for a in words for b in list_forms(lemma))

    def compute_expected_count(table, words, lemma):
        row_margin = sum(counts.get_contingency_table(table, a, a)[1] for a in words)
        column_margin = sum(counts.get_contingency_table(table, b, b)[2] for b in list_forms(lemma))
        return row_margin * column_margin / max(counts.get_contingency_table(table, cue, cue)[3], 1)

    def compute_count_ratio(table, lemma):
        return (count_pooled_pairs(table, forms, lemma) + 1) / (compute_expected_count(table, forms, lemma) + 1)

    def compute_second_order_score(table, lemma):
        associates = [
            associate_lemma
            for associate_lemma in lemmas
            if associate_lemma != get_lemma(cue) and count_pooled_pairs(table, forms, associate_lemma)
        ]
        top_associates = sorted(
            associates, key=lambda associate_lemma: -round(compute_count_ratio(table, associate_lemma), 5)
        )[:ASSOCIATE_COUNT]
        return sum(
            max(math.log((joint_count + 1) / (compute_expected_count(table, [associate], lemma) + 1)), 0)
            * 4
            / (rank + 4)
            for rank, associate in enumerate(top_associates)
            for word in list_forms(lemma)
            if (joint_count := counts.get_joint_count(table, associate, word))
        )

    candidates = {
        word
        for word in counts.words
        for table in PAIR_TABLES
        for form in forms
        if counts.get_joint_count(table, form, word)
    }
    lemmas = [word for word in counts.words if word in set(map(get_lemma, candidates))]
    return {
        word: {
            **{
                f"pooled {table}": math.log1p(count_pooled_pairs(table, forms, get_lemma(word)))
                for table in PAIR_TABLES
            },
            **{f"exact {table}": math.log1p(counts.get_joint_count(table, cue, word)) for table in PAIR_TABLES},
            **{f"ratio {table}": math.log(compute_count_ratio(table, get_lemma(word))) for table in PAIR_TABLES},
            **{
                f"second-order {table}": math.log1p(compute_second_order_score(table, get_lemma(word)))
                for table in ("window", "conjunct")
            },
            "same lemma": get_lemma(word) == get_lemma(cue),
            "same prefix": len(word.encode()) >= 4 and word.encode()[:4] == cue.encode()[:4],
        }
        for word in candidates.union(lemmas)
    }


def compute_confidences(scores, weights, calibration):
    """Return a confidence for each of the descending `scores`. `weights` are the weights of the positive cues."""
    cue_count = len(weights)
    logits = calibration[0] * cue_count ** calibration[1] / sum(weights) * np.array(scores)
    no_match_logit = calibration[2] + calibration[3] * math.log(cue_count) + calibration[4] * logits[0]
    return np.exp(logits - np.logaddexp.reduce([*logits[:10], no_match_logit])).tolist()


def select_expansion_terms(candidates, negative_cues, get_value):
    """Return the expansion terms. `candidates` are the query's top words, and `get_value(cue, word)` reads a row."""
    edge_weights = np.array([[min(get_value(a, b), get_value(b, a)) for b in candidates] for a in candidates])
    negative_scores = np.array([sum(get_value(cue, word) for cue in negative_cues) for word in candidates])
    purity = np.maximum(1 - negative_scores - edge_weights @ negative_scores / (edge_weights.sum(axis=1) + 10), 0)
    scores = purity * (edge_weights @ purity)
    ranked_indexes = [i for i in np.argsort(-scores, kind="stable") if scores[i] > 0]
    return [candidates[i] for i in ranked_indexes if i == ranked_indexes[0] or edge_weights[ranked_indexes[0], i] > 0][
        :4
    ]
