"""Evaluation items, and the reader and writer of item files."""

import os
import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from multicue.errors import ArgumentError
from multicue.utils.atomic import Output
from multicue.utils.paths import StrPath
from multicue.utils.sheets import Sheet, SheetRow, find_columns, make_table_kind, parse_sheet, read_lines, write_sheet

MAX_ITEM_CUES = 20
ITEM_FILE = make_table_kind("an item file", r"target(,description|(,cue\d+)+)")

_TARGET_HEADING = r"target(word)?s?"
_FALLBACK_TARGET_HEADING = r"answer|solution|gold|stimulus|word"
_NUMBERED_CUE_HEADING = r"(cue|cueword|clue|word|response|associate)\d+"
_CUE_HEADING = rf"{_NUMBERED_CUE_HEADING}|cl?ue"
_CUE_LIST_HEADING = r"cl?ues|cuewords|problem|triad"
_DESCRIPTION_HEADING = r"description|definition"
# A target followed by a colon, an arrow, an equals sign or a dash, as in "tea: cup coffee".
_TARGET_PREFIX = re.compile(r"""\s*([^\t;,|:"]+?)\s*(?::|[-=]>|→|=| [-–—] )\s*(?=\S)""")


class Item(NamedTuple):
    """A target word and its query: a tuple of cue words, or a description as one str.

    >>> Item("mocha", ("dark", "coffee")).prompt
    'dark, coffee'
    """

    target: str
    cues: tuple[str, ...] | str

    @property
    def query(self) -> list[str] | str:
        return self.cues if isinstance(self.cues, str) else list(self.cues)

    @property
    def prompt(self) -> str:
        """The description, or the cues joined by commas."""
        return self.cues if isinstance(self.cues, str) else ", ".join(self.cues)


type Items = StrPath | Iterable[Item]


def load_items(items: Items, encoding: str | None = None) -> list[Item]:
    """Convert a path or an iterable to a non-empty list of items."""
    if isinstance(items, str | os.PathLike):
        return read_items(items, encoding=encoding)
    if not (item_list := [Item(*item) for item in items]):
        raise ArgumentError("items must contain at least 1 item, not 0")
    return item_list


def read_items(path: StrPath, *, encoding: str | None = None) -> list[Item]:
    """Read one item per row. The target is the column named `target`, or else the first column.

    `encoding` is required for a legacy encoding other than Windows-1252.

    >>> write_items([Item("mocha", ("dark", "coffee"))], "items.tsv")
    >>> read_items("items.tsv")
    [Item(target='mocha', cues=('dark', 'coffee'))]
    """
    sheet = _read_item_sheet(path, encoding)
    if not sheet.headings:
        return _parse_headerless_items(sheet)
    target_column = sheet.find_column(_TARGET_HEADING)
    cue_columns = find_columns(_CUE_HEADING, sheet.headings)
    cue_columns.sort(key=lambda column: _parse_numeric_suffix(sheet.headings[column]))
    has_cues = cue_columns or find_columns(_CUE_LIST_HEADING, sheet.headings)
    text_column = sheet.find_column(_CUE_LIST_HEADING if has_cues else _DESCRIPTION_HEADING)
    if target_column is None:
        target_column = sheet.find_column(_FALLBACK_TARGET_HEADING) or 0
    if target_column in (*cue_columns, text_column):
        cause = f"the first column contains cues: expected a column named 'target', got {sheet.headings}"
        raise sheet.make_error(sheet.rows[0], cause)
    return [_parse_item(sheet, row, target_column, cue_columns, text_column) for row in sheet.rows]


def write_items(items: Items, out: StrPath, *, force: bool = False, encoding: str | None = None) -> None:
    """Write `items` as UTF-8. All must have cue words, or all must have descriptions.

    Without `force`, `out` is overwritten only if it is an item file. If `items` is a path, it is read with `encoding`.

    >>> write_items([Item("toast", "bread browned by heat")], "items.csv")
    """
    output = Output(out, ITEM_FILE, inputs=[items] if isinstance(items, str | os.PathLike) else [], force=force)
    item_list = load_items(items, encoding)
    description_count = sum(isinstance(item.cues, str) for item in item_list)
    if description_count == len(item_list):
        write_sheet(output, ["target", "description"], [(item.target, item.prompt) for item in item_list])
    elif description_count:
        raise ArgumentError(
            f"items must all have descriptions or all have cue words, but {description_count} of {len(item_list)} "
            "have descriptions"
        )
    else:
        headings = [f"cue{index + 1}" for index in range(max(len(item.cues) for item in item_list))]
        # TSV test sets must be byte-identical to other copies, and coercion to TRUE changes only a cue's case.
        unescaped_cells = () if str(out).lower().endswith(".csv") else ("true", "false")
        write_sheet(output, ["target", *headings], [(item.target, *item.cues) for item in item_list], unescaped_cells)


