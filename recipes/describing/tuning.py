"""Contrastive fine-tuning of the query and word encoders, with hard negative mining."""

import random
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import chain
from pathlib import Path

import numpy as np
import torch
from torch.nn.functional import cross_entropy

from recipes.describing.examples import Example
from recipes.describing.glossary import Glossary
from recipes.describing.networks import QueryEncoder, WordEncoder, batch_by_length

# These hyperparameters were selected in a few short runs, on the held-out descriptions.
BATCH_TOKENS = 512
BATCHES_PER_STEP = 3  # The batches of a step may differ in sequence length.
HARD_NEGATIVE_COUNT = 16  # Negatives are mined per example, and shared by all examples of a step.
NEGATIVE_POOL_SIZE = 60_000
REFRESH_INTERVAL = 50  # Steps between refreshes of the mining table, and between checkpoints.
LEARNING_RATES = {"bert": 2e-4, "projection": 6e-4, "words": 1e-3, "scalars": 3e-3}
WARMUP_FRACTION = 0.03
DISTILLATION_WEIGHT = 0.5


def sample_examples(examples: Sequence[Example], count: int, rng: np.random.Generator) -> list[Example]:
    """Draw `count` examples by systematic weighted sampling, which minimizes repetition."""
    shuffled_examples = [examples[i] for i in rng.permutation(len(examples))]
    cumulative_weights = np.cumsum([example.weight for example in shuffled_examples])
    return [
        shuffled_examples[i]
        for i in np.searchsorted(cumulative_weights, (np.arange(count) + 0.5) * cumulative_weights[-1] / count)
    ]


class SampledSoftmaxLoss:
    """Cross-entropy of each target against the hard negatives of its step, plus a distillation term."""

    def __init__(self, glossary: Glossary, word_encoder: WordEncoder) -> None:
        self.glossary, self.word_encoder = glossary, word_encoder
        self.negative_pool = glossary.has_definition.nonzero()[:NEGATIVE_POOL_SIZE, 0]
        self.headwords_by_sense = defaultdict(list)
        headword_batch, columns = glossary.sense_weights.nonzero().T
        for headword_index, sense_id in zip(
            headword_batch.tolist(), glossary.sense_ids[headword_batch, columns].tolist(), strict=True
        ):
            self.headwords_by_sense[sense_id].append(headword_index)

    def refresh_table(self) -> None:
        self.table = self.word_encoder.encode_headwords(self.glossary)[self.negative_pool].bfloat16()

    def compute_loss(self, queries: torch.Tensor, examples: Sequence[Example]) -> torch.Tensor:
        glossary, word_encoder = self.glossary, self.word_encoder
        headword_batch, sense_ids = torch.tensor([(example.headword_index, example.sense_id) for example in examples]).T
        scale, priors = word_encoder.log_scale.exp(), -word_encoder.log_rank_penalty * glossary.log_rank
        with torch.no_grad():
            scores = torch.addmm((priors[self.negative_pool] / scale).bfloat16(), queries.bfloat16(), self.table.T)
            hard_negatives = self.negative_pool[
                scores.topk(min(HARD_NEGATIVE_COUNT, len(self.negative_pool)), sorted=False).indices.unique()
            ]
        targets = word_encoder(
            glossary.compute_leave_one_out_means(headword_batch, sense_ids), glossary.surface_features[headword_batch]
        )
        negative_logits = (
            scale
            * queries
            @ word_encoder(glossary.mean_embeddings[hard_negatives], glossary.surface_features[hard_negatives]).T
            + priors[hard_negatives]
        )
        # Mask false negatives: headwords that have the same definition.
        is_positive = torch.zeros(len(examples), len(glossary), dtype=torch.bool)
        for row, example in zip(is_positive.numpy(), examples, strict=True):
            row[[example.headword_index, *self.headwords_by_sense.get(example.sense_id, ())]] = True
        target_logits = scale * (queries * targets).sum(dim=1) + priors[headword_batch]
        logits = torch.cat(
            [target_logits[:, None], negative_logits.masked_fill(is_positive[:, hard_negatives], -torch.inf)], dim=1
        )
        # Distillation from the pretrained embedding of the text limits catastrophic forgetting.
        cosine_distances = 1 - (queries * word_encoder.project_senses(glossary.embeddings[sense_ids]).detach()).sum(
            dim=1
        )
        return (
            cross_entropy(logits, torch.zeros_like(headword_batch))
            + DISTILLATION_WEIGHT * (cosine_distances * (sense_ids >= 0)).mean()
        )


def train_encoders(
    query_encoder: QueryEncoder,
    word_encoder: WordEncoder,
    glossary: Glossary,
    examples: Sequence[Example],
    checkpoint_path: Path,
    report_progress: Callable[[int, int, float], None],
) -> None:
    """Train for one epoch over `examples`, resuming from `checkpoint_path` if it exists."""
    tokens = query_encoder.tokenize_texts([example.text for example in examples])
    batches = batch_by_length(tokens, range(len(examples)), BATCH_TOKENS)
    random.Random(0).shuffle(batches)
    steps = [batches[start : start + BATCHES_PER_STEP] for start in range(0, len(batches), BATCHES_PER_STEP)]
    groups = {
        "bert": [weights for weights in query_encoder.bert.parameters() if weights.requires_grad],
        "projection": list(query_encoder.projection.parameters()),
        "words": [word_encoder.sense_projection, word_encoder.surface_projection],
        "scalars": [word_encoder.log_scale, word_encoder.log_rank_penalty],
    }
    optimizer = torch.optim.AdamW([{"params": group} for group in groups.values()], betas=(0.9, 0.98), fused=True)
    components = {"query_encoder": query_encoder, "word_encoder": word_encoder, "optimizer": optimizer}
    completed_steps = 0
    if checkpoint_path.exists():
        saved_state = torch.load(checkpoint_path)
        completed_steps = saved_state["completed_steps"] * len(steps) // saved_state["step_count"]
        for name, component in components.items():
            component.load_state_dict(saved_state[name])

    criterion, losses = SampledSoftmaxLoss(glossary, word_encoder), []
    for step in range(completed_steps, len(steps)):
        if not losses:
            criterion.refresh_table()
        progress = (step + 0.5) / len(steps)
        for name, group in zip(groups, optimizer.param_groups, strict=True):
            group["lr"] = LEARNING_RATES[name] * min(progress / WARMUP_FRACTION, (1 - progress) / (1 - WARMUP_FRACTION))
        with torch.autocast("cpu", torch.bfloat16):  # One context for all batches casts the weights only once.
            pooled_states = [
                query_encoder.pool_tokens(torch.tensor([tokens[i] for i in batch])) for batch in steps[step]
            ]
        queries = torch.nn.functional.normalize(query_encoder.projection(torch.cat(pooled_states)))
        loss = criterion.compute_loss(queries, [examples[i] for i in chain(*steps[step])])
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        losses.append(loss.item())
        if len(losses) == REFRESH_INTERVAL or step + 1 == len(steps):
            temporary_path = checkpoint_path.with_suffix(".partial")
            states = {name: component.state_dict() for name, component in components.items()}
            torch.save(states | {"completed_steps": step + 1, "step_count": len(steps)}, temporary_path)
            temporary_path.replace(checkpoint_path)
            report_progress(step + 1, len(steps), float(np.mean(losses)))
            losses.clear()
