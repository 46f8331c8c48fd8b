"""Select the training examples for some settings, train a copy of the pretrained encoder, and evaluate it."""

import copy
import random
import time
from dataclasses import asdict
from typing import Any

import torch

from recipes.sense_encoder.dataset import Dataset, Query, Split, split_descriptions
from recipes.sense_encoder.encoder import Encoder
from recipes.sense_encoder.evaluation import DocumentIndex, Retriever, evaluate_heads, evaluate_retrieval
from recipes.sense_encoder.inventory import Inventory
from recipes.sense_encoder.training import Settings, train_encoder

CENTROID_DESCRIPTION_WEIGHT = 0.25  # A description's weight in a sense centroid. The definition has weight 1.
PART_OF_SPEECH_WEIGHT = 0.01


class ExperimentRunner:
    """Holds the inventory and the alignments that all experiments on one dataset and pretrained encoder share."""

    def __init__(self, dataset: Dataset, pretrained_encoder: Encoder) -> None:
        self.dataset, self.pretrained_encoder = dataset, pretrained_encoder
        self.inventory = Inventory(dataset, pretrained_encoder)
        self.aligned_sense_ids = self.inventory.align_dictionaries()
        self.word_descriptions = self.inventory.align_queries(dataset.word_descriptions, pretrained_encoder)
        self.dictionary_pairs = self.inventory.align_queries(dataset.glosses, pretrained_encoder) + [
            Query(dataset.senses[sense_id].definition, dataset.senses[sense_id].word, "definition", other_id)
            for sense_id, other_id in self.aligned_sense_ids.items()
        ]

    def run_experiment(self, settings: Settings) -> tuple[Encoder, dict[str, Any]]:
        """Return the trained encoder and its report."""
        torch.manual_seed(settings.seed)
        split = Split(self.word_descriptions, self.dataset.sense_descriptions, {})
        if settings.hold_out:
            split = split_descriptions(self.dataset._replace(word_descriptions=self.word_descriptions))
        descriptions = (
            split.word_descriptions[: settings.word_description_count]
            + split.sense_descriptions[: settings.sense_description_count]
        )
        rng = random.Random(settings.seed)
        examples = self.dictionary_pairs * settings.dictionary_repeats
        examples += [self._sample_positive(query, rng) for query in descriptions * settings.description_repeats]

        encoder, start_time = copy.deepcopy(self.pretrained_encoder), time.perf_counter()
        if examples:
            train_encoder(encoder, self.inventory, examples, settings)
        report = {
            "settings": asdict(settings),
            "description_count": len(descriptions),
            "dictionary_pair_count": len(self.dictionary_pairs),
            "training_seconds": round(time.perf_counter() - start_time),
        }
        for name, index in self._build_indexes(encoder, descriptions, settings).items():
            retriever = Retriever(encoder, self.inventory, index)
            report[name] = evaluate_retrieval(retriever, self.dataset.development, split.held_out)
        if settings.head_loss_weight and split.held_out:
            report["heads"] = evaluate_heads(encoder, self.inventory, split.held_out["by_headword"])
        return encoder, report

    def _sample_positive(self, query: Query, rng: random.Random) -> Query:
        """Replace `query.sense_id` by its aligned sense with probability 0.5, to avoid a bias toward one dictionary."""
        return query._replace(
            sense_id=rng.choice([query.sense_id, self.aligned_sense_ids.get(query.sense_id, query.sense_id)])
        )

    def _build_indexes(
        self, encoder: Encoder, descriptions: list[Query], settings: Settings
    ) -> dict[str, DocumentIndex]:
        """Return the index of definitions, and its variants that use the descriptions or the part-of-speech head."""
        sense_encoder = encoder if settings.tune_senses else self.pretrained_encoder
        vectors = sense_encoder.encode_tokens(self.inventory.token_ids)
        sense_ids = torch.arange(len(vectors), device=encoder.device)
        indexes = {"definitions": DocumentIndex(vectors, sense_ids)}
        if descriptions:
            description_vectors = sense_encoder.encode_texts([f"{query.word}: {query.text}" for query in descriptions])
            description_sense_ids = sense_ids[[query.sense_id for query in descriptions]]
            indexes["documents"] = DocumentIndex(
                torch.cat([vectors, description_vectors]), torch.cat([sense_ids, description_sense_ids])
            )
            centroids = vectors.index_add(
                0, description_sense_ids, description_vectors, alpha=CENTROID_DESCRIPTION_WEIGHT
            )
            indexes["centroids"] = DocumentIndex(torch.nn.functional.normalize(centroids), sense_ids)
        if settings.head_loss_weight:
            indexes["part_of_speech"] = DocumentIndex(vectors, sense_ids, PART_OF_SPEECH_WEIGHT)
        return indexes
