"""Builds the stored vectors: one per headword, and one per definition of the frequent polysemous words."""

from collections.abc import Callable, Sequence
from itertools import accumulate, chain

import numpy as np
import torch
from torch.nn.functional import embedding_bag, normalize

from multicue.storage.vocabulary import NAME, OFFENSIVE
from recipes.describing.glossary import Glossary
from recipes.describing.networks import WordEncoder
from recipes.describing.packing import EmbeddingTables
from recipes.english.definitions import list_definitions
from recipes.english.lexicon import Lexicon

MAX_SENSE_VECTORS = 190_000  # The encoder file's size budget determines this limit.
DEFINITIONS_WEIGHT = 0.25  # Weight of the definition embeddings in a word vector; 0 to 0.5 score about the same.
HUBNESS_SAMPLE_SIZE, HUBNESS_NEIGHBOR_COUNT = 6_000, 10


class SenseEmbeddings:
    """The fine-tuned embeddings of the dictionary's definitions. The first `stored_count` are written to the file."""

    def __init__(self, lexicon: Lexicon, encode_texts: Callable[[Sequence[str]], np.ndarray]) -> None:
        neutral_definitions, offensive_definitions, neologism_definitions = {}, {}, []
        for word_id, word_senses in enumerate(list_definitions(lexicon.terms, lexicon.senses)):
            is_offensive_word = lexicon.terms.flags[word_id] & OFFENSIVE
            neutral_definitions[word_id] = [
                definition.text for definition in word_senses if is_offensive_word or not definition.offensive
            ]
            offensive_definitions[word_id] = [
                definition.text for definition in word_senses if definition.offensive and not is_offensive_word
            ]
            # Model-labelled definitions define neologisms, which are rare in the pretraining data.
            neologism_definitions += [definition.text for definition in word_senses if definition.model_labelled]
        polysemous_definitions = (texts for texts in neutral_definitions.values() if len(texts) > 1)
        stored_texts = dict.fromkeys(
            chain(*offensive_definitions.values(), neologism_definitions, *polysemous_definitions)
        )
        self.stored_count = min(len(stored_texts), MAX_SENSE_VECTORS)
        self.texts = list(dict.fromkeys(chain(stored_texts, *neutral_definitions.values())))
        text_indices = {text: i for i, text in enumerate(self.texts)}
        self.neutral_sense_ids, self.offensive_sense_ids = (
            [[text_indices[text] for text in texts] for texts in definitions_by_word.values()]
            for definitions_by_word in (neutral_definitions, offensive_definitions)
        )
        self.vectors = encode_texts(self.texts)

    def average_definitions(self, word_ids: Sequence[int]) -> torch.Tensor:
        """Return the normalized mean of each word's definition embeddings, weighting the nth by 1/n."""
        word_senses = [self.neutral_sense_ids[word_id] for word_id in word_ids]
        offsets = torch.tensor(list(accumulate(map(len, word_senses[:-1]), initial=0)))
        weights = torch.tensor([1 / rank for group in word_senses for rank in range(1, len(group) + 1)])
        sense_ids, table = torch.tensor(list(chain(*word_senses))), torch.from_numpy(self.vectors).float()
        return normalize(embedding_bag(sense_ids, table, offsets, mode="sum", per_sample_weights=weights))


def build_vectors(glossary: Glossary, word_encoder: WordEncoder, senses: SenseEmbeddings) -> EmbeddingTables:
    headword_ids = glossary.headword_ids.tolist()
    neutral_mean = senses.average_definitions(headword_ids)
    table = normalize(word_encoder.encode_headwords(glossary) + DEFINITIONS_WEIGHT * neutral_mean)
    # A headword whose only features are flags gets a zero vector.
    table[~(glossary.has_definition | torch.from_numpy(glossary.uses_surface_form))] = 0
    offensive_pairs = [
        (headword_index, sense_id)
        for headword_index, word_id in enumerate(headword_ids)
        for sense_id in senses.offensive_sense_ids[word_id]
    ]
    for headword_index, sense_id in offensive_pairs:
        table[headword_index] = _remove_offensive_component(
            table[headword_index], torch.from_numpy(senses.vectors[sense_id]).float(), neutral_mean[headword_index]
        )
    stored_slice = slice(senses.stored_count)
    sense_ids = [
        [sense_id for sense_id in senses.neutral_sense_ids[word_id] if sense_id < stored_slice.stop]
        for word_id in headword_ids
    ]
    return EmbeddingTables(
        table.numpy(),
        glossary.headword_indices,
        senses.texts[stored_slice],
        senses.vectors[stored_slice],
        sense_ids,
        offensive_pairs,
    )


def _remove_offensive_component(
    vector: torch.Tensor, offensive_vector: torch.Tensor, neutral_mean: torch.Tensor
) -> torch.Tensor:
    """Subtract from `vector` its projection on the component of `offensive_vector` orthogonal to `neutral_mean`.

    Pretrained models encode a word's offensive senses even when those are excluded from its definitions.
    """
    direction = normalize(offensive_vector - offensive_vector @ neutral_mean * neutral_mean, dim=0)
    return normalize(vector - (vector @ direction).clamp(min=0) * direction, dim=0)


def compute_prior_features(
    glossary: Glossary, vectors: EmbeddingTables, rows_prior: np.ndarray
) -> dict[str, np.ndarray]:
    """Return the features of which a word's prior is a linear combination, indexed by word id."""
    terms, headword_indices = glossary.terms, glossary.headword_indices
    word_ids = np.arange(len(terms))
    log_rank = np.log(word_ids + 500.0)
    sample = torch.from_numpy(vectors.senses[:: len(vectors.senses) // HUBNESS_SAMPLE_SIZE + 1]).bfloat16()
    top_cosines = [
        (batch.bfloat16() @ sample.T).topk(HUBNESS_NEIGHBOR_COUNT).values
        for batch in torch.from_numpy(vectors.words).split(2048)
    ]
    return {
        "log rank": log_rank,
        "log rank past 5,000": (log_rank - np.log(5_000)).clip(0),
        "row prior": rows_prior,
        "hubness": torch.cat(top_cosines).float().mean(dim=1).numpy()[headword_indices],
        "sense count": np.log1p(list(map(len, vectors.sense_ids)))[headword_indices],
        "undefined": ~glossary.has_definition.numpy()[headword_indices],
        "inflected": terms.lemmas != word_ids,
        "shared vector": glossary.headword_ids[headword_indices] != word_ids,
        "name": terms.flags & NAME != 0,
        "multiword": terms.is_multiword,
        "idiom": np.isin(word_ids, glossary.idiom_ids),
    }
