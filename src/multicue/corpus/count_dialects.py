"""Detects the delimiter and the columns of a file of n-gram counts, and parses its lines in their general form.

`CountParser` reads the strict form of the published layouts. Other lines, such as a spreadsheet's, are parsed here.
"""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from multicue.corpus._count_parser import Syntax
from multicue.corpus.errors import NotProseError
from multicue.errors import InputError
from multicue.utils.arguments import format_value
from multicue.utils.delimited import DELIMITERS, MAX_HEADER_LINES, CsvError, parse_csv_rows, unquote_cell

NO_COUNTS_KIND, ARPA_KIND = "without counts", "language model"
ARPA_MESSAGE = (
    "an ARPA language model holds probabilities, not counts: import the counts that it was estimated from"
    " (SRILM writes them with ngram-count -write), or build an index from the text"
)
MAX_COUNT = 10**16 - 1
MIN_COLUMN_FRACTION = 0.8  # Fraction of the sampled rows that must match for a column to be numeric or a year.
MIN_TAGGED_FRACTION = 0.01  # A file without years is treated as Google Books if this fraction of its lines is tagged.

# Normalized names of the count column (lower case, no punctuation), in priority order.
_COUNT_NAMES = ("matchcount", "count", "counts", "frequency", "freq", "occurrences", "hits", "total", "n", "f")
_WORD_NAME = re.compile(r"(?:\w*gram|word|w|token|term|phrase|text)s?\d?")
_NUMBER = re.compile(r"[-+]?\d[\d.,'’\s]*(?:[eE][-+]?\d+)?")
_INTEGER = re.compile(
    r"""\+?(?P<digits> [0-9]+
                     | [1-9][0-9]{0,2} (?P<separator>[,'’\s]) [0-9]{3} (?:(?P=separator)[0-9]{3})*
                     | [1-9][0-9]{0,2} (?:\.[0-9]{3}){2,}
           ) (?:[.,]00?|\.0{4,})?
      | (?P<mantissa>[1-9]) e\+ (?P<exponent>[01][0-9])  # R writes round numbers in this form.""",
    re.VERBOSE,
)
_MISSING_VALUE = re.compile(r"n/?a|nan|null|none|-?inf(?:inity)?|#.+[!?a]|[-?]+", re.IGNORECASE)
_YEAR = re.compile(r"(?:1[0-9]|20)[0-9]{2}(?:\.0)?")
_YEAR_AND_COUNT = re.compile(rf".+ +{_YEAR.pattern} +\d+")
_TRIPLE = re.compile(r"[0-9]{4},([0-9]+),[0-9]+")
_TAG = re.compile(r"_(?:NOUN|VERB|ADJ|ADV|PRON|DET|ADP|NUM|CONJ|PRT)_?\b")
_TOTAL_LABEL = re.compile(r"(?:grand )?(?:totals?|sum):?", re.IGNORECASE)
_ARPA_LINE = re.compile(r"\\data\\|\\\d-grams:")
_COUNT_LAST_PATTERN, _COUNT_FIRST_PATTERN = re.compile(r"(.*)[ \t](\S+)"), re.compile(r"(\S+)[ \t](.*)")

type Rows = Sequence[Sequence[str]]


class Dialect(NamedTuple):
    delimiter: str  # A space matches any run of spaces and tabs.
    syntax: Syntax = Syntax.COUNT
    word_columns: tuple[int, ...] = (0,)
    count_column: int = 1
    column_count: int = 2
    preamble: tuple[str, ...] = ()  # The title and header lines.
    is_tagged: bool = False

    @property
    def layout(self) -> str:
        return ("words and count", "Google Books 2012", "Google Books 2020")[self.syntax]

    @property
    def is_native(self) -> bool:
        """True if `CountParser` supports the columns."""
        columns = self.word_columns, self.count_column
        if self.syntax == Syntax.COUNT:
            return columns == ((0,), 1) and self.column_count == 2
        return columns == ((0,), 2) if self.syntax == Syntax.YEAR else self.delimiter == "\t"

    def parse_line(self, line: str) -> tuple[str, int] | None:
        """Return the n-gram and the count, or None for a blank line, a comment or a repeated header."""
        line = line.lstrip("\ufeff")
        cells = _split_cells(line, self.delimiter, self.count_column == 0)
        if not cells or line in self.preamble or line == "```":
            return None
        try:
            count = self._parse_count(cells)
        except InputError:
            if line.startswith("#") and self.delimiter not in line.replace(" ", ""):
                return None
            raise
        ngram = " ".join(cells[column] for column in self.word_columns if column < len(cells))
        return (ngram, count) if ngram.strip() else None

    def is_total_row(self, line: str, file_total: int) -> bool:
        """Return True if `line` is a spreadsheet's sum of the other lines. `file_total` includes its count."""
        cells = _split_cells(line, self.delimiter, self.count_column == 0)
        if not any(map(_TOTAL_LABEL.fullmatch, cells)) or not (row := self.parse_line(line)):
            return False
        return 2 * row[1] == file_total or (self.syntax == Syntax.YEAR and not any(map(_YEAR.fullmatch, cells)))

    def _parse_count(self, cells: Sequence[str]) -> int:
        if self.syntax == Syntax.TRIPLES:
            triples = [match[1] for match in map(_TRIPLE.fullmatch, cells[1:]) if match]
            if not triples or len(triples) < len(cells) - 1:
                actual = format_value(list(cells[1:]))
                raise InputError(f"expected an n-gram, then year,count,volumes in each further column, got {actual}")
            return _parse_integer(str(sum(map(_parse_integer, triples))))
        if not self.count_column < len(cells) <= self.column_count:
            raise InputError(
                f"expected {self.column_count} columns separated by {self.delimiter!r}, with the count in column"
                f" {self.count_column + 1}, got {len(cells)} columns"
            )
        return _parse_integer(cells[self.count_column])


