"""A conventional reverse dictionary: sentence-transformers, with exact search over one vector for each word."""

import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import torch
from sentence_transformers import SentenceTransformer

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
RESULT_COUNT = 10
WORD_WEIGHT = 0.5  # Weight of the word's embedding, relative to the mean of its definitions.


class SentenceTransformerFinder:
    @staticmethod
    def save(directory: Path, definitions: Mapping[str, Sequence[str]]) -> None:
        """Encode `definitions` and save the word vectors. A word's nth definition has weight 1/n."""
        model = SentenceTransformer(ENCODER, device="cpu")
        model.save(str(directory / "encoder"))
        texts = sorted({text for word, word_definitions in definitions.items() for text in (word, *word_definitions)})
        encodings = dict(zip(texts, model.encode(texts, batch_size=128), strict=True))
        vectors = np.array(
            [_compute_word_vector(word, word_definitions, encodings) for word, word_definitions in definitions.items()],
            np.float32,
        )
        (directory / "words.txt").write_text("\n".join(definitions), encoding="utf-8")
        np.save(directory / "vectors.npy", vectors)

    def __init__(self, directory: Path) -> None:
        torch.set_num_threads(1)
        self.model = SentenceTransformer(str(directory / "encoder"), device="cpu", local_files_only=True)
        self.vectors = torch.from_numpy(np.load(directory / "vectors.npy", mmap_mode="c"))
        self.words = (directory / "words.txt").read_text(encoding="utf-8").split("\n")

    def find(self, text: str) -> list[str]:
        """Return the nearest words to `text`, excluding the words of `text`, as multicue does."""
        query_words = set(text.lower().split())
        scores = self.vectors @ self.model.encode(text, convert_to_tensor=True, show_progress_bar=False)
        top_ids = scores.topk(min(RESULT_COUNT + len(query_words), len(scores))).indices.tolist()
        return [self.words[i] for i in top_ids if self.words[i] not in query_words][:RESULT_COUNT]


def _compute_word_vector(word: str, definitions: Sequence[str], encodings: Mapping[str, np.ndarray]) -> np.ndarray:
    definition_sum = sum(encodings[text] / rank for rank, text in enumerate(definitions, 1))
    vector = definition_sum / np.linalg.norm(definition_sum) + WORD_WEIGHT * encodings[word]
    return vector / np.linalg.norm(vector)


if __name__ == "__main__":
    print(SentenceTransformerFinder(Path(sys.argv[1])).find(sys.argv[2]))
