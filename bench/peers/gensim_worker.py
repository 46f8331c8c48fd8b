"""gensim's exact nearest-neighbour search. Usage: `save DIRECTORY`, `serve DIRECTORY` or `find DIRECTORY CUE...`."""

import pickle
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
from gensim.models import KeyedVectors

from bench.peers.worker import serve_requests

RESULT_COUNT = 10


def save_vectors(directory: Path) -> None:
    """Convert the words and vectors that `UsearchFinder.save` wrote to `directory`."""
    words, vectors = list(pickle.loads((directory / "words.pickle").read_bytes())), np.load(directory / "vectors.npy")
    keyed_vectors = KeyedVectors(vectors.shape[1])
    keyed_vectors.add_vectors(words, vectors)
    keyed_vectors.fill_norms()
    keyed_vectors.save(str(directory / "gensim.kv"))


def find_words(keyed_vectors: KeyedVectors, cues: Sequence[str]) -> list[tuple[str, float]]:
    return keyed_vectors.most_similar([cue for cue in cues if cue in keyed_vectors], topn=RESULT_COUNT)


def main(command: str, directory: str, *cues: str) -> None:
    if command == "save":
        save_vectors(Path(directory))
        return
    keyed_vectors = KeyedVectors.load(str(Path(directory, "gensim.kv")), mmap="r")
    if command == "serve":
        serve_requests(partial(find_words, keyed_vectors))
    else:
        print(find_words(keyed_vectors, cues))


if __name__ == "__main__":
    main(*sys.argv[1:])
