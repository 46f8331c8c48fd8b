"""Readers for word lists: one entry per line, several entries per line, or one column of a table."""

import re
from collections.abc import Callable, Sequence

from multicue.errors import InputError
from multicue.utils.delimited import DELIMITERS, detect_delimiter
from multicue.utils.paths import StrPath
from multicue.utils.sheets.decoding import read_lines
from multicue.utils.sheets.reader import read_sheet
from multicue.utils.sheets.rows import SheetRow, count_title_rows, find_columns, make_line_error, split_rows

_WORD_HEADING = r"(word|term|phrase|target)s?|stimul(us|i)|vocabulary"
_METADATA_HEADING = (
    r"(note|comment|remark|tag)s?|count|freq(uency)?|rank|id|n|pos|partofspeech|kind|type|category|score"
)
_AUXILIARY_HEADING = (
    rf"|\D+\d+|{_METADATA_HEADING}|(cl?ue|lemma|response|description|definition|meaning|example|translation)s?"
)
_NUMBER = re.compile(r"[-+]?[\d.,]+[%)]?")
_DELIMITED_ENTRY = re.compile(r'"([^"]+)"|([^,;|]+)')
_SPACE_DELIMITED_ENTRY = re.compile(r'"([^"]+)"|([^,;| ]+)')


def read_words(
    path: StrPath, is_term: Callable[[str], bool] = lambda entry: entry.count(" ") < 3, *, encoding: str | None = None
) -> list[str]:
    """Read a word list in file order, without duplicates.

    `is_term` distinguishes a multiword term ("ice cream") from two entries ("honey wasp"). Spaces are separators if
    it returns False for at least half of the entries.
    """
    lines = read_lines(path, encoding)
    delimiter = detect_delimiter(lines) or next((symbol for symbol in DELIMITERS if symbol in "".join(lines)), "\t")
    rows = _remove_total_row(_remove_title(path, list(split_rows(path, lines, delimiter))))
    words = _extract_word_column(rows)
    if words is None:
        _reject_ambiguous_header(path, rows)
        rows = _split_cells(rows, is_term)
        words = _extract_word_column(rows) or _extract_entries(rows)
    if not any(words):
        raise InputError(f"{path} has no words: expected at least 1 entry, got 0")
    return list(dict.fromkeys(filter(None, words)))


def read_terms(path: StrPath, *, encoding: str | None = None) -> list[str]:
    """Read a word list without splitting its entries at spaces."""
    return read_words(path, lambda entry: True, encoding=encoding)


def read_inflection_table(path: StrPath, *, encoding: str | None = None) -> list[list[str]]:
    """Read an inflection table. Each returned list is a lemma followed by its forms."""
    sheet = read_sheet(path, lambda headings: "lemma" in headings, encoding=encoding)
    lemma_column = sheet.find_column("lemma") or 0
    skipped_columns = {lemma_column, *find_columns(_METADATA_HEADING, sheet.headings)}
    paradigms = []
    for row in sheet:
        forms = (cell for column, cell in enumerate(row.cells) if column not in skipped_columns)
        paradigms.append(list(filter(None, [row.get_cell(lemma_column), *forms])))
    return [paradigm for paradigm in paradigms if paradigm]


def _extract_word_column(rows: Sequence[SheetRow]) -> list[str] | None:
    """Return the cells of the word column, or None if the first row is not a header.

    "word" and "target" are also valid entries, so a header requires evidence from its case or from other columns.
    """
    if len(rows) < 2 or not (word_columns := find_columns(_WORD_HEADING, rows[0].headings)):
        return None
    words = [row.get_cell(word_columns[0]) for row in rows[1:]]
    other_columns = [column for column, cell in enumerate(rows[0].cells) if cell and column != word_columns[0]]
    if not other_columns:
        has_distinct_case = not rows[0].nonempty_cells[0].islower() and all(map(str.islower, words))
        return words if has_distinct_case and len(rows[1].nonempty_cells) == 1 else None
    known_columns = set(find_columns(_AUXILIARY_HEADING, rows[0].headings)).intersection(other_columns)
    has_numeric_column = any(
        all(_NUMBER.fullmatch(row.get_cell(column)) for row in rows[1:]) for column in other_columns
    )
    return words if has_numeric_column or 2 * len(known_columns) >= len(other_columns) else None


