"""The base network, loss function and optimiser of both rankers."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

import numpy as np
import torch

from recipes.training.examples import Example
from recipes.training.items import MAX_CUES

QUERIES_PER_ITEM = 8  # The number of queries sampled from each item in each epoch.


class Ranker(torch.nn.Module):
    """Computes a(cue, t) and prior(t) from pair and word features. Subclasses define the output layers of a."""

    def __init__(self, pair_feature_count: int, word_feature_count: int, hidden_size: int) -> None:
        super().__init__()
        create_linear_layer = partial(torch.nn.Linear, bias=False)
        self.pair, self.cue, self.candidate = (
            create_linear_layer(pair_feature_count, hidden_size),
            create_linear_layer(word_feature_count, hidden_size),
            create_linear_layer(word_feature_count, hidden_size),
        )
        self.prior_hidden, self.prior_output = create_linear_layer(word_feature_count, 16), create_linear_layer(16, 1)
        self.log_scales = torch.nn.Parameter(torch.zeros(MAX_CUES + 1))

    def score_pairs(self, hidden_activations: torch.Tensor) -> torch.Tensor:
        raise NotImplementedError

    def compute_prior(self, feature_matrix: torch.Tensor) -> torch.Tensor:
        return self.prior_output(self.prior_hidden(feature_matrix).relu())[..., 0]

    def compute_loss(self, examples: Sequence[Example], word_features: Sequence[np.ndarray]) -> torch.Tensor:
        """Return the sampled softmax loss. `word_features[i]` is the matrix that the ids of `examples[i]` index."""

        def stack_arrays(arrays: Iterable[np.ndarray]) -> torch.Tensor:
            return torch.from_numpy(np.stack(list(arrays)))

        inputs = list(zip(examples, word_features, strict=True))
        cues = stack_arrays(feature_matrix[example.cues] for example, feature_matrix in inputs)
        candidates = stack_arrays(feature_matrix[example.candidates] for example, feature_matrix in inputs)
        candidate_count = candidates.shape[1]
        pair_indices = torch.from_numpy(
            np.concatenate(
                [i * MAX_CUES * candidate_count + example.pair_indices for i, example in enumerate(examples)]
            )
        )
        hidden_activations = self.pair(
            torch.from_numpy(np.concatenate([example.features for example in examples])).float()
        )
        hidden_activations = hidden_activations + self.cue(cues).flatten(0, 1).index_select(
            0, pair_indices // candidate_count
        )
        hidden_activations = hidden_activations + self.candidate(candidates).flatten(0, 1).index_select(
            0, pair_indices // (MAX_CUES * candidate_count) * candidate_count + pair_indices % candidate_count
        )
        values = torch.zeros(len(examples) * MAX_CUES * candidate_count).index_put(
            (pair_indices,), self.score_pairs(hidden_activations.relu())
        )
        queries = sample_queries(
            stack_arrays(example.strengths for example in examples),
            torch.tensor([example.typical_cue_count for example in examples]),
        )
        is_cue = stack_arrays(example.cues[:, None] == example.candidates for example in examples).float()
        cue_counts = queries.sum(dim=2, keepdim=True)
        scores = (
            queries @ values.view(len(examples), MAX_CUES, candidate_count)
            + cue_counts * self.compute_prior(candidates)[:, None]
        )
        # Cues are correlated, so each cue count has its own learned logit scale.
        scores = scores * (self.log_scales - self.log_scales[5]).exp()[cue_counts.long()]
        scores = scores + stack_arrays(example.log_multiplicities for example in examples)[:, None]
        losses = -scores.masked_fill(queries @ is_cue > 0, -1e4).log_softmax(dim=2)[..., 0].mean(dim=1)
        weights = torch.tensor([example.weight for example in examples])
        return (losses * weights).sum() / weights.sum()


def sample_queries(strengths: torch.Tensor, typical_cue_count: torch.Tensor) -> torch.Tensor:
    """Return cue masks. Three select the top `typical_cue_count` cues, and the rest sample 1 to 8 by `strengths`."""
    item_count, max_cues = strengths.shape
    keys = strengths.log()[:, None] * 0.7 - torch.empty(item_count, QUERIES_PER_ITEM, max_cues).exponential_().log()
    cue_counts = (
        torch.multinomial(torch.tensor([1.0, 2, 4, 4, 5, 2, 1, 1]), item_count * QUERIES_PER_ITEM, True).view(
            item_count, QUERIES_PER_ITEM
        )
        + 1
    )
    keys[:, :3], cue_counts[:, :3] = -torch.arange(max_cues, dtype=keys.dtype), typical_cue_count[:, None]
    ranks = keys.argsort(dim=2, descending=True).argsort(dim=2)
    return ((ranks < cue_counts[..., None]) & (strengths > 0)[:, None]).float()


def run_optimizer(
    parameters: Sequence[torch.Tensor],
    compute_loss: Callable[[np.ndarray], torch.Tensor],
    item_count: int,
    epochs: int,
    batch_size: int = 32,
) -> Iterator[float]:
    """Train `parameters` with AdamW and a one-cycle schedule. Yield the mean loss of each epoch."""
    optimizer = torch.optim.AdamW(parameters, 0, weight_decay=0.02)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, 6e-3, total_steps=epochs * (item_count // batch_size), pct_start=0.1
    )
    rng = np.random.default_rng(0)
    for _ in range(epochs):
        total_loss = 0.0
        for batch_indices in rng.permutation(item_count)[: item_count // batch_size * batch_size].reshape(
            -1, batch_size
        ):
            optimizer.zero_grad()
            (loss := compute_loss(batch_indices)).backward()
            torch.nn.utils.clip_grad_norm_(parameters, 2)
            optimizer.step()
            schedule.step()
            total_loss += loss.item()
        yield total_loss / (item_count // batch_size)