def _parse_integer(cell: str) -> int:
    match = _INTEGER.fullmatch(cell) if len(cell) < 40 else None
    if not match:
        is_rounded = "E+" in cell
        hint = " (a spreadsheet has rounded it: format the column as a number)" * is_rounded
        raise InputError(f"the count must be a non-negative integer, not {format_value(cell)}{hint}")
    if match["digits"]:
        count = int(re.sub(r"\D", "", match["digits"]))
    else:
        count = int(match["mantissa"] + "0" * int(match["exponent"]))
    if count > MAX_COUNT:
        raise InputError(f"the count must be at most {MAX_COUNT:,}, not {count:,}")
    return count


def _split_cells(line: str, delimiter: str, is_count_first: bool = False) -> list[str]:
    """Return the stripped cells without trailing empty ones. A line with invalid quoting is one cell."""
    if delimiter == " ":
        match = (_COUNT_FIRST_PATTERN if is_count_first else _COUNT_LAST_PATTERN).fullmatch(line.strip())
        cells = list(match.groups()) if match else [line]
    else:
        cells = line.split(delimiter)
    if '"' in line and delimiter.isspace():  # A quotation mark is a token in the published layouts.
        cells = [cell if cell.startswith('" ') else unquote_cell(cell.strip()) for cell in cells]
    elif '"' in line:
        try:
            cells = next(iter(parse_csv_rows([line.strip()], delimiter)))
        except CsvError:
            cells = [line]
    cells = [cell.strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def detect_dialect(lines: Sequence[str]) -> Dialect:
    """Return the dialect of a file that starts with `lines`. Raise NotProseError if they are not counts."""
    if any(_ARPA_LINE.fullmatch(line.strip()) for line in lines):
        raise NotProseError(ARPA_MESSAGE, ARPA_KIND)
    for delimiter, is_count_first in (*((delimiter, False) for delimiter in DELIMITERS), (" ", False), (" ", True)):
        rows = [_split_cells(line, delimiter, is_count_first) for line in lines]
        start = _find_first_data_row(lines, rows, delimiter)
        body_rows = [row for line, row in zip(lines[start:], rows[start:], strict=True) if row and line[:2] != "# "]
        data_rows = list(filter(_is_data_row, rows[start:]))
        if delimiter == " ":
            data_rows = [row for row in data_rows if _NUMBER.fullmatch(row[not is_count_first])]
        if data_rows and 2 * len(data_rows) >= len(body_rows):
            header = next(filter(None, reversed(rows[:start])), [])
            dialect = _detect_columns(delimiter, header, data_rows)
            tagged_count = sum(bool(_TAG.search(line)) for line in lines)
            is_google_books = dialect.syntax != Syntax.COUNT or tagged_count >= MIN_TAGGED_FRACTION * len(lines)
            return dialect._replace(preamble=tuple(lines[:start]), is_tagged=is_google_books)
    first_line = next(filter(str.strip, lines), "")
    raise NotProseError(
        f"expected an n-gram and its count on each line, got {format_value(first_line)}: for running text, use build",
        NO_COUNTS_KIND,
    )


def _is_data_row(row: Sequence[str]) -> bool:
    return len(row) > 1 and any(map(_NUMBER.fullmatch, row))


def _normalize_names(header: Sequence[str]) -> list[str]:
    return [re.sub(r"[\W_]", "", name.lower()) for name in header]


def _find_first_data_row(lines: Sequence[str], rows: Rows, delimiter: str) -> int:
    """Return the index of the first data row. Without a known header, a possibly invalid row counts as data."""
    for index, row in enumerate(rows[:MAX_HEADER_LINES]):
        names = _normalize_names(row)
        if not _is_data_row(row) and set(names) & set(_COUNT_NAMES) and any(map(_WORD_NAME.fullmatch, names)):
            return index + 1
    for index, (line, row) in enumerate(zip(lines, rows, strict=True)):
        if _is_data_row(row):
            return index
        if not row or line.startswith(("#", "sep=")):
            continue
        has_empty_count = len(row) == 1 and delimiter in line.strip(" ") and any(map(_is_data_row, rows[index:][:2]))
        has_invalid_count = line.rstrip()[-1].isdigit() or any(map(_MISSING_VALUE.fullmatch, row[1:]))
        if index >= MAX_HEADER_LINES or has_empty_count or has_invalid_count or line.count('"') % 2:
            return index
    return len(lines)


def _column_matches_pattern(pattern: re.Pattern[str], rows: Rows, column: int) -> bool:
    match_count = sum(column < len(row) and bool(pattern.fullmatch(row[column])) for row in rows)
    return match_count >= MIN_COLUMN_FRACTION * len(rows)


def _detect_columns(delimiter: str, header: Sequence[str], rows: Rows) -> Dialect:
    if delimiter == " ":
        if _column_matches_pattern(_YEAR_AND_COUNT, rows, 0):
            raise InputError(
                f"the lines end in a year and two counts, but have no tabs (got {format_value(' '.join(rows[0]))}):"
                " separate the columns by tabs"
            )
    elif 2 * sum(bool(_TRIPLE.fullmatch(row[1])) for row in rows) >= len(rows):
        return Dialect(delimiter, Syntax.TRIPLES)
    elif any(len(row) > 2 for row in rows):
        return _detect_wide_columns(delimiter, header, rows)
    number_counts = [sum(bool(_NUMBER.fullmatch(row[column])) for row in rows) for column in (0, 1)]
    is_count_first = number_counts[0] > number_counts[1]
    if len(names := _normalize_names(header)) == 2 and number_counts[0] == number_counts[1]:
        is_count_first = names[0] in _COUNT_NAMES
    return Dialect(delimiter, word_columns=(1,), count_column=0) if is_count_first else Dialect(delimiter)


def _detect_wide_columns(delimiter: str, header: Sequence[str], rows: Rows) -> Dialect:
    """Detect the columns of a file in which some rows have more than two cells."""
    [(column_count, _)] = Counter(map(len, rows)).most_common(1)
    names = _normalize_names(header)
    numeric_columns = [column for column in range(column_count) if _column_matches_pattern(_NUMBER, rows, column)]
    text_columns = tuple(column for column in range(column_count) if column not in numeric_columns)
    count_column = next((names.index(name) for name in _COUNT_NAMES if name in names), None)
    word_columns = tuple(column for column, name in enumerate(names) if _WORD_NAME.fullmatch(name))
    if count_column is not None and len(names) >= column_count and (word_columns or len(text_columns) == 1):
        syntax = Syntax.YEAR if "year" in names else Syntax.COUNT
        return Dialect(delimiter, syntax, word_columns or text_columns, count_column, len(names))
    has_repeated_ngram = len({row[0] for row in rows}) < len(rows)
    has_years = _column_matches_pattern(_YEAR, rows, 1) and {*range(1, column_count)} <= {*numeric_columns}
    if has_years and (column_count in (4, 5) or (column_count == 3 and has_repeated_ngram)):
        return Dialect(delimiter, Syntax.YEAR, count_column=2, column_count=column_count)
    ends_in_count = _column_matches_pattern(_NUMBER, [row[-1:] for row in rows], 0)
    ends_in_two_numbers = _column_matches_pattern(_NUMBER, [row[-2:] for row in rows if len(row) > 2], 0)
    if delimiter == "\t" and not header and 0 not in numeric_columns and ends_in_count and not ends_in_two_numbers:
        return Dialect(" ")  # Each word has a column, so the count's column depends on the order.
    if len(numeric_columns) > 1 and _is_row_number_column([row[0] for row in rows]):
        del numeric_columns[0]
    if len(numeric_columns) == 1 and text_columns and (len(text_columns) == 1 or not header):
        return Dialect(delimiter, Syntax.COUNT, text_columns, numeric_columns[0], column_count)
    raise InputError(
        f"the columns of {format_value(delimiter.join(rows[0]))} are ambiguous: add a header line that names one"
        " column count, and one ngram (or several w1, w2 and so on)"
    )


def _is_row_number_column(cells: Sequence[str]) -> bool:
    is_integer = all(cell.isascii() and cell.isdigit() and len(cell) < 20 for cell in cells)
    return is_integer and len(cells) > 1 and all(int(right) == int(left) + 1 for left, right in pairwise(cells))
