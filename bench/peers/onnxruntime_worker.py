"""Runs all-MiniLM-L6-v2 in onnxruntime, in its own environment. A query is the path of a file of token ids."""

import json
import sys
from pathlib import Path

import numpy as np
import onnxruntime

from bench.peers.worker import serve_requests

BATCH_SIZE = 16


def main(model_path: str, threads: str) -> None:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = int(threads)
    session = onnxruntime.InferenceSession(model_path, options)

    def encode_file(path: str) -> None:
        """Write the mean-pooled unit embeddings to `path` with the suffix .npy. Sorting minimises the padding."""
        texts = json.loads(Path(path).read_text())
        order = np.argsort(list(map(len, texts)))
        embeddings = np.empty((len(texts), session.get_outputs()[0].shape[-1]), np.float32)
        for start in range(0, len(texts), BATCH_SIZE):
            indexes = order[start : start + BATCH_SIZE]
            ids = np.zeros((len(indexes), len(texts[indexes[-1]])), np.int64)
            for row, index in zip(ids, indexes, strict=True):
                row[: len(texts[index])] = texts[index]
            mask = (ids > 0).astype(np.int64)
            states = session.run(None, {"input_ids": ids, "attention_mask": mask, "token_type_ids": 0 * ids})[0]
            embeddings[indexes] = (states * mask[..., None].astype(np.float32)).sum(axis=1)
        np.save(Path(path).with_suffix(".npy"), embeddings / np.linalg.norm(embeddings, axis=1, keepdims=True))

    serve_requests(encode_file)


if __name__ == "__main__":
    main(*sys.argv[1:])
