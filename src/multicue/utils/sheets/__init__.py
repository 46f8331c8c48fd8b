"""Readers for tables and word lists saved by spreadsheets or editors, and a spreadsheet-safe table writer."""

from multicue.utils.sheets.decoding import read_lines
from multicue.utils.sheets.reader import Sheet, parse_sheet, read_sheet
from multicue.utils.sheets.rows import SheetRow, find_columns, make_line_error
from multicue.utils.sheets.word_lists import read_inflection_table, read_terms, read_words
from multicue.utils.sheets.writer import Cell, escape_cells, has_header, make_table_kind, write_columns, write_sheet

__all__ = [
    "Cell",
    "Sheet",
    "SheetRow",
    "escape_cells",
    "find_columns",
    "has_header",
    "make_line_error",
    "make_table_kind",
    "parse_sheet",
    "read_inflection_table",
    "read_lines",
    "read_sheet",
    "read_terms",
    "read_words",
    "write_columns",
    "write_sheet",
]
