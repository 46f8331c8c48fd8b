"""Lists files of n-gram counts, and reads them in blocks of complete lines."""

import re
from collections import Counter
from collections.abc import Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple

from multicue.corpus._count_parser import CountParser, Syntax, count_lines
from multicue.corpus.compression import get_uncompressed_name
from multicue.corpus.corpus import check_encoding, parse_string_list
from multicue.corpus.count_dialects import ARPA_KIND, ARPA_MESSAGE, NO_COUNTS_KIND, Dialect, detect_dialect
from multicue.corpus.decoding import normalize_chunk_newlines, transcode_to_utf8
from multicue.corpus.errors import NotProseError, annotate_read_errors
from multicue.corpus.file_kinds import get_non_prose_kind
from multicue.corpus.files import InputFile, find_files, get_file_size
from multicue.corpus.streams import is_tar, open_stream
from multicue.errors import InputError
from multicue.text._word_table import TEXT_PADDING
from multicue.utils.arguments import format_value
from multicue.utils.paths import StrPath

BLOCK_BYTES = 1 << 20
MAX_LINE_BYTES = 1 << 20
SAMPLE_LINES = 100
MAX_TOTAL_ROW_BYTES = 200

# Matches Web 1T's total and shard indexes, Google Books' totals by year, checksums and documentation.
_AUXILIARY_NAME = re.compile(
    r"total|.*total_?counts.*|.*\.(?:idx|md5|sha\d+|md|html?)|(?:md5|sha\d+)sums?(?:\..*)?|read_?me.*", re.IGNORECASE
)


class CountFileSettings(NamedTuple):
    paths: StrPath | Iterable[StrPath]
    encoding: str
    include: Sequence[str]
    exclude: Sequence[str]


@dataclass(eq=False)
class CountFile:
    """An input file, with its read progress and count statistics."""

    source: InputFile
    size: int | None
    skipped_kind: str | None = None
    dialect: Dialect | None = None
    bytes_read: int = 0
    last_line: str = ""
    line_counts: Counter[int] = field(default_factory=Counter)  # `CountParser.pop_results` defines the last 4 fields.
    min_counts: dict[int, int] = field(default_factory=dict)
    total: int = 0
    fingerprint: int = 0

    def add_statistics(
        self, line_counts: Sequence[int], min_counts: Sequence[int], total: int, fingerprint: int
    ) -> None:
        self.line_counts.update(dict(enumerate(line_counts)))
        for order, count in enumerate(min_counts):
            if count:
                self.min_counts[order] = min(self.min_counts.get(order, count), count)
        self.total += total
        self.fingerprint = (self.fingerprint + fingerprint) % 2**64

    def check_total_row(self) -> None:
        """Raise InputError if the last line is a spreadsheet's sum of the other lines."""
        if self.dialect and self.line_counts.total() > 2 and self.dialect.is_total_row(self.last_line, self.total):
            raise InputError(
                f"cannot read {self.source.path}: the last line, {format_value(self.last_line)}, is the sum of the"
                " other lines: remove it, or move it up if it is the count of a word"
            )


class TextBlock(NamedTuple):
    file: CountFile
    dialect: Dialect
    first_line_number: int
    text: bytes  # Newline-terminated lines, then TEXT_PADDING.


def find_count_files(settings: CountFileSettings, skip: Iterable[StrPath]) -> list[CountFile]:
    """Return the selected files. Set `skipped_kind` on each file whose name does not identify a shard."""
    check_encoding(settings.encoding)
    include, exclude = parse_string_list("include", settings.include), parse_string_list("exclude", settings.exclude)
    sources = find_files(settings.paths, skip, include, exclude)
    uncompressed_paths = [source.path.parent / get_uncompressed_name(source.path) for source in sources]
    vocab_directories = {path.parent for path in uncompressed_paths if path.name == "vocab"}
    files = [CountFile(source, get_file_size(source.path)) for source in sources]
    for file, path in zip(files, uncompressed_paths, strict=True):
        if path.name == "vocab_cs" and path.parent in vocab_directories:  # Web 1T's vocab_cs duplicates vocab.
            file.skipped_kind = "duplicate"
        elif len(files) > 1 and _AUXILIARY_NAME.fullmatch(path.name):  # A shell glob may match auxiliary files.
            file.skipped_kind = "auxiliary"
        elif not file.source.is_explicit and get_non_prose_kind(path) not in (None, "archive", "log"):
            file.skipped_kind = get_non_prose_kind(path)
    return files


