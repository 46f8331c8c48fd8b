"""Reader for a table of two or more columns, with an optional title and an optional header."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import dropwhile, zip_longest

from multicue.errors import InputError
from multicue.utils.delimited import DELIMITERS, detect_delimiter, find_header_candidates
from multicue.utils.paths import StrPath
from multicue.utils.sheets.decoding import read_lines
from multicue.utils.sheets.rows import (
    SheetRow,
    count_title_rows,
    find_columns,
    make_line_error,
    normalize_heading,
    split_rows,
)

type HeaderPredicate = Callable[[list[str]], bool]


@dataclass(frozen=True)
class Sheet:
    """A table whose data rows begin at line index `start`. `headings` are normalized, or empty without a header."""

    path: StrPath
    lines: Sequence[str]
    start: int
    delimiter: str
    headings: list[str]

    def __iter__(self) -> Iterator[SheetRow]:
        """Parse the rows lazily, to limit the memory use of a large table."""
        key_column = next((column for column, heading in enumerate(self.headings) if heading), None)
        for row in split_rows(self.path, self.lines, self.delimiter, self.start, len(self.headings)):
            if (
                key_column is None
                or normalize_heading(row.get_cell(key_column)) != self.headings[key_column]
                or not self._is_repeated_header(row)
            ):
                yield row

    @cached_property
    def rows(self) -> list[SheetRow]:
        return list(self)

    def make_error(self, row: SheetRow, cause: str) -> InputError:
        return make_line_error(self.path, row.line_number, cause)

    def parse_integer(self, row: SheetRow, column: int, name: str) -> int:
        # pandas writes 12 as 12.0. 12.000 is rejected, because the dot may be a thousands separator.
        match = re.fullmatch(r"(\d{1,18})([.,]00?)?", row.get_cell(column))
        if not match:
            raise self.make_error(row, f"{name} must be an integer without separators, not {row.get_cell(column)!r}")
        return int(match[1])

    def find_column(self, pattern: str) -> int | None:
        """Return the index of the only heading that matches `pattern`, or None if there is no match."""
        columns = find_columns(pattern, self.headings)
        if len(columns) > 1:
            names = " and ".join(repr(self.headings[column]) for column in columns)
            raise InputError(f"{self.path}: the columns {names} are duplicates: rename one")
        return columns[0] if columns else None

    def _is_repeated_header(self, row: SheetRow) -> bool:
        """Return True if `row` repeats the header. One heading in six may differ, because a USF header has a typo."""
        mismatch_count = sum(
            actual != expected for actual, expected in zip_longest(row.headings, self.headings, fillvalue="")
        )
        return mismatch_count <= len(self.headings) // 6


def read_sheet(path: StrPath, is_header: HeaderPredicate, *, encoding: str | None = None) -> Sheet:
    """Read a table of at least one row. `is_header` is called with the normalized cells of the leading lines."""
    return parse_sheet(path, read_lines(path, encoding), is_header)


def parse_sheet(path: StrPath, lines: Sequence[str], is_header: HeaderPredicate) -> Sheet:
    sheet = _parse_with_header(path, lines, is_header) or _parse_without_header(path, lines)
    if not any(sheet):
        raise InputError(f"{path} has no rows of two or more columns" + " after its header" * bool(sheet.headings))
    return sheet


def _parse_with_header(path: StrPath, lines: Sequence[str], is_header: HeaderPredicate) -> Sheet | None:
    detected_delimiter = detect_delimiter(lines) or ""
    # Space is tried last, so that a title that contains the column names is not parsed as the header.
    for delimiter in detected_delimiter + DELIMITERS + " " * (detected_delimiter != "\t"):
        cell_counts: list[int] = []
        for line_index, _, names in find_header_candidates(lines, delimiter):
            row = SheetRow(line_index + 1, [name.strip() for name in names if name or delimiter != " "])
            cell_count = len(row.nonempty_cells)
            if cell_count > 1 and is_header(row.headings):
                if cell_count > 2 and delimiter != " " and cell_count in cell_counts:
                    cause = f"a data row precedes the header on line {row.line_number}: move it after the header"
                    raise make_line_error(path, cell_counts.index(cell_count) + 1, cause)
                return Sheet(path, lines, row.line_number, delimiter, row.headings)
            cell_counts.append(cell_count)
    return None


def _parse_without_header(path: StrPath, lines: Sequence[str]) -> Sheet:
    delimiter = detect_delimiter(lines) or " "
    # Leading rows of one cell are a title.
    rows = list(dropwhile(lambda row: len(row.nonempty_cells) == 1, split_rows(path, lines, delimiter)))
    cell_counts = {len(row.nonempty_cells) for row in rows[1:]}
    is_first_row_outlier = len(rows) > 2 and len(cell_counts) == 1 and len(rows[0].nonempty_cells) not in cell_counts
    # Each of these indicators of a title is also common in data, so two are required.
    if is_first_row_outlier + (count_title_rows(rows) > 0) + (delimiter == " ") >= 2:
        cause = "ambiguous row, either a title or data: delete it, or add a header row"
        raise make_line_error(path, rows[0].line_number, cause)
    return Sheet(path, lines, rows[0].line_number - 1 if rows else len(lines), delimiter, [])
