"""Reports the sensitivity of accuracy to the empirically tuned constants. Writes only a temporary model."""

import csv
from argparse import ArgumentParser
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean

import numpy as np

import multicue
from multicue.evaluation import Item, read_items
from multicue.indexing.model_writer import write_rows
from multicue.storage.container import write_container
from multicue.storage.vocabulary import copy_vocabulary

SENSE_CASES_PATH = Path(__file__).with_name("senses.tsv")  # Model-labelled.
ASSOCIATE_COUNT = 300  # Number of top associates of a cue that represent its sense.
ROW_BYTES = 4000  # Approximate row size of a frequent cue in a model of the default size.


def format_precision(model: multicue.Model, queries: Sequence[object], items: Sequence[Item]) -> str:
    results = model.find_many(queries, 1, threads=None, one_per_lemma=False)
    top_words = ([word for word, _ in suggestions] for suggestions in results)
    return f"{fmean(words == [item.target] for words, item in zip(top_words, items, strict=True)):.1%}"


def sweep_order_decay(model: multicue.Model, items: Sequence[Item]) -> Iterator[str]:
    for decay in (0, 0.1, 0.2, 0.3, 0.5):
        queries = [{cue: rank**-decay for rank, cue in enumerate(item.cues, 1)} for item in items]
        yield f"ORDER_DECAY {decay}: P@1 {format_precision(model, queries, items)}"


def evaluate_refocus(model: multicue.Model) -> Iterator[str]:
    """Yield the fraction of the top ten results that match the intended sense and not the rejected one."""
    with SENSE_CASES_PATH.open(encoding="utf-8") as file:
        cases = list(csv.DictReader(file, delimiter="\t"))

    def find_associates(cue: str) -> set[str]:
        return {cue, *(word for word, _ in model.find([cue], ASSOCIATE_COUNT, one_per_lemma=False))}

    for refocus in (False, True):
        is_correct = [
            word in expected_words
            for case in cases
            for expected_words in [find_associates(case["meant"]) - find_associates(case["rejected"])]
            for word, _ in model.find({case["cue"]: 1, case["rejected"]: -1}, refocus=refocus)
        ]
        yield f"refocus={refocus}: {fmean(is_correct):.1%} of the top ten match the intended sense"


def sweep_row_pruning(index: multicue.Index, items: Sequence[Item], output_path: Path) -> Iterator[str]:
    """Yield P@1 for each value of the row pruning constants. Compiles only the rows of the cues in `items`."""
    source = index.searcher().rows
    cue_ids = sorted({*index.ids([cue for item in items for cue in item.cues]).tolist()} - {-1})
    rows = dict(zip(cue_ids, source.read_rows(cue_ids, in_order=False), strict=True))
    prior, empty_row = np.asarray(source.prior), (np.zeros(0, np.uint32), np.zeros(0))
    row_budgets = np.full(len(index), 1e-9)
    row_budgets[cue_ids] = 1
    size_bytes = 100 * len(index) + ROW_BYTES * len(cue_ids)
    for name, values in (("PRIOR_FRACTION", (0, 0.5, 1)), ("FLOOR_FRACTION", (0, 0.3, 0.6, 1))):
        for value in values:
            with write_container(output_path) as writer:
                copy_vocabulary(index.resources.container, writer)
                fused_method = multicue.Fused()
                writer.manifest.update(
                    text=index.manifest["text"],
                    method=fused_method.settings,
                    rules=fused_method.rules._asdict(),
                    calibration=[],
                )
                cue_rows = (rows.get(cue, empty_row) for cue in reversed(range(len(index))))
                write_rows(
                    writer,
                    cue_rows,
                    prior,
                    size_bytes,
                    fused_method.codebook_exponent,
                    row_budgets,
                    **{name.lower(): value},
                )
            precision = format_precision(multicue.load(output_path), [item.cues for item in items], items)
            yield f"{name} {value}: P@1 {precision}"


def main() -> None:
    parser = ArgumentParser(prog="python -m recipes.constants", description=__doc__)
    parser.add_argument("items", type=Path, help="training items, with their cues strongest first")
    parser.add_argument("index", type=Path)
    parser.add_argument("scratch", type=Path, help="the path of a temporary model, which is overwritten")
    args = parser.parse_args()
    model, items = multicue.load(), read_items(args.items)
    for report_lines in (
        sweep_order_decay(model, items),
        evaluate_refocus(model),
        sweep_row_pruning(multicue.Index(args.index), items, args.scratch),
    ):
        for line in report_lines:
            print(line, flush=True)


if __name__ == "__main__":
    main()
