"""A reference BERT with small random weights, and a writer of a matching encoder sidecar."""

import math
import shutil
import string

import numpy as np

import multicue
from multicue.dense._reranker import FEATURES
from multicue.storage.container import write_sidecar
from recipes.describing.packing import EmbeddingTables, RerankerWeights, write_encoder, write_reranker, write_vectors
from tests.helpers.samples import TOPICS

HIDDEN_SIZE, FFN_SIZE, HEAD_COUNT, LAYER_COUNT, DIMENSIONS = 64, 192, 2, 2, 128
LETTERS = string.ascii_lowercase + string.digits
TOKENS = [
    "[UNK]",
    "[CLS]",
    "[SEP]",
    ",",
    "'",
    "#",
    "the",
    "of",
    "dark",
    "cup",
    "water",
    "fish",
    "##ing",
    "##in",
    "cafe",
]
TOKENS += [*LETTERS, *(f"##{letter}" for letter in LETTERS)]
RERANKER_WEIGHTS = dict(zip(FEATURES, (0.3, 0.2, 0.5, 0.05, 0.1, 0.1, 0.4, 0.8, 30, 10, -1, -0.5, -0.25), strict=True))
DEFINITIONS = {"bank": ["the shore of water", "a place of money"], "mocha": ["a cup of dark coffee"]}
ZERO_VECTOR_WORD = "savings"
SLUR, SLUR_DEFINITION = "feather", "99 rude, 77 words"


def _generate_weights():
    rng = np.random.default_rng(0)
    weights = {
        f"embeddings.{name}_embeddings.weight": rng.normal(size=(row_count, HIDDEN_SIZE)) * scale
        for name, row_count, scale in (("word", len(TOKENS), 1), ("position", 64, 0.3), ("token_type", 2, 0.1))
    }
    linear_shapes, layer_norm_names = {"projection": (DIMENSIONS, HIDDEN_SIZE)}, ["embeddings"]
    for layer in (f"encoder.layer.{i}" for i in range(LAYER_COUNT)):
        square_layers = ("self.query", "self.key", "self.value", "output.dense")
        linear_shapes |= {f"{layer}.attention.{name}": (HIDDEN_SIZE, HIDDEN_SIZE) for name in square_layers}
        linear_shapes |= {
            f"{layer}.intermediate.dense": (FFN_SIZE, HIDDEN_SIZE),
            f"{layer}.output.dense": (HIDDEN_SIZE, FFN_SIZE),
        }
        layer_norm_names += [f"{layer}.attention.output", f"{layer}.output"]
    for name, shape in linear_shapes.items():
        weights[f"{name}.weight"] = rng.normal(size=shape) / shape[1] ** 0.5
        weights[f"{name}.bias"] = rng.normal(size=shape[0]) / 10
    for name in layer_norm_names:
        weights[f"{name}.LayerNorm.weight"] = rng.uniform(0.7, 1.3, HIDDEN_SIZE)
        weights[f"{name}.LayerNorm.bias"] = rng.normal(size=HIDDEN_SIZE) / 10
    return weights, {name: rng.uniform(2, 4, shape[1]) for name, shape in linear_shapes.items()}


WEIGHTS, ACTIVATION_MAXIMA = _generate_weights()


def _apply_linear(name, x):
    return x @ WEIGHTS[f"{name}.weight"].T + WEIGHTS[f"{name}.bias"]


def _apply_layer_norm(name, x):
    standardized_x = (x - x.mean(axis=1, keepdims=True)) / x.std(axis=1, keepdims=True)
    return standardized_x * WEIGHTS[f"{name}.LayerNorm.weight"] + WEIGHTS[f"{name}.LayerNorm.bias"]


def _compute_hidden_states(tokens):
    x = WEIGHTS["embeddings.word_embeddings.weight"][[TOKENS.index(token) for token in ("[CLS]", *tokens, "[SEP]")]]
    x = x + WEIGHTS["embeddings.position_embeddings.weight"][: len(x)]
    x = _apply_layer_norm("embeddings", x + WEIGHTS["embeddings.token_type_embeddings.weight"][0])
    for layer in (f"encoder.layer.{i}" for i in range(LAYER_COUNT)):
        projections = (_apply_linear(f"{layer}.attention.self.{name}", x) for name in ("query", "key", "value"))
        heads = []
        for query, key, value in zip(
            *(np.split(projection, HEAD_COUNT, axis=1) for projection in projections), strict=True
        ):
            attention = np.exp(query @ key.T / math.sqrt(HIDDEN_SIZE / HEAD_COUNT))
            heads.append(attention / attention.sum(axis=1, keepdims=True) @ value)
        x = _apply_layer_norm(
            f"{layer}.attention.output", x + _apply_linear(f"{layer}.attention.output.dense", np.hstack(heads))
        )
        activations = _apply_linear(f"{layer}.intermediate.dense", x)
        gelu = activations * (1 + np.vectorize(math.erf)(activations / math.sqrt(2))) / 2
        x = _apply_layer_norm(f"{layer}.output", x + _apply_linear(f"{layer}.output.dense", gelu))
    return x


def encode_tokens(*windows):
    """Return the embedding of `windows`, each a list of tokens."""
    vector = _apply_linear("projection", np.vstack(list(map(_compute_hidden_states, windows))).mean(axis=0))
    return vector / np.linalg.norm(vector)


def tokenize_text(text):
    """Return the WordPiece tokens of `text`, which must be lower-case and space-separated."""
    tokens = []
    for word in text.replace(",", " ,").split():
        prefix = ""
        while word:
            size = max(size for size in range(1, len(word) + 1) if prefix + word[:size] in TOKENS)
            tokens.append(prefix + word[:size])
            word, prefix = word[size:], "##"
    return tokens


def add_random_encoder(model, directory):
    """Copy `model` into `directory` with an encoder sidecar. Return the copy, its word vectors and its priors."""
    path = shutil.copy(model.path, directory / "tiny.model")
    rng, words = np.random.default_rng(1), model.words()
    lemma_ids = [model.resources.vocabulary.get_lemma_id(word_id) for word_id in range(len(words))]
    headword_ids, vector_ids = np.unique(lemma_ids, return_inverse=True)
    headword_vectors = rng.normal(size=(len(headword_ids), DIMENSIONS))
    headword_vectors /= np.linalg.norm(headword_vectors, axis=1, keepdims=True)
    headword_vectors[vector_ids[words.index(ZERO_VECTOR_WORD)]] = 0
    texts = [*(text for definitions in DEFINITIONS.values() for text in definitions), SLUR_DEFINITION]
    sense_ids = [
        [texts.index(text) for text in DEFINITIONS.get(words[headword_id], ())] for headword_id in headword_ids
    ]
    sense_vectors = np.array([encode_tokens(tokenize_text(text)) for text in texts])
    offensive_senses = [(vector_ids[words.index(SLUR)], len(texts) - 1)]
    priors = np.float16(-np.log(np.arange(len(words)) + 10) + (np.isin(words, list(TOPICS))))
    with write_sidecar(path, "encoder", model.manifest["vocabulary"]["id"]) as writer:
        write_encoder(writer, TOKENS, WEIGHTS, ACTIVATION_MAXIMA, HEAD_COUNT)
        write_vectors(
            writer, EmbeddingTables(headword_vectors, vector_ids, texts, sense_vectors, sense_ids, offensive_senses)
        )
        write_reranker(writer, RerankerWeights(RERANKER_WEIGHTS, priors, (0.9, 2, 1, -3)))
    return multicue.load(path), headword_vectors[vector_ids], priors
