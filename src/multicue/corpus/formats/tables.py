"""CSV and TSV with a header row."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice, pairwise

from multicue.corpus.chunking import batch_texts
from multicue.corpus.document import Document
from multicue.corpus.limits import get_max_item_count, make_length_error
from multicue.corpus.records import get_field_keys, join_fields, normalize_field_name, require_fields
from multicue.errors import InputError
from multicue.utils.delimited import (
    DELIMITERS,
    MAX_HEADER_LINES,
    CsvError,
    Header,
    find_header_candidates,
    parse_csv_rows,
    unquote_cell,
)

_SAMPLE_LINE_COUNT = 50
_MAX_NAME_CHARS = 100
_COLUMN_NAME = re.compile(r"(?:[^\W\d]\w*(?:[ .:/-]{1,2}\w+){0,3})?")


def is_tsv(document: Document) -> bool:
    if document.suffix != ".tsv" and not any("\t" in line for line in document.sample_lines[:MAX_HEADER_LINES]):
        return False
    return is_csv(document) and _find_header(document, "\t" if document.suffix == ".tsv" else ",").delimiter == "\t"


def is_csv(document: Document) -> bool:
    return bool(document.sample_lines) and (document.suffix in (".csv", ".tsv") or _is_table(document))


def read_tsv(document: Document) -> Iterator[str]:
    return batch_texts(_read_paragraphs(document, "\t"))


def read_csv(document: Document) -> Iterator[str]:
    return batch_texts(_read_paragraphs(document, ","))


def has_text_field(document: Document) -> bool:
    """Return True if `document` has a header that contains a selected field."""
    _, _, names = _find_header(document)
    return not set(get_field_keys(document.options.fields)).isdisjoint(map(normalize_field_name, names))


def is_header_line(line: str, delimiter: str) -> bool:
    """Return True if `line` consists of two or more plausible column names."""
    names = [unquote_cell(cell.strip()) for cell in line.split(delimiter)]
    return sum(map(bool, names)) > 1 and all(map(_COLUMN_NAME.fullmatch, names))


def _find_header(document: Document, default_delimiter: str = ",") -> Header:
    """Return the first candidate with the most selected fields, or else the widest split of the first line."""
    target_keys = set(get_field_keys(document.options.fields))
    lines = document.head.split("\n", MAX_HEADER_LINES)[:MAX_HEADER_LINES]
    first_index = next((index for index, line in enumerate(lines) if line.strip()), 0)
    # Most files are prose. A substring test excludes their lines without the cost of splitting them.
    lines = [
        line if index == first_index or any(map(line.casefold().__contains__, target_keys)) else ""
        for index, line in enumerate(lines)
    ]

    def score_header(header: Header) -> tuple[int, int]:
        line_index, _, names = header
        return len(target_keys & set(map(normalize_field_name, names))), len(names) * (line_index == first_index)

    # `max` returns the first maximum, so `default_delimiter` breaks ties.
    return max(find_header_candidates(lines, default_delimiter + DELIMITERS), key=score_header)


def _is_table(document: Document) -> bool:
    """Return True if `document`, which has no table suffix, has a header and rows with the same column count."""
    fields = document.options.fields
    line_index, delimiter, names = _find_header(document)
    keys = list(map(normalize_field_name, names))
    if len(names) < 2:
        return line_index == 0 and bool(fields) and keys == get_field_keys(fields)
    has_target = not set(get_field_keys(fields)).isdisjoint(keys)
    if delimiter == "\t":
        is_plausible = has_target or bool(keys[0])  # An empty first cell indicates an indented paragraph.
    else:
        is_plausible = all(map(_COLUMN_NAME.fullmatch, keys if has_target else names)) and all(keys[1:])
    if not is_plausible:
        return False
    is_padded = any(name.startswith(" ") for name in names)
    if has_target and line_index == 0 and not is_padded:
        return True
    end_index = line_index + _SAMPLE_LINE_COUNT
    lines = document.head.split("\n", end_index)[line_index + 1 : end_index]
    rows: list[list[str]] = []
    with suppress(CsvError):  # The sample may end inside a quoted cell.
        rows.extend(filter(any, _parse_rows(iter(lines), delimiter, len(names))))
    complete_rows = [row for row in rows if len(row) == len(names)]
    columns = zip(*complete_rows, strict=True)
    if is_padded and not fields and not any(all(map(str.isdigit, column)) for column in columns):
        return False  # Without a numeric column, "Text, images and sound" is a heading.
    return len(rows) >= (1 if has_target else 2) and len(complete_rows) >= 0.9 * len(rows)


def _read_paragraphs(document: Document, default_delimiter: str) -> Iterator[str]:
    """Yield one paragraph per row."""
    if not document.sample_lines:
        return
    header_index, delimiter, names = _find_header(document, default_delimiter)
    require_fields(document, names)
    target_keys = get_field_keys(document.options.fields)
    keys = list(map(normalize_field_name, names))
    columns = [column for target_key in target_keys for column, key in enumerate(keys) if key == target_key]
    line_number, row_length, max_length = header_index + 1, 0, get_max_item_count(document.options.memory)

    def iter_checked_lines() -> Iterator[str]:
        nonlocal line_number, row_length
        lines = islice(document.iter_lines(), header_index + 1, None)
        for line in lines:
            line_number += 1
            row_length += len(line) + 1
            if row_length > max_length + 1:
                remaining_lengths = _iter_quoted_line_lengths(line, lines)
                raise make_length_error(f"a row, near line {line_number},", row_length, remaining_lengths)
            yield line

    first_column = columns[0]
    try:
        for row in _parse_rows(iter_checked_lines(), delimiter, len(keys)):
            row_length = 0
            if len(row) != len(keys):
                if "".join(row[len(keys) :]).strip() or (len(row) <= min(columns) and "".join(row).strip()):
                    raise CsvError(f"expected {len(keys)} cells, got {len(row)}")
                row += [""] * len(keys)
            # Concatenated files repeat the header.
            cell = row[first_column]
            has_field_name = len(cell) <= _MAX_NAME_CHARS and normalize_field_name(cell) == target_keys[0]
            if not (has_field_name and list(map(normalize_field_name, row)) == keys):
                yield join_fields([row[column] for column in columns])
    except CsvError as error:
        raise InputError(
            f"the row near line {line_number} is malformed ({error}): "
            f"quote each cell that contains {delimiter!r}, a newline or a quote, and double its quotes"
        ) from error


def _iter_quoted_line_lengths(line: str, lines: Iterator[str]) -> Iterator[int]:
    """Yield the lengths of `lines` up to the end of the quoted cell in which the preceding `line` starts."""
    while line.count('"') % 2 == 0:
        if (next_line := next(lines, None)) is None:
            raise CsvError("unterminated quoted cell")
        line = next_line
        yield len(line) + 1


def _parse_rows(lines: Iterator[str], delimiter: str, column_count: int) -> Iterator[list[str]]:
    return _parse_tsv_rows(lines, column_count) if delimiter == "\t" else parse_csv_rows(lines, delimiter)


def _parse_tsv_rows(lines: Iterator[str], column_count: int) -> Iterator[list[str]]:
    """Parse quoted and unquoted TSV. CSV quoting applies only to a row that a plain split cannot parse."""
    sentinel_row = "\t" * (column_count - 1)
    line_pairs = pairwise(chain(lines, [sentinel_row]))
    for line, next_line in line_pairs:
        cells = line.split("\t")
        if len(cells) == column_count and (line.count('"') % 2 == 0 or next_line.count("\t") == column_count - 1):
            yield list(map(unquote_cell, cells)) if '"' in line else cells
        else:
            yield next(parse_csv_rows(chain([line], (continuation for continuation, _ in line_pairs)), "\t"))
