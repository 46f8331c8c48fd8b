"""The first stage of an n-gram import: parses the files on several threads, and spills their n-grams as records.

A record is an n-gram's spelling ids followed by its 64-bit count. Each thread assigns ids from a private lexicon, and
starts a new lexicon when that one exceeds its budget. There is one spill file per input file, lexicon and order, so
that the records of a duplicate input can be omitted afterwards.
"""

import mmap
import threading
from collections import Counter, deque
from collections.abc import Generator, Iterable, Iterator, Sequence
from itertools import count, takewhile
from pathlib import Path
from queue import SimpleQueue
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from multicue.corpus._count_parser import CountParser
from multicue.corpus.count_files import CountFile, TextBlock, iter_text_blocks, parse_text_block
from multicue.indexing.budget import Budget
from multicue.indexing.ngram_tokens import TokenNormalizer
from multicue.indexing.spill import report_spill_errors
from multicue.utils.parallel import WorkerPool
from multicue.utils.progress import Progress

BATCH_RECORDS = 1 << 17


class RecordRange(NamedTuple):
    path: Path
    lexicon_index: int
    order: int
    start: int
    size: int

    def read_batches(self) -> Iterator[NDArray[np.uint32]]:
        for start in range(0, self.size, BATCH_RECORDS):
            yield self._replace(start=self.start + start, size=min(self.size - start, BATCH_RECORDS)).map_records()

    def map_records(self) -> NDArray[np.uint32]:
        """Return a memory-mapped matrix with one record per row. It holds no file descriptor."""
        record_bytes = get_record_bytes(self.order)
        start, stop = self.start * record_bytes, (self.start + self.size) * record_bytes
        offset = start - start % mmap.ALLOCATIONGRANULARITY
        with self.path.open("rb", buffering=0) as file:
            mapping = mmap.mmap(file.fileno(), stop - offset, access=mmap.ACCESS_READ, offset=offset, trackfd=False)
        return np.frombuffer(mapping, np.uint32, offset=start - offset).reshape(self.size, -1)


def get_record_bytes(order: int) -> int:
    return 4 * order + 8


def get_record_counts(records: NDArray[np.uint32]) -> NDArray[np.uint64]:
    return np.ascontiguousarray(records[:, -2:]).view(np.uint64)[:, 0]


