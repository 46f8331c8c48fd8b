"""Rebuilds the bundled English model and its dictionary, sounds and encoder files from a source directory.

Each stage is cached in the work directory, so a second run resumes. Delete a stage's file to recompute it.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

import multicue
from multicue.api.loading import BUNDLED_MODEL
from multicue.evaluation import Item, write_items
from multicue.indexing.model_writer import Row
from recipes import parse_directory_arguments, training
from recipes.describing.build import build_encoder
from recipes.english import items, ranker_training
from recipes.english.cache import load_or_compute, log_progress
from recipes.english.feature_store import FeatureStore
from recipes.english.lexicon import Lexicon, load_lexicon
from recipes.english.model_files import ModelFileWriter, compute_row_lengths
from recipes.english.ranker import FirstStage, PairScorer, RowBuilder
from recipes.sounds.building import build_sounds

CALIBRATION_ERROR_WEIGHT = 80  # This weight was tuned on the middle confidence bins of the validation items.


def build_rows(feature_store: FeatureStore, training_items: Sequence[training.Item]) -> tuple[list[Row], np.ndarray]:
    """Return the unpruned row of every cue, and the prior."""
    features, lengths = feature_store.features, compute_row_lengths(feature_store.terms)
    first_stage_weights, network = ranker_training.train_ranker(feature_store, training_items, lengths)
    row_builder = RowBuilder(FirstStage(features, first_stage_weights), lengths, PairScorer(network, features))
    return list(row_builder.build_rows(range(len(lengths)))), row_builder.prior


def fit_confidence(model: multicue.Model, source_directory: Path) -> list[float]:
    """Fit the calibration on validation norms with a known target and alphabetic cues, as in typical queries."""
    validation_items = (
        item for item in training.read_norms(source_directory / "norms") if item.is_validation and item.target in model
    )
    alphabetic_items = [item for item in validation_items if all(map(str.isalpha, (item.target, *item.cues[:5])))]
    return training.fit_calibration(
        training.collect_calibration_results(model, alphabetic_items * 4), CALIBRATION_ERROR_WEIGHT
    )


def build_model(lexicon: Lexicon, source_directory: Path, work_directory: Path, model_path: Path) -> None:
    log_progress(len(lexicon.terms), "terms")
    rare_items = (items.make_rare_word_item(lexicon.terms, *term_and_sense) for term_and_sense in lexicon.held_out)
    write_items([Item(item.target, tuple(item.cues)) for item in rare_items], work_directory / "rare-words.tsv")

    feature_store = FeatureStore(lexicon, source_directory, work_directory)
    rows, prior = load_or_compute(
        work_directory, "rows", lambda: build_rows(feature_store, ranker_training.list_items(feature_store))
    )
    writer = ModelFileWriter(model_path, lexicon, source_directory, work_directory)
    # The model rejects a stale sidecar, whose vocabulary id may differ.
    for suffix in ("dictionary", "sounds", "encoder"):
        model_path.with_suffix(f".{suffix}").unlink(missing_ok=True)
    writer.write_model(rows, prior)
    writer.write_model(rows, prior, fit_confidence(multicue.load(model_path), source_directory))
    writer.write_dictionary()
    writer.write_offensive_words()
    log_progress("wrote", model_path)


def rebuild_model(source_directory: Path, work_directory: Path, model_path: Path) -> None:
    lexicon = load_lexicon(source_directory, work_directory)
    build_model(lexicon, source_directory, work_directory, model_path)
    build_sounds(source_directory, work_directory, model_path)
    build_encoder(lexicon, source_directory, work_directory, model_path)


if __name__ == "__main__":
    args = parse_directory_arguments("english", __doc__)
    rebuild_model(args.sources, args.work, BUNDLED_MODEL)