def _read_item_sheet(path: StrPath, encoding: str | None) -> Sheet:
    """Parse `path` as a table. If most lines have the form "target: cues", convert them to two columns first."""
    lines = read_lines(path, encoding)
    prefixes = list(map(_TARGET_PREFIX.match, lines))
    if 2 * sum(map(bool, prefixes)) <= sum(bool(line.strip()) for line in lines):
        return parse_sheet(path, lines, _is_header)
    tabular_lines = []
    for line, prefix in zip(lines, prefixes, strict=True):
        cues = line[prefix.end() if prefix else 0 :].replace("\t", ",")
        tabular_lines.append(f"{prefix[1]}\t{cues}" if prefix else cues)
    sheet = parse_sheet(path, tabular_lines, _is_header)
    if not sheet.headings:
        _reject_swapped_columns(sheet)
    return replace(sheet, headings=sheet.headings or ["target", "cues"])


def _is_header(headings: list[str]) -> bool:
    """Return True if `headings` is a header. One column name is insufficient: "cue, billiards, chalk" is an item."""
    target_columns = find_columns(rf"{_TARGET_HEADING}|{_FALLBACK_TARGET_HEADING}", headings)
    query_columns = find_columns(rf"{_CUE_HEADING}|{_CUE_LIST_HEADING}|{_DESCRIPTION_HEADING}", headings)
    is_unambiguous = find_columns(_TARGET_HEADING, headings) or len(target_columns + query_columns) == len(headings)
    return bool((target_columns and query_columns and is_unambiguous) or find_columns(_NUMBERED_CUE_HEADING, headings))


def _parse_numeric_suffix(heading: str) -> int:
    match = re.fullmatch(r"\D+(\d{1,2})", heading)
    return int(match[1]) if match else 0


def _parse_headerless_items(sheet: Sheet) -> list[Item]:
    rows, first_row = sheet.rows, sheet.rows[0]
    has_numbered_cells = (1, 2) in pairwise(map(_parse_numeric_suffix, first_row.nonempty_cells))
    has_target_heading = "target" in first_row.headings or first_row.nonempty_cells[-1].lower() in (
        "solution",
        "answer",
    )
    if has_numbered_cells or has_target_heading:
        cause = "ambiguous row, either a header or an item: use the header target, cue1, cue2, ..."
        raise sheet.make_error(first_row, cause)
    if len(rows) > 1 and all(row.nonempty_cells[0].isdecimal() for row in rows[1:]):
        raise sheet.make_error(
            first_row,
            "the first column is numeric, where target words are expected: add a header that names target and cue1",
        )
    if 2 * sum(len(row.nonempty_cells) == 2 and " " in row.nonempty_cells[1] for row in rows) > len(rows):
        raise sheet.make_error(
            first_row,
            "the second column is ambiguous, since it has several words: name it 'description' or 'cues' in a header",
        )
    _reject_swapped_columns(sheet)
    target_column = min(row.cells.index(row.nonempty_cells[0]) for row in rows)  # Leading columns may be empty.
    return [_create_item(sheet, row, row.get_cell(target_column), tuple(row.nonempty_cells[1:])) for row in rows]


def _reject_swapped_columns(sheet: Sheet) -> None:
    swapped_rows = [
        row
        for row in sheet.rows
        if len(row.nonempty_cells) == 2 and len(re.split(r"[ /,;]+", row.nonempty_cells[0])) > 2
    ]
    if 2 * len(swapped_rows) >= len(sheet.rows):
        raise sheet.make_error(
            swapped_rows[0],
            "the first column may contain the cues, since it has 3 or more words: add the header cues, target",
        )


def _parse_item(
    sheet: Sheet, row: SheetRow, target_column: int, cue_columns: list[int], text_column: int | None
) -> Item:
    column_count = len(sheet.headings)
    if text_column == column_count - 1:  # Unquoted text in the last column may contain the delimiter.
        text = f"{sheet.delimiter} ".join(filter(None, row.cells[text_column:]))
        row = SheetRow(row.line_number, [*row.cells[:text_column], text])
    if any(row.cells[column_count:]):
        cause = f"expected {column_count} cells, found {len(row.cells)}: add a column name, or quote multiword terms"
        raise sheet.make_error(row, cause)
    cues = [row.get_cell(column) for column in cue_columns]
    if text_column is not None:
        text = " ".join(row.get_cell(text_column).split())
        if re.fullmatch(_DESCRIPTION_HEADING, sheet.headings[text_column]):
            return _create_item(sheet, row, row.get_cell(target_column), text)
        cues += _split_cues(text)
    return _create_item(sheet, row, row.get_cell(target_column), tuple(filter(None, cues)))


def _split_cues(cell: str) -> list[str]:
    """Split a cue list. Two or more slashes are separators, as in cottage/swiss/cake; one may be part of a word."""
    separators = ",;|" if re.search(r"[,;|]", cell) else "/" if cell.count("/") > 1 else " "
    cues = re.findall(rf'"[^"]+"|[^{separators}]+', cell)
    return [cue.strip().strip('"') for cue in cues]


def _create_item(sheet: Sheet, row: SheetRow, target: str, cues: tuple[str, ...] | str) -> Item:
    if not target:
        raise sheet.make_error(row, f"the target cell is empty: expected a target word for the cues {cues!r}")
    if not cues:
        raise sheet.make_error(row, f"target {target!r} has no cues: add them, with the delimiter of the other lines")
    if not isinstance(cues, str) and len(cues) > MAX_ITEM_CUES:
        raise sheet.make_error(row, f"expected at most {MAX_ITEM_CUES} cues, found {len(cues)}")
    return Item(target, cues)
