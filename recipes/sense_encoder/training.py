"""Contrastive training with in-batch negatives and hard negatives from a periodically rebuilt index."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy
from transformers import get_linear_schedule_with_warmup

from recipes.sense_encoder.dataset import INFLECTIONS, Query
from recipes.sense_encoder.encoder import Encoder
from recipes.sense_encoder.inventory import Inventory

WARMUP_FRACTION = 0.1
IGNORED_LABEL = -100


@dataclass(frozen=True)
class Settings:
    seed: int = 0
    word_description_count: int = 1_000_000  # The maximum count. The default selects all word descriptions.
    sense_description_count: int = 1_000_000
    hold_out: bool = True  # If False, the held-out descriptions are trained on and are not evaluated.
    description_repeats: int = 3
    dictionary_repeats: int = 1
    batch_size: int = 512
    learning_rate: float = 2e-4
    temperature: float = 0.05
    hard_negative_count: int = 1  # The number of hard negatives for each query.
    mining_depth: int = 30  # The number of nearest senses from which hard negatives are sampled.
    mining_rounds: int = 3  # The first round uses the pretrained sense vectors.
    tune_senses: bool = True  # If False, only the query side is trained.
    head_loss_weight: float = 0.0


def find_false_negatives(inventory: Inventory, candidates: Tensor, positives: Tensor, source_ids: Tensor) -> Tensor:
    """Mask the `candidates` that have the positive's word, or the definition of the positive or of the query.

    `positives` and `source_ids` have one entry per query. A source id is the definition id of the query's text, or -1.
    """
    definition_ids = inventory.definition_ids[candidates]
    return (
        (inventory.word_ids[candidates] == inventory.word_ids[positives, None])
        | (definition_ids == inventory.definition_ids[positives, None])
        | (definition_ids == source_ids[:, None])
    )


def train_encoder(encoder: Encoder, inventory: Inventory, examples: Sequence[Query], settings: Settings) -> None:
    """Make one pass over `examples`, which all have a `sense_id`, in random order."""
    token_ids = encoder.tokenize_texts([example.text for example in examples])
    with encoder.device:
        sense_ids = torch.tensor([example.sense_id for example in examples])
        source_ids = torch.tensor([inventory.definition_to_id.get(example.text, -1) for example in examples])
        inflection_ids = torch.tensor(
            [INFLECTIONS.index(example.inflection) if example.inflection else IGNORED_LABEL for example in examples]
        )
        batches = torch.randperm(len(examples)).split(settings.batch_size)
    optimizer = torch.optim.AdamW(encoder.parameters(), settings.learning_rate, fused=True)
    scheduler = get_linear_schedule_with_warmup(optimizer, int(WARMUP_FRACTION * len(batches)), len(batches))
    mining_interval = math.ceil(len(batches) / settings.mining_rounds)
    index = inventory.pretrained_vectors

    for step, batch in enumerate(batches):
        if settings.tune_senses and settings.hard_negative_count and step and step % mining_interval == 0:
            index = encoder.encode_tokens(inventory.token_ids)
        queries = encoder.train()(token_ids[batch], settings.batch_size)
        candidates = positives = sense_ids[batch]
        if settings.hard_negative_count:
            nearest_sense_ids = (queries.detach() @ index.T).topk(min(settings.mining_depth, len(index))).indices
            is_false_negative = find_false_negatives(inventory, nearest_sense_ids, positives, source_ids[batch])
            priorities = torch.rand(nearest_sense_ids.shape, device=encoder.device).masked_fill(is_false_negative, -1)
            negatives = nearest_sense_ids.gather(1, priorities.topk(settings.hard_negative_count).indices)
            candidates = torch.cat([positives, negatives.flatten()])

        if settings.tune_senses:
            documents = encoder(inventory.token_ids[candidates], settings.batch_size)
        else:
            documents = index[candidates]
        mask = find_false_negatives(inventory, candidates[None], positives, source_ids[batch]).fill_diagonal_(False)
        logits = (queries @ documents.T / settings.temperature).masked_fill(mask, -math.inf)
        loss = cross_entropy(logits, torch.arange(len(batch), device=encoder.device))
        if settings.head_loss_weight:
            part_of_speech_logits, inflection_logits = encoder.classify_queries(queries)
            head_loss = cross_entropy(part_of_speech_logits, inventory.part_of_speech_ids[positives])
            head_loss += cross_entropy(inflection_logits, inflection_ids[batch], reduction="sum") / len(batch)
            loss += settings.head_loss_weight * head_loss

        optimizer.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(encoder.parameters(), 1.0)
        optimizer.step()
        scheduler.step()
