"""Detects and skips the title lines above the rows of a format that has no header."""

import re
from collections.abc import Callable, Iterator, Sequence

from multicue.corpus.document import Document
from multicue.corpus.layout import FINAL_SENTENCE_END
from multicue.utils.delimited import MAX_HEADER_LINES

_MAX_TITLE_CHARS = 100
_CELL_BOUNDARY = re.compile(r'\t|^\d++"?[,;]')
_NON_BLANK_LINE = re.compile(r"\S.*\n")


def is_title(line: str) -> bool:
    """Return True if `line` is short, is not a malformed row, and has no sentence-final punctuation."""
    text = line.strip('\t ,;"')
    return len(text) <= _MAX_TITLE_CHARS and not (_CELL_BOUNDARY.search(text) or FINAL_SENTENCE_END.search(text))


def count_title_lines(lines: Sequence[str], is_row: Callable[[str], object]) -> int:
    """Return the number of `lines` before the first row, or 0 if one of them may be prose.

    At least 90% of the remaining lines must be rows.
    """
    title_count = next((index for index, line in enumerate(lines[:MAX_HEADER_LINES]) if is_row(line)), 0)
    if not title_count or not all(map(is_title, lines[:title_count])):
        return 0
    body_lines = lines[title_count:]
    return title_count if sum(bool(is_row(line)) for line in body_lines) >= 0.9 * len(body_lines) else 0


def iter_body_blocks(document: Document, title_count: int) -> Iterator[str]:
    """Yield the blocks of `document` without its first `title_count` non-blank lines. Line numbers are preserved."""
    for block in document.iter_blocks():
        if title_count:
            block, removed_count = _NON_BLANK_LINE.subn("\n", block, title_count)
            title_count -= removed_count
        yield block
