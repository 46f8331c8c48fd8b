"""Indexes of a given size, sampled from the mixed corpus, and the items that each index attests."""

import random
from collections.abc import Iterator, Sequence
from itertools import compress
from pathlib import Path

import multicue
from multicue.corpus import Corpus
from multicue.storage.vocabulary import STOPWORD
from recipes.fused import corpora
from recipes.training import Item

DOCUMENT_WORD_COUNT = 1000  # Consecutive paragraphs are sampled together, to keep a small corpus topically coherent.
# Each entry is (word count, index count). A small index attests few items, so each small size is sampled many times.
CALIBRATION_SIZES = (
    (100, 400),
    (1_000, 50),
    (10_000, 6),
    (100_000, 5),
    (1_000_000, 2),
    (6_000_000, 1),
    (42_000_000, 1),
)
TEST_SIZES = ((300, 300), (3_000, 30), (30_000, 5), (300_000, 2), (3_000_000, 1), (42_000_000, 1))


def read_documents(source_directory: Path, work_directory: Path) -> list[str]:
    """Split the mixed corpus, between paragraphs, into documents of about `DOCUMENT_WORD_COUNT` words."""
    documents, paragraphs, word_count = [], [], 0
    corpus = Corpus([source_directory / path for path in corpora.MIXED_PATHS])
    for block in corpus.iter_blocks(work_directory, lambda size: None):
        for paragraph in block.splitlines():
            paragraphs.append(paragraph)
            word_count += paragraph.count(b" ") + 1
            if word_count >= DOCUMENT_WORD_COUNT:
                documents.append(b"\n".join(paragraphs).decode())
                paragraphs, word_count = [], 0
    return documents


def build_sample_indexes(
    documents: Sequence[str], word_count: int, index_count: int, work_directory: Path, *, is_test: bool = False
) -> Iterator[multicue.Index]:
    """Yield indexes of random `documents`, each of about `word_count` words. Each is closed when the next is built.

    Samples with and without `is_test` are drawn from disjoint halves of `documents`, unless a half is too small.
    """
    rng, output_path = random.Random(word_count), work_directory / "sample.index"
    document_count = min(max(word_count // DOCUMENT_WORD_COUNT, 1), len(documents))
    population = documents[is_test::2] if document_count <= len(documents) // 2 else documents
    for _ in range(index_count):
        texts = (" ".join(text.split(" ")[:word_count]) for text in rng.sample(population, document_count))
        with multicue.build(texts=texts, out=output_path, layout="lines", order=1, memory="3G") as index:
            yield index
        output_path.unlink()


def select_attested_items(index: multicue.Index, items: Sequence[Item]) -> list[Item]:
    """Return `items` with only the cues that co-occur with their target in a sentence of `index`.

    Stopwords are neither cues nor targets. An item with no remaining cue is dropped.
    """
    vocabulary = index.resources.vocabulary
    words = {word for word, flags in zip(vocabulary.all_words, vocabulary.flags, strict=True) if not flags & STOPWORD}
    items = [item for item in items if item.target in words]
    pairs = [(cue, item.target) for item in items for cue in item.cues if cue in words]
    if not pairs:
        return []
    attested_pairs = set(compress(pairs, index.pairs(*zip(*pairs, strict=True), "sentence", pool=True)["joint"]))
    attested_items = []
    for item in items:
        if any(mask := [(cue, item.target) in attested_pairs for cue in item.cues]):
            cues, strengths = list(compress(item.cues, mask)), list(compress(item.strengths, mask))
            attested_items.append(item._replace(cues=cues, strengths=strengths))
    return attested_items
