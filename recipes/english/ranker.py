"""The English ranker and the rows that it produces.

Scoring every pair is quadratic in the vocabulary size, so a linear first stage shortlists each cue's candidates. The
network's scores are positive, and it is trained with a score of 0 for any pair outside the shortlist, so pruned entries
need no correction.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np
import torch

from multicue.indexing.model_writer import PRIOR_FRACTION, Row
from multicue.utils.parallel import open_thread_pool
from recipes.english.features import COSINE_SCALE, COSINE_VIEW_PAIRS, Features
from recipes.training import Example, Ranker, run_optimizer, select_top_k

HIDDEN_SIZE = 48
SHORTLIST_FACTOR = 2  # Shortlist length as a multiple of the row length.
PROJECTION_DIMENSIONS, SAMPLE_SIZE = 512, 20_000
BLOCK_SIZE = 128
RANDOM_NEGATIVE_COUNT = 400


class Network(Ranker):
    def __init__(self, features: Features) -> None:
        super().__init__(len(features.names), features.word_features.shape[1], HIDDEN_SIZE)
        self.second_layer, self.output = torch.nn.Linear(HIDDEN_SIZE, 16), torch.nn.Linear(16, 1)
        self.skip_connection = torch.nn.Linear(HIDDEN_SIZE, 1, bias=False)

    def score_pairs(self, hidden_activations: torch.Tensor) -> torch.Tensor:
        return torch.nn.functional.softplus(
            self.output(self.second_layer(hidden_activations).relu()) + self.skip_connection(hidden_activations), 2
        )[:, 0]


def train_network(
    features: Sequence[Features],
    examples: Sequence[Sequence[Example]],
    epochs: int,
    initial_network: Network | None = None,
) -> Network:
    """Train the network. `examples[i]` is scored with `features[i]`."""
    torch.manual_seed(0)
    network = Network(features[0])
    if initial_network:
        network.load_state_dict(initial_network.state_dict())
    inputs = [
        (example, feature_set.word_features)
        for feature_set, example_list in zip(features, examples, strict=True)
        for example in example_list
    ]

    def compute_batch_loss(batch: np.ndarray) -> torch.Tensor:
        return network.compute_loss(*zip(*(inputs[i] for i in batch), strict=True))

    losses = run_optimizer(list(network.parameters()), compute_batch_loss, len(inputs), epochs)
    print("losses", *(f"{value:.3f}" for value in losses), flush=True)
    return network


class PairScorer:
    """A trained network with its per-word terms precomputed."""

    @torch.no_grad()
    def __init__(self, network: Network, features: Features) -> None:
        word_features = torch.from_numpy(features.word_features)
        self.network, self.cues, self.candidates = network, network.cue(word_features), network.candidate(word_features)
        self.prior = network.compute_prior(word_features).numpy()
        self.prior -= self.prior[:5000].mean()

    @torch.no_grad()
    def compute_scores(self, cue_id: int, candidate_ids: np.ndarray, pairs: np.ndarray) -> np.ndarray:
        hidden_activations = self.network.pair(torch.from_numpy(pairs))
        hidden_activations += self.candidates.index_select(0, torch.from_numpy(candidate_ids)).add_(self.cues[cue_id])
        return self.network.score_pairs(hidden_activations.relu_()).numpy()


class FirstStageWeights(NamedTuple):
    pairs: np.ndarray  # Has one weight for each pair feature.
    bias: np.ndarray  # Has one bias for each term, computed from the term's word features.


def fit_first_stage(pairs: Sequence[tuple[Features, int, int]]) -> FirstStageWeights:
    """Fit a linear model that ranks the target of each (features, cue_id, target_id) above random negatives."""
    reference_features = pairs[0][0]
    rng, word_features = np.random.default_rng(0), torch.from_numpy(reference_features.word_features)
    candidate_ids = np.int32(
        [[target, *rng.choice(len(word_features), RANDOM_NEGATIVE_COUNT, replace=False)] for *_, target in pairs]
    )
    tables = torch.empty(*candidate_ids.shape, len(reference_features.names), dtype=torch.half)
    for table, (features, cue_id, _), row in zip(tables, pairs, candidate_ids, strict=True):
        table[:] = torch.from_numpy(features.compute_pair_features(cue_id, row))
    tables[..., : reference_features.count_channel_count].clamp_(0)
    tables[..., len(reference_features.matrices) : reference_features.cosine_offset] = tables[
        ..., reference_features.cosine_offset + len(COSINE_VIEW_PAIRS) :
    ] = 0
    pair_weights = torch.full((len(reference_features.names),), -0.7, requires_grad=True)
    bias = torch.nn.Sequential(torch.nn.Linear(word_features.shape[1], 8), torch.nn.ReLU(), torch.nn.Linear(8, 1))

    def compute_batch_loss(batch: np.ndarray) -> torch.Tensor:
        scores = tables[batch].float() @ (3 * pair_weights).exp() + bias(word_features[candidate_ids[batch]])[..., 0]
        return -scores.log_softmax(dim=1)[:, 0].mean()

    list(run_optimizer([pair_weights, *bias.parameters()], compute_batch_loss, len(pairs), epochs=6))
    with torch.no_grad():
        return FirstStageWeights((3 * pair_weights).exp().numpy(), bias(word_features)[:, 0].numpy())


class FirstStage:
    """Scores a cue against every term with a linear model."""

    def __init__(self, features: Features, weights: FirstStageWeights) -> None:
        self.features, self.bias = features, weights.bias
        self.sparse_weights = np.float32(weights.pairs[: len(features.matrices)])
        views = torch.from_numpy(features.vectors.views)
        view_weights = torch.zeros(views.shape[1], views.shape[1])
        view_weights[tuple(COSINE_VIEW_PAIRS.T)] = torch.from_numpy(
            weights.pairs[features.cosine_offset :][: len(COSINE_VIEW_PAIRS)] * COSINE_SCALE
        )
        # The weighted cosines are one bilinear form, and a low-rank approximation of it gives an equally good
        # shortlist.
        sample = views[:: 1 + len(views) // SAMPLE_SIZE].float()
        cue_sample = (view_weights.T @ sample).flatten(1)
        axes = torch.linalg.eigh(cue_sample.T @ cue_sample).eigenvectors[:, -PROJECTION_DIMENSIONS:]
        cue_axes = (view_weights @ axes.reshape(views.shape[1], -1)).view(axes.shape)
        self.cues, self.candidates = (
            views.flatten(1).bfloat16() @ projection.bfloat16() for projection in (cue_axes, axes)
        )

    def generate_shortlists(
        self, cue_ids: Sequence[int], lengths: np.ndarray
    ) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
        for start in range(0, len(cue_ids), BLOCK_SIZE):
            block = list(cue_ids[start : start + BLOCK_SIZE])
            for cue_id, dense_scores in zip(block, self.cues[block] @ self.candidates.T, strict=True):
                scores = dense_scores.float().numpy() + self.bias
                self.features.add_sparse_scores(cue_id, self.sparse_weights, scores)
                scores[cue_id] = -np.inf
                count = min(int(SHORTLIST_FACTOR * lengths[cue_id]) + 100, len(scores) // 2)
                # Estimate the score threshold from a strided sample, which is much faster than partitioning all scores.
                candidate_ids = np.flatnonzero(scores >= np.partition(scores[::16], -count // 10 - 8)[-count // 10 - 8])
                top_ids = np.sort(candidate_ids[select_top_k(scores[candidate_ids], count)]).astype(np.int32)
                yield cue_id, top_ids, scores[top_ids]


@dataclass
class RowBuilder:
    """Builds the rows of cues. If `network` is None, the first stage's scores are used as the values."""

    first_stage: FirstStage
    lengths: np.ndarray
    network: PairScorer | None = None

    @property
    def prior(self) -> np.ndarray:
        return self.network.prior if self.network else np.zeros(len(self.lengths), np.float32)

    def build_rows(self, cue_ids: Sequence[int]) -> Iterator[Row]:
        blocks = [cue_ids[start : start + BLOCK_SIZE] for start in range(0, len(cue_ids), BLOCK_SIZE)]
        thread_count = torch.get_num_threads()  # Equals the core count, unless OMP_NUM_THREADS is set.
        torch.set_num_threads(1)
        with open_thread_pool(thread_count) as pool:
            yield from chain.from_iterable(pool.map(self._build_block, blocks))
        torch.set_num_threads(thread_count)

    def prune_row(self, row: Row, length: float) -> Row:
        """Return the top `length` entries of `row`, by the same criterion as the model writer."""
        word_ids, values = row
        top_indices = np.sort(
            select_top_k(values + PRIOR_FRACTION * self.prior[word_ids], int(min(length, len(word_ids))))
        )
        return word_ids[top_indices], values[top_indices]

    def _build_block(self, cue_ids: Sequence[int]) -> list[Row]:
        return [
            self._build_row(*shortlist) for shortlist in self.first_stage.generate_shortlists(cue_ids, self.lengths)
        ]

    def _build_row(self, cue_id: int, candidate_ids: np.ndarray, scores: np.ndarray) -> Row:
        features = self.first_stage.features
        if not self.network:
            return candidate_ids, scores - scores.min() + 0.01
        return candidate_ids.astype(np.uint32), self.network.compute_scores(
            cue_id, candidate_ids, features.compute_pair_features(cue_id, candidate_ids)
        )
