"""The pipeline from the lexicon to the `.encoder` file. Slow stages are cached in the work directory."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
import torch

import multicue
from multicue.dense._encoder import Encoder
from multicue.dense.retriever import DenseRetriever
from multicue.storage.container import Container, write_container, write_sidecar
from multicue.storage.vocabulary import compute_words_id
from recipes.describing import examples, reranking, tuning
from recipes.describing.glossary import Glossary
from recipes.describing.networks import QueryEncoder, WordEncoder, apply_random_rotation
from recipes.describing.packing import EmbeddingTables, RerankerWeights, write_reranker, write_vectors
from recipes.describing.vectors import SenseEmbeddings, build_vectors, compute_prior_features
from recipes.english.cache import load_or_compute, log_progress
from recipes.english.lexicon import Lexicon
from recipes.english.vectors import ENCODER

# Each fine-tuning round is (definition count, negation count, repetitions of each description).
ROUNDS = ((110_000, 3_000, 0), (60_000, 3_000, 5))
# The number of texts that initialize the projection. Activation quantization is calibrated on SAMPLE_SIZE / 10 texts.
SAMPLE_SIZE = 6_000
# Fraction of the reranker's loss given to human descriptions, which are fewer and vaguer than model-labelled ones.
HUMAN_LOSS_FRACTION = 0.4


def fine_tune_encoders(
    lexicon: Lexicon, glossary: Glossary, descriptions: Sequence[tuple[str, str]], work_directory: Path
) -> tuple[QueryEncoder, WordEncoder]:
    torch.manual_seed(0)
    rng = np.random.default_rng(0)
    definitions = list(examples.generate_definitions(glossary, {text for _, text in descriptions}))
    negations = list(examples.generate_negations(glossary, lexicon.senses))
    query_encoder, word_encoder = QueryEncoder(ENCODER), WordEncoder(glossary)
    sample_indices = torch.randperm(len(glossary.texts))[:SAMPLE_SIZE]
    query_encoder.initialize_projection(
        [glossary.texts[i] for i in sample_indices],
        word_encoder.project_senses(glossary.embeddings[sample_indices]).detach(),
    )
    for round_number, (definition_count, negation_count, repeat_count) in enumerate(ROUNDS, 1):
        round_examples = tuning.sample_examples(definitions, definition_count, rng)
        round_examples += tuning.sample_examples(negations, negation_count, rng)
        round_examples += examples.generate_descriptions(glossary, descriptions, repeat_count)
        report_progress = partial(log_progress, f"encoder, round {round_number} (step, steps, loss):")
        tuning.train_encoders(
            query_encoder,
            word_encoder,
            glossary,
            round_examples,
            work_directory / f"encoder-checkpoint-{round_number}.pt",
            report_progress,
        )
    apply_random_rotation(query_encoder, word_encoder)
    return query_encoder, word_encoder


class EncoderFile:
    """The encoder sidecar of `model_path`, rewritten after each fitting stage."""

    def __init__(self, model_path: Path, glossary: Glossary, query_encoder: QueryEncoder) -> None:
        self.model_path, self.terms, self.query_encoder = model_path, glossary.terms, query_encoder
        self.sample = glossary.texts[:: 10 * len(glossary.texts) // SAMPLE_SIZE + 1]

    def encode_texts(self, texts: Sequence[str], work_directory: Path) -> np.ndarray:
        """Encode `texts` with the compiled encoder, which is three times as fast as PyTorch."""
        with write_container(work_directory / "network-only.encoder") as writer:
            self.query_encoder.write_weights(writer, self.sample)
        encoder = Encoder(Container(work_directory / "network-only.encoder"))
        return np.fromiter(map(encoder, texts), (np.float16, encoder.dimensions), len(texts))

    def write_arrays(
        self, vectors: EmbeddingTables, reranker_weights: RerankerWeights
    ) -> tuple[multicue.Model, DenseRetriever]:
        with write_sidecar(self.model_path, "encoder", compute_words_id(self.terms.words)) as writer:
            self.query_encoder.write_weights(writer, self.sample)
            write_vectors(writer, vectors)
            write_reranker(writer, reranker_weights)
        model = multicue.Model(self.model_path)
        return model, DenseRetriever(model.resources.container.open_sidecar("encoder"), model.resources.vocabulary)


def build_encoder(lexicon: Lexicon, source_directory: Path, work_directory: Path, model_path: Path) -> None:
    """Write the encoder sidecar of `model_path`, whose rows must be final."""
    descriptions, held_out_pairs = examples.load_descriptions(lexicon.terms)
    glossary = Glossary(lexicon, descriptions, source_directory, work_directory)
    query_encoder, word_encoder = fine_tune_encoders(lexicon, glossary, descriptions, work_directory)
    encoder_file = EncoderFile(model_path, glossary, query_encoder)
    senses = load_or_compute(
        work_directory,
        "sense-embeddings",
        lambda: SenseEmbeddings(lexicon, partial(encoder_file.encode_texts, work_directory=work_directory)),
    )
    rows_prior = np.asarray(multicue.Model(model_path).searcher().rows.prior)

    vectors = build_vectors(glossary, word_encoder, senses)
    groups = {"human": examples.read_pairs(source_directory / "descriptions-dev.tsv"), "model-labelled": held_out_pairs}
    human_weight = HUMAN_LOSS_FRACTION / (1 - HUMAN_LOSS_FRACTION) * len(held_out_pairs) / len(groups["human"])
    queries = [
        reranking.LabeledQuery(*pair, name, human_weight if name == "human" else 1)
        for name in groups
        for pair in groups[name]
    ]
    weights, calibration = reranking.fit_reranker(
        partial(encoder_file.write_arrays, vectors), queries, compute_prior_features(glossary, vectors, rows_prior)
    )

    # The reranker is fitted, so the held-out descriptions can now contribute to the word vectors.
    del glossary
    glossary = Glossary(lexicon, descriptions + held_out_pairs, source_directory, work_directory)
    vectors = build_vectors(glossary, word_encoder, senses)
    encoder_file.write_arrays(
        vectors,
        reranking.build_reranker_weights(weights, compute_prior_features(glossary, vectors, rows_prior), calibration),
    )
    log_progress("wrote the encoder")
