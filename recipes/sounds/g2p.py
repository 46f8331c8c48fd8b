"""Trains the grapheme-to-phoneme (G2P) network, and evaluates it on held-out words."""

import re
import zlib
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import torch
from rapidfuzz.distance import Levenshtein

from multicue.phonetics._g2p import INPUT_COUNT, G2PModel, build_training_inputs
from multicue.phonetics.phonemes import count_syllables
from recipes.sounds.alignment import UNSTRESSED_CODES, align_pairs

HELD_OUT_MODULUS = 25
MIN_CHUNK_FREQUENCY = 1e-5  # A chunk below this fraction of all letters comes from an abbreviation or an error.
# No other hyperparameters were tried. The layer sizes keep the network near 0.5 MB.
HIDDEN_SIZES = (384, 256)
EPOCH_COUNT, BATCH_SIZE, LEARNING_RATE, WEIGHT_DECAY = 7, 1024, 6e-3, 0.1

Dictionary = Mapping[str, Sequence[bytes]]


class Network(NamedTuple):
    chunks: bytes
    layers: list[tuple[np.ndarray, np.ndarray, np.ndarray]]


def split_dictionary(dictionary: Dictionary) -> tuple[Dictionary, Dictionary]:
    """Split the alphabetic words into training and held-out sets."""
    alphabetic_entries = {word: variants for word, variants in dictionary.items() if re.fullmatch("[a-z']+", word)}
    held_out_entries = {
        word: alphabetic_entries.pop(word)
        for word in list(alphabetic_entries)
        if zlib.crc32(word.encode()) % HELD_OUT_MODULUS == 0
    }
    return alphabetic_entries, held_out_entries


def train_g2p(dictionary: Dictionary) -> Network:
    chunks, inputs, labels = _build_examples(dictionary)
    torch.manual_seed(0)
    input_layer = torch.nn.EmbeddingBag(INPUT_COUNT, HIDDEN_SIZES[0], mode="sum")
    torch.nn.init.normal_(input_layer.weight, std=0.1)
    hidden_layer, output_layer = torch.nn.Linear(*HIDDEN_SIZES), torch.nn.Linear(HIDDEN_SIZES[1], len(chunks))
    network = torch.nn.Sequential(input_layer, torch.nn.ReLU(), hidden_layer, torch.nn.ReLU(), output_layer)
    batches = [batch for _ in range(EPOCH_COUNT) for batch in torch.randperm(len(labels)).split(BATCH_SIZE)]
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=WEIGHT_DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, LEARNING_RATE, len(batches), pct_start=0.15)
    for batch in batches:
        optimizer.zero_grad()
        torch.nn.functional.cross_entropy(network(inputs[batch]), labels[batch]).backward()
        optimizer.step()
        schedule.step()
    layers = (
        (input_layer.weight, torch.zeros(HIDDEN_SIZES[0])),
        (hidden_layer.weight.T, hidden_layer.bias),
        (output_layer.weight.T, output_layer.bias),
    )
    return Network(b"".join(chunks), [_quantize_layer(*layer) for layer in layers])


def evaluate_g2p(model: G2PModel, dictionary: Dictionary) -> dict[str, float]:
    """Return accuracies and the phoneme error rate. A prediction is correct if it matches any pronunciation."""

    def strip_stress(phonemes: bytes) -> list[int]:
        return UNSTRESSED_CODES[list(phonemes)].tolist()

    totals: Counter[str] = Counter()
    for word, variants in dictionary.items():
        prediction = model.predict_pronunciations(word.encode())[0]
        error_count, length = min(
            (Levenshtein.distance(strip_stress(prediction), strip_stress(variant)), len(variant))
            for variant in variants
        )
        has_correct_count = count_syllables(prediction) in map(count_syllables, variants)
        totals.update(with_stress=prediction in variants, without_stress=not error_count, syllables=has_correct_count)
        totals.update(errors=error_count, phonemes=length)
    accuracies = {name: totals[name] / len(dictionary) for name in ("with_stress", "without_stress", "syllables")}
    return {"words": len(dictionary), **accuracies, "phoneme_error_rate": totals["errors"] / totals["phonemes"]}


def _build_examples(dictionary: Dictionary) -> tuple[list[bytes], torch.Tensor, torch.Tensor]:
    pairs = [(word.encode(), variant) for word, variants in dictionary.items() for variant in variants]
    aligned_pairs = [(letters, [chunk.tobytes() for chunk in chunks]) for letters, chunks in align_pairs(pairs)]
    counts = Counter(chunk for _, chunks in aligned_pairs for chunk in chunks)
    frequent_chunks = sorted(chunk for chunk, count in counts.items() if count >= MIN_CHUNK_FREQUENCY * counts.total())
    chunk_ids = {chunk: chunk_id for chunk_id, chunk in enumerate(frequent_chunks)}
    inputs, labels = [], []
    for letters, chunks in aligned_pairs:
        if all(chunk in chunk_ids for chunk in chunks):
            inputs += build_training_inputs(letters, chunks)
            labels += [chunk_ids[chunk] for chunk in reversed(chunks)]
    table = np.frombuffer(b"".join(inputs), np.uint16).reshape(len(labels), -1)
    return frequent_chunks, torch.from_numpy(table.astype(np.int32)), torch.tensor(labels)


def _quantize_layer(weights: torch.Tensor, biases: torch.Tensor) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    values = weights.detach().numpy()
    scales = abs(values).max(0) / 127
    return (values / scales).round().astype(np.int8).ravel(), scales, biases.detach().numpy()
