"""Trains the index-independent weights of the fused ranker."""

import random
import shutil
from collections.abc import Sequence
from functools import partial
from unittest import mock

import numpy as np
import torch

import multicue
from multicue._core import FUSED_SHAPE, FusedRows
from multicue.methods import fused
from multicue.utils.arguments import get_thread_count
from multicue.utils.parallel import open_thread_pool
from recipes import parse_directory_arguments
from recipes.fused.calibration import fit_calibration_knots
from recipes.fused.corpora import build_training_indexes
from recipes.fused.weights import update_weights
from recipes.training import (
    Example,
    Item,
    Ranker,
    build_examples,
    encode_items,
    read_norms,
    run_optimizer,
)

CANDIDATE_COUNT = 96
RATIO_FEATURES = [i for i, name in enumerate(fused.PAIR_FEATURES) if name.startswith("ratio")]
SOURCE_SETTINGS = {"eat": (5, 1.0), "usf": (5, 0.7)}
# Each round is (fraction of each index's items to add, epochs), and mines hard negatives with the previous network.
ROUNDS = ((0.2, 4), (1, 12))


class Network(Ranker):
    """The training counterpart of the fused kernel's network. Their architectures must match."""

    def __init__(self, word_feature_count: int) -> None:
        super().__init__(FUSED_SHAPE[0], word_feature_count, FUSED_SHAPE[1])
        self.output = torch.nn.Linear(FUSED_SHAPE[1], 1)
        # Initialise to favour high observed-to-expected ratios, so that the first round mines hard negatives.
        with torch.no_grad():
            self.pair.weight[0], self.output.weight[0, 0] = 0, 1
            self.pair.weight[0, RATIO_FEATURES] = 0.3

    def score_pairs(self, hidden_activations: torch.Tensor) -> torch.Tensor:
        total = self.output(hidden_activations)[:, 0]
        return (total + (total * total + 0.25).sqrt()) / 2

    def export_weights(self) -> dict[str, np.ndarray]:
        names = ("pair", "cue", "candidate", "prior_hidden")
        return {name: getattr(self, name).weight.detach().T.contiguous().numpy() for name in names} | {
            "output": torch.cat([self.output.weight[0], self.output.bias]).detach().numpy(),
            "prior_output": self.prior_output.weight[0].detach().numpy(),
        }


def mine_examples(index: multicue.Index, items: Sequence[Item], network: Network) -> list[Example]:
    source = fused.create_fused_rows(index.tables, network.export_weights())
    encoded_items = encode_items(items, index.resources.lookup.get_id)
    cue_ids = sorted({cue_id for _, _, cue_ids, _ in encoded_items for cue_id in cue_ids})
    with open_thread_pool(get_thread_count(None)) as pool:
        results = pool.map(source.read_rows, ([cue_id] for cue_id in cue_ids))
        rows = {
            cue_id: (word_ids, np.float16(values))
            for cue_id, [(word_ids, values)] in zip(cue_ids, results, strict=True)
        }
    examples = build_examples(
        encoded_items,
        rows,
        np.asarray(source.prior),
        partial(_compute_pair_features, source),
        SOURCE_SETTINGS,
        CANDIDATE_COUNT,
    )
    # Retain only the examples whose target is in the row of some cue.
    return [example for example in examples if np.any(example.pair_indices % CANDIDATE_COUNT == 0)]


def _compute_pair_features(source: FusedRows, cue_id: int, candidate_ids: np.ndarray) -> np.ndarray:
    word_ids, features = source.compute_pair_features(cue_id)
    row_indices = np.zeros(len(source.prior), np.int32)
    row_indices[word_ids] = np.arange(len(word_ids))
    return features[row_indices[candidate_ids]]


def train_network(corpora: Sequence[tuple[multicue.Index, int]], items: Sequence[Item]) -> Network:
    word_features = [fused.compute_word_features(index.tables) for index, _ in corpora]
    torch.manual_seed(0)
    network, rng = Network(word_features[0].shape[1]), random.Random(0)
    examples: list[tuple[Example, np.ndarray]] = []

    def compute_batch_loss(batch: np.ndarray) -> torch.Tensor:
        return network.compute_loss(*zip(*(examples[i] for i in batch), strict=True))

    for fraction, epochs in ROUNDS:
        for (index, item_count), feature_matrix in zip(corpora, word_features, strict=True):
            sample = rng.sample(items, min(int(fraction * item_count), len(items)))
            examples += ((example, feature_matrix) for example in mine_examples(index, sample, network))
        losses = run_optimizer(list(network.parameters()), compute_batch_loss, len(examples), epochs)
        print(len(examples), "examples; losses", *(f"{value:.3f}" for value in losses), flush=True)
    return network


def report_precision(corpora: Sequence[tuple[multicue.Index, int]], validation_items: Sequence[Item]) -> None:
    eat_items = [(item.target, item.cues[:5]) for item in validation_items if item.source == "eat"]
    print("Strict P@1 on validation EAT items: fused, then ETS on the same resources")
    for index, _ in corpora:
        methods = (multicue.Fused(), multicue.ETS(resources=multicue.Fused().get_evidence_spec(index.tables).tables))
        scores = (
            multicue.evaluate(index, eat_items, method=method, threads=None).precision().value for method in methods
        )
        print(index.path.stem, *(f"{score:.1%}" for score in scores), flush=True)


def main() -> None:
    args = parse_directory_arguments("fused", __doc__)
    corpora = list(build_training_indexes(args.sources, args.work))
    items = list(read_norms(args.sources / "norms"))
    validation_items = [item for item in items if item.is_validation]
    weights = train_network(corpora, [item for item in items if not item.is_validation]).export_weights()
    # Replace the bundled file last, so that an interrupted run leaves it intact.
    staging_path = shutil.copyfile(fused.WEIGHTS_PATH, args.work / "fused.json")
    with mock.patch.object(fused, "WEIGHTS_PATH", staging_path):
        update_weights({name: np.float64(values).round(5).tolist() for name, values in weights.items()})
        update_weights({"calibration": fit_calibration_knots(args.sources, args.work)})
        report_precision(corpora, validation_items)
    shutil.copyfile(staging_path, fused.WEIGHTS_PATH)


if __name__ == "__main__":
    main()
