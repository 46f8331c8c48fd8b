"""The sense inventory and the queries, their file format, and the split into training and held-out descriptions."""

import json
import lzma
import random
from pathlib import Path
from typing import NamedTuple

SPLIT_SEED = 0
HELD_OUT_HEADWORD_FRACTION = 0.04
HELD_OUT_SENSE_FRACTION = 0.08
PARTS_OF_SPEECH = ("noun", "verb", "adjective", "adverb", "name", "other")
INFLECTIONS = ("base", "plural", "third person", "present participle", "past")


class Sense(NamedTuple):
    word: str  # The lower-cased headword.
    part_of_speech: str
    source: str
    labels: str
    definition: str

    @property
    def document(self) -> str:
        """The text that is encoded for this sense."""
        return f"{self.word}: ({self.labels}) {self.definition}" if self.labels else f"{self.word}: {self.definition}"


class Query(NamedTuple):
    text: str
    word: str
    kind: str
    sense_id: int | None = None  # An index into Dataset.senses, or None if only the word is labelled.
    part_of_speech: str | None = None
    inflection: str | None = None


class Dataset(NamedTuple):
    zipf_frequencies: dict[str, float]  # Maps each vocabulary word to its Zipf frequency.
    senses: list[Sense]
    glosses: list[Query]
    word_descriptions: list[Query]
    sense_descriptions: list[Query]
    development: list[Query]


class Split(NamedTuple):
    word_descriptions: list[Query]
    sense_descriptions: list[Query]  # Shuffled by sense, so that every prefix is a random sample of senses.
    held_out: dict[str, list[Query]]


def write_dataset(dataset: Dataset, path: Path) -> None:
    path.write_bytes(lzma.compress(json.dumps(dataset).encode()))


def read_dataset(path: Path) -> Dataset:
    zipf_frequencies, senses, *query_sets = json.loads(lzma.decompress(path.read_bytes()))
    queries = ([Query(*row) for row in rows] for rows in query_sets)
    return Dataset(zipf_frequencies, [Sense(*row) for row in senses], *queries)


def split_descriptions(dataset: Dataset) -> Split:
    """Hold out every description of some headwords, and one description of some senses of the other headwords."""
    rng = random.Random(SPLIT_SEED)
    headwords = sorted({query.word for query in dataset.sense_descriptions})
    held_out_words = set(rng.sample(headwords, round(HELD_OUT_HEADWORD_FRACTION * len(headwords))))
    queries_by_sense: dict[int | None, list[Query]] = {}
    for query in dataset.sense_descriptions:
        queries_by_sense.setdefault(query.sense_id, []).append(query)

    training_queries, held_out_by_headword, held_out_by_description = [], [], []
    for queries in rng.sample(list(queries_by_sense.values()), len(queries_by_sense)):
        if queries[0].word in held_out_words:
            held_out_by_headword += queries
            continue
        if len(queries) > 1 and rng.random() < HELD_OUT_SENSE_FRACTION:
            held_out_by_description.append(queries.pop(rng.randrange(len(queries))))
        training_queries += queries
    word_descriptions = [query for query in dataset.word_descriptions if query.word not in held_out_words]
    return Split(
        word_descriptions,
        training_queries,
        {"by_headword": held_out_by_headword, "by_description": held_out_by_description},
    )
