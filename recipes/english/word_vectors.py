"""Reads the word vectors of a spaCy model without loading its pipeline."""

from collections.abc import Callable, Sequence
from pathlib import Path

import msgpack
import numpy as np
from spacy.strings import hash_string


def read_word_vectors(model_directory: Path) -> Callable[[str], np.ndarray | None]:
    table = np.load(model_directory / "vocab" / "vectors")
    row_by_hash = msgpack.unpackb((model_directory / "vocab" / "key2row").read_bytes(), strict_map_key=False)
    return lambda word: table[row_by_hash[key]] if (key := hash_string(word)) in row_by_hash else None


def build_word_vector_table(model_directory: Path, words: Sequence[str]) -> np.ndarray:
    """Return a matrix of each word's vector, trying the given, title and upper case. A missing word gets zeros."""
    get_vector = read_word_vectors(model_directory)
    table = np.zeros((len(words), len(get_vector("the"))), np.float32)
    for row, word in zip(table, words, strict=True):
        candidates = map(get_vector, (word, word.title(), word.upper()))
        row += next((vector for vector in candidates if vector is not None), 0)
    return table
