"""Leipzig Corpora Collection sentences: an id, a delimiter and a sentence per line.

The delimiter is a tab, or a comma or semicolon if a spreadsheet exported the file.
"""

import re
from collections.abc import Iterator

from multicue.corpus.document import Document
from multicue.corpus.formats import tables
from multicue.corpus.formats.titles import count_title_lines, iter_body_blocks
from multicue.utils.delimited import unquote_cell

_DETECTION_LINE_COUNT = 20
_MIN_SEQUENCE_LENGTH = 5
_ID = r'"?\d++(?:[.,]\d++)*+"?'  # A spreadsheet may add quotes, a decimal part or thousands separators.
_ID_PREFIXES = {
    "\t": rf"[ \ufeff]*{_ID} *\t",
    ";": rf"[ \ufeff]*{_ID} *;",
    ",": r'[ \ufeff]*(?:"[\d.,]++"|\d++(?:\.\d++)?) *,',
}
_ANY_ID_PREFIX = re.compile("|".join(_ID_PREFIXES.values()))
# In an unquoted sentence, a comma or semicolon that is not followed by a space starts a third column.
_ROW_PATTERNS = {
    delimiter: re.compile(
        rf"{prefix}[^\t]*"
        if delimiter == "\t"
        else rf'{prefix} *(?:"(?:[^"]|"")*+"|(?:[^{delimiter}\t]|{delimiter}(?=[ "”]|\d{{3}}))++){delimiter}*'
    )
    for delimiter, prefix in _ID_PREFIXES.items()
}
# Plain text can start like a row: "1,000 men came" or "1984, a cold year".
_AMBIGUOUS_PREFIX = re.compile(r"(\d{1,9})[,;][ \d]")


def is_match(document: Document) -> bool:
    return _detect_delimiter(document) is not None


def read_text(document: Document) -> Iterator[str]:
    delimiter = _detect_delimiter(document) or "\t"
    blocks = iter_body_blocks(document, count_title_lines(document.sample_lines, _ROW_PATTERNS[delimiter].fullmatch))
    id_prefix = re.compile(rf"\n{_ID_PREFIXES[delimiter]}")
    for block in blocks:
        text = id_prefix.sub("\n", "\n" + block)
        if delimiter != "\t":
            text = "\n".join(unquote_cell(line.strip().rstrip(delimiter)) for line in text.split("\n"))
        yield text


def _detect_delimiter(document: Document) -> str | None:
    """Return the delimiter with which most of the first lines are rows and no line is a table header, or None."""
    lines = document.sample_lines[:_DETECTION_LINE_COUNT]
    if not any(map(_ANY_ID_PREFIX.match, lines)):
        return None
    for delimiter, row_pattern in _ROW_PATTERNS.items():
        body_lines = lines[count_title_lines(lines, row_pattern.fullmatch) :]
        rows = list(filter(row_pattern.fullmatch, body_lines))
        if 2 * len(rows) <= len(body_lines) or (delimiter != "\t" and _is_ambiguous(rows)):
            continue
        if delimiter == "\t" and sum("\t" in line for line in body_lines) > len(rows):
            continue
        preamble = lines[: lines.index(rows[0])]
        if not any(tables.is_header_line(line, delimiter) for line in preamble) and not tables.has_text_field(document):
            return delimiter
    return None


def _is_ambiguous(rows: list[str]) -> bool:
    """Return True if most `rows` could be plain text, and their numbers do not count up from 0 or 1."""
    numbers = [int(match[1]) for row in rows if (match := _AMBIGUOUS_PREFIX.match(row))]
    is_sequence = len(rows) >= _MIN_SEQUENCE_LENGTH and numbers in (
        list(range(len(rows))),
        list(range(1, len(rows) + 1)),
    )
    return len(rows) < 2 or (2 * len(numbers) > len(rows) and not is_sequence)
