"""Reports the reliability of an index's confidence by corpus size, on SOURCES/items/eat-test.tsv."""

from collections.abc import Sequence

import numpy as np

import multicue
from multicue.evaluation import read_items
from recipes import parse_directory_arguments
from recipes.fused import samples
from recipes.training import Item

BIN_EDGES = (0.12, 0.25, 0.45, 0.75)  # The web page's confidence thresholds, plus 0.25 to split the largest bin.
MAX_ITEM_COUNT = 1000  # The maximum number of items evaluated on each index.


def collect_predictions(index: multicue.Index, items: Sequence[Item]) -> list[tuple[float, bool]]:
    """Return the top suggestion's confidence and correctness for each of `items` that has a suggestion."""
    results = index.find_many([item.cues for item in items], 1, threads=None)
    return [
        (suggestions[0].confidence, suggestions[0].word == item.target)
        for suggestions, item in zip(results, items, strict=True)
        if suggestions
    ]


def format_row(word_count: int, predictions: Sequence[tuple[float, bool]]) -> str:
    """Return a Markdown row: mean confidence, accuracy, expected calibration error, and the accuracy in each bin."""
    confidences, outcomes = np.array(predictions, float).T
    masks = [np.digitize(confidences, BIN_EDGES) == bin_index for bin_index in range(len(BIN_EDGES) + 1)]
    calibration_error = sum(abs(np.sum(confidences[mask] - outcomes[mask])) for mask in masks) / len(outcomes)
    summary = (f"{value:.3f}" for value in (confidences.mean(), outcomes.mean(), calibration_error))
    bin_cells = (f"{outcomes[mask].mean():.0%} of {mask.sum():,}" if mask.any() else "" for mask in masks)
    return "| " + " | ".join([f"{word_count:,}", *summary, *bin_cells]) + " |"


def main() -> None:
    args = parse_directory_arguments("fused.reliability", __doc__)
    documents = samples.read_documents(args.sources, args.work)
    items = [
        Item("eat", item.target, list(item.query), [1] * len(item.query))
        for item in read_items(args.sources / "items" / "eat-test.tsv")
    ]
    attested_rows, unfiltered_rows = [], []
    for word_count, index_count in samples.TEST_SIZES:
        attested_predictions, unfiltered_predictions = [], []
        indexes = samples.build_sample_indexes(documents, word_count, index_count, args.work, is_test=True)
        for i, index in enumerate(indexes):
            attested_predictions += collect_predictions(
                index, samples.select_attested_items(index, items)[:MAX_ITEM_COUNT]
            )
            unfiltered_predictions += collect_predictions(index, items[i::index_count][:MAX_ITEM_COUNT])
        attested_rows.append(format_row(word_count, attested_predictions))
        unfiltered_rows.append(format_row(word_count, unfiltered_predictions))
    print("Attested items", *attested_rows, "All items", *unfiltered_rows, sep="\n")


if __name__ == "__main__":
    main()
