"""Refits only the fused ranker's confidence calibration, at each of several corpus sizes."""

from pathlib import Path
from statistics import mean

from recipes import parse_directory_arguments
from recipes.fused import samples
from recipes.fused.weights import update_weights
from recipes.training import collect_calibration_results, fit_calibration, read_norms

# The network is trained on no corpus below this size, and a smaller corpus attests too few of the validation items.
MIN_VALIDATION_ONLY_WORD_COUNT = 100_000
TOP_LOSS_WEIGHT = 4


def fit_calibration_knots(source_directory: Path, work_directory: Path) -> list[list[float]]:
    """Return the knots of `fused.interpolate_calibration`: a token count and its parameters for each corpus size."""
    documents = samples.read_documents(source_directory, work_directory)
    all_items = list(read_norms(source_directory / "norms"))
    validation_items = [item for item in all_items if item.is_validation]
    knots = []
    for word_count, index_count in samples.CALIBRATION_SIZES:
        items = all_items if word_count < MIN_VALIDATION_ONLY_WORD_COUNT else validation_items
        results, token_counts = [], []
        for index in samples.build_sample_indexes(documents, word_count, index_count, work_directory):
            results += collect_calibration_results(index, samples.select_attested_items(index, items))
            token_counts.append(index.tables.manifest["corpus"]["words"])
        parameters = fit_calibration(results, top_loss_weight=TOP_LOSS_WEIGHT, is_null_relative=True)
        knots.append([round(mean(token_counts)), *parameters])
        print(len(results), "queries; token count and parameters", *knots[-1], flush=True)
    return knots


def main() -> None:
    args = parse_directory_arguments("fused.calibration", __doc__)
    update_weights({"calibration": fit_calibration_knots(args.sources, args.work)})


if __name__ == "__main__":
    main()
