"""Writes the model, its dictionary, and the list of offensive words that indexes use."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from multicue.indexing.model_writer import Row, write_rows
from multicue.methods.base import Rules
from multicue.storage.container import write_container, write_sidecar
from multicue.storage.vocabulary import NAME, OFFENSIVE, compute_words_id, write_vocabulary
from multicue.text.settings import TextSettings
from recipes.english import corpora
from recipes.english.definitions import list_definitions
from recipes.english.dictionary_writer import write_dictionary
from recipes.english.lexicon import Lexicon
from recipes.english.offensive import read_labels
from recipes.english.relations import list_relations
from recipes.english.slur_pairs import SlurPairs
from recipes.english.terms import Terms
from recipes.english.word_vectors import build_word_vector_table

MODEL_SIZE_BYTES = 74 << 20
ENTRY_COUNT = 30_500_000  # Approximate number of row entries that fit in MODEL_SIZE_BYTES.
CODEBOOK_EXPONENT = 1.0


def compute_row_budgets(terms: Terms) -> np.ndarray:
    """Return each row's relative size.

    The constants were tuned on the validation items. Names and phrases are rare as cues and have few associates.
    """
    is_name_or_phrase = terms.is_multiword | (terms.flags & NAME != 0)
    return (np.arange(len(terms)) + 4000.0) ** -1.2 * np.where(is_name_or_phrase, 0.6, 1)


def compute_row_lengths(terms: Terms) -> np.ndarray:
    return np.int64(ENTRY_COUNT * compute_row_budgets(terms) / compute_row_budgets(terms).sum())


class ModelFileWriter:
    def __init__(self, model_path: Path, lexicon: Lexicon, source_directory: Path, work_directory: Path) -> None:
        self.model_path, self.lexicon, self.terms, self.source_directory, self.work_directory = (
            model_path,
            lexicon,
            lexicon.terms,
            source_directory,
            work_directory,
        )
        self.slur_pairs = SlurPairs(self.terms, lexicon.senses)

    def write_model(self, rows: Sequence[Row], prior: np.ndarray, calibration: Sequence[float] = ()) -> None:
        terms, corpus_manifest = (
            self.terms,
            corpora.build_phrase_index(self.source_directory, self.work_directory, ()).manifest,
        )
        with write_container(self.model_path) as writer:
            write_vocabulary(
                writer, terms.words, terms.frequencies.tolist(), terms.flags.tolist(), terms.links, terms.keys
            )
            writer.manifest.update(
                {name: corpus_manifest[name] for name in ("corpus", "sources")},
                text=TextSettings()._asdict(),
                method={"name": "fused"},
                rules=Rules()._asdict(),
                calibration=calibration,
            )
            split_rows = (self.slur_pairs.split_row(cue_id, rows[cue_id]) for cue_id in reversed(range(len(rows))))
            write_rows(
                writer,
                split_rows,
                prior,
                MODEL_SIZE_BYTES,
                CODEBOOK_EXPONENT,
                compute_row_budgets(terms),
                floor_fraction=0,
            )

    def write_dictionary(self) -> None:
        terms, senses = self.terms, self.lexicon.all_senses
        vectors = build_word_vector_table(self.source_directory / "en_core_web_lg", terms.words)
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9)
        definitions = list_definitions(terms, senses)
        relations = list_relations(terms, senses, vectors, self.slur_pairs)
        with write_sidecar(self.model_path, "dictionary", compute_words_id(terms.words)) as writer:
            write_dictionary(writer, definitions, relations, self.slur_pairs.blocked_for_people, self.slur_pairs.people)

    def write_offensive_words(self) -> None:
        """Write offensive.txt for indexes: single words, including labelled ones outside the model's vocabulary."""
        labels = read_labels()
        offensive_words = {
            word for word, flags in zip(self.terms.words, self.terms.flags, strict=True) if flags & OFFENSIVE
        }
        offensive_words |= {key for key, word_id in self.terms.keys.items() if self.terms.flags[word_id] & OFFENSIVE}
        words = sorted(word for word in offensive_words | labels.slurs | labels.obscenities if word.isalpha())
        self.model_path.with_name("offensive.txt").write_text("\n".join(words) + "\n", encoding="utf-8")
