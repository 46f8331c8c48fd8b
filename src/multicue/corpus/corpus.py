"""Reads the sources of a corpus in a single pass, as blocks of paragraphs."""

import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path, PurePath

from multicue.corpus.chunking import ParagraphSplitter, batch_texts
from multicue.corpus.cleaning import clean_block
from multicue.corpus.compression import get_uncompressed_name
from multicue.corpus.decoding import BINARY_KIND
from multicue.corpus.dedupe import remove_duplicates
from multicue.corpus.document import COLUMNS, DEFAULT_MEMORY, Column, Document, ReadOptions, SeekableFile
from multicue.corpus.errors import NotProseError, annotate_read_errors
from multicue.corpus.file_kinds import get_non_prose_kind
from multicue.corpus.files import InputFile, find_files, get_file_size
from multicue.corpus.formats import FORMATS, TEXT_SUFFIXES, check_options, select_reader, text
from multicue.corpus.gutenberg import strip_gutenberg_boilerplate
from multicue.corpus.layout import LAYOUTS
from multicue.corpus.leipzig import exclude_auxiliary_tables, iter_sentence_members
from multicue.corpus.streams import STDIN, is_tar, open_stream
from multicue.errors import ArgumentError, ArgumentTypeError, InputError
from multicue.utils.arguments import check_boolean, check_choice, check_string, check_strings
from multicue.utils.paths import StrPath

BLOCK_SIZE = 1 << 20

# Pairs a file's relative name (None for standard input and `texts`) with a block of its paragraphs.
type SourceBlock = tuple[str | None, bytes]


@dataclass(frozen=True)
class Source:
    name: str  # The base name; "-" for standard input, "<texts>" for strings.
    format: str
    layout: str  # "lines", "wrapped", or the fixed layout of the format.


@dataclass
class ReadReport:
    sources: list[Source] = field(default_factory=list)
    skipped_files: dict[str, list[str]] = field(default_factory=dict)  # Maps each file kind to the skipped names.
    libraries: set[str] = field(default_factory=set)  # Names of the distributions that parsed the text.
    duplicate_count: int = 0  # Number of paragraphs removed by `dedupe`.
    split_paragraph_count: int = 0  # Number of paragraphs split at MAX_PARAGRAPH_BYTES.


