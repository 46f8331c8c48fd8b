"""Trains a dual encoder, on dictionary definitions alone, that predicts a term from its defining words.

Each word has a cue embedding and each term a target embedding. The sum of a few cue embeddings from one definition is
trained to match the target embedding, which is computed from the term's other definitions and other views.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch

from recipes.training import run_optimizer

RESIDUAL_EMBEDDING_COUNT = 30_000  # The most frequent cues learn a residual on top of the projection of their views.
MAX_DEFINITION_WORDS, CUES_PER_QUERY = 12, 5
BATCH_SIZE, EPOCHS = 2048, 8
LOGIT_SCALE = 8
VIEW_DROPOUT = 0.05  # Probability of zeroing a view, since some terms lack some views.


class DefinitionExample(NamedTuple):
    """A training example: one definition of one term."""

    word_id: int
    cue_ids: Sequence[int]
    sense_index: int  # Row index in the sense encodings.
    weight: float


class CueEmbeddingNetwork(torch.nn.Module):
    def __init__(self, view_count: int, dimensions: int) -> None:
        super().__init__()
        self.cue_projection, self.target_projection = (
            torch.nn.Linear(view_count * dimensions, dimensions) for _ in range(2)
        )
        self.residual = torch.nn.Parameter(torch.zeros(RESIDUAL_EMBEDDING_COUNT + 1, dimensions))

    def embed_cues(self, views: torch.Tensor, word_ids: torch.Tensor) -> torch.Tensor:
        residual_embeddings = torch.nn.functional.embedding(
            word_ids.clamp(max=RESIDUAL_EMBEDDING_COUNT), self.residual, padding_idx=RESIDUAL_EMBEDDING_COUNT
        )
        return self.cue_projection(views.flatten(1)) + residual_embeddings / 3

    def embed_targets(self, views: torch.Tensor) -> torch.Tensor:
        return torch.nn.functional.normalize(self.target_projection(views.flatten(1)).float())

    @torch.no_grad()
    def compute_embeddings(self, views: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return every term's cue and target embeddings. A cue's norm is about 1, and measures its informativeness."""
        view_tensor = torch.from_numpy(views)
        cues = self.embed_cues(view_tensor, torch.arange(len(view_tensor)))
        return (cues / cues[:RESIDUAL_EMBEDDING_COUNT].norm(dim=1).quantile(0.9)).numpy(), self.embed_targets(
            view_tensor
        ).numpy()


def train_cue_embeddings(
    views: np.ndarray,
    definition_view: int,
    definition_sums: np.ndarray,
    encodings: np.ndarray,
    examples: Sequence[DefinitionExample],
) -> CueEmbeddingNetwork:
    """Train with in-batch negatives.

    `definition_view` indexes the view that is the normalised `definition_sums`. Each example's own definition is
    subtracted from that sum.
    """
    torch.manual_seed(0)
    network = CueEmbeddingNetwork(*views.shape[1:])
    view_tensor, sums, sense_embeddings = map(torch.from_numpy, (views, definition_sums, encodings))
    word_ids, cue_lists, sense_indices, sense_weights = zip(*examples, strict=True)
    word_ids, sense_indices, sense_weights = map(torch.tensor, (word_ids, sense_indices, sense_weights))
    cues = torch.tensor([[*cue_ids, *[-1] * MAX_DEFINITION_WORDS][:MAX_DEFINITION_WORDS] for cue_ids in cue_lists])

    def compute_loss(batch: np.ndarray) -> torch.Tensor:
        sampled_ids = cues[batch].gather(
            1, (torch.rand(len(batch), MAX_DEFINITION_WORDS) + (cues[batch] >= 0)).topk(CUES_PER_QUERY).indices
        )
        unique_ids, inverse_indices = sampled_ids.clamp(0).unique(return_inverse=True)
        target_views = view_tensor[word_ids[batch]]
        leave_one_out_sums = sums[word_ids[batch]] - sense_weights[batch, None] * sense_embeddings[sense_indices[batch]]
        target_views[:, definition_view] = leave_one_out_sums / leave_one_out_sums.norm(dim=1, keepdim=True).clamp(0.1)
        target_views *= torch.rand(*target_views.shape[:2], 1) > VIEW_DROPOUT
        with torch.autocast("cpu"):
            vectors = network.embed_cues(view_tensor[unique_ids], unique_ids)
            weights = (sampled_ids >= 0) / (sampled_ids >= 0).sum(dim=1, keepdim=True).sqrt()
            queries = torch.nn.functional.embedding_bag(
                inverse_indices, vectors, mode="sum", per_sample_weights=weights
            )
            scores = (LOGIT_SCALE * queries) @ network.embed_targets(target_views).T
        return torch.nn.functional.cross_entropy(scores.float(), torch.arange(len(batch)))

    losses = run_optimizer(
        list(network.parameters()), compute_loss, len(examples), EPOCHS, min(BATCH_SIZE, len(examples) // 4)
    )
    print("cue embedding losses", *(f"{value:.3f}" for value in losses), flush=True)
    return network
