"""Trains the ranker on the association norms and on items generated from definitions and compounds."""

import random
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import torch

from recipes import training
from recipes.english import items
from recipes.english.cache import load_or_compute, log_progress
from recipes.english.feature_store import FeatureStore
from recipes.english.features import Features
from recipes.english.ranker import (
    FirstStage,
    FirstStageWeights,
    Network,
    PairScorer,
    RowBuilder,
    fit_first_stage,
    train_network,
)

# Maps each source to (typical cue count, loss weight). The values were tuned on the validation items.
SOURCE_SETTINGS = {
    "eat": (5, 1.0),
    "usf": (5, 0.8),
    "common definition": (4, 0.3),
    "definition": (4, 0.2),
    "name": (4, 0.2),
    "phrase": (4, 0.3),
    "known name": (4, 0.15),
    "known phrase": (4, 0.15),
    "compound": (3, 0.1),
}
FIRST_STAGE_SOURCE_WEIGHTS = dict.fromkeys(SOURCE_SETTINGS, 0.6) | {"eat": 3, "usf": 1, "compound": 0.3}
FIRST_STAGE_PAIR_COUNT = 16_000


class TrainingRound(NamedTuple):
    """One round of training, with hard negatives mined by the previous round's network."""

    candidate_count: int
    epochs: int
    length_factor: float  # Multiple of the model's row lengths. The final rounds train on pruned rows.


ROUNDS = (
    TrainingRound(96, 3, np.inf),
    TrainingRound(144, 10, np.inf),
    TrainingRound(160, 12, 1.1),
    TrainingRound(160, 12, 1.2),
)


class Dataset(NamedTuple):
    """Training items and the feature set that they are scored with."""

    features: Features
    items: list[training.EncodedItem]


def list_items(feature_store: FeatureStore) -> list[training.Item]:
    terms = feature_store.terms
    return [
        *training.read_norms(feature_store.source_directory / "norms"),
        *(
            items.make_definition_item(terms, source, *term_and_sense)
            for source, holdouts in feature_store.training_holdouts.items()
            for term_and_sense in holdouts
        ),
        *items.generate_known_term_items(terms, feature_store.senses, feature_store.channels["phrases sentence"]),
        *items.generate_compound_items(terms, feature_store.channels),
    ]


def build_datasets(feature_store: FeatureStore, training_items: Sequence[training.Item]) -> list[Dataset]:
    """Split the items by feature set: an item from a held-out definition uses the features that exclude it."""
    encoded_items = training.encode_items(training_items, feature_store.terms.get_id)
    return [
        Dataset(
            features,
            [
                encoded_item
                for encoded_item in encoded_items
                if (encoded_item.item.source in feature_store.training_holdouts) == is_held_out
            ],
        )
        for features, is_held_out in ((feature_store.features, False), (feature_store.training_features, True))
    ]


def train_ranker(
    feature_store: FeatureStore, training_items: Sequence[training.Item], lengths: np.ndarray
) -> tuple[FirstStageWeights, Network]:
    datasets = build_datasets(feature_store, [item for item in training_items if not item.is_validation])
    first_stage_weights = load_or_compute(
        feature_store.work_directory, "first-stage", lambda: _train_first_stage(datasets)
    )
    network = None
    for round_number, training_round in enumerate(ROUNDS, 1):
        network = load_or_compute(
            feature_store.work_directory,
            f"network-{round_number}",
            partial(_run_round, datasets, first_stage_weights, network, lengths, training_round),
        )
    log_progress("trained", sum(weights.numel() for weights in network.parameters()), "weights")
    return first_stage_weights, network


def _train_first_stage(datasets: Sequence[Dataset]) -> FirstStageWeights:
    torch.manual_seed(0)
    rng = random.Random(0)
    encoded_items = [(dataset.features, encoded_item) for dataset in datasets for encoded_item in dataset.items]
    sample = rng.choices(
        encoded_items,
        [FIRST_STAGE_SOURCE_WEIGHTS[encoded_item.item.source] for _, encoded_item in encoded_items],
        k=FIRST_STAGE_PAIR_COUNT,
    )
    return fit_first_stage(
        [(features, rng.choice(encoded_item.cues[:5]), encoded_item.target) for features, encoded_item in sample]
    )


def _run_round(
    datasets: Sequence[Dataset],
    first_stage_weights: FirstStageWeights,
    previous_network: Network | None,
    lengths: np.ndarray,
    training_round: TrainingRound,
) -> Network:
    examples = []
    for features, encoded_items in datasets:
        row_builder = RowBuilder(
            FirstStage(features, first_stage_weights),
            lengths,
            previous_network and PairScorer(previous_network, features),
        )
        cue_ids = sorted({cue_id for encoded_item in encoded_items for cue_id in encoded_item.cues})
        rows = {
            cue_id: row_builder.prune_row(row, training_round.length_factor * lengths[cue_id])
            for cue_id, row in zip(cue_ids, row_builder.build_rows(cue_ids), strict=True)
        }
        examples.append(
            training.build_examples(
                encoded_items,
                rows,
                row_builder.prior,
                features.compute_pair_features,
                SOURCE_SETTINGS,
                training_round.candidate_count,
            )
        )
    return train_network([dataset.features for dataset in datasets], examples, training_round.epochs, previous_network)
