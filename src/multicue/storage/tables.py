"""An index's count tables."""

import numpy as np
from numpy.typing import NDArray

from multicue._core import Counts, NgramCounter
from multicue.errors import ArgumentError, FormatError
from multicue.storage.container import Container
from multicue.storage.resources import (
    MAX_ORDER,
    PAIR_TABLES,
    RESOURCES,
    SEGMENT_TABLES,
    get_key_width,
    get_ngram_table,
    get_resource_tables,
    get_transposed_table,
)
from multicue.storage.vocabulary import Vocabulary


class Tables:
    def __init__(self, container: Container, vocabulary: Vocabulary) -> None:
        self.container, self.vocabulary, self.manifest = container, vocabulary, container.manifest
        self._counts = {table: self._open_table(table) for table in self.manifest["tables"]}
        self.order = max(n for n in range(1, MAX_ORDER + 1) if n == 1 or get_ngram_table(n) in self._counts)
        ngram_tables = [self.get_ngram_counts(order) for order in range(2, self.order + 1)]
        self.ngram_counter = NgramCounter(vocabulary, ngram_tables, vocabulary.max_term_words > 1)

    def __contains__(self, table: str) -> bool:
        """Return True if both `table` and its transpose are stored. Queries on a resource need both."""
        return table in self._counts and get_transposed_table(table) in self._counts

    def get_counts(self, table: str) -> Counts:
        if table not in self:
            if "ngram_bounds" in self.container:
                available_names = ", ".join(name for name in RESOURCES if get_resource_tables(name)[0] in self)
                reason = ", which record no sentences or paragraphs" * (table in SEGMENT_TABLES)
                raise ArgumentError(
                    f"{self.container.name} has no {table.partition('-')[0]} resource: it was imported from n-gram"
                    f" counts{reason}. Its resources are: {available_names or 'none'}"
                )
            raise ArgumentError(
                f"{self.container.name} was built without the {table.partition('-')[0]} resource: its tables are"
                f" {', '.join(self.container.manifest['tables']) or 'none'}"
            )
        return self._counts[table]

    def get_with_transpose(self, table: str) -> tuple[Counts, Counts]:
        return self.get_counts(table), self.get_counts(get_transposed_table(table))

    def get_margins(self, table: str) -> NDArray[np.uint64]:
        """Return the marginal count of each row of `table`. The column marginals are those of its transpose."""
        return np.asarray(self.container.get_array(f"{table}.margins", "Q"))

    def get_total(self, table: str) -> int:
        return int(self.manifest["tables"][table]["total"])

    def get_ngram_counts(self, order: int) -> Counts:
        self.check_order(order)
        return self._counts[get_ngram_table(order)]

    def check_order(self, order: int) -> None:
        if not 1 <= order <= self.order:
            raise ArgumentError(f"an n-gram of {self.container.name} must have 1 to {self.order} words, not {order}")

    def _open_table(self, table: str) -> Counts:
        rows, offsets = (
            self.container.open_lazy_array(f"{table}.rows"),
            self.container.get_array(f"{table}.offsets", "Q"),
        )
        row_offsets = np.asarray(offsets)
        if (row_offsets[1:] < row_offsets[:-1]).any() or row_offsets[-1] > len(rows.unchecked):
            raise FormatError(
                f"{self.container.name} is damaged: the row offsets of {table} must be non-decreasing "
                f"and at most {len(rows.unchecked):,}, got a maximum of {int(row_offsets.max()):,}"
            )
        if table in PAIR_TABLES:
            return Counts(rows, offsets, 1, self.get_margins(table), self.get_total(table))
        return Counts(rows, offsets, get_key_width(table))
