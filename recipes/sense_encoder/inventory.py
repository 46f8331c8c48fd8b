"""The senses as tensors, and the alignment of texts with senses."""

from collections import defaultdict
from collections.abc import Sequence

import torch
from torch import Tensor

from recipes.sense_encoder.dataset import PARTS_OF_SPEECH, Dataset, Query
from recipes.sense_encoder.encoder import Encoder


class Inventory:
    """The dataset's senses. `encoder` must be the pretrained model: its vectors determine every alignment."""

    def __init__(self, dataset: Dataset, encoder: Encoder) -> None:
        self.senses = dataset.senses
        self.word_to_id = {word: word_id for word_id, word in enumerate(dataset.zipf_frequencies)}
        # The lemmas of a WordNet synset have one definition, and so one definition id.
        self.definition_to_id = {sense.definition: sense_id for sense_id, sense in enumerate(self.senses)}
        self.word_to_sense_ids = defaultdict(list)
        for sense_id, sense in enumerate(self.senses):
            self.word_to_sense_ids[sense.word].append(sense_id)
        with encoder.device:
            self.zipf_frequencies = torch.tensor(list(dataset.zipf_frequencies.values()))
            self.word_ids = torch.tensor([self.word_to_id[sense.word] for sense in self.senses])
            self.definition_ids = torch.tensor([self.definition_to_id[sense.definition] for sense in self.senses])
            self.part_of_speech_ids = torch.tensor(
                [PARTS_OF_SPEECH.index(sense.part_of_speech) for sense in self.senses]
            )
        self.token_ids = encoder.tokenize_texts([sense.document for sense in self.senses])
        self.pretrained_vectors = encoder.encode_tokens(self.token_ids)

    def align_queries(self, queries: Sequence[Query], encoder: Encoder) -> list[Query]:
        """Label each query with the nearest sense of its word and part of speech. Drop queries with no such sense."""
        vectors = encoder.encode_texts([f"{query.word}: {query.text}" for query in queries])
        candidates = [self._get_sense_ids(query.word, query.part_of_speech) for query in queries]
        nearest_sense_ids = self._find_nearest_senses(vectors, candidates)
        return [queries[index]._replace(sense_id=sense_id) for index, sense_id in nearest_sense_ids.items()]

    def align_dictionaries(self) -> dict[int, int]:
        """Map a sense id to that of its mutual nearest neighbour among the word's senses in another dictionary."""
        candidates = [self._get_sense_ids(sense.word, sense.part_of_speech, sense.source) for sense in self.senses]
        nearest_sense_ids = self._find_nearest_senses(self.pretrained_vectors, candidates)
        return {
            sense_id: other_id
            for sense_id, other_id in nearest_sense_ids.items()
            if nearest_sense_ids[other_id] == sense_id
        }

    def _get_sense_ids(self, word: str, part_of_speech: str | None, excluded_source: str = "") -> list[int]:
        return [
            sense_id
            for sense_id in self.word_to_sense_ids.get(word, ())
            if part_of_speech in (None, self.senses[sense_id].part_of_speech)
            and self.senses[sense_id].source != excluded_source
        ]

    def _find_nearest_senses(self, vectors: Tensor, candidates: list[list[int]]) -> dict[int, int]:
        """Map each index of `vectors` that has candidates to the candidate sense id with the highest cosine."""
        query_vectors, sense_vectors = vectors.cpu().numpy(), self.pretrained_vectors.cpu().numpy()
        return {
            index: sense_ids[(sense_vectors[sense_ids] @ query_vectors[index]).argmax()]
            for index, sense_ids in enumerate(candidates)
            if sense_ids
        }
