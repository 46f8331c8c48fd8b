"""Optimised numpy implementations of ETS, Leipzig and Fused, over uncompressed CSR counts and marginals."""

from collections.abc import Sequence

import numpy as np

import multicue
from bench.peers.finders import select_top_words
from multicue.methods import fused
from multicue.methods.fused import SECOND_ORDER_TABLES
from multicue.storage.resources import PAIR_TABLES, get_transposed_table
from multicue.storage.vocabulary import FUNCTION_WORD, OFFENSIVE, STOPWORD

ASSOCIATE_COUNT = 16


class NumpyMethods:
    def __init__(self, index: multicue.Index) -> None:
        self.words, self.vocabulary, tables = index.words(), index.resources.vocabulary, index.tables
        self.vocabulary_size, self.ids = len(self.words), {word: i for i, word in enumerate(self.words)}
        self.flags, self.lemmas = (
            np.array(self.vocabulary.flags),
            np.array(index.resources.container.get_array("lemmas", "I"), np.intp),
        )
        self.matrices = {name: index.to_scipy(name).astype(np.float32) for name in PAIR_TABLES}
        self.margins = {name: tables.get_margins(name).astype(float) for name in PAIR_TABLES}
        self.totals = {name: tables.get_total(name) for name in PAIR_TABLES}
        self.log_margins = {name: np.log(np.maximum(margins, 1)) for name, margins in self.margins.items()}
        self.min_significance = multicue.Leipzig().threshold
        self.evidence_spec = multicue.ETS().get_evidence_spec(tables)

        self.weights, self.features = fused.load_bundled_weights(), fused.compute_word_features(tables)
        self.candidate_projections = self.features @ self.weights["candidate"]
        self.prior = np.asarray(index.searcher().rows.prior)
        self.lemma_probabilities = np.float32(
            [
                np.bincount(self.lemmas, self.margins[get_transposed_table(name)], self.vocabulary_size)
                / self.totals[name]
                for name in PAIR_TABLES
            ]
        )
        prefix_ids: dict[bytes, int] = {}
        self.prefix_ids = np.array(
            [
                prefix_ids.setdefault(word_bytes[:4], len(prefix_ids)) if len(word_bytes) >= 4 else -1
                for word_bytes in map(str.encode, self.words)
            ]
        )

    def get_row(self, name: str, word_id: int, min_joint: int = 1) -> tuple[np.ndarray, np.ndarray]:
        matrix = self.matrices[name]
        span = slice(matrix.indptr[word_id], matrix.indptr[word_id + 1])
        ids, joint_counts = matrix.indices[span].astype(np.intp), matrix.data[span]
        return (
            (ids[mask], joint_counts[mask])
            if min_joint > 1 and not (mask := joint_counts >= min_joint).all()
            else (ids, joint_counts)
        )

    def select_results(
        self, scores: np.ndarray, candidates: np.ndarray, cue_ids: Sequence[int], excluded_flags: int
    ) -> list[tuple[str, float]]:
        candidates[cue_ids] = False
        ids = np.flatnonzero(candidates)
        ids = ids[self.flags[ids] & (excluded_flags | OFFENSIVE) == 0]
        return select_top_words(scores[ids], self.words, ids)

    def find_ets(self, query: Sequence[str], aggregate: str) -> list[tuple[str, float]]:
        cue_ids, scores = [self.ids[cue] for cue in query], np.zeros(self.vocabulary_size)
        for cue_id in cue_ids:
            max_npmi = np.full(self.vocabulary_size, -np.inf, np.float32)
            for name in self.evidence_spec.tables:
                for form_id in self.vocabulary.get_form_ids(cue_id):
                    ids, joint_counts = self.get_row(name, form_id, self.evidence_spec.min_joint)
                    surprisal = np.log(self.totals[name]) - np.log(joint_counts, dtype=float)
                    pmi = (
                        2 * np.log(self.totals[name])
                        - self.log_margins[name][form_id]
                        - self.log_margins[get_transposed_table(name)][ids]
                        - surprisal
                    )
                    np.maximum.at(max_npmi, ids, np.float32(pmi / surprisal))
            ids = np.flatnonzero(max_npmi > (0 if aggregate == "sum" else -np.inf))
            values = max_npmi[ids]
            if aggregate == "ranks":
                order = np.argsort(-values)
                ids, values = ids[order], values[order]
                tie_start_ranks = np.arange(1, len(ids) + 1) * np.append(True, values[1:] != values[:-1])[: len(ids)]
                values = np.log(self.vocabulary_size / np.maximum.accumulate(tie_start_ranks))
            scores[ids] += values
        return self.select_results(scores, scores > 0, cue_ids, 0 if any(self.flags[cue_ids] & STOPWORD) else STOPWORD)

    def find_leipzig(self, query: Sequence[str]) -> list[tuple[str, float]]:
        cue_ids, scores, hit_counts = (
            [self.ids[cue] for cue in query],
            np.zeros(self.vocabulary_size),
            np.zeros(self.vocabulary_size, np.uint8),
        )
        margins, total = self.margins["sentence"], self.totals["sentence"]

        def compute_x_log_x(count: np.ndarray) -> np.ndarray:
            return count * np.log(np.maximum(count, 1))

        for cue_id in cue_ids:
            ids, joint_counts = self.get_row("sentence", cue_id, 3)
            cue_margin, candidate_margins, joint_counts = margins[cue_id], margins[ids], joint_counts.astype(float)
            is_above_expected = joint_counts * total > cue_margin * candidate_margins
            ids, joint_counts, candidate_margins = (
                ids[is_above_expected],
                joint_counts[is_above_expected],
                candidate_margins[is_above_expected],
            )
            cells = (
                compute_x_log_x(joint_counts)
                + compute_x_log_x(cue_margin - joint_counts)
                + compute_x_log_x(candidate_margins - joint_counts)
                + compute_x_log_x(total - cue_margin - candidate_margins + joint_counts)
            )
            g2 = 2 * (
                cells
                - compute_x_log_x(candidate_margins)
                - compute_x_log_x(total - candidate_margins)
                + (compute_x_log_x(total) - compute_x_log_x(cue_margin) - compute_x_log_x(total - cue_margin))
            )
            is_significant = g2 >= self.min_significance
            scores[ids[is_significant]] += g2[is_significant]
            hit_counts[ids[is_significant]] += 1
        hit_counts[cue_ids] = 0
        ids = np.flatnonzero(hit_counts >= 2)
        ids = ids[self.flags[ids] & OFFENSIVE == 0]
        scores[ids] = hit_counts[ids] + np.log1p(scores[ids]) / 64
        ids = ids[np.argsort(-scores[ids])[:45]]
        is_content_word = self.flags[ids] & FUNCTION_WORD == 0
        ids = ids[:15][is_content_word[:15]] if is_content_word[:15].any() else ids[is_content_word]
        return select_top_words(scores[ids], self.words, ids)

    def find_fused(self, query: Sequence[str]) -> list[tuple[str, float]]:
        cue_ids, scores = [self.ids[cue] for cue in query], np.zeros(self.vocabulary_size, np.float32)
        for cue_id in cue_ids:
            ids, features = self._compute_pair_features(cue_id)
            hidden_activations = features.T @ self.weights["pair"]
            hidden_activations += self.candidate_projections[ids]
            hidden_activations += self.features[cue_id] @ self.weights["cue"]
            total = (
                np.maximum(hidden_activations, 0, out=hidden_activations) @ self.weights["output"][:-1]
                + self.weights["output"][-1]
            )
            scores[ids] += (total + np.sqrt(total * total + 0.25)) / 2
        return self.select_results(scores + len(cue_ids) * self.prior, scores > 0, cue_ids, 0)

    def _compute_pair_features(self, cue_id: int) -> tuple[np.ndarray, np.ndarray]:
        form_ids, table_count = self.vocabulary.get_form_ids(cue_id), len(PAIR_TABLES)
        rows = [[self.get_row(name, form_id) for form_id in form_ids] for name in PAIR_TABLES]
        is_candidate = np.zeros(self.vocabulary_size, bool)
        for ids, _ in (row for table in rows for row in table):
            is_candidate[ids] = True
        is_candidate[self.lemmas[is_candidate]] = True
        candidates = np.flatnonzero(is_candidate)
        # Non-candidates map to an extra slot, which is discarded.
        slots = np.full(self.vocabulary_size, len(candidates))
        slots[candidates] = np.arange(len(candidates))
        lemmas = self.lemmas[candidates]
        counts = np.zeros((2 * table_count + len(SECOND_ORDER_TABLES), len(candidates) + 1), np.float32)
        for table, table_rows in enumerate(rows):
            counts[table_count + table, slots[table_rows[0][0]]] = table_rows[0][1]
            for ids, joint_counts in table_rows:
                np.add.at(counts[table], slots[self.lemmas[ids]], joint_counts)
        expected = (
            np.float32([self.margins[name][form_ids].sum() for name in PAIR_TABLES])[:, None]
            * self.lemma_probabilities[:, lemmas]
        )
        for output_row, name in enumerate(SECOND_ORDER_TABLES, 2 * table_count):
            table = PAIR_TABLES.index(name)
            observed_slots = np.flatnonzero(counts[table, :-1] * (candidates != self.lemmas[cue_id]))
            ratios = (counts[table, observed_slots] + 1) / (expected[table, observed_slots] + 1)
            associate_ids = candidates[observed_slots[np.argsort(-ratios)[:ASSOCIATE_COUNT]]]
            for rank, associate_id in enumerate(associate_ids.tolist()):
                ids, joint_counts = self.get_row(name, associate_id)
                ids = self.lemmas[ids]
                strength = np.log(
                    (joint_counts + 1)
                    / (np.float32(self.margins[name][associate_id]) * self.lemma_probabilities[table, ids] + 1)
                )
                np.add.at(counts[output_row], slots[ids], np.maximum(strength, 0) * np.float32(4 / (rank + 4)))
        pooled_rows = [*range(table_count), *range(2 * table_count, len(counts))]
        counts[pooled_rows, :-1] = counts[pooled_rows].take(slots[lemmas], axis=1)
        log_counts = np.log(counts[:, :-1] + 1)
        match_features = [
            lemmas == self.lemmas[cue_id],
            (self.prefix_ids[candidates] == self.prefix_ids[cue_id]) & (self.prefix_ids[cue_id] >= 0),
        ]
        feature_blocks = (
            log_counts[:table_count],
            log_counts[2 * table_count :],
            log_counts[table_count : 2 * table_count],
            *match_features,
            log_counts[:table_count] - np.log(expected + 1),
        )
        return candidates, np.vstack(feature_blocks, dtype=np.float32)
