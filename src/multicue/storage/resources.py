"""The co-occurrence types (resources) that an index counts, and the names of their tables."""

from collections.abc import Iterable
from typing import Literal, get_args

from multicue.errors import ArgumentError

type ResourceName = Literal["bigram", "window", "conjunct", "sentence", "paragraph", "bigram-right", "bigram-left"]
type MeasureName = Literal["pmi", "npmi", "sll", "g2", "logdice", "t"]

RESOURCE_NAMES: tuple[str, ...] = get_args(ResourceName.__value__)
RESOURCES = tuple(name for name in RESOURCE_NAMES if "-" not in name)  # Excludes the directional bigram tables.
MEASURE_NAMES: tuple[str, ...] = get_args(MeasureName.__value__)
MEASURES = MEASURE_NAMES[:4]  # The measures that the ETS method supports.
MAX_ORDER = 5

# Bigrams are ordered, so both directions are stored: a word's row lists its right or its left neighbours.
RIGHT, LEFT = "bigram-right", "bigram-left"
PAIR_TABLES = (RIGHT, LEFT, *RESOURCES[1:])
SEGMENT_TABLES = ("sentence", "paragraph")


def get_resource_tables(resources: Iterable[str] | str) -> list[str]:
    """Return the names of the pair tables for `resources`, which may include "bigram-right" or "bigram-left"."""
    names = {resources} if isinstance(resources, str) else set(resources)
    if unknown_names := names.difference(RESOURCE_NAMES):
        raise ArgumentError(f"each resource must be one of {', '.join(RESOURCES)}, not {unknown_names.pop()!r}")
    return [table for table in PAIR_TABLES if table in names or table.partition("-")[0] in names]


def get_transposed_table(table: str) -> str:
    return {RIGHT: LEFT, LEFT: RIGHT}.get(table, table)


def get_ngram_table(order: int) -> str:
    return RIGHT if order == 2 else f"{order}-gram"


def get_key_width(table: str) -> int:
    """Return the number of word ids in the key of an entry of `table`, excluding the row id."""
    return int(table[0]) - 1 if table.endswith("-gram") else 1


def get_significance_table(table: str) -> str:
    """Return the name of the table of imported significance values, scaled by 100, for the pairs of `table`."""
    return f"{table}-significance"
