"""Splitting of lines into rows of whitespace-normalized cells."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from multicue.errors import InputError
from multicue.utils.delimited import CsvError, parse_csv_rows, unquote_cell
from multicue.utils.paths import StrPath
from multicue.utils.sheets.writer import remove_text_prefix


class SheetRow(NamedTuple):
    line_number: int  # The first line has number 1.
    cells: list[str]

    def get_cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""

    @property
    def nonempty_cells(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    @property
    def headings(self) -> list[str]:
        return list(map(normalize_heading, self.cells))


def normalize_heading(cell: str) -> str:
    """Return the letters and digits of `cell` in lower case."""
    return re.sub(r"[\W_]", "", cell.lower())


def find_columns(pattern: str, headings: Sequence[str]) -> list[int]:
    """Return the indexes of the `headings` that fully match `pattern`."""
    return [column for column, heading in enumerate(headings) if re.fullmatch(pattern, heading)]


def make_line_error(path: StrPath, line_number: int, cause: str) -> InputError:
    return InputError(f"{path}, line {line_number}: {cause}")


def split_rows(
    path: StrPath, lines: Sequence[str], delimiter: str, start: int = 0, column_count: int = 0
) -> Iterator[SheetRow]:
    """Yield the non-empty rows from line index `start`. `column_count` is the preceding row's width, or 0."""
    if delimiter == " ":
        lines = [" ".join(line.split()) for line in lines]
    while start < len(lines):
        if '"' not in lines[start]:
            cells, line_count = lines[start].split(delimiter), 1
        elif quoted_row := _parse_quoted_row(lines, start, delimiter, column_count):
            cells, line_count = quoted_row
        elif delimiter == "\t":  # Many programs write TSV without quoting, so the quotation mark is literal.
            cells, line_count = list(map(unquote_cell, lines[start].split(delimiter))), 1
        else:
            raise make_line_error(path, start + 1, "unmatched quotation mark: close it or delete it")
        row = SheetRow(start + 1, [remove_text_prefix(" ".join(cell.split())) for cell in cells])
        if any(row.cells):
            column_count = len(cells)
            yield row
        start += line_count


def _parse_quoted_row(
    lines: Sequence[str], start: int, delimiter: str, column_count: int
) -> tuple[list[str], int] | None:
    """Return the cells and line count of the row at `start`, or None if its quoting is invalid or spans other rows."""
    reader = parse_csv_rows(map(lines.__getitem__, range(start, len(lines))), delimiter)
    try:
        cells = next(reader)
    except CsvError:
        return None
    if reader.line_num > 1:
        first_width, *later_widths = (line.count(delimiter) + 1 for line in lines[start : start + reader.line_num])
        # A row with a multi-line cell is valid if it has `column_count` cells and its lines are not complete rows.
        has_complete_rows = min(first_width, max(later_widths)) >= (column_count or len(cells))
        has_quoted_delimiter = any(delimiter in cell for cell in cells if "\n" in cell)
        if has_complete_rows or (len(cells) != column_count and has_quoted_delimiter):
            return None
    return cells, reader.line_num


def count_title_rows(rows: Sequence[SheetRow]) -> int:
    """Return the row count before the only blank line if it is at most 3 and under half of `rows`, else 0."""
    gap_indexes = [index for index in range(1, len(rows)) if rows[index].line_number > rows[index - 1].line_number + 1]
    return gap_indexes[0] if len(gap_indexes) == 1 and gap_indexes[0] <= 3 and 2 * gap_indexes[0] < len(rows) else 0
