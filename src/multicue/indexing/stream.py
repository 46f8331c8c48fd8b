"""The corpus as a stream of word ids, written in one pass over the text and read back in shards.

Each thread assigns local ids from a private lexicon, and starts a new lexicon when that one exceeds its budget. Once
the vocabulary is selected, each lexicon gets a map from its local ids to the final ids.
"""

import threading
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import count, pairwise
from pathlib import Path
from queue import SimpleQueue
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from multicue.errors import InputError
from multicue.indexing._inverting import Marker, remap_tokens
from multicue.indexing.budget import Budget, get_shard_weight
from multicue.indexing.lexicons import ABSENT_ID, LexiconArrays, make_id_map
from multicue.indexing.spill import report_spill_errors
from multicue.text._tokenizer import Tokenizer
from multicue.text._word_table import WordTable
from multicue.utils.parallel import WorkerPool

TOKEN_BYTES = 4
CORPUS_COUNTS = ("words", "sentences", "paragraphs", "cut_paragraphs", "long_words")
# This threshold is not tuned. Unsegmented clauses are over 2/3 of the bytes of Chinese, Japanese or Thai text, and
# under 1% of an encyclopaedia that quotes those languages.
MAX_UNSEGMENTED_FRACTION = 0.2
UNSEGMENTED_SAMPLE_BYTES = 16 << 20
SAMPLE_STRIDE = 257  # The stride is prime, so that it rarely aliases with periodic text.


class TokenBlock(NamedTuple):
    """A range of the stream: whole paragraphs, in the local ids of one lexicon."""

    lexicon_index: int
    start: int
    size: int
    weight: int  # The block's peak memory, as returned by `get_shard_weight`.


