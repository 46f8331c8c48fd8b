"""Reads the rows of a glossary from a table, or from pairs, and groups them by term."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from multicue.corpus.compression import get_uncompressed_name
from multicue.corpus.document import Document, ReadOptions
from multicue.corpus.errors import annotate_read_errors, make_corruption_error
from multicue.corpus.formats import jsonl, parquet
from multicue.corpus.streams import open_stream
from multicue.errors import ArgumentTypeError, InputError, MissingExtraError
from multicue.utils.arguments import format_value
from multicue.utils.paths import StrPath
from multicue.utils.sheets import Sheet, SheetRow, make_line_error, parse_sheet, read_lines
from multicue.utils.sheets.rows import normalize_heading, split_rows

MAX_TABLE_BYTES = 256 << 20
MAX_ROWS = 500_000
MAX_ROWS_PER_TERM = 1_000
MAX_TERM_CHARS = 1_000
MAX_DEFINITION_CHARS = 10_000

# The normalised headings that identify each column by default, in order of preference.
DEFAULT_HEADINGS = {
    "term": ("term", "headword", "word", "lemma", "phrase", "acronym", "abbreviation", "concept", "entry", "name"),
    "definition": ("definition", "meaning", "description", "gloss", "explanation"),
}
COLUMNS_HINT = "name the columns with --term-column and --definition-column"

_CONTROL_CHARACTER = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufeff]")

type Row = tuple[str, object, object]  # A location for error messages, a term, and one or more definitions.


class Table(NamedTuple):
    format: str
    definitions: dict[str, list[str]]  # The distinct definitions of each term. An undefined term maps to [""].


class Columns(NamedTuple):
    """The user-specified column headings. None selects from DEFAULT_HEADINGS."""

    term: str | None = None
    definition: str | None = None

    def find_indexes(self, headings: Sequence[str]) -> tuple[int, ...]:
        """Return the indexes of the term and definition columns. A column absent from `headings` is omitted."""
        keys, indexes = list(map(normalize_heading, headings)), []
        for name, default_headings in zip(self, DEFAULT_HEADINGS.values(), strict=True):
            accepted_keys = (
                [normalize_heading(name)] if name else [key for base in default_headings for key in (base, f"{base}s")]
            )
            indexes += [keys.index(key) for key in accepted_keys if key in keys][:1]
        return tuple(dict.fromkeys(indexes))

    def select_names(self, names: Sequence[str]) -> list[str]:
        if len(indexes := self.find_indexes(names)) < 2:
            raise InputError(self.describe_mismatch(names))
        return [names[index] for index in indexes]

    def describe_mismatch(self, names: Sequence[str]) -> str:
        expected = f"{self.term or 'term'!r} and {self.definition or 'definition'!r}"
        return f"expected columns such as {expected}, got {format_value(list(names))}: {COLUMNS_HINT}"


def read_pairs(pairs: Iterable[Any]) -> Table:
    """Read (term, definition) pairs, or the items of a mapping."""

    def generate_rows() -> Iterator[Row]:
        for row_number, pair in enumerate(pairs.items() if isinstance(pairs, Mapping) else pairs, 1):
            if isinstance(pair, str | bytes | Mapping) or not isinstance(pair, Iterable) or len(row := [*pair]) != 2:
                raise ArgumentTypeError(f"row {row_number} must be a (term, definition) pair, not {format_value(pair)}")
            yield f"row {row_number}", row[0], row[1]

    return Table("pairs", _group_rows(generate_rows()))


def read_table(path: StrPath, columns: Columns, encoding: str | None) -> Table:
    """Read a file of JSON Lines, Parquet, or delimited text."""
    file = Path(path)
    with annotate_read_errors(path):
        if (size := file.stat().st_size) > MAX_TABLE_BYTES:
            raise InputError(f"a table must have at most {MAX_TABLE_BYTES:,} bytes, not {size:,}")
        if file.is_file():  # A pipe can be read only once.
            with open_stream(file) as (stream, _):
                name = get_uncompressed_name(file)
                document = Document(stream, ReadOptions(encoding=encoding or "utf-8"), name)
                if parquet.is_match(document):
                    return Table("parquet", _group_rows(_read_parquet(file, columns)))
                if name.suffix.lower() in (".jsonl", ".ndjson", ".json") or document.raw_prefix.startswith(b'{"'):
                    return Table("jsonl", _group_rows(_read_jsonl(document, columns)))
    sheet, indexes = _read_sheet(path, columns, encoding)
    return Table("tsv" if sheet.delimiter == "\t" else "csv", _group_rows(_read_sheet_rows(sheet, *indexes)))


def _read_jsonl(document: Document, columns: Columns) -> Iterator[Row]:
    names = None
    for line_number, record in jsonl.parse_records(document):
        term_name, definition_name = names = names or columns.select_names(list(record))
        if definition_name not in record and record.keys() - {term_name}:  # Another key may hold the definition.
            raise InputError(f"line {line_number}: expected the key {definition_name!r}, got {format_value([*record])}")
        yield f"line {line_number}", record.get(term_name), record.get(definition_name)


def _read_parquet(path: Path, columns: Columns) -> Iterator[Row]:
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError:
        raise MissingExtraError("parquet") from None
    try:
        with path.open("rb") as file, pyarrow.parquet.ParquetFile(file, page_checksum_verification=True) as table:
            term_name, definition_name = names = columns.select_names(table.schema_arrow.names)
            records = (record for batch in table.iter_batches(1024, columns=names) for record in batch.to_pylist())
            for row_number, record in enumerate(records, 1):
                yield f"row {row_number}", record[term_name], record[definition_name]
    except (pyarrow.ArrowException, OSError, UnicodeDecodeError) as error:
        raise make_corruption_error(error) from error


def _read_sheet(path: StrPath, columns: Columns, encoding: str | None) -> tuple[Sheet, tuple[int, ...]]:
    """Return the sheet and the indexes of its two columns. A sheet with no header must have no other column."""
    lines = read_lines(path, encoding, has_comments=False)  # A term may start with "#".
    sheet = parse_sheet(path, lines, lambda headings: len(columns.find_indexes(headings)) == 2)
    if sheet.headings:
        indexes = columns.find_indexes(sheet.headings)
        for index in indexes:
            sheet.find_column(re.escape(sheet.headings[index]))  # Raises InputError if the heading is duplicated.
        previous_line = [lines[sheet.start - 2].replace('"', "")] if sheet.start > 1 else []
        for row in split_rows(path, previous_line, sheet.delimiter):
            if len(row.cells) == len(sheet.headings) and all(map(row.get_cell, indexes)) and not _is_comment(row):
                cause = f"a data row or a title directly precedes the header on line {sheet.start}: move or delete it"
                raise make_line_error(path, sheet.start - 1, cause)
        return sheet, indexes
    first_row = next(iter(sheet))
    if sheet.delimiter == " ":
        cause = "expected a term and a definition, separated by a comma, semicolon or tab"
        raise sheet.make_error(first_row, f"{cause}, got {format_value(' '.join(first_row.cells))}")
    if any(columns) or len(first_row.nonempty_cells) != 2 or columns.find_indexes(first_row.cells):
        raise sheet.make_error(first_row, columns.describe_mismatch(first_row.cells))
    return sheet, tuple(index for index, cell in enumerate(first_row.cells) if cell)


def _read_sheet_rows(sheet: Sheet, term_index: int, definition_index: int) -> Iterator[Row]:
    column_count = max((index + 1 for index, name in enumerate(sheet.headings) if name), default=definition_index + 1)
    for row in sheet:
        if any(row.cells[max(column_count, len(sheet.headings)) :]):
            cause = f"expected {column_count} cells, got {len(row.cells)}: quote a cell that has {sheet.delimiter!r}"
            raise sheet.make_error(row, cause)
        if len(row.cells) > 1 or not _is_comment(row):
            yield f"{sheet.path}, line {row.line_number}", row.get_cell(term_index), row.get_cell(definition_index)


def _is_comment(row: SheetRow) -> bool:
    return row.cells[0].startswith(("# ", "```"))


def _group_rows(rows: Iterable[Row]) -> dict[str, list[str]]:
    definitions: dict[str, dict[str, None]] = {}
    row_count = 0
    for location, term_value, value in rows:
        term = _normalize_text(location, "term", term_value, MAX_TERM_CHARS)
        values = value if isinstance(value, list | tuple) else [value]
        texts = [text for item in values if (text := _normalize_text(location, "definition", item))]
        if (row_count := row_count + max(len(texts), 1)) > MAX_ROWS:
            raise InputError(f"{location}: a glossary must have at most {MAX_ROWS:,} rows, got {row_count:,} or more")
        if not term and texts:
            raise InputError(
                f"{location}: the definition {format_value(texts[0])} has no term: expected a term in each row"
            )
        if term:
            definitions.setdefault(term, {}).update(dict.fromkeys(texts))
            if (definition_count := len(definitions[term])) > MAX_ROWS_PER_TERM:
                raise InputError(
                    f"{location}: {format_value(term)} must have at most {MAX_ROWS_PER_TERM:,} rows,"
                    f" got {definition_count:,} or more"
                )
    if not any(definitions.values()):
        raise InputError("a glossary must have at least one row with a term and a definition, got none")
    return {term: list(texts) or [""] for term, texts in definitions.items()}


def _normalize_text(location: str, name: str, value: object, max_length: int = MAX_DEFINITION_CHARS) -> str:
    """Return `value`, a string or a number, as one line of NFC text. Return "" for None and NaN (an empty cell)."""
    if value is None or (isinstance(value, float) and value != value):
        return ""
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise InputError(f"{location}: the {name} must be text, not {format_value(value)}")
    text = " ".join(_CONTROL_CHARACTER.sub(" ", unicodedata.normalize("NFC", str(value))).split())
    if len(text) > max_length:
        raise InputError(f"{location}: the {name} must have at most {max_length:,} characters, not {len(text):,}")
    return text
