"""The headwords, with fixed pretrained features of their spellings and senses."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import compress
from pathlib import Path

import numpy as np
import torch
from torch.nn.functional import embedding_bag, normalize

from multicue.storage.vocabulary import NAME, PARTS_OF_SPEECH
from recipes.english.encoder import encode_sentences
from recipes.english.lexicon import Lexicon
from recipes.english.offensive import read_labels
from recipes.english.slur_pairs import filter_offensive_senses
from recipes.english.vectors import ENCODER, LARGE_ENCODER
from recipes.english.word_vectors import build_word_vector_table

MAX_SENSES = 12
MIN_SENSE_WEIGHT = 0.15
FLAG_SCALE = 0.1  # Scale of the binary features, relative to unit vectors.


class Glossary:
    """The headwords, which are the words that have a vector. An inflection with no senses uses its lemma's vector.

    `descriptions` are (term, informal description) pairs, which are added as senses of weight 1.
    """

    def __init__(
        self, lexicon: Lexicon, descriptions: Iterable[tuple[str, str]], source_directory: Path, work_directory: Path
    ) -> None:
        self.terms = terms = lexicon.terms
        senses = _select_senses(lexicon)
        for term, text in descriptions:
            senses[terms.get_id(term)].append((1.0, text))
        self.idiom_ids = [
            terms.get_id(term) for sense in lexicon.senses if sense.source == "idioms" for term in sense.term_weights
        ]
        self.headword_ids = np.array(
            [word_id for word_id in range(len(terms)) if word_id in senses or terms.lemmas[word_id] == word_id]
        )
        headword_indices = np.full(len(terms), -1)
        headword_indices[self.headword_ids] = np.arange(len(self.headword_ids))
        self.headword_indices = np.where(headword_indices < 0, headword_indices[terms.lemmas], headword_indices)
        self.log_rank = torch.from_numpy(np.log(self.headword_ids + 500.0)).float()

        self.texts = sorted({text for word_senses in senses.values() for _, text in word_senses})
        self.text_indices = {text: i for i, text in enumerate(self.texts)}
        self.embeddings = _center_vectors(encode_sentences(self.texts, ENCODER, work_directory))
        # Each row holds a headword's indices into `texts` and their weights, padded with a weight of 0.
        shape = len(self.headword_ids), max(map(len, senses.values()))
        sense_ids, weights = np.zeros(shape, np.int64), np.zeros(shape, np.float32)
        for headword_index, word_id in enumerate(self.headword_ids):
            for i, (weight, text) in enumerate(senses.get(word_id, ())):
                sense_ids[headword_index, i], weights[headword_index, i] = self.text_indices[text], weight
        self.sense_ids, self.sense_weights = torch.from_numpy(sense_ids), torch.from_numpy(weights)
        self.has_definition = self.sense_weights[:, 0] > 0
        self.mean_embeddings = self._average_embeddings(self.sense_ids, self.sense_weights)
        self.surface_features = self._build_surface_features(source_directory, work_directory)

    def __len__(self) -> int:
        return len(self.headword_ids)

    def compute_leave_one_out_means(self, indices: torch.Tensor, excluded_ids: torch.Tensor) -> torch.Tensor:
        """Return each headword's mean embedding without its text in `excluded_ids`, to simulate an unseen query."""
        sense_ids = self.sense_ids[indices]
        return self._average_embeddings(sense_ids, self.sense_weights[indices] * (sense_ids != excluded_ids[:, None]))

    def _average_embeddings(self, sense_ids: torch.Tensor, weights: torch.Tensor) -> torch.Tensor:
        return normalize(embedding_bag(sense_ids, self.embeddings, mode="sum", per_sample_weights=weights.bfloat16()))

    def _build_surface_features(self, source_directory: Path, work_directory: Path) -> torch.Tensor:
        """Return the pretrained embeddings of each headword's spelling, concatenated with its flags.

        The embeddings are zero for multiword terms, which must not match on a shared word, and for slurs, whose
        offensive use pretrained models encode. Both are represented by their senses only.
        """
        terms = self.terms
        slur_ids = {terms.get_id(term) for group in read_labels().groups for term in group.words}
        is_slur = np.isin(self.headword_ids, list(slur_ids)) | np.isin(terms.lemmas[self.headword_ids], list(slur_ids))
        self.uses_surface_form = ~terms.is_multiword[self.headword_ids] & ~is_slur
        words = [terms.words[word_id] for word_id in compress(self.headword_ids, self.uses_surface_form)]
        feature_blocks = [
            _center_vectors(encode_sentences(words, name, work_directory)) for name in (ENCODER, LARGE_ENCODER)
        ]
        feature_blocks.append(_center_vectors(build_word_vector_table(source_directory / "en_core_web_lg", words)))
        spellings = torch.zeros(len(self), sum(view.shape[1] for view in feature_blocks), dtype=torch.bfloat16)
        spellings[self.uses_surface_form] = torch.cat(feature_blocks, dim=1)
        flags = [terms.flags[self.headword_ids] & flag != 0 for flag in (*PARTS_OF_SPEECH.values(), NAME)]
        flags += [terms.lemmas[self.headword_ids] != self.headword_ids, terms.is_multiword[self.headword_ids]]
        return torch.cat([spellings, FLAG_SCALE * torch.from_numpy(np.column_stack(flags)).bfloat16()], dim=1)


def _select_senses(lexicon: Lexicon) -> defaultdict[int, list[tuple[float, str]]]:
    """Map each word id to its (weight, definition) pairs, best first. Only offensive words keep offensive senses."""
    senses_by_word = defaultdict(list)
    for sense in filter_offensive_senses(lexicon.terms, lexicon.senses):
        for term, weight in sense.term_weights.items():
            if (word_id := lexicon.terms.get_id(term)) >= 0 and weight >= MIN_SENSE_WEIGHT:
                senses_by_word[word_id].append((not sense.is_obsolete, weight, sense.text))
    selected_senses = defaultdict(list)
    for word_id, word_senses in senses_by_word.items():
        has_current_sense = max(word_senses)[0]  # Obsolete senses are kept only if a word has no current sense.
        selected_senses[word_id] = [
            sense[1:] for sense in sorted(word_senses, reverse=True)[:MAX_SENSES] if sense[0] == has_current_sense
        ]
    return selected_senses


def _center_vectors(vectors: np.ndarray) -> torch.Tensor:
    """Mean-center and L2-normalize `vectors`. Zero rows stay zero."""
    unit_vectors = normalize(torch.from_numpy(vectors).float())
    is_nonzero = unit_vectors.any(dim=1, keepdim=True)
    unit_vectors -= unit_vectors.sum(dim=0) / is_nonzero.sum()
    return (normalize(unit_vectors, out=unit_vectors) * is_nonzero).bfloat16()
