"""Sentence embeddings of terms and definitions, cached on disk between runs."""

import json
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
lazy import torch
lazy from sentence_transformers import SentenceTransformer

MAX_TOKENS = 32
CHECKPOINT_INTERVAL = 25_000


def encode_sentences(texts: Sequence[str], model_name: str, work_directory: Path) -> np.ndarray:
    """Return a unit vector for each text."""
    stem = work_directory / model_name.rpartition("/")[2]
    texts_path, vectors_path = Path(f"{stem}.json"), Path(f"{stem}.npy")
    cached_texts = json.loads(texts_path.read_text()) if texts_path.exists() else []
    chunks = [np.load(vectors_path, mmap_mode="r")[: len(cached_texts)]] if cached_texts else []
    missing_texts = sorted(set(texts).difference(cached_texts))
    for start in range(0, len(missing_texts), CHECKPOINT_INTERVAL):
        chunks = [
            np.concatenate([*chunks, _run_encoder(missing_texts[start : start + CHECKPOINT_INTERVAL], model_name)])
        ]
        cached_texts += missing_texts[start : start + CHECKPOINT_INTERVAL]
        np.save(vectors_path, chunks[0])
        texts_path.write_text(json.dumps(cached_texts))
    row_by_text = {text: i for i, text in enumerate(cached_texts)}
    return chunks[0][[row_by_text[text] for text in texts]]


def get_token_embeddings(words: Sequence[str], model_name: str) -> np.ndarray:
    """Return the input embedding of each word that is a single token, and zeros for other words."""
    model = _load_model(model_name)
    table, token_ids = model[0].auto_model.get_input_embeddings().weight.detach().float(), model.tokenizer.get_vocab()
    ids = np.array([token_ids.get(word, -1) for word in words])
    return table.numpy()[ids] * (ids >= 0)[:, None]


@cache
def _load_model(model_name: str) -> Any:
    model = SentenceTransformer(model_name, device="cpu").to(torch.bfloat16)
    model.max_seq_length = MAX_TOKENS
    return model


def _run_encoder(texts: list[str], model_name: str) -> np.ndarray:
    model = _load_model(model_name)
    # Batch by token count to avoid padding.
    lengths = np.array([len(ids) for ids in model.tokenizer(texts, truncation=True, max_length=MAX_TOKENS).input_ids])
    vectors = np.empty((len(texts), model.get_embedding_dimension()), np.float16)
    for length in np.unique(lengths):
        batch = np.flatnonzero(lengths == length)
        vectors[batch] = model.encode(
            [texts[i] for i in batch], batch_size=2048 // int(length), normalize_embeddings=True
        )
    return vectors