def iter_text_blocks(file: CountFile, encoding: str) -> Generator[TextBlock]:
    """Yield the lines after the header. A directory's file that has no counts is skipped, by setting `skipped_kind`."""
    with annotate_read_errors(file.source.path), open_stream(file.source.path) as (stream, counter):
        try:
            if is_tar(stream):
                raise InputError(
                    "the file is a tar archive: extract it, or exclude it (expected a text file of counts)"
                )
            blocks = _join_lines(normalize_chunk_newlines(transcode_to_utf8(stream, encoding)))
            text = next(blocks, b"").removeprefix("\ufeff".encode())
            if not text.rstrip(b"\0").strip() and len(text) < BLOCK_BYTES:
                file.skipped_kind = "empty"
                return
            sample = text.split(b"\n", SAMPLE_LINES)[:-1]
            file.dialect = dialect = detect_dialect([line.decode() for line in sample])
        except NotProseError as error:
            # An archive, or text in another encoding, may be a shard, whose counts must not be omitted.
            if file.source.is_explicit or error.kind in ("archive", "binary"):
                raise
            file.skipped_kind = error.kind
            return
        line_number = len(dialect.preamble) + 1
        for block in chain([text.split(b"\n", line_number - 1)[-1]], blocks):
            tail = block[-len(TEXT_PADDING) - MAX_TOTAL_ROW_BYTES : -len(TEXT_PADDING)].rstrip(b" \t,;\n")
            if b"\n" in tail:
                file.last_line = tail.rpartition(b"\n")[2].decode()
            file.bytes_read = counter.byte_count
            yield TextBlock(file, dialect, line_number, block)
            line_number += count_lines(block)


def _join_lines(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Regroup `chunks` into blocks of about BLOCK_BYTES of complete lines, each followed by TEXT_PADDING."""
    segments: list[bytes] = []
    size = line_bytes = 0
    for chunk in chunks:
        end = chunk.rfind(b"\n") + 1
        size, line_bytes = size + len(chunk), len(chunk) - end if end else line_bytes + len(chunk)
        if line_bytes > MAX_LINE_BYTES:
            message = f"expected n-gram counts, got a line of over {MAX_LINE_BYTES:,} bytes"
            raise NotProseError(message, NO_COUNTS_KIND)
        if end and size >= BLOCK_BYTES:
            yield b"".join([*segments, chunk[:end], TEXT_PADDING])
            segments, size, chunk = [], line_bytes, chunk[end:]
        segments.append(chunk)
    if size:
        yield b"".join([*segments, b"\n" * bool(line_bytes), TEXT_PADDING])


def parse_text_block(parser: CountParser, block: TextBlock) -> None:
    """Feed `block` to `parser`. Lines that it does not accept are converted to "n-gram, tab, count" first."""
    dialect = block.dialect
    lines: Iterable[tuple[int, bytes]]
    if dialect.is_native:
        lines = parser.parse_block(block.text, dialect.syntax, ord(dialect.delimiter), dialect.is_tagged)
    else:
        lines = enumerate(block.text.split(b"\n")[:-1])
    converted_lines = []
    for line_index, line in lines:
        try:
            row = dialect.parse_line(line.decode())
        except InputError as error:
            location = f"line {block.first_line_number + line_index} ({format_value(line.decode())})"
            raise InputError(f"cannot read {block.file.source.path}: {location}: {error}") from None
        if row:  # The leading space marks a quotation mark as literal.
            converted_lines.append(f" {row[0].replace('\t', ' ')}\t{row[1]}\n")
    if converted_lines:
        parser.parse_block("".join(converted_lines).encode() + TEXT_PADDING, Syntax.COUNT, ord("\t"), dialect.is_tagged)


def select_distinct_files(files: Sequence[CountFile]) -> list[CountFile]:
    """Return the files whose counts are summed, after they have been parsed. Mark repeated content as a duplicate."""
    files_by_content: dict[tuple[int, int], CountFile] = {}
    for file in files:
        if not file.skipped_kind:
            file.check_total_row()
            if file.total and files_by_content.setdefault((file.total, file.fingerprint), file) is not file:
                file.skipped_kind = "duplicate"
    distinct_files = [file for file in files if not file.skipped_kind]
    paths_by_syntax = {file.dialect.syntax: file.source.path for file in distinct_files if file.dialect}
    if Syntax.YEAR in paths_by_syntax and Syntax.TRIPLES in paths_by_syntax:
        raise InputError(
            f"{paths_by_syntax[Syntax.YEAR]} and {paths_by_syntax[Syntax.TRIPLES]} are from different releases of"
            " Google Books, which count the same books: import one release"
        )
    if not files_by_content:
        raise InputError(f"paths contains no n-gram counts{_explain_missing_counts(files)}")
    return distinct_files


def _explain_missing_counts(files: Sequence[CountFile]) -> str:
    if any(file.skipped_kind == ARPA_KIND for file in files):
        return f": {ARPA_MESSAGE}"
    if any(file.line_counts[0] for file in files):
        return " without part-of-speech tags or dependency arcs: add the shards with untagged n-grams"
    if any(file.line_counts for file in files):
        return " above 0 for n-grams of 1 to 5 tokens"
    return ": for running text, use build" if any(file.skipped_kind == NO_COUNTS_KIND for file in files) else ""
