"""A CSV and TSV writer that prevents formula injection and type coercion in spreadsheets."""

import csv
import io
import re
from collections.abc import Container, Iterable, Sequence
from itertools import chain
from pathlib import Path

from multicue.utils.atomic import Output, OutputKind
from multicue.utils.terminal import escape_control_characters

type Cell = str | float | None

_MAX_HEADER_BYTES = 4096
# A formula starts with a symbol, and a spreadsheet may coerce any text with a digit to a number or a date.
_COERCIBLE_TEXT = re.compile(r"\W|.*\d|(true|false)$", re.IGNORECASE | re.DOTALL)


def make_table_kind(name: str, header_pattern: str) -> OutputKind:
    """Return the OutputKind of tables whose first line, with tabs replaced by commas, matches `header_pattern`."""
    return OutputKind(name, lambda path: has_header(path, header_pattern))


def has_header(path: Path, header_pattern: str) -> bool:
    with path.open("rb") as file:
        first_line = file.readline(_MAX_HEADER_BYTES).decode("utf-8-sig", "replace")
    return bool(re.fullmatch(header_pattern, first_line.rstrip().replace("\t", ",")))


def write_sheet(
    output: Output, header: Sequence[str], rows: Iterable[Sequence[Cell]], unescaped_cells: Container[Cell] = ()
) -> None:
    """Write CSV to a .csv path and TSV to any other. All cells except `unescaped_cells` are escaped."""
    escaped_rows = [[cell if cell in unescaped_cells else _escape_cell(cell) for cell in row] for row in rows]
    # Excel requires a byte-order mark to decode UTF-8.
    needs_bom = not output.is_stream and not all(str(cell).isascii() for row in escaped_rows for cell in row)
    _write_chunks(output, ["\ufeff" * needs_bom, _format_rows([header, *escaped_rows], _get_delimiter(output))])


def write_columns(output: Output, header: Sequence[str], batches: Iterable[Sequence[Iterable[str]]]) -> None:
    """Stream `batches` of columns. A column contains formatted numbers, or strings from `escape_cells`."""
    delimiter = _get_delimiter(output)
    line_batches = (map(delimiter.join, zip(*columns, strict=True)) for columns in batches)
    chunks = ("\n".join([*lines, ""]) for lines in line_batches)
    _write_chunks(output, chain([_format_rows([header], delimiter)], chunks))


def escape_cells(output: Output, words: Iterable[str]) -> list[str]:
    """Escape and quote each word once, for reuse in many rows. `words` must not contain line terminators."""
    return _format_rows(([_escape_cell(word)] for word in words), _get_delimiter(output)).split("\n")[:-1]


def remove_text_prefix(cell: str) -> str:
    """Remove the apostrophe that the writer prepends to coercible text."""
    return cell[1:] if cell.startswith("'") and _COERCIBLE_TEXT.match(cell, 1) else cell


def _escape_cell(cell: Cell) -> Cell:
    if not isinstance(cell, str):
        return cell
    text = escape_control_characters(cell)
    return f"'{text}" if _COERCIBLE_TEXT.match(text) else text


def _get_delimiter(output: Output) -> str:
    return "," if Path(output.path).suffix.lower() == ".csv" else "\t"


def _format_rows(rows: Iterable[Sequence[Cell]], delimiter: str) -> str:
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=delimiter, lineterminator="\n").writerows(rows)
    return buffer.getvalue()


def _write_chunks(output: Output, chunks: Iterable[str]) -> None:
    with output.open() as file:
        file.writelines(chunk.encode(errors="backslashreplace") for chunk in chunks)
