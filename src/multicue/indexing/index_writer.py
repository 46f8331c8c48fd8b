"""The output stage of `build`, `merge` and `import`: the container, its spill directory and its vocabulary."""

from array import array
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from multicue.indexing.inflections import Inflections
from multicue.indexing.spill import create_spill_directory
from multicue.indexing.tables import TableChunks, write_table
from multicue.storage.container import ContainerWriter, write_container
from multicue.storage.vocabulary import FUNCTION_WORD, NAME, OFFENSIVE, PARTS_OF_SPEECH, STOPWORD, write_vocabulary
from multicue.text import languages
from multicue.text._word_table import WordTable
from multicue.text.inflection import Analysis, InflectionLinks, link_inflections
from multicue.text.settings import TextSettings
from multicue.utils.atomic import Output
from multicue.utils.paths import StrPath
from multicue.utils.progress import Progress, report_progress

# A word is a name if its capitalised count inside sentences exceeds its lower-case count by this untuned factor.
NAME_RATIO = 4


class IndexWriter:
    def __init__(self, container: ContainerWriter, spill_directory: Path, text: TextSettings) -> None:
        self.container, self.spill_directory, self._text = container, spill_directory, text
        self.manifest = container.manifest
        self.manifest |= {"kind": "index", "text": text._asdict(), "tables": {}}

    def add_vocabulary(
        self, vocabulary: WordTable, inflections: Inflections, keys: Mapping[str, int] | None = None
    ) -> None:
        words, case_counts = vocabulary.get_words(), vocabulary.to_arrays()[2]
        analyses = inflections.analyze_words(words)
        flags = array("I", self._compute_flags(words, case_counts, analyses))
        links = InflectionLinks(*(array("I", ids) for ids in link_inflections(words, analyses)))
        del analyses  # Free the memory before the trie is built.
        write_vocabulary(self.container, words, array("Q", case_counts.sum(axis=1).tobytes()), flags, links, keys)
        self.container.add("usages", case_counts.data)

    def add_tables(self, tables: TableChunks, table_count: int, progress: Progress) -> None:
        corpus = self.manifest["corpus"]
        segment_counts = {"sentence": corpus["sentences"], "paragraph": corpus["paragraphs"]}
        for table, chunks in report_progress(tables, "writing tables", table_count, progress):
            write_table(self.container, table, chunks, segment_counts.get(table))

    def _compute_flags(
        self, words: Sequence[str], case_counts: NDArray[np.uint64], analyses: Sequence[Sequence[Analysis]]
    ) -> list[int]:
        text = self._text
        flags: list[int] = (NAME * (case_counts[:, 1] > NAME_RATIO * case_counts[:, 0])).tolist()
        word_lists = {
            STOPWORD: languages.get_stopwords(text.language),
            FUNCTION_WORD: languages.get_function_words(text.language),
            OFFENSIVE: languages.get_offensive_words(text.language),
        }
        flagged_words = frozenset().union(*word_lists.values())
        for i, word in enumerate(map(text.lower, words) if text.keep_case else words):
            for analysis in analyses[i]:
                flags[i] |= PARTS_OF_SPEECH.get(analysis.part_of_speech, 0)
            if word in flagged_words:
                flags[i] = flags[i] & ~NAME | sum(flag for flag, members in word_lists.items() if word in members)
        return flags


@contextmanager
def write_index(output: Output, text: TextSettings, spill_dir: StrPath | None) -> Iterator[IndexWriter]:
    # The default is the output directory, because the system's temporary directory is often small or a tmpfs.
    parent_directory = output.target.parent if spill_dir is None else Path(spill_dir).resolve()
    with write_container(output) as container, create_spill_directory(parent_directory) as spill_directory:
        yield IndexWriter(container, spill_directory, text)