class Corpus:
    """The files under `paths`, followed by the plain strings of `texts`.

    docs/reference/corpus-formats.md lists the options.

    `skip` lists files to omit from directories. `memory` is the budget in bytes, which bounds the length of a record.

    >>> corpus = Corpus(texts=["Tea &amp; cake"])
    >>> list(corpus.iter_blocks(Path("."), progress=lambda size: None))
    [b'Tea & cake\\n']
    """

    def __init__(
        self,
        paths: StrPath | Iterable[StrPath] = (),
        *,
        texts: Iterable[str] | None = None,
        format: str = "auto",
        fields: Sequence[str] = (),
        column: Column = "form",
        layout: str = "auto",
        encoding: str = "utf-8",
        include: Sequence[str] = (),
        exclude: Sequence[str] = (),
        dedupe: bool = False,
        skip: Iterable[StrPath] = (),
        memory: int = DEFAULT_MEMORY,
    ) -> None:
        check_choice("format", format, FORMATS)
        check_choice("layout", layout, LAYOUTS)
        check_choice("column", column, COLUMNS)
        check_encoding(encoding)
        self._options = ReadOptions(format, parse_string_list("fields", fields), layout, column, encoding, memory)
        check_options(self._options, has_texts=texts is not None)
        files = find_files(paths, skip, parse_string_list("include", include), parse_string_list("exclude", exclude))
        self.files = exclude_auxiliary_tables([file.path for file in files], encoding)
        if not self.files and texts is None:
            condition = " after --include and --exclude are applied" * bool(include or exclude)
            raise InputError(f"the corpus is empty: paths contains no input files{condition}")
        sizes = {path: get_file_size(path) for path in self.files}
        self._files_with_sizes = [(file, sizes[file.path]) for file in files if file.path in sizes]
        self.size = sum(filter(None, sizes.values())) if texts is None and None not in sizes.values() else None
        self.report = ReadReport()
        self._texts = [texts] if isinstance(texts, str) else texts
        self._dedupe = check_boolean("dedupe", dedupe)
        self._splitter = ParagraphSplitter()

    def iter_blocks(self, spill_dir: Path, progress: Callable[[int], object]) -> Iterator[bytes]:
        """Yield UTF-8 blocks of about BLOCK_SIZE bytes of newline-terminated paragraphs. May be called only once.

        `progress` receives the bytes consumed since its last call: on-disk bytes for files, UTF-8 bytes for `texts`.
        """
        return (block for _, block in self._iter_source_blocks(spill_dir, progress, has_names=False))

    def iter_source_blocks(self, spill_dir: Path, progress: Callable[[int], object]) -> Iterator[SourceBlock]:
        """Yield (file name, block) pairs. The blocks are as in `iter_blocks`, but never span two files."""
        return self._iter_source_blocks(spill_dir, progress, has_names=True)

    def _iter_source_blocks(
        self, spill_dir: Path, progress: Callable[[int], object], has_names: bool
    ) -> Iterator[SourceBlock]:
        block_name = None  # The source name of the last merged block. `remove_duplicates` does not read ahead.

        def merge_segments() -> Iterator[bytes]:
            nonlocal block_name
            for block_name, group in groupby(self._read_sources(), lambda item: item[0] if has_names else None):  # noqa: B007
                yield from _merge_segments((item[1:] for item in group), progress)

        blocks = merge_segments()
        counted_blocks = remove_duplicates(blocks, spill_dir) if self._dedupe else ((block, 0) for block in blocks)
        for block, duplicate_count in counted_blocks:
            self.report.duplicate_count += duplicate_count
            self.report.split_paragraph_count = self._splitter.split_count
            if block:
                yield block_name, block

    def _read_sources(self) -> Iterator[tuple[str | None, bytes, int]]:
        """Yield segments of complete paragraphs, each with its file's name and the input bytes that it consumed."""
        first_error = None
        for file, file_size in self._files_with_sizes:
            name, previous_offset = None if file.path == STDIN else file.relative_name, 0
            try:
                for segment, offset in self._read_file(file, is_regular_file=file_size is not None):
                    yield name, segment, offset - previous_offset
                    previous_offset = offset
            except NotProseError as error:
                # Binary-looking content with a text suffix is probably text in another encoding.
                has_text_suffix = get_uncompressed_name(file.path).suffix.lower() in TEXT_SUFFIXES
                if file.is_explicit or (error.kind == BINARY_KIND and has_text_suffix):
                    raise
                self._record_skipped_file(error.kind, file.relative_name)
                first_error = first_error or error
            yield name, b"", max((file_size or 0) - previous_offset, 0)
        if self._texts is not None:
            with annotate_read_errors("texts"):
                for segment in self._build_paragraphs(self._read_texts(self._texts)):
                    yield None, segment, len(segment)
        elif first_error and not self.report.sources:
            raise first_error

    def _record_skipped_file(self, kind: str, name: str) -> None:
        self.report.skipped_files.setdefault(kind, []).append(name)

    def _read_file(self, file: InputFile, is_regular_file: bool) -> Iterator[tuple[bytes, int]]:
        """Yield segments of complete paragraphs, each with the current byte offset in `file`."""
        name = get_uncompressed_name(file.path)
        with annotate_read_errors("standard input" if file.path == STDIN else file.path):
            if not file.is_explicit and self._options.format != "text" and (kind := get_non_prose_kind(name)):
                raise NotProseError(f"files of kind {kind!r} are skipped: pass its path, or use --include", kind)
            with open_stream(file.path) as (stream, counter):
                seekable_file = SeekableFile(file.path, counter) if is_regular_file and stream.raw is counter else None
                for member in self._list_members(file, stream):
                    document = Document(member, self._options, name, seekable_file)
                    reader = select_reader(document)
                    for segment in self._build_paragraphs(reader.read_text(document)):
                        yield segment, counter.byte_count
                    self.report.sources.append(Source(file.path.name, reader.format, reader.layout or document.layout))
                    self.report.libraries.update(reader.libraries)

    def _list_members(self, file: InputFile, stream: io.BufferedReader) -> Iterable[io.BufferedReader]:
        if not is_tar(stream):
            return [stream]
        return iter_sentence_members(
            stream,
            self._options.encoding,
            lambda name: self._record_skipped_file("archive member", f"{file.relative_name}/{name}"),
        )

    def _build_paragraphs(self, chunks: Iterator[str | bytes]) -> Iterator[bytes]:
        utf8_chunks = (chunk.encode() if isinstance(chunk, str) else chunk for chunk in chunks)
        if self._options.format == "text":  # An explicit format="text" disables cleaning.
            return self._splitter.split_chunks(utf8_chunks)
        return map(clean_block, self._splitter.split_chunks(strip_gutenberg_boilerplate(utf8_chunks)))

    def _read_texts(self, texts: Iterable[str]) -> Iterator[str | bytes]:
        layouts = set()
        for is_single_line, group in groupby(_validate_texts(texts), _is_single_line):
            if is_single_line:
                yield from batch_texts(group)
                continue
            for content in group:
                document = Document(content, self._options, PurePath())
                layouts.add(document.layout)
                yield from text.read_text(document)
                yield "\n"
        self.report.sources += [Source("<texts>", "text", layout) for layout in sorted(layouts) or ["lines"]]


def _merge_segments(sized_segments: Iterable[tuple[bytes, int]], progress: Callable[[int], object]) -> Iterator[bytes]:
    segments: list[bytes] = []
    block_size = input_size = 0
    for segment, segment_input_size in sized_segments:
        segments.append(segment)
        block_size += len(segment)
        input_size += segment_input_size
        if block_size >= BLOCK_SIZE:
            progress(input_size)
            yield b"".join(segments)
            segments, block_size, input_size = [], 0, 0
    progress(input_size)
    yield b"".join(segments)


def _validate_texts(texts: Iterable[str]) -> Iterator[str]:
    for item_number, content in enumerate(texts, 1):
        if not isinstance(content, str):
            raise ArgumentTypeError(f"texts must be strings, but item {item_number} is {type(content).__name__}")
        yield content


def _is_single_line(content: str) -> bool:
    return len(content) < BLOCK_SIZE and "\n" not in content and "\r" not in content


def parse_string_list(parameter: str, values: Sequence[str]) -> tuple[str, ...]:
    return tuple(filter(None, [values] if isinstance(values, str) else check_strings(parameter, values)))


def check_encoding(encoding: str) -> None:
    check_string("encoding", encoding)
    try:
        "".encode(encoding)
    except LookupError, ValueError:
        raise ArgumentError(f"unknown encoding {encoding!r}: expected a text codec such as utf-8 or cp1252") from None
