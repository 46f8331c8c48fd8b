"""Baseline finders for cue lists. Each saves its files once, and memory-maps them where possible.

Run as a module, it answers one query, for timing a cold start.
"""

import pickle
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
lazy import bm25s
lazy from usearch.index import Index

RESULT_COUNT = 10


def _load_vocabulary(directory: Path) -> tuple[list[str], dict[str, int]]:
    words = (directory / "words.txt").read_text(encoding="utf-8").split("\n")
    return words, dict(zip(words, range(len(words)), strict=True))


def select_top_words(
    scores: np.ndarray, words: Sequence[str], ids: np.ndarray | None = None
) -> list[tuple[str, float]]:
    top_indices = (
        np.argpartition(scores, -RESULT_COUNT)[-RESULT_COUNT:] if len(scores) > RESULT_COUNT else np.arange(len(scores))
    )
    top_indices = top_indices[np.argsort(-scores[top_indices])]
    return [
        (words[i], score)
        for i, score in zip(
            (top_indices if ids is None else ids[top_indices]).tolist(), scores[top_indices].tolist(), strict=True
        )
    ]


class NumpyFinder:
    """Sums the model's decompressed rows in a reused accumulator. Applies no filters and does not merge lemmas."""

    @staticmethod
    def save(directory: Path, words: Sequence[str], rows: Any, prior: np.ndarray) -> None:
        (directory / "words.txt").write_text("\n".join(words), encoding="utf-8")
        for name, array in {
            "starts": rows.indptr,
            "ids": rows.indices.astype(np.intp),
            "values": rows.data,
            "prior": prior,
        }.items():
            np.save(directory / f"{name}.npy", array)

    def __init__(self, directory: Path) -> None:
        self.words, self.id_by_word = _load_vocabulary(directory)
        row_offsets, self.ids, self.values, self.prior = (
            np.asarray(np.load(directory / f"{name}.npy", mmap_mode="r"))
            for name in ("starts", "ids", "values", "prior")
        )
        self.row_offsets, self.accumulator = row_offsets.tolist(), np.zeros(len(self.words), np.float32)

    def find(self, cues: Sequence[str]) -> list[tuple[str, float]]:
        cue_ids = [self.id_by_word[cue] for cue in cues]
        rows = [slice(self.row_offsets[cue], self.row_offsets[cue + 1]) for cue in cue_ids]
        ids = np.concatenate([self.ids[row] for row in rows])
        np.add.at(self.accumulator, ids, np.concatenate([self.values[row] for row in rows]))
        self.accumulator[cue_ids] = -np.inf
        scores = self.accumulator.take(ids)
        self.accumulator[ids] = self.accumulator[cue_ids] = 0
        scores += len(cue_ids) * self.prior.take(ids)
        # A word occurs at most once per cue, so `candidate_count` entries contain the top RESULT_COUNT unique words.
        candidate_count = min(RESULT_COUNT * len(cue_ids), len(ids))
        top_indices = np.argpartition(scores, -candidate_count)[-candidate_count:]
        ranked_pairs = sorted(
            dict(zip(ids[top_indices].tolist(), scores[top_indices].tolist(), strict=True)).items(),
            key=lambda pair: -pair[1],
        )
        return [(self.words[i], score) for i, score in ranked_pairs[:RESULT_COUNT]]


class Bm25sFinder:
    """Runs bm25s's numba retrieval with the model's rows as its postings. bm25s does not support the prior."""

    @staticmethod
    def save(directory: Path, words: Sequence[str], rows: Any) -> None:
        retriever = bm25s.BM25(backend="numba")
        retriever.scores = {"data": rows.data, "indices": rows.indices, "indptr": rows.indptr, "num_docs": len(words)}
        retriever.vocab_dict, retriever.nonoccurrence_array = dict(zip(words, range(len(words)), strict=True)), None
        retriever.save(directory / "bm25s")

    def __init__(self, directory: Path, is_cold_start: bool = False) -> None:
        """With `is_cold_start`, memory-map the files and disable numba, which is fastest for a single query."""
        if is_cold_start:
            sys.modules["numba"] = None  # type: ignore[assignment]
        self.retriever = bm25s.BM25.load(
            directory / "bm25s", mmap=is_cold_start, backend="numpy" if is_cold_start else "numba"
        )
        self.words = list(self.retriever.vocab_dict)

    def find(self, cues: Sequence[str]) -> list[tuple[str, float]]:
        return self.find_many([cues], 1 if self.retriever.backend == "numba" else 0)[0]

    def find_many(self, queries: Sequence[Sequence[str]], thread_count: int) -> list[list[tuple[str, float]]]:
        ids, scores = self.retriever.retrieve(
            list(queries), k=RESULT_COUNT + len(queries[0]), show_progress=False, n_threads=thread_count
        )
        return [
            [(word, score) for i, score in zip(row, values, strict=True) if (word := self.words[i]) not in cues][
                :RESULT_COUNT
            ]
            for cues, row, values in zip(queries, ids.tolist(), scores.tolist(), strict=True)
        ]


class UsearchFinder:
    """An int8 HNSW index, searched with the mean vector of the cues."""

    @staticmethod
    def save(directory: Path, words: Sequence[str], vectors: np.ndarray) -> None:
        graph = Index(ndim=vectors.shape[1], metric="cos", dtype="i8")
        graph.add(np.arange(len(words)), vectors)
        graph.save(directory / "graph.usearch")
        np.save(directory / "vectors.npy", vectors)
        (directory / "words.pickle").write_bytes(pickle.dumps(dict(zip(words, range(len(words)), strict=True))))

    def __init__(self, directory: Path) -> None:
        self.graph = Index.restore(directory / "graph.usearch", view=True)
        self.vectors = np.asarray(np.load(directory / "vectors.npy", mmap_mode="r"))
        self.id_by_word = pickle.loads((directory / "words.pickle").read_bytes())
        self.words = list(self.id_by_word)

    def find(self, cues: Sequence[str]) -> list[tuple[str, float]]:
        cue_ids = [self.id_by_word[cue] for cue in cues if cue in self.id_by_word]
        matches = self.graph.search(self.vectors[cue_ids].sum(axis=0), RESULT_COUNT + len(cue_ids), threads=1)
        pairs = zip(matches.keys.tolist(), matches.distances.tolist(), strict=True)
        return [(self.words[i], 1 - distance) for i, distance in pairs if i not in cue_ids][:RESULT_COUNT]


FINDERS = {"numpy": NumpyFinder, "bm25s": Bm25sFinder, "usearch": UsearchFinder}

if __name__ == "__main__":
    name, directory, *cues = sys.argv[1:]
    print(
        (Bm25sFinder(Path(directory), is_cold_start=True) if name == "bm25s" else FINDERS[name](Path(directory))).find(
            cues
        )
    )
