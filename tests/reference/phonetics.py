"""Reference implementations of the phonetic kernels, and a writer of small `.sounds` files."""

from itertools import pairwise

import numpy as np

from multicue.phonetics._g2p import INPUT_COUNT, build_training_inputs
from multicue.phonetics.index import PhoneticIndex
from multicue.phonetics.phonemes import (
    SIMILAR_PHONEME_CLASSES,
    SIMILARITY_CLASSES,
    count_syllables,
    decode_arpabet,
    encode_arpabet,
)
from multicue.storage.container import Container, write_container, write_sidecar
from multicue.storage.vocabulary import Vocabulary, write_vocabulary
from multicue.text.inflection import InflectionLinks
from recipes.sounds.packing import write_sounds

CHUNKS = [encode_arpabet(arpabet).ljust(2, b"\0") for arpabet in ("", "B", "AE1", "K S")]


def generate_random_layers():
    rng, layer_sizes = np.random.default_rng(0), (INPUT_COUNT, 24, 16, len(CHUNKS))
    return [
        (
            rng.integers(-127, 128, input_size * output_size, np.int8),
            rng.uniform(0.002, 0.004, output_size).astype(np.float32),
            rng.normal(size=output_size).astype(np.float32),
        )
        for input_size, output_size in pairwise(layer_sizes)
    ]


def predict_pronunciations(letters, layers, beam_width=3, beam_threshold=4):
    def compute_log_probabilities(decoded_chunks):
        padded_chunks = [CHUNKS[0]] * (len(letters) - len(decoded_chunks)) + decoded_chunks
        values = np.zeros(INPUT_COUNT)
        values[np.frombuffer(build_training_inputs(letters, padded_chunks)[len(decoded_chunks)], np.uint16)] = 1
        for weights, scales, biases in layers:
            values = np.maximum(values, 0) @ weights.reshape(len(values), -1) * scales + biases
        return values - np.log(np.exp(values).sum())

    beam = [(0, [])]
    for _ in letters:
        extensions = [
            (score + log_probability, [chunk, *decoded_chunks])
            for score, decoded_chunks in beam
            for chunk, log_probability in zip(CHUNKS, compute_log_probabilities(decoded_chunks), strict=True)
        ]
        beam = sorted(extensions, reverse=True)[:beam_width]
        beam = [hypothesis for hypothesis in beam if hypothesis[0] > beam[0][0] - beam_threshold]
    return [b"".join(decoded_chunks).replace(b"\0", b"") for _, decoded_chunks in beam]


def write_index(path, pronunciations):
    """Write and open an index. `pronunciations` maps each word to its comma-separated ARPAbet variants."""
    words, word_count = list(pronunciations), len(pronunciations)
    with write_container(path) as writer:
        write_vocabulary(
            writer,
            words,
            [1] * word_count,
            [0] * word_count,
            InflectionLinks(list(range(word_count)), [0] * (word_count + 1), []),
        )
        writer.manifest["kind"] = "model"
    with write_sidecar(path, "sounds", writer.manifest["vocabulary"]["id"]) as writer:
        variants = [list(map(encode_arpabet, arpabet.split(","))) for arpabet in pronunciations.values()]
        write_sounds(writer, variants, b"".join(CHUNKS), generate_random_layers())
    return open_index(path)


def open_index(path):
    container = Container(path)
    return PhoneticIndex(container.open_sidecar("sounds"), Vocabulary(container))


def compute_lcs_similarity(left, right):
    """Return twice the length of the longest common subsequence, divided by the total length."""
    lengths = [0] * (len(right) + 1)
    for item in left:
        previous_row = lengths.copy()
        for index, candidate in enumerate(right):
            lengths[index + 1] = (
                previous_row[index] + 1 if item == candidate else max(previous_row[index + 1], lengths[index])
            )
    return 2 * lengths[-1] / (len(left) + len(right)) if left or right else 1


def compute_prefix_similarity(left, right):
    prefix_length = max(size for size in range(min(4, len(left), len(right)) + 1) if left[:size] == right[:size])
    return prefix_length / min(4, max(len(left), len(right)))


def compute_features(spellings, pronunciations):
    def expand_rhotic_vowels(phonemes):
        symbols = decode_arpabet(phonemes).split()
        return encode_arpabet(
            " ".join(f"AH{symbol[-1]} R" if symbol.startswith("ER") else symbol for symbol in symbols)
        )[:32]

    left_phonemes, right_phonemes = map(expand_rhotic_vowels, pronunciations)

    def map_to_classes(classes):
        return [[classes[code] for code in codes if classes[code]] for codes in (left_phonemes, right_phonemes)]

    lcs_features = {
        name: compute_lcs_similarity(*map_to_classes(classes)) for name, classes in SIMILARITY_CLASSES.items()
    }
    exact_classes, broad_classes = (
        map_to_classes(SIMILARITY_CLASSES["phonemes"]),
        map_to_classes(SIMILAR_PHONEME_CLASSES),
    )
    return lcs_features | {
        "first phoneme": exact_classes[0][0] == exact_classes[1][0],
        "suffix": compute_prefix_similarity(broad_classes[0][::-1], broad_classes[1][::-1]),
        "syllables": count_syllables(left_phonemes) == count_syllables(right_phonemes),
        "letters": max(compute_lcs_similarity(*spellings), lcs_features["phonemes"]),
        "prefix": max(compute_prefix_similarity(*spellings), compute_prefix_similarity(*broad_classes)),
    }