class RecordStore:
    """The spilled records, and the arrays of each lexicon by name."""

    def __init__(self, directory: Path, normalizer: TokenNormalizer, budget: Budget) -> None:
        self.directory, self._normalizer, self._budget = directory, normalizer, budget
        self.lexicon_indexes: list[int] = []
        self.lexicon_bytes = 0
        self._record_counts: Counter[tuple[int, int, int]] = Counter()  # The key is (lexicon index, order, file index).
        self._file_indexes: dict[CountFile, int] = {}
        self._lock = threading.Lock()

    def parse_files(self, files: Sequence[CountFile], encoding: str, workers: WorkerPool, progress: Progress) -> None:
        self._file_indexes = {file: index for index, file in enumerate(files)}
        lexicon_indexes, reader = count(), _ConcurrentReader(files, encoding, workers.size)
        idle_parsers: SimpleQueue[tuple[int, CountParser]] = SimpleQueue()
        for _ in range(workers.size):
            idle_parsers.put((next(lexicon_indexes), CountParser()))

        def parse_next_block(_: int) -> None:
            if not (block := reader.read_block()):
                return
            lexicon_index, parser = idle_parsers.get()
            try:
                parse_text_block(parser, block)
                self._append_records(lexicon_index, parser, block.file)
                if parser.spellings.nbytes > self._budget.lexicon_bytes:
                    self._store_lexicon((lexicon_index, parser))
                    lexicon_index, parser = next(lexicon_indexes), CountParser()
            finally:
                idle_parsers.put((lexicon_index, parser))

        total_bytes = None if any(file.size is None for file in files) else sum(file.size or 0 for file in files)
        try:
            for _ in workers.map(parse_next_block, takewhile(lambda _: not reader.is_exhausted, count())):
                progress("reading", reader.bytes_read, total_bytes)
        finally:
            reader.close()
        workers.run(self._store_lexicon, [idle_parsers.get() for _ in range(workers.size)])

    def retain_files(self, files: Iterable[CountFile]) -> None:
        """Omit the records of files that are not in `files` from the results of `get_ranges`."""
        file_indexes = {self._file_indexes[file] for file in files}
        self._record_counts = Counter(
            {key: record_count for key, record_count in self._record_counts.items() if key[2] in file_indexes}
        )

    @property
    def orders(self) -> list[int]:
        return sorted({order for _, order, _ in self._record_counts})

    def get_ranges(self, order: int) -> list[RecordRange]:
        """Return the records of `order`, grouped by lexicon."""
        return [
            RecordRange(self._get_record_path(key), key[0], order, 0, size)
            for key, size in sorted(self._record_counts.items())
            if key[1] == order
        ]

    def save_array(self, lexicon_index: int, name: str, array: NDArray[Any]) -> None:
        with report_spill_errors(self.directory):
            np.save(self.directory / f"{name}-{lexicon_index}.npy", array)

    def load_array(self, lexicon_index: int, name: str) -> NDArray[Any]:
        array: NDArray[Any] = np.load(self.directory / f"{name}-{lexicon_index}.npy")
        return array

    def _get_record_path(self, key: tuple[int, int, int]) -> Path:
        return self.directory / "records-{}-{}-{}".format(*key)

    def _append_records(self, lexicon_index: int, parser: CountParser, file: CountFile) -> None:
        records, line_counts, min_counts, total, fingerprint = parser.pop_results()
        keys = {order: (lexicon_index, order, self._file_indexes[file]) for order in records}
        for order, data in records.items():
            with report_spill_errors(self.directory), self._get_record_path(keys[order]).open("ab") as spill_file:
                spill_file.write(data)
        with self._lock:
            self._record_counts.update({keys[order]: len(records[order]) // get_record_bytes(order) for order in keys})
            file.add_statistics(line_counts, min_counts, total, fingerprint)

    def _store_lexicon(self, task: tuple[int, CountParser]) -> None:
        lexicon_index, parser = task
        if not len(parser.spellings):
            return
        lexicon = self._normalizer.normalize_lexicon(parser.spellings)
        for name, array in lexicon._asdict().items():
            self.save_array(lexicon_index, name, array)
        with self._lock:
            self.lexicon_indexes.append(lexicon_index)
            # Each word has one offset and three counts, all of the same size.
            self.lexicon_bytes += lexicon.text.nbytes + 4 * lexicon.offsets.nbytes


class _ConcurrentReader:
    """Reads up to `max_open_files` files at a time, so that they are decompressed in parallel. Thread-safe."""

    def __init__(self, files: Sequence[CountFile], encoding: str, max_open_files: int) -> None:
        self.bytes_read = 0
        self._unopened_files, self._encoding = deque(files), encoding
        self._idle_readers = deque(self._iter_blocks() for _ in range(max_open_files))
        self._reader_count = max_open_files
        self._condition = threading.Condition()

    @property
    def is_exhausted(self) -> bool:
        return not self._reader_count

    def read_block(self) -> TextBlock | None:
        """Return a block of any file, or None if one of the readers has ended."""
        with self._condition:
            self._condition.wait_for(lambda: self._idle_readers or self.is_exhausted)
            if not self._idle_readers:
                return None
            reader = self._idle_readers.popleft()
        block = None
        try:
            return (block := next(reader, None))
        finally:
            with self._condition:
                if block:
                    self._idle_readers.append(reader)
                else:
                    self._reader_count -= 1
                self._condition.notify_all()

    def close(self) -> None:
        """Wait for the reads in progress, and close the files."""
        with self._condition:
            self._unopened_files.clear()
            self._condition.wait_for(lambda: len(self._idle_readers) == self._reader_count)
            self._reader_count = 0
            while self._idle_readers:
                self._idle_readers.pop().close()
            self._condition.notify_all()

    def _iter_blocks(self) -> Generator[TextBlock]:
        while file := self._pop_unopened_file():
            reported_bytes = 0
            for block in iter_text_blocks(file, self._encoding):
                with self._condition:
                    self.bytes_read += file.bytes_read - reported_bytes
                reported_bytes = file.bytes_read
                yield block

    def _pop_unopened_file(self) -> CountFile | None:
        with self._condition:
            return self._unopened_files.popleft() if self._unopened_files else None
