"""The inputs of a benchmark run, each built on first use."""

import random
import shutil
from collections.abc import Container
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from xopen import xopen

import multicue
from multicue.evaluation import read_items

VECTOR_VOCABULARY_SIZE = 60_000


@dataclass
class Workloads:
    data_directory: Path
    work_directory: Path
    vectors: Path | None = None
    earlier_python: str | None = None  # An interpreter that has an earlier release.
    earlier_commit: str | None = None  # A Git revision to install as the earlier release.
    model_path: Path | None = None  # Overrides the bundled model.

    @cached_property
    def text(self) -> Path:
        """The path of the decompressed Simple English Wikipedia corpus."""
        path = self.work_directory / "simplewiki.txt"
        with (
            xopen(self.data_directory / "corpus" / "simplewiki.txt.xz", "rb") as compressed_file,
            path.open("wb") as output_file,
        ):
            shutil.copyfileobj(compressed_file, output_file)
        return path

    @cached_property
    def index(self) -> multicue.Index:
        return multicue.build(self.data_directory / "corpus", self.work_directory / "corpus.index").prefault()

    @cached_property
    def model(self) -> multicue.Model:
        return multicue.load(self.model_path).prefault()

    @cached_property
    def model_queries(self) -> list[list[str]]:
        """The queries whose cues are in every peer's vocabulary."""
        return self.list_queries(set(self.model.words()[:VECTOR_VOCABULARY_SIZE]))

    def list_queries(self, vocabulary: Container[str]) -> list[list[str]]:
        """Return the unique five-cue items of EAT and USF whose cues are all in `vocabulary`, shuffled."""
        paths = sorted((self.data_directory / "items").glob("[eu]*.tsv"))
        unique_queries = {frozenset(item.cues): list(item.cues) for path in paths for item in read_items(path)}
        queries = [cues for cues in unique_queries.values() if all(cue in vocabulary for cue in cues)]
        random.Random(0).shuffle(queries)
        return queries
