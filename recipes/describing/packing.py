"""Quantizes an encoder and its vectors, and writes them in the layout that `multicue.dense` maps."""

from collections.abc import Mapping, Sequence
from itertools import accumulate, chain
from typing import Any, NamedTuple

import numpy as np
from marisa_trie import Trie
from numpy.typing import NDArray

from multicue.dense._embedding_index import compute_definition_checksum
from multicue.dense._encoder import PANEL_ROWS, WEIGHT_ZERO_POINT, WINDOW_SIZE
from multicue.dense.packing import pack_2bit_codes, pack_panels, quantize_uniform, write_4bit_vectors
from multicue.storage.container import ContainerWriter

MAX_EMBEDDING_CODE = 23  # Lower than the int8 maximum, so that the embeddings compress better.

Matrix = NDArray[Any]
Arrays = Mapping[str, Matrix]


class EmbeddingTables(NamedTuple):
    """Unit vectors of words and of definitions."""

    words: Matrix
    vector_ids: Matrix  # Maps a word id to a row of `words`.
    definitions: Sequence[str]
    senses: Matrix  # Has one row for each entry of `definitions`.
    sense_ids: Sequence[Sequence[int]]  # Maps a row of `words` to rows of `senses`.
    offensive_pairs: Sequence[tuple[int, int]]  # Each is (row of `words`, row of its offensive sense in `senses`).


class RerankerWeights(NamedTuple):
    weights: Mapping[str, float]
    priors: Matrix
    calibration: Sequence[float]


def _pack_floats(*arrays: Matrix) -> bytes:
    return np.concatenate(arrays, axis=None).astype(np.float32).tobytes()


def _quantize_symmetric(matrix: Matrix, max_code: int) -> tuple[Matrix, Matrix]:
    scales = np.abs(matrix).max(axis=1).clip(1e-9) / max_code
    return np.rint(matrix / scales[:, None]).astype(np.int8), scales


def write_encoder(
    writer: ContainerWriter, tokens: Sequence[str], weights: Arrays, activation_maxima: Arrays, head_count: int
) -> None:
    """Write a quantized BERT.

    `weights` uses Hugging Face's parameter names, plus `projection`. `activation_maxima` has the maximum absolute value
    of each input of each linear layer.
    """

    def add_norm(name: str, source: str) -> None:
        writer.add(name, _pack_floats(weights[f"{source}.LayerNorm.weight"], weights[f"{source}.LayerNorm.bias"]))

    def add_linear(name: str, factors: Mapping[str, float]) -> None:
        matrix, biases = (
            np.concatenate([weights[f"{source}.{part}"] * factor for source, factor in factors.items()])
            for part in ("weight", "bias")
        )
        # Balance each input's range between activations and weights (Xiao et al., SmoothQuant, 2023).
        smoothing_factors = np.sqrt(np.abs(matrix).max(axis=0) / activation_maxima[next(iter(factors))].clip(1e-3))
        codes, scales = _quantize_symmetric(matrix / smoothing_factors, WEIGHT_ZERO_POINT - 1)
        writer.add(name, pack_panels(codes + WEIGHT_ZERO_POINT).tobytes())
        writer.add(f"{name}.floats", _pack_floats(smoothing_factors, scales, biases))

    trie = Trie(token for token in tokens if not token.startswith("[unused"))
    token_ids = {token: i for i, token in enumerate(tokens)}
    embeddings = weights["embeddings.word_embeddings.weight"][
        [token_ids[trie.restore_key(i)] for i in range(len(trie))]
    ]
    codes, scales = _quantize_symmetric(embeddings, MAX_EMBEDDING_CODE)
    writer.add("pieces", trie.tobytes())
    writer.add("embeddings", codes.tobytes())
    writer.add("embedding_steps", _pack_floats(scales))
    positions = weights["embeddings.position_embeddings.weight"][:WINDOW_SIZE]
    writer.add("positions", _pack_floats(positions + weights["embeddings.token_type_embeddings.weight"][0]))
    add_norm("after_embedding", "embeddings")

    hidden_size = embeddings.shape[1]
    layer_count = sum(name.endswith("intermediate.dense.weight") for name in weights)
    for i in range(layer_count):
        layer = f"encoder.layer.{i}"
        factors = {"query": (hidden_size / head_count) ** -0.5, "key": 1, "value": 1}
        add_linear(f"{i}.attend", {f"{layer}.attention.self.{part}": factor for part, factor in factors.items()})
        add_linear(f"{i}.gather", {f"{layer}.attention.output.dense": 1})
        add_linear(f"{i}.widen", {f"{layer}.intermediate.dense": 1})
        add_linear(f"{i}.narrow", {f"{layer}.output.dense": 1})
        add_norm(f"{i}.after_attention", f"{layer}.attention.output")
        add_norm(f"{i}.after_widening", f"{layer}.output")
    add_linear("projection", {"projection": 1})
    writer.manifest["encoder"] = {
        "size": hidden_size,
        "wide_size": len(weights["encoder.layer.0.intermediate.dense.bias"]),
        "heads": head_count,
        "layers": layer_count,
        "dimensions": len(weights["projection.bias"]),
    }


def write_vectors(writer: ContainerWriter, vectors: EmbeddingTables) -> None:
    def add_ids(name: str, ids: object) -> None:
        writer.add(name, np.array(ids, np.uint32).tobytes())

    padding_count = -len(vectors.words) % PANEL_ROWS
    write_4bit_vectors(writer, vectors.words)
    add_ids("vector_of", vectors.vector_ids)

    checksums = np.array([compute_definition_checksum(text) for text in vectors.definitions])
    order = np.argsort(checksums, kind="stable")
    sorted_positions = np.argsort(order)
    codes, scales = quantize_uniform(vectors.senses, 2)
    writer.add("senses", pack_2bit_codes(codes)[order].tobytes())
    writer.manifest["sense_step"] = float(scales.mean())
    add_ids("checksums", checksums[order])
    add_ids("sense_starts", list(accumulate([*map(len, vectors.sense_ids), *[0] * padding_count], initial=0)))
    add_ids("senses_of_vectors", sorted_positions[list(chain(*vectors.sense_ids))])
    add_ids(
        "offensive_pairs", [(vector_id, sorted_positions[sense_id]) for vector_id, sense_id in vectors.offensive_pairs]
    )


def write_reranker(writer: ContainerWriter, reranker_weights: RerankerWeights) -> None:
    writer.add("priors", _pack_floats(reranker_weights.priors.astype(np.float16)))
    writer.manifest |= {"weights": dict(reranker_weights.weights), "calibration": list(reranker_weights.calibration)}
