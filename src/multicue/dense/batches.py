"""Encodes many texts, in batches that a thread pool shares."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from multicue.dense._encoder import Encoder
from multicue.utils.parallel import open_thread_pool

BATCH_SIZE = 64


def encode_batches(encoder: Encoder, texts: Sequence[str], threads: int) -> Iterator[NDArray[np.float32]]:
    """Yield the embeddings of `texts` in order, as matrices of at most BATCH_SIZE rows."""

    def encode_batch(start: int) -> NDArray[np.float32]:
        return np.array(list(map(encoder, texts[start : start + BATCH_SIZE])), np.float32)

    with open_thread_pool(threads) as pool:
        yield from pool.map(encode_batch, range(0, len(texts), BATCH_SIZE))


def encode_texts(encoder: Encoder, texts: Sequence[str], threads: int = 1) -> NDArray[np.float32]:
    """Return a matrix with one unit row for each of `texts`."""
    return np.concatenate([np.empty((0, encoder.dimensions), np.float32), *encode_batches(encoder, texts, threads)])