def _reject_ambiguous_header(path: StrPath, rows: Sequence[SheetRow]) -> None:
    is_table = len(rows) > 1 and len(rows[0].nonempty_cells) > 1 and len({len(row.cells) for row in rows}) == 1
    if is_table and find_columns(_WORD_HEADING, rows[0].headings):
        cause = "ambiguous row, either a header or entries: save the list with one entry per line"
        raise make_line_error(path, rows[0].line_number, cause)


def _split_cells(rows: Sequence[SheetRow], is_term: Callable[[str], bool]) -> list[SheetRow]:
    """Split the cells that contain several entries, for files with mixed or space separators."""
    cells = [cell for row in rows for cell in row.nonempty_cells]
    splittable_cells = {cell for cell in cells if re.search(r"[,;| ]", cell) and not is_term(cell)}
    space_delimited_count = sum(
        cell in splittable_cells and bool(re.search(r"(?<![,;|]) (?![,;|])", cell)) for cell in cells
    )
    pattern = _SPACE_DELIMITED_ENTRY if 2 * space_delimited_count >= len(cells) else _DELIMITED_ENTRY

    def split_cell(cell: str) -> list[str]:
        return ["".join(groups).strip() for groups in pattern.findall(cell)] if cell in splittable_cells else [cell]

    return [
        SheetRow(row.line_number, [entry for cell in row.nonempty_cells for entry in split_cell(cell)]) for row in rows
    ]


def _extract_entries(rows: Sequence[SheetRow]) -> list[str]:
    """Flatten `rows`. If most rows have both a number and a word, the numbers are ranks or counts and are dropped."""
    all_cells = [row.nonempty_cells for row in rows]
    word_cells = [[cell for cell in cells if not _NUMBER.fullmatch(cell)] or cells for cells in all_cells]
    mixed_row_count = sum(words != cells for words, cells in zip(word_cells, all_cells, strict=True))
    return [
        entry for cells in (word_cells if 2 * mixed_row_count > max(len(rows), 2) else all_cells) for entry in cells
    ]


def _remove_title(path: StrPath, rows: list[SheetRow]) -> list[SheetRow]:
    """Remove a title. Only a trailing colon or a following header distinguishes a title from a term."""
    if len(rows) < 2:
        return rows
    title, title_row_count = " ".join(rows[0].nonempty_cells), count_title_rows(rows)
    precedes_header = (
        len(rows[1].nonempty_cells) > 1 and _extract_word_column(rows[1:]) and not _extract_word_column(rows)
    )
    if precedes_header or title.endswith(":") or re.fullmatch(r"sep=.?", title):
        return rows[1:]
    if title_row_count and " " in title:
        body_rows = rows[title_row_count:]
        if find_columns(_WORD_HEADING, body_rows[0].headings):
            return body_rows[1:] if len(body_rows[0].nonempty_cells) == 1 else body_rows
        if not any(" " in cell for row in body_rows for cell in row.cells):
            cause = f"ambiguous row {title!r}, either a title or a term: delete it, or the blank line after it"
            raise make_line_error(path, rows[0].line_number, cause)
    return rows


def _remove_total_row(rows: list[SheetRow]) -> list[SheetRow]:
    """Remove a last row labelled "total" if it contains the sum of a column. Otherwise "total" is an entry."""
    if len(rows) < 3 or not find_columns("(grand)?totals?|sum", rows[-1].headings):
        return rows
    for column, cell in enumerate(rows[-1].cells):
        *values, total = (re.sub("[.,]", "", row.get_cell(column)) for row in rows)
        if _NUMBER.fullmatch(cell) and total == str(sum(int(value[:18]) for value in values if value.isdecimal())):
            return rows[:-1]
    return rows
