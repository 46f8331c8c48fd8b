"""Training code shared by the English and fused rankers."""

from recipes.training.calibration import collect_calibration_results, fit_calibration
from recipes.training.examples import Example, build_examples, select_top_k
from recipes.training.items import MAX_CUES, EncodedItem, Item, encode_items, read_norms
from recipes.training.ranker import Ranker, run_optimizer

__all__ = [
    "MAX_CUES",
    "EncodedItem",
    "Example",
    "Item",
    "Ranker",
    "build_examples",
    "collect_calibration_results",
    "encode_items",
    "fit_calibration",
    "read_norms",
    "run_optimizer",
    "select_top_k",
]
