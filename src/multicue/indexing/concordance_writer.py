"""Stores an index's text, and inverts it with an external sort. `counts/concordance_format.py` describes the arrays."""

from array import array
from collections.abc import Buffer, Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import accumulate, pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from multicue.corpus.corpus import BLOCK_SIZE, SourceBlock
from multicue.counts import concordance_format as layout
from multicue.errors import InputError
from multicue.indexing.budget import Budget, release_freed_memory
from multicue.indexing.external_sort import ExternalSorter
from multicue.indexing.index_writer import IndexWriter
from multicue.indexing.spill import report_spill_errors
from multicue.storage.arrays import release_pages
from multicue.storage.container import Container
from multicue.text._tokenizer import FIRST_SENTINEL
from multicue.text._word_table import WordTable
from multicue.text.settings import TextSettings
from multicue.utils.progress import Progress, report_progress

POSTING = np.dtype([("key", "<u8")])  # The term's key in the high half, and the position in the low half.
MAX_POSITION = 2**32 - 1  # This is also the maximum number of postings.


class StoredText(NamedTuple):
    chunks: Iterable[bytes]  # A chunk may end in the middle of a line.
    size: int
    sources: Sequence[tuple[int, bytes]]  # Each source's start offset and name.


class SpillFile:
    """An append-only temporary file, for an array that is produced while another is written to the container."""

    def __init__(self, directory: Path, name: str) -> None:
        self._path, self.size = directory / name, 0

    def append_bytes(self, data: Buffer) -> None:
        with report_spill_errors(self._path.parent), self._path.open("ab") as file:
            self.size += file.write(data)

    def consume_chunks(self) -> Iterator[bytes]:
        """Yield the content, then delete the file."""
        with self._path.open("rb") as file:
            yield from iter(partial(file.read, BLOCK_SIZE), b"")
        self._path.unlink()


class TextSpill:
    """Keeps a copy of the corpus, which can be read only once, until the tables are written."""

    def __init__(self, directory: Path) -> None:
        self._file = SpillFile(directory, "text")
        self._sources: list[tuple[int, bytes]] = []

    def record_blocks(self, source_blocks: Iterable[SourceBlock]) -> Iterator[bytes]:
        """Spill and yield the text of `source_blocks`, concatenating small blocks until they reach BLOCK_SIZE."""
        buffer = bytearray()
        for name, block in source_blocks:
            _add_source(self._sources, self._file.size + len(buffer), (name or "").encode(errors="replace"))
            buffer += block
            if len(buffer) >= BLOCK_SIZE:
                self._file.append_bytes(buffer)
                yield buffer.take_bytes()
        if buffer:
            self._file.append_bytes(buffer)
            yield buffer.take_bytes()

    def get_stored_text(self) -> StoredText:
        return StoredText(self._file.consume_chunks(), self._file.size, self._sources)


def concatenate_texts(index_openers: Sequence[Callable[[], Container]]) -> StoredText:
    """Return the texts of verified indexes, in order. Each index is mapped only while it is read."""
    sources: list[tuple[int, bytes]] = []
    size = 0
    for open_index in index_openers:
        index = open_index()
        names, name_offsets = index.get_array(layout.SOURCE_NAMES), index.get_array(layout.SOURCE_NAME_OFFSETS, "Q")
        offsets = index.get_array(layout.SOURCE_OFFSETS, "Q")
        for offset, (start, stop) in zip(offsets, pairwise(name_offsets), strict=True):
            _add_source(sources, size + offset, bytes(names[start:stop]))
        size += index.manifest["arrays"][layout.TEXT]["size"]

    def read_chunks() -> Iterator[bytes]:
        for open_index in index_openers:
            text = open_index().open_lazy_array(layout.TEXT).unchecked
            for start in range(0, len(text), BLOCK_SIZE):
                yield bytes(text[start : start + BLOCK_SIZE])
                release_pages(text)

    return StoredText(read_chunks(), size, sources)


