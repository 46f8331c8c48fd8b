"""The input of a reader: the text of one file and the read options."""

import codecs
import io
from collections.abc import Iterator
from functools import cached_property
from itertools import chain, islice
from pathlib import Path, PurePath
from typing import Literal, NamedTuple, get_args

from multicue.corpus.chunking import align_to_lines, read_prefix, split_lines
from multicue.corpus.decoding import normalize_chunk_newlines, transcode_to_utf8
from multicue.corpus.layout import HEAD_SIZE, detect_layout
from multicue.corpus.limits import BYTES_PER_CHAR, get_max_item_count, make_length_error
from multicue.corpus.streams import CountingReader, encode_chunks

type Column = Literal["form", "lemma"]
COLUMNS = get_args(Column.__value__)

DEFAULT_MEMORY = 2 << 30
_SAMPLE_LINE_COUNT = 100


class ReadOptions(NamedTuple):
    format: str = "auto"
    fields: tuple[str, ...] = ()
    layout: str = "auto"
    column: Column = "form"
    encoding: str = "utf-8"
    memory: int = DEFAULT_MEMORY


class SeekableFile(NamedTuple):
    """An uncompressed regular file. A reader that opens `path` itself reports its progress through `counter`."""

    path: Path
    counter: CountingReader


class Document:
    """The properties may be read repeatedly. The text may be consumed once, by `read_all` or one `iter_*` method."""

    def __init__(
        self,
        content: io.BufferedReader | str,
        options: ReadOptions,
        path: PurePath,
        seekable_file: SeekableFile | None = None,
    ) -> None:
        self.options, self.seekable_file = options, seekable_file
        self.suffix = ".rst" if path.name.endswith(".rst.txt") else path.suffix.lower()  # Sphinx publishes .rst.txt.
        self.raw_prefix = b"" if isinstance(content, str) else content.peek()
        self.encoding = options.encoding  # A reader may override this before the first access to the text.
        self._content = content

    @cached_property
    def _prefix_and_chunks(self) -> tuple[bytes, Iterator[bytes]]:
        """The concatenated first chunks without a byte-order mark, and the iterator of the remaining chunks."""
        content = self._content
        chunks = encode_chunks(content) if isinstance(content, str) else transcode_to_utf8(content, self.encoding)
        chunks = normalize_chunk_newlines(chunks)
        return read_prefix(chunks, HEAD_SIZE + len(codecs.BOM_UTF8) + 1).removeprefix(codecs.BOM_UTF8), chunks

    @property
    def head_utf8(self) -> bytes:
        """The first HEAD_SIZE bytes, which may end inside a multibyte character."""
        return self._prefix_and_chunks[0][:HEAD_SIZE]

    @cached_property
    def head(self) -> str:
        return self.head_utf8.decode(errors="ignore")

    @property
    def is_head_complete(self) -> bool:
        """True if `head` contains the entire text."""
        return len(self._prefix_and_chunks[0]) <= HEAD_SIZE

    @cached_property
    def sample_lines(self) -> list[str]:
        """The first non-blank lines, stripped of whitespace."""
        lines = self.head.split("\n", 3 * _SAMPLE_LINE_COUNT)
        if len(lines) > 3 * _SAMPLE_LINE_COUNT or (not self.is_head_complete and len(lines) > 1):
            lines.pop()  # The last element is a partial line or the unsplit remainder.
        return list(islice(filter(None, map(str.strip, lines)), _SAMPLE_LINE_COUNT))

    @cached_property
    def layout(self) -> str:
        return detect_layout(self.head) if self.options.layout == "auto" else self.options.layout

    def iter_utf8(self) -> Iterator[bytes]:
        """Yield the text in chunks with arbitrary boundaries, which may be inside a multibyte character."""
        prefix, chunks = self._prefix_and_chunks
        return chain([prefix], chunks)

    def iter_chunks(self) -> Iterator[str]:
        return codecs.iterdecode(self.iter_utf8(), "utf-8")

    def iter_blocks(self) -> Iterator[str]:
        """Yield the text in blocks of newline-terminated lines."""
        return align_to_lines(self.iter_chunks(), self.options.memory)

    def iter_lines(self) -> Iterator[str]:
        return split_lines(self.iter_blocks())

    def read_all(self, bytes_per_char: int = BYTES_PER_CHAR) -> str:
        """Return the entire text. Raise InputError if, at `bytes_per_char`, it exceeds the memory budget."""
        segments, char_count, chunks = [], 0, self.iter_chunks()
        for chunk in chunks:
            segments.append(chunk)
            char_count += len(chunk)
            if char_count > get_max_item_count(self.options.memory, bytes_per_char):
                raise make_length_error("a document", char_count, map(len, chunks), bytes_per_char)
        return "".join(segments)
