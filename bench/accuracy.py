"""Measures the accuracy of `find` with its defaults on the test sets, and the calibration of `confidence`."""

import os
from argparse import ArgumentParser
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import multicue
from bench.measuring import format_markdown_table
from multicue.api.base import Finder
from multicue.evaluation import Item, read_items

TEST_SETS = ("eat-test", "usf-test", "rat-test", "descriptions-test")
CONFIDENCE_BIN_EDGES = (0, 0.1, 0.3, 0.5, 0.7, 0.9, 1.01)


def evaluate_accuracy(name: str, finder: Finder, items: Sequence[Item], **options: object) -> list[object]:
    evaluation = multicue.evaluate(finder, items, n=(1, 10), threads=None, one_per_lemma=True, **options)
    precision_at_1 = evaluation.precision(1)
    metrics = (evaluation.precision(10), evaluation.precision(1, lenient=True), evaluation.precision(10, lenient=True))
    interval_text = (
        f"{100 * precision_at_1.value:.1f} ({100 * precision_at_1.low:.1f} to {100 * precision_at_1.high:.1f})"
    )
    return [name, len(items), interval_text, *(f"{100 * metric.value:.1f}" for metric in metrics)]


def evaluate_calibration(name: str, finder: Finder, items: Sequence[Item]) -> list[str]:
    results = finder.find_many([item.query for item in items], 1, threads=None)
    predictions = [
        (suggestions[0].confidence, suggestions[0].word == item.target)
        for suggestions, item in zip(results, items, strict=True)
        if suggestions
    ]
    bins = (
        [is_correct for confidence, is_correct in predictions if low <= confidence < high]
        for low, high in pairwise(CONFIDENCE_BIN_EDGES)
    )
    return [name, *(f"{sum(outcomes) / len(outcomes):.0%} of {len(outcomes)}" if outcomes else "" for outcomes in bins)]


def main() -> None:
    parser = ArgumentParser(prog="python -m bench.accuracy", description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument(
        "--data",
        type=Path,
        default=os.environ.get("MULTICUE_DATA"),
        help="the directory that contains corpus/ and items/",
    )
    parser.add_argument("--rare-words", type=Path, help="rare-words.tsv from the work directory of recipes.english")
    args = parser.parse_args()
    args.work.mkdir(exist_ok=True)
    test_sets = {name: read_items(args.data / "items" / f"{name}.tsv") for name in TEST_SETS}
    test_sets |= {"rare words": read_items(args.rare_words)} if args.rare_words else {}
    model, eat_items = multicue.load(), test_sets["eat-test"]
    index = multicue.build(args.data / "corpus", args.work / "corpus.index")

    rows = [evaluate_accuracy(f"English model, {name}", model, items) for name, items in test_sets.items()]
    rows += [
        evaluate_accuracy("English model, eat-test, `ordered`", model, eat_items, ordered=True),
        evaluate_accuracy(
            "English model, eat-test as one string",
            model,
            [Item(item.target, " ".join(item.cues)) for item in eat_items],
        ),
        evaluate_accuracy("Index, fused, eat-test", index, eat_items),
        evaluate_accuracy("That index compiled, eat-test", index.compile(args.work / "corpus.model"), eat_items),
        evaluate_accuracy("Index, ETS, eat-test", index, eat_items, method="ets"),
        evaluate_accuracy("Index, ETS by ranks, eat-test", index, eat_items, method=multicue.ETS(aggregate="ranks")),
    ]
    print(
        format_markdown_table(
            ["", "Items", "Strict P@1 (95% interval)", "Strict P@10", "Lenient P@1", "Lenient P@10"], rows
        )
    )
    rows = [
        *(evaluate_calibration(f"English model, {name}", model, items) for name, items in test_sets.items()),
        evaluate_calibration("Index, eat-test", index, eat_items),
    ]
    print(
        format_markdown_table(
            ["Confidence", *(f"{low} to {min(high, 1)}" for low, high in pairwise(CONFIDENCE_BIN_EDGES))], rows
        )
    )


if __name__ == "__main__":
    main()