def _add_source(sources: list[tuple[int, bytes]], offset: int, name: bytes) -> None:
    if not sources or sources[-1][1] != name:
        sources.append((offset, name))


def get_common_words(vocabulary: WordTable) -> list[str]:
    return list(map(vocabulary.get_word, range(min(len(vocabulary), layout.COMMON_WORD_COUNT))))


def write_concordance(
    writer: IndexWriter, text: StoredText, common_words: Sequence[str], budget: Budget, progress: Progress
) -> None:
    """Write `text` and its inverted index. `common_words` is the result of `get_common_words`."""
    release_freed_memory()
    container, directory = writer.container, writer.spill_directory
    settings = TextSettings.from_manifest(writer.manifest["text"])
    with ExternalSorter(POSTING, directory, budget.sort_buffer_bytes) as sorter:
        inverter = _TextInverter(settings, common_words, sorter, directory, budget)
        chunks = report_progress(text.chunks, "storing text", -(-text.size // BLOCK_SIZE), progress)
        container.add_chunks(layout.TEXT, inverter.invert_chunks(chunks))
        container.add_chunks(layout.SENTENCE_POSITIONS, inverter.sentence_positions.consume_chunks())
        container.add_chunks(layout.SENTENCE_OFFSETS, inverter.sentence_offsets.consume_chunks())
        progress("sorting positions", 0, None)
        term_keys, term_offsets = SpillFile(directory, "term-keys"), SpillFile(directory, "term-offsets")
        container.add_chunks(layout.POSTINGS, _split_postings(sorter, term_keys, term_offsets))
    container.add_chunks(layout.TERM_KEYS, term_keys.consume_chunks())
    container.add_chunks(layout.TERM_OFFSETS, term_offsets.consume_chunks())
    names = [name for _, name in text.sources]
    container.add(layout.SOURCE_OFFSETS, array("Q", (offset for offset, _ in text.sources)))
    container.add(layout.SOURCE_NAMES, b"".join(names))
    container.add(layout.SOURCE_NAME_OFFSETS, array("Q", accumulate(map(len, names), initial=0)))
    writer.manifest["concordance"] = {"text_bytes": text.size, "postings": inverter.posting_count}


class _KeyTokenizer:
    """Converts text to word keys. Its lexicon is only a cache, which is discarded when it exceeds `max_bytes`."""

    def __init__(self, settings: TextSettings, common_ids: Mapping[str, int], max_bytes: int) -> None:
        self._settings, self._common_ids, self._max_bytes = settings, common_ids, max_bytes
        self._tokenizer, self._keys = settings.create_tokenizer(), array("I")

    def tokenize_block(self, block: bytes) -> tuple[NDArray[np.uint32], NDArray[np.uint64], NDArray[np.uint32]]:
        """Return the tokens, their keys and their end offsets. The key of a sentinel token is meaningless."""
        if self._tokenizer.nbytes > self._max_bytes:
            self._tokenizer, self._keys = self._settings.create_tokenizer(), array("I")
        token_bytes, span_bytes = self._tokenizer.locate_tokens(block)
        lexicon = self._tokenizer.lexicon
        new_words = map(lexicon.get_word, range(len(self._keys), len(lexicon)))
        self._keys.extend(layout.compute_word_key(word, self._common_ids.get(word, -1)) for word in new_words)
        tokens = np.frombuffer(token_bytes, np.uint32)
        keys = np.frombuffer(self._keys or bytes(4), np.uint32).take(tokens, mode="clip").astype(np.uint64)
        return tokens, keys, np.frombuffer(span_bytes, np.uint32)[1::2]


class _TextInverter:
    """Adds a posting for each word and bigram to `sorter`, and records where each sentence starts."""

    def __init__(
        self,
        settings: TextSettings,
        common_words: Sequence[str],
        sorter: ExternalSorter,
        directory: Path,
        budget: Budget,
    ) -> None:
        common_ids = {word: word_id for word_id, word in enumerate(common_words)}
        self._tokenizer = _KeyTokenizer(settings, common_ids, budget._replace(threads=1).lexicon_bytes)
        self._sorter = sorter
        # `_buffer` is as large as the sorter's buffer. Presorting it is much faster than the sorter's stable sort.
        self._buffer = np.empty(max(budget.sort_buffer_bytes // POSTING.itemsize, 1), np.uint64)
        self._buffered_count = self._next_position = self._text_offset = self.posting_count = 0
        self.sentence_positions = SpillFile(directory, "sentence-positions")
        self.sentence_offsets = SpillFile(directory, "sentence-offsets")
        self.sentence_offsets.append_bytes(array("Q", [0]))

    def invert_chunks(self, chunks: Iterable[bytes]) -> Iterator[bytes]:
        """Yield `chunks` unchanged. Their concatenation must end with a newline."""
        partial_line = b""
        for chunk in chunks:
            lines, newline, partial_line = (partial_line + chunk).rpartition(b"\n")
            self._invert_block(lines + newline)
            yield chunk
        self._flush_buffer()

    def _invert_block(self, block: bytes) -> None:
        tokens, keys, end_offsets = self._tokenizer.tokenize_block(block)
        is_word, is_boundary = tokens < FIRST_SENTINEL, tokens > FIRST_SENTINEL
        is_bigram = is_word[:-1] & is_word[1:]
        increments = np.where(is_boundary, np.uint64(layout.MAX_NEAR_DISTANCE), np.uint64(1))
        positions = increments.cumsum() - increments + self._next_position
        self._next_position += int(increments.sum())
        self.posting_count += int(np.count_nonzero(is_word) + np.count_nonzero(is_bigram))
        if max(self._next_position, self.posting_count) > MAX_POSITION:
            raise InputError(
                f"store_text is limited to {MAX_POSITION:,} positions or postings (about 2 billion words), which the"
                f" text exceeds within its first {self._text_offset + len(block):,} bytes: build several indexes"
            )
        self._add_postings((keys << 32 | positions)[is_word])
        self._add_postings((layout.compute_bigram_keys(keys[:-1], keys[1:]) << 32 | positions[:-1])[is_bigram])
        # A block ends with a boundary token, so the rotation also marks its first token as a sentence start.
        self.sentence_positions.append_bytes(positions[np.roll(is_boundary, 1)].astype(np.uint32).data)
        self.sentence_offsets.append_bytes((end_offsets[is_boundary].astype(np.uint64) + self._text_offset).data)
        self._text_offset += len(block)

    def _add_postings(self, postings: NDArray[np.uint64]) -> None:
        while len(postings):
            count = min(len(postings), len(self._buffer) - self._buffered_count)
            self._buffer[self._buffered_count :][:count] = postings[:count]
            self._buffered_count += count
            postings = postings[count:]
            if self._buffered_count == len(self._buffer):
                self._flush_buffer()

    def _flush_buffer(self) -> None:
        postings, self._buffered_count = self._buffer[: self._buffered_count], 0
        postings.sort()
        self._sorter.add_records(postings.view(POSTING))


def _split_postings(sorter: ExternalSorter, term_keys: SpillFile, term_offsets: SpillFile) -> Iterator[Buffer]:
    """Yield the positions of the sorted postings, and record each term's key and start."""
    posting_count, previous_key = 0, -1
    for batch in sorter:
        key_halves = batch["key"].view(np.uint32)
        positions, keys = key_halves[::2], key_halves[1::2]
        starts = np.flatnonzero(np.concatenate([[int(keys[0]) != previous_key], keys[1:] != keys[:-1]]))
        term_keys.append_bytes(keys[starts].data)
        term_offsets.append_bytes((starts + posting_count).astype(np.uint32).data)
        posting_count, previous_key = posting_count + len(batch), int(keys[-1])
        yield positions.copy().data
    term_offsets.append_bytes(array("I", [posting_count]))