class Shard(NamedTuple):
    """The blocks that are counted together. In memory, one PARAGRAPH_END precedes them."""

    directory: Path
    blocks: Sequence[TokenBlock]
    buffer: NDArray[np.uint32] | None = None  # The whole stream, if it was never spilled.

    def load_tokens(self, vocabulary_size: int, workers: WorkerPool) -> NDArray[np.uint32]:
        """Return the shard's tokens, mapped from local ids to vocabulary ids."""
        offsets = self._get_offsets()
        tokens = np.empty(offsets[-1], np.uint32) if self.buffer is None else self.buffer[: offsets[-1]]
        tokens[0] = vocabulary_size + Marker.PARAGRAPH_END
        spans = np.column_stack([offsets[:-1], offsets[1:]])
        lexicon_indexes = np.array([block.lexicon_index for block in self.blocks])

        def load_blocks(lexicon_index: int) -> None:
            block_indexes = np.flatnonzero(lexicon_indexes == lexicon_index)
            if self.buffer is None:
                with (self.directory / "tokens").open("rb") as file:
                    for i in block_indexes.tolist():
                        file.seek(self.blocks[i].start * TOKEN_BYTES)
                        file.readinto(tokens[offsets[i] : offsets[i + 1]].data)
            id_map = np.fromfile(self.directory / f"ids-{lexicon_index}", np.uint32)
            remap_tokens(tokens, spans[block_indexes], id_map, vocabulary_size)

        workers.run(load_blocks, sorted({block.lexicon_index for block in self.blocks}))
        return tokens

    def split_spans(self, max_count: int) -> list[tuple[int, int]]:
        """Split the loaded tokens at block boundaries into at most `max_count` spans of about equal length."""
        offsets = self._get_offsets()
        boundaries = offsets[np.searchsorted(offsets, np.arange(1, max_count + 1) * offsets[-1] // max_count)]
        return list(pairwise(sorted({0, *boundaries.tolist()})))

    def _get_offsets(self) -> NDArray[np.int64]:
        return np.cumsum([1, *(block.size for block in self.blocks)], dtype=np.int64)


class TokenStream:
    """Tokens are buffered in memory, and spilled to a file on overflow. `key_width` is the maximum key width."""

    def __init__(self, directory: Path, budget: Budget, key_width: int) -> None:
        self.counts: Counter[str] = Counter()  # The keys are the names in CORPUS_COUNTS.
        self.lexicons: dict[int, Callable[[], LexiconArrays]] = {}
        self.lexicon_bytes = 0
        self.weight = 0
        self._size = 0
        self._directory, self._budget, self._key_width = directory, budget, key_width
        self._blocks: list[TokenBlock] = []
        self._buffer: NDArray[np.uint32] | None = np.empty(1 + budget.buffered_tokens, np.uint32)
        self._lock = threading.Lock()

    def tokenize_blocks(
        self, blocks: Iterable[bytes], make_tokenizer: Callable[[], Tokenizer], workers: WorkerPool
    ) -> None:
        lexicon_indexes = count()
        idle_tokenizers: SimpleQueue[tuple[int, Tokenizer]] = SimpleQueue()
        for _ in range(workers.size):
            idle_tokenizers.put((next(lexicon_indexes), make_tokenizer()))

        def tokenize_block(block: bytes) -> tuple[int, int]:
            lexicon_index, tokenizer = idle_tokenizers.get()
            try:
                tokens = np.frombuffer(tokenizer.feed(block), np.uint32)
                self._append_block(lexicon_index, tokens, self._estimate_weight(tokens, len(tokenizer.lexicon)))
                unsegmented_bytes = tokenizer.unsplit_bytes
                if tokenizer.nbytes > self._budget.lexicon_bytes:
                    self._store_lexicon(lexicon_index, tokenizer, spill=True)
                    lexicon_index, tokenizer = next(lexicon_indexes), make_tokenizer()
            finally:
                idle_tokenizers.put((lexicon_index, tokenizer))
            return len(block), unsegmented_bytes

        _reject_unsegmented_text(workers.map(tokenize_block, blocks))
        while not idle_tokenizers.empty():
            self._store_lexicon(*idle_tokenizers.get(), spill=False)

    def write_id_maps(self, vocabulary: WordTable, conjunctions: WordTable, workers: WorkerPool) -> None:
        """Write each lexicon's map to the final ids, and free the lexicons."""
        vocabulary_size = len(vocabulary)

        def write_id_map(lexicon_index: int) -> None:
            lexicon = self.lexicons.pop(lexicon_index)()
            id_map = np.minimum(make_id_map(vocabulary, lexicon), vocabulary_size + Marker.PRUNED)
            # A pruned conjunction still makes its two neighbours a conjunct pair.
            is_conjunction = make_id_map(conjunctions, lexicon) != ABSENT_ID
            id_map[(id_map >= vocabulary_size) & is_conjunction] = vocabulary_size + Marker.PRUNED_CONJUNCTION
            with report_spill_errors(self._directory):
                (self._directory / f"ids-{lexicon_index}").write_bytes(id_map.data)

        workers.run(write_id_map, list(self.lexicons))

    def spill_tokens(self) -> None:
        """Write the buffered tokens to the token file and free the buffer, if it still exists."""
        if self._buffer is not None:
            self._write_tokens(self._buffer[1 : 1 + self._size])
            self._buffer = None

    def split_shards(self, max_weight: int) -> Iterator[Shard]:
        if self._buffer is not None and self.weight <= max_weight:
            yield Shard(self._directory, self._blocks, self._buffer)
            return
        self.spill_tokens()
        blocks: list[TokenBlock] = []
        weight = 0
        for block in self._blocks:
            if blocks and weight + block.weight > max_weight:
                yield Shard(self._directory, blocks)
                blocks, weight = [], 0
            blocks.append(block)
            weight += block.weight
        yield Shard(self._directory, blocks)

    def _estimate_weight(self, tokens: NDArray[np.uint32], lexicon_size: int) -> int:
        """Return the shard weight of `tokens`, assuming that each thread packs one of the most frequent words' rows."""
        sample = tokens[::SAMPLE_STRIDE]
        frequencies = np.sort(np.unique_counts(sample[sample < lexicon_size]).counts)
        ngram_count = min(int(frequencies[-self._budget.threads :].sum()) * SAMPLE_STRIDE, len(tokens))
        return get_shard_weight(len(tokens), ngram_count, self._key_width)

    def _append_block(self, lexicon_index: int, tokens: NDArray[np.uint32], weight: int) -> None:
        with self._lock:
            if self._buffer is not None and 1 + self._size + len(tokens) <= len(self._buffer):
                self._buffer[1 + self._size :][: len(tokens)] = tokens
            else:
                self.spill_tokens()
                self._write_tokens(tokens)
            self._blocks.append(TokenBlock(lexicon_index, self._size, len(tokens), weight))
            self._size += len(tokens)
            self.weight += weight

    def _write_tokens(self, tokens: NDArray[np.uint32]) -> None:
        with report_spill_errors(self._directory), (self._directory / "tokens").open("ab") as file:
            file.write(tokens.data)

    def _store_lexicon(self, lexicon_index: int, tokenizer: Tokenizer, spill: bool) -> None:
        arrays, path = tokenizer.lexicon.to_arrays(), self._directory / f"lexicon-{lexicon_index}.npz"
        if spill:
            with report_spill_errors(self._directory):
                np.savez(path, *arrays)
        with self._lock:
            self.lexicons[lexicon_index] = partial(_load_lexicon, path) if spill else lambda: arrays
            self.lexicon_bytes += sum(array.nbytes for array in arrays)
            self.counts.update(dict(zip(CORPUS_COUNTS, tokenizer.get_totals(), strict=True)))


def _load_lexicon(path: Path) -> LexiconArrays:
    with np.load(path) as arrays:
        return arrays["arr_0"], arrays["arr_1"], arrays["arr_2"]


def _reject_unsegmented_text(block_sizes: Iterable[tuple[int, int]]) -> None:
    """Raise InputError if MAX_UNSEGMENTED_FRACTION is exceeded. `block_sizes` has (total, unsegmented) byte counts."""
    total_bytes = unsegmented_bytes = 0
    for block_bytes, block_unsegmented_bytes in block_sizes:
        total_bytes += block_bytes
        unsegmented_bytes += block_unsegmented_bytes
        if total_bytes > UNSEGMENTED_SAMPLE_BYTES and unsegmented_bytes > MAX_UNSEGMENTED_FRACTION * total_bytes:
            break
    if unsegmented_bytes > MAX_UNSEGMENTED_FRACTION * total_bytes:
        raise InputError(
            f"{unsegmented_bytes / total_bytes:.0%} of the text has no spaces between its words, as in Chinese,"
            f" Japanese or Thai, and the limit is {MAX_UNSEGMENTED_FRACTION:.0%}: split it into words first"
            " (with jieba, fugashi or pythainlp), and build with --tokens whitespace"
        )
