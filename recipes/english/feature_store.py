"""Computes and caches the inputs of the ranker's features."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from recipes.english import channels, corpora, items
from recipes.english.cache import load_or_compute
from recipes.english.channels import FeatureChannel
from recipes.english.cue_embeddings import CueEmbeddingNetwork
from recipes.english.features import Features
from recipes.english.lexicon import Lexicon
from recipes.english.senses import Sense
from recipes.english.slur_pairs import filter_offensive_senses
from recipes.english.vectors import VectorBuilder


class FeatureStore:
    """Provides two feature sets. `training_features` excludes the definitions that training items are drawn from."""

    def __init__(self, lexicon: Lexicon, source_directory: Path, work_directory: Path) -> None:
        self.lexicon, self.terms, self.source_directory, self.work_directory = (
            lexicon,
            lexicon.terms,
            source_directory,
            work_directory,
        )
        self.senses = list(filter_offensive_senses(self.terms, lexicon.senses))
        # A held-out definition's text is excluded. Its links and sense count are kept: their absence would leak the
        # label.
        self.all_senses = [*self.senses, *(sense for _, sense in lexicon.held_out)]
        self.training_holdouts = items.hold_out_senses(
            self.terms, self.senses, items.TRAINING_HOLDOUTS, dict(lexicon.held_out)
        )
        excluded_ids = {
            id(sense) for held_out_senses in self.training_holdouts.values() for _, sense in held_out_senses
        }
        self.training_senses = [sense for sense in self.senses if id(sense) not in excluded_ids]

    @cached_property
    def channels(self) -> dict[str, FeatureChannel]:
        """The channels that do not depend on definition text, by name."""

        def compute_count_channels() -> list[FeatureChannel]:
            indexes = corpora.build_group_indexes(self.source_directory, self.work_directory)
            return list(
                channels.build_corpus_channels(
                    self.terms, indexes, corpora.build_phrase_index(self.source_directory, self.work_directory, ())
                )
            )

        def compute_link_channels() -> list[FeatureChannel]:
            return list(channels.build_link_channels(self.terms, self.all_senses, self.lexicon.facts))

        all_channels = load_or_compute(self.work_directory, "counts", compute_count_channels) + load_or_compute(
            self.work_directory, "links", compute_link_channels
        )
        return {channel.name: channel for channel in all_channels}

    @cached_property
    def features(self) -> Features:
        return self._build_features("model", self.senses)

    @cached_property
    def training_features(self) -> Features:
        return self._build_features("training", self.training_senses)

    @cached_property
    def vector_builder(self) -> VectorBuilder:
        return VectorBuilder(
            self.terms,
            self.training_senses,
            self.channels["phrases window"],
            self.source_directory,
            self.work_directory,
        )

    @cached_property
    def cue_network(self) -> CueEmbeddingNetwork:
        return load_or_compute(
            self.work_directory, "clues", lambda: self.vector_builder.train_cue_embeddings(self.training_senses)
        )

    def build_definition_channels(self, stage_name: str, senses: Sequence[Sense]) -> list[FeatureChannel]:
        def compute_channels() -> list[FeatureChannel]:
            dictionary_corpus = corpora.build_dictionary_index(
                self.work_directory / f"{stage_name}-definitions.index", senses, self.lexicon.examples
            )
            related_word_matrix = self.channels["synonym"].matrix.maximum(self.channels["derived"].matrix)
            return [
                *channels.build_definition_channels(self.terms, senses, related_word_matrix),
                *channels.build_count_channels(
                    "dictionaries", self.terms, [dictionary_corpus], ("window", "paragraph")
                ),
            ]

        return load_or_compute(self.work_directory, f"{stage_name}-definitions", compute_channels)

    def _build_features(self, stage_name: str, senses: Sequence[Sense]) -> Features:
        vectors = load_or_compute(
            self.work_directory,
            f"{stage_name}-vectors",
            lambda: self.vector_builder.build_vectors(senses, self.cue_network),
        )
        all_channels = [*self.channels.values(), *self.build_definition_channels(stage_name, senses)]
        return Features(self.terms, all_channels, vectors, self.all_senses)
