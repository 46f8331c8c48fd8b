"""Strict P@1 and P@10 over the whole vocabulary."""

from collections.abc import Sequence
from itertools import product
from typing import Any, NamedTuple

import torch
from torch import Tensor

from recipes.sense_encoder.dataset import INFLECTIONS, Query
from recipes.sense_encoder.encoder import Encoder
from recipes.sense_encoder.inventory import Inventory

POOLING_TEMPERATURES = (0.02, 0.035, 0.05, 0.07)
PRIOR_WEIGHTS = (0.0, 0.01, 0.02, 0.03, 0.04, 0.06)
FOLD_COUNT = 5
QUERY_BATCH_SIZE = 256


class DocumentIndex(NamedTuple):
    vectors: Tensor
    sense_ids: Tensor  # The sense of each row of `vectors`. A sense may have several rows.
    part_of_speech_weight: float = 0.0  # Weight of the head's log probability of the sense's part of speech.


class Retriever(NamedTuple):
    encoder: Encoder
    inventory: Inventory
    index: DocumentIndex

    @torch.no_grad()
    def rank_targets(self, queries: Sequence[Query], temperature: float, prior_weight: float) -> Tensor:
        """Return the 1-based rank of each query's word. Ties get the worst rank, and an unknown word infinity."""
        inventory, index = self.inventory, self.index
        vectors = self.encoder.encode_texts([query.text for query in queries])
        targets = torch.tensor([inventory.word_to_id.get(query.word, -1) for query in queries], device=vectors.device)
        ranks = []
        for batch, batch_targets in zip(vectors.split(QUERY_BATCH_SIZE), targets.split(QUERY_BATCH_SIZE), strict=True):
            similarities = batch @ index.vectors.T
            if index.part_of_speech_weight:
                log_probabilities = self.encoder.classify_queries(batch)[0].log_softmax(1)
                columns = inventory.part_of_speech_ids[index.sense_ids]
                similarities += index.part_of_speech_weight * log_probabilities[:, columns]
            scores = pool_senses(similarities, inventory.word_ids[index.sense_ids], temperature)
            scores += prior_weight * inventory.zipf_frequencies
            ranks.append((scores >= scores.gather(1, batch_targets.clamp(min=0)[:, None])).sum(1))
        return torch.cat(ranks).float().masked_fill(targets < 0, torch.inf).cpu()


def pool_senses(similarities: Tensor, word_ids: Tensor, temperature: float) -> Tensor:
    """Return the log-sum-exp of the columns of each word. exp(1 / `temperature`) must be finite in float32."""
    sums = similarities.new_zeros(len(similarities), int(word_ids.max()) + 1)
    return temperature * sums.index_add_(1, word_ids, (similarities / temperature).exp()).log()


def cross_validate_ranks(ranks: Tensor) -> Tensor:
    """Return each query's rank under the row of `ranks` with the best mean reciprocal rank on the other folds."""
    folds = torch.arange(ranks.shape[1]) % FOLD_COUNT
    best_rows = torch.stack([(1 / ranks[:, folds != fold]).sum(1).argmax() for fold in range(FOLD_COUNT)])
    return ranks.gather(0, best_rows[folds][None])[0]


def compute_precision(ranks: Tensor) -> dict[str, float]:
    return {"count": len(ranks)} | {f"p@{k}": round(100 * (ranks <= k).float().mean().item(), 2) for k in (1, 10)}


def evaluate_retrieval(
    retriever: Retriever, development_queries: Sequence[Query], held_out_sets: dict[str, list[Query]]
) -> dict[str, Any]:
    """Cross-validate temperature and prior weight on `development_queries`. Apply the best pair to `held_out_sets`."""
    grid = list(product(POOLING_TEMPERATURES, PRIOR_WEIGHTS))
    grid_ranks = torch.stack([retriever.rank_targets(development_queries, *weights) for weights in grid])
    best_weights = grid[int((1 / grid_ranks).sum(1).argmax())]
    report = {"weights": best_weights, "development": compute_precision(cross_validate_ranks(grid_ranks))}
    for name, queries in held_out_sets.items():
        ranks = retriever.rank_targets(queries, *best_weights)
        report[name] = compute_precision(ranks) | {
            kind: compute_precision(ranks[torch.tensor([query.kind == kind for query in queries])])
            for kind in sorted({query.kind for query in queries})
        }
    return report


@torch.no_grad()
def evaluate_heads(encoder: Encoder, inventory: Inventory, queries: Sequence[Query]) -> dict[str, float]:
    """Return the accuracy in percent of the part of speech, and of the inflection for inflected and base answers."""
    part_of_speech_logits, inflection_logits = encoder.classify_queries(
        encoder.encode_texts([query.text for query in queries])
    )
    part_of_speech_ids = inventory.part_of_speech_ids[[query.sense_id for query in queries]]
    inflection_ids = torch.tensor([INFLECTIONS.index(query.inflection) for query in queries], device=encoder.device)
    is_inflection_correct = inflection_logits.argmax(1) == inflection_ids
    outcomes = {
        "part_of_speech": part_of_speech_logits.argmax(1) == part_of_speech_ids,
        "inflected": is_inflection_correct[inflection_ids > 0],
        "base": is_inflection_correct[inflection_ids == 0],
    }
    return {name: round(100 * is_correct.float().mean().item(), 2) for name, is_correct in outcomes.items()}
