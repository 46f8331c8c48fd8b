"""Evaluation of a finder on items with known targets."""

from multicue.evaluation.items import Item, read_items, write_items
from multicue.evaluation.metrics import Comparison, Evaluation, ItemResult, compare, evaluate
from multicue.evaluation.norms import items_from_norms
from multicue.evaluation.plots import plot_histogram, plot_precision
from multicue.evaluation.statistics import Estimate

__all__ = [
    "Comparison",
    "Estimate",
    "Evaluation",
    "Item",
    "ItemResult",
    "compare",
    "evaluate",
    "items_from_norms",
    "plot_histogram",
    "plot_precision",
    "read_items",
    "write_items",
]
