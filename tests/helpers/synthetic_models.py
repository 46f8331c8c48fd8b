"""Synthetic models with random rows, and vocabularies that span several pages."""

import numpy as np

import multicue
from multicue.indexing.model_writer import write_rows
from multicue.methods.base import Rules
from multicue.storage.container import write_container
from multicue.storage.vocabulary import write_vocabulary
from multicue.text.inflection import InflectionLinks
from multicue.text.settings import TextSettings

VOCABULARY_SIZE = 140_003
CUE_COUNT = 300  # Only word ids below CUE_COUNT have non-empty rows.
FORMS_PER_LEMMA = 3  # Each group of FORMS_PER_LEMMA consecutive word ids shares a lemma.


def write_model(path, rows, prior=None):
    """Write and load a model in which word id i has `rows[i]`. The remaining rows are empty."""
    words = [f"w{i}" for i in range(VOCABULARY_SIZE)]
    links = InflectionLinks([i - i % FORMS_PER_LEMMA for i in range(VOCABULARY_SIZE)], [0] * (VOCABULARY_SIZE + 1), [])
    empty_row = np.zeros(0, np.uint32), np.zeros(0)
    with write_container(path) as writer:
        write_vocabulary(writer, words, [1] * VOCABULARY_SIZE, [1] * VOCABULARY_SIZE, links)
        text_settings, rules = TextSettings(language="none")._asdict(), Rules()._asdict()
        writer.manifest.update(text=text_settings, method={"name": "fused"}, rules=rules, calibration=[])
        write_rows(writer, [empty_row] * (VOCABULARY_SIZE - len(rows)) + rows[::-1], prior, 1 << 30, power=1)
    return multicue.load(path)


def write_random_model(path):
    """Return a model whose rows vary in length, id skew and scale. 0.1% of the words have very high priors."""
    rng = np.random.default_rng(0)
    rows = []
    for cue_id in range(CUE_COUNT):
        length, skew = rng.choice([0, 3, 60, 3000]), rng.choice([1, 4])
        word_ids = np.unique([VOCABULARY_SIZE - 1, *(VOCABULARY_SIZE * rng.random(length) ** skew).astype(int)])[
            -length or VOCABULARY_SIZE :
        ]
        values = (0.05 + rng.exponential(size=len(word_ids))) * (1 if cue_id % 10 else 10.0 ** rng.integers(-3, 4))
        rows.append((rng.permutation(word_ids).astype(np.uint32), values))
    prior = rng.normal(0.5, 0.3, VOCABULARY_SIZE) + 3 * (rng.random(VOCABULARY_SIZE) < 0.001)
    return write_model(path, rows, prior.astype(np.float32))
