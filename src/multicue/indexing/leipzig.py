"""Imports the tables of a Leipzig Corpora Collection download, with their published significance values."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import batched
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from multicue.corpus import read_leipzig_rows
from multicue.corpus.streams import MissingTableError
from multicue.errors import InputError
from multicue.indexing.budget import Budget, release_freed_memory
from multicue.indexing.external_sort import ExternalSorter
from multicue.indexing.index_writer import IndexWriter, write_index
from multicue.indexing.inflections import Inflections
from multicue.indexing.lexicons import ABSENT_ID, get_most_frequent, make_id_map, make_lexicon
from multicue.indexing.output_kinds import IMPORTED_INDEX
from multicue.indexing.provenance import get_versions
from multicue.indexing.settings import JobSettings
from multicue.indexing.sorted_pairs import make_pair_keys, pack_sorted_pairs, split_pair_keys, transpose_pairs
from multicue.indexing.tables import write_table
from multicue.storage.resources import LEFT, RIGHT, get_significance_table
from multicue.text import languages
from multicue.text._word_table import WordTable
from multicue.text.settings import TextSettings
from multicue.utils.atomic import Output
from multicue.utils.paths import StrPath

TABLE_GLOB = "*-*.txt*"
BATCH_ROWS = 1 << 13
LOOKUP_KEY_BYTES = 400  # Memory per word for the dict that maps its spelling and normalised key to its id.
# The significance is stored multiplied by 100.
PAIR_DTYPE = np.dtype([("key", np.uint64), ("joint", np.uint64), ("significance", np.uint64)])
OCCURRENCE_DTYPE = np.dtype([("key", np.uint64)])  # The key packs a word id and a sentence id.


class _IdMap(NamedTuple):
    """Maps the download's word ids, which may be sparse, to the index's word ids."""

    source_ids: NDArray[np.int64]  # The download's ids, in ascending order.
    word_ids: NDArray[np.uint32]

    def map_ids(self, source_ids: NDArray[Any]) -> NDArray[np.uint32]:
        """Return ABSENT_ID for punctuation and for an id that `-words` does not define."""
        source_ids = source_ids.astype(np.int64)
        positions = np.searchsorted(self.source_ids, source_ids, "right") - 1
        return np.where(self.source_ids[positions] == source_ids, self.word_ids[positions], np.uint32(ABSENT_ID))


def import_download(
    download: StrPath, language: str | None, inflection_source: StrPath, encoding: str | None, job: JobSettings
) -> None:
    text = TextSettings(keep_case=True, language=languages.normalize_language_code(language))
    inflections = Inflections(inflection_source, text, encoding)
    budget = Budget.from_arguments(job.memory, job.threads, inflections.has_lemmatizer)
    input_paths = [*_list_input_paths(Path(download)), inflections.path]
    output = Output(job.out, IMPORTED_INDEX, inputs=input_paths, force=job.force)
    vocabulary, id_map, token_count = _read_vocabulary(download, text, budget)
    if language is None:
        languages.check_english(get_most_frequent(vocabulary), token_count)
    sentence_count = sum(1 for _ in read_leipzig_rows(download, "-sentences.txt"))
    if not sentence_count:
        raise InputError(f"{download}: *-sentences.txt is empty, expected at least 1 sentence")

    with write_index(output, text, job.spill_dir) as writer:
        frequencies = vocabulary.to_arrays()[2].sum(axis=1, dtype=np.uint64)
        writer.add_vocabulary(vocabulary, inflections, _make_lookup_keys(vocabulary, text))
        del vocabulary
        release_freed_memory()
        importer = _TableImporter(download, id_map, frequencies, writer, budget)
        importer.import_sentence_pairs(sentence_count)
        importer.import_bigrams(max(token_count - sentence_count, 1))
        min_pair_count = max(importer.min_joint_count or 0, 2)
        writer.manifest |= {
            "imported": True,
            "settings": {"min_count": 1, "min_pair_count": min_pair_count, "inflections": inflections.kind},
            "versions": get_versions([*languages.get_library_names(text.language), *inflections.libraries]),
            "corpus": {"words": token_count, "sentences": sentence_count, "paragraphs": sentence_count},
            "sources": [
                {"format": "leipzig", "layout": "tables", "files": 1, "names": [Path(download).resolve().name]}
            ],
        }


def _list_input_paths(download: Path) -> list[Path]:
    """Return every path that may be read: an archive, the tables in a directory, or the siblings of one table."""
    return [download, *(download.rglob(TABLE_GLOB) if download.is_dir() else download.parent.glob(TABLE_GLOB))]


def _read_vocabulary(download: StrPath, text: TextSettings, budget: Budget) -> tuple[WordTable, _IdMap, int]:
    """Return the words without punctuation, the map to their ids, and the token count of the corpus."""
    entries: dict[str, tuple[int, int]] = {}
    token_count = word_count = required_bytes = 0
    for source_id, word, frequency in read_leipzig_rows(download, "-words.txt"):
        token_count += int(frequency) * (" " not in word)  # The words of a multiword name also have their own rows.
        if word not in entries and any(text.split_words(word)):
            word_count += 1
            required_bytes += budget.get_vocabulary_bytes(1, len(word.encode())) + LOOKUP_KEY_BYTES
            if required_bytes <= budget.usable_bytes:  # Words beyond the budget are counted, but not stored.
                entries[word] = int(source_id), int(frequency)
    budget.require_bytes(required_bytes, f"a vocabulary of {word_count:,} words")
    if not entries:
        raise InputError(f"{download}: *-words.txt contains no words, expected at least 1")
    source_ids, frequencies = np.array(list(entries.values()), np.int64).T
    is_name = np.array([word[0].isupper() and word.lower() not in entries for word in entries], np.intp)
    case_counts = np.zeros((len(entries), 3), np.uint64)
    case_counts[np.arange(len(entries)), is_name] = frequencies
    lexicon = make_lexicon(entries)
    lexicon.merge_arrays(*lexicon.to_arrays()[:2], case_counts)
    vocabulary = lexicon.sort_by_frequency()
    sort_indexes = np.argsort(source_ids, kind="stable")
    return (
        vocabulary,
        _IdMap(source_ids[sort_indexes], make_id_map(vocabulary, lexicon.to_arrays())[sort_indexes]),
        token_count,
    )


def _make_lookup_keys(vocabulary: WordTable, text: TextSettings) -> dict[str, int]:
    """Map each spelling to its id, and each other normalised key to the id of its most frequent spelling."""
    ids_by_spelling = {word: word_id for word_id, word in enumerate(vocabulary.get_words())}
    return {text.make_key(word): word_id for word, word_id in reversed(ids_by_spelling.items())} | ids_by_spelling


class _TableImporter:
    """Streams the numeric tables through external sorts into the index. A duplicate pair keeps its first row."""

    def __init__(
        self, download: StrPath, id_map: _IdMap, frequencies: NDArray[np.uint64], writer: IndexWriter, budget: Budget
    ) -> None:
        self._download, self._id_map, self._frequencies = download, id_map, frequencies
        self._writer, self._budget = writer, budget
        self.min_joint_count: int | None = None

    def import_sentence_pairs(self, sentence_count: int) -> None:
        margins = self._count_sentence_margins(sentence_count)
        with self._make_sorter(PAIR_DTYPE) as symmetric_pairs:
            with self._make_sorter(PAIR_DTYPE) as pairs:
                if not self._read_pairs("-co_s.txt", pairs):
                    raise InputError(f"{self._download}: *-co_s.txt is empty, expected at least 1 word pair")
                # Some downloads list a pair in one direction, and some in both. A listed direction has precedence.
                for batch in pairs:
                    symmetric_pairs.add_records(batch)
                self._add_transposed_pairs(pairs, symmetric_pairs)
            del pairs
            self._write_tables("sentence", symmetric_pairs, margins, sentence_count)

    def import_bigrams(self, bigram_count: int) -> None:
        with self._make_sorter(PAIR_DTYPE) as right_pairs, self._make_sorter(PAIR_DTYPE) as left_pairs:
            self._read_pairs("-co_n.txt", right_pairs)
            self._write_tables(RIGHT, right_pairs, self._frequencies, bigram_count)
            self._add_transposed_pairs(right_pairs, left_pairs)
            self._write_tables(LEFT, left_pairs, self._frequencies, bigram_count)

    def _make_sorter(self, dtype: np.dtype[Any]) -> ExternalSorter:
        return ExternalSorter(dtype, self._writer.spill_directory, self._budget.sort_buffer_bytes)

    def _read_batches(self, suffix: str) -> Iterator[NDArray[np.float64]]:
        for rows in batched(read_leipzig_rows(self._download, suffix), BATCH_ROWS, strict=False):
            yield np.array(rows, float)

    def _count_sentence_margins(self, sentence_count: int) -> NDArray[np.uint64]:
        """Return the number of sentences that contain each word. Without `-inv_w`, return an upper bound."""
        has_rows = False
        with self._make_sorter(OCCURRENCE_DTYPE) as occurrences:
            with suppress(MissingTableError):
                for rows in self._read_batches("-inv_w.txt"):
                    has_rows, word_ids = True, self._id_map.map_ids(rows[:, 0])
                    keys = make_pair_keys(word_ids, rows[:, 1])[word_ids != ABSENT_ID]
                    occurrences.add_records(keys.view(OCCURRENCE_DTYPE))
            if not has_rows:
                return np.minimum(self._frequencies, sentence_count)
            margins = np.zeros(len(self._frequencies), np.uint64)
            for batch in occurrences:
                word_ids, counts = np.unique_counts(split_pair_keys(batch["key"])[0])
                margins[word_ids] += counts.astype(np.uint64)
            return margins

    def _read_pairs(self, suffix: str, sorter: ExternalSorter) -> int:
        """Add a table's pairs of words to `sorter`. Return its row count, which includes pairs with punctuation."""
        row_count = 0
        for rows in self._read_batches(suffix):
            row_count += len(rows)
            word_ids = self._id_map.map_ids(rows[:, :2])
            records = np.empty(len(rows), PAIR_DTYPE)
            records["key"] = make_pair_keys(word_ids[:, 0], word_ids[:, 1])
            records["joint"], records["significance"] = rows[:, 2], (rows[:, 3] * 100).round()
            sorter.add_records(records[(word_ids != ABSENT_ID).all(axis=1)])
        return row_count

    def _add_transposed_pairs(self, source: ExternalSorter, destination: ExternalSorter) -> None:
        """Add the transposed pairs of `source` to `destination`, and update `min_joint_count`."""
        for batch in source:
            min_joint_count = int(batch["joint"].min())
            self.min_joint_count = (
                min_joint_count if self.min_joint_count is None else min(self.min_joint_count, min_joint_count)
            )
            destination.add_records(transpose_pairs(batch))

    def _write_tables(self, table: str, pairs: ExternalSorter, margins: NDArray[np.uint64], total: int) -> None:
        container, vocabulary_size = self._writer.container, len(margins)
        write_table(container, table, pack_sorted_pairs(pairs, "joint", vocabulary_size, margins), total)
        write_table(container, get_significance_table(table), pack_sorted_pairs(pairs, "significance", vocabulary_size))
