"""Counts and association scores of word pairs, in columnar form."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from multicue._core import Measure, compute_associations
from multicue.storage.resources import (
    MEASURE_NAMES,
    RESOURCE_NAMES,
    RIGHT,
    get_significance_table,
    get_transposed_table,
)
from multicue.storage.tables import Tables
from multicue.utils.arguments import check_boolean, check_choice

type Columns = dict[str, NDArray[Any]]
type Ids = NDArray[np.integer[Any]]

CHUNK_BYTES = 1 << 20
_IS_PRUNED = "is_pruned"  # Internal column from `Pairs.lookup_counts`: True where the true joint count is unknown.


class Pairs:
    """The pair counts of one resource of an index. For bigrams, word a precedes word b."""

    def __init__(self, tables: Tables, resource: str) -> None:
        check_choice("resource", resource, RESOURCE_NAMES)
        self.tables, self.name = tables, RIGHT if resource == "bigram" else resource
        self.counts = tables.get_counts(self.name)
        self.total = tables.get_total(self.name)

    def lookup_counts(self, ids_a: Ids, ids_b: Ids, pool: bool) -> Columns:
        """Return the contingency table of each pair. An id of -1 denotes an unknown word, whose counts are 0."""
        is_known = (ids_a >= 0) & (ids_b >= 0)
        if check_boolean("pool", pool):
            joint_counts = np.array(
                [self._sum_pooled_joint_counts(*pair) for pair in zip(ids_a.tolist(), ids_b.tolist(), strict=True)],
                np.uint64,
            )
        else:
            joint_counts = self.counts.count_many(np.column_stack([ids_a, ids_b]).astype(np.int64)) * (ids_a != ids_b)
        columns = self._build_columns(ids_a, ids_b, joint_counts, pool)
        # If min_pair_count exceeds 1, an absent pair is either unseen or pruned, and the index cannot tell which.
        absent_status = "unseen"
        if self.tables.manifest["settings"]["min_pair_count"] > 1:
            absent_status = "pruned"
            columns[_IS_PRUNED] = joint_counts == 0
        return columns | {"status": np.where(is_known, np.where(joint_counts > 0, "seen", absent_status), "unknown")}

    def get_row(self, word_id: int, pool: bool) -> tuple[Ids, Columns]:
        """Return the ids that co-occur with `word_id`, and their contingency tables.

        `pool` sums over the inflections of `word_id`, but not over those of the co-occurring words.
        """
        form_ids = self._get_form_ids(word_id) if check_boolean("pool", pool) else [word_id]
        _, partner_ids, joint_counts = map(
            np.concatenate,
            zip(*(self.counts.read_all_pairs(form_id, form_id + 1) for form_id in form_ids), strict=True),
        )
        is_other_word = ~np.isin(partner_ids, form_ids)
        partner_ids, inverse_indexes = np.unique(partner_ids[is_other_word], return_inverse=True)
        pooled_counts = np.zeros(len(partner_ids), np.uint64)
        np.add.at(pooled_counts, inverse_indexes, joint_counts[is_other_word])
        columns = self._build_columns(np.full(len(partner_ids), word_id), partner_ids, pooled_counts, pool=False)
        columns["margin_a"][:] = self.tables.get_margins(self.name)[form_ids].sum()
        return partner_ids, columns

    def get_row_ranges(self) -> Iterator[tuple[int, int]]:
        """Return (start, stop) row ranges of about CHUNK_BYTES of packed data each."""
        offsets = np.asarray(self.tables.container.get_array(f"{self.name}.offsets", "Q"))
        starts = offsets[:-1].searchsorted(np.arange(0, int(offsets[-1]) + 1, CHUNK_BYTES, dtype=np.uint64))
        return pairwise(sorted({*starts.tolist(), len(offsets) - 1}))

    def iter_chunks(self) -> Iterator[tuple[Ids, Ids, Columns]]:
        """Yield every stored pair in id order, one row range at a time."""
        for start, stop in self.get_row_ranges():
            ids_a, ids_b, joint_counts = self.counts.read_all_pairs(start, stop)
            yield ids_a, ids_b, self._build_columns(ids_a, ids_b, joint_counts, pool=False)

    def compute_expected(self, columns: Columns) -> NDArray[np.float64]:
        return columns["margin_a"].astype(float) * columns["margin_b"] / max(self.total, 1)  # type: ignore[no-any-return]

    def compute_scores(self, measure: str, columns: Columns) -> NDArray[np.float64]:
        """Return the score of each pair under `measure`. It is NaN if either margin is 0 or the pair is pruned."""
        joint_counts, margin_a, margin_b = (columns[name].astype(float) for name in ("joint", "margin_a", "margin_b"))
        # Pooled counts can include a segment more than once, so clamp them to keep every cell non-negative.
        margin_a, margin_b = np.minimum(margin_a, self.total), np.minimum(margin_b, self.total)
        joint_counts = np.clip(joint_counts, margin_a + margin_b - self.total, np.minimum(margin_a, margin_b))
        scores = compute_associations(
            Measure[check_choice("measure", measure, MEASURE_NAMES).upper()],
            joint_counts,
            margin_a,
            margin_b,
            self.total,
        )
        scores[(margin_a == 0) | (margin_b == 0)] = np.nan
        if _IS_PRUNED in columns:
            scores[columns[_IS_PRUNED]] = np.nan
        return scores

    def add_statistics(self, ids_a: Ids, ids_b: Ids, columns: Columns) -> Columns:
        """Return `columns` with the total, the expected count, every measure and any imported significance values."""
        all_columns = columns | {
            "total": np.full(len(ids_a), self.total, np.uint64),
            "expected": self.compute_expected(columns),
        }
        all_columns |= {measure: self.compute_scores(measure, columns) for measure in MEASURE_NAMES}
        if get_significance_table(self.name) in self.tables:
            significance_table = self.tables.get_counts(get_significance_table(self.name))
            scaled_values = significance_table.count_many(np.column_stack([ids_a, ids_b]).astype(np.int64))
            all_columns["significance"] = np.where(scaled_values > 0, scaled_values / 100, np.nan)
        all_columns.pop(_IS_PRUNED, None)
        return all_columns

    def _build_columns(self, ids_a: Ids, ids_b: Ids, joint_counts: NDArray[np.uint64], pool: bool) -> Columns:
        margin_a, margin_b = (
            self._get_margins(self.name, ids_a, pool),
            self._get_margins(get_transposed_table(self.name), ids_b, pool),
        )
        return {"joint": joint_counts, "margin_a": margin_a, "margin_b": margin_b}

    def _get_margins(self, table: str, word_ids: Ids, pool: bool) -> NDArray[np.uint64]:
        margins = self.tables.get_margins(table)
        if pool:
            return np.array([margins[self._get_form_ids(word_id)].sum() for word_id in word_ids.tolist()], np.uint64)
        return margins[word_ids] * (word_ids >= 0)

    def _get_form_ids(self, word_id: int) -> list[int]:
        return self.tables.vocabulary.get_form_ids(word_id) if word_id >= 0 else []

    def _sum_pooled_joint_counts(self, id_a: int, id_b: int) -> int:
        pairs = [
            (form_a, form_b)
            for form_a in self._get_form_ids(id_a)
            for form_b in self._get_form_ids(id_b)
            if form_a != form_b
        ]
        return int(self.counts.count_many(np.array(pairs, np.int64).reshape(-1, 2)).sum())
